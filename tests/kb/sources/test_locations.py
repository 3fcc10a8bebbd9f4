import pytest

from core.errors import FootnoteError
from core.settings import read_settings
from kb.sources.connector import locate
from kb.sources.kinds.git import file_url
from kb.sources.locations import shown


@pytest.mark.parametrize(
    ("given", "located"),
    [
        (" HTTPS://Example.com#top ", ("web", "https://example.com/")),
        ("https://github.com/a/b/wiki/Rules", ("web", "https://github.com/a/b/wiki/Rules")),
        ("https://github.com/a/b/", ("git", "https://github.com/a/b")),
        ("https://gitlab.com/a/b/-/tree/main/docs", ("git", "https://gitlab.com/a/b/-/tree/main/docs")),
        ("https://example.com/a.git", ("git", "https://example.com/a.git")),
        ("git+https://example.com/a", ("git", "https://example.com/a")),
        ("git@example.com:a/b.git", ("git", "git@example.com:a/b.git")),
    ],
)
def test_an_address_tells_its_kind(given, located):
    assert locate(given, read_settings({}), trusted=True) == located


@pytest.mark.parametrize("given", ["ext::sh -c true", "--upload-pack=true", "-oProxyCommand=true@h:a.git"])
def test_what_git_would_take_for_a_command_is_only_a_folders_name(given):
    assert locate(given, read_settings({}), trusted=True)[0] == "folder"


@pytest.mark.parametrize(
    "given",
    ["https://", "http://a b/", "http://[::1", "https://ann:s3c/ret@h/", "http://h/\0", "ftp://ann:s3c@h/"],
)
def test_a_malformed_address_is_refused_without_being_repeated(given):
    with pytest.raises(FootnoteError) as refusal:
        locate(given, read_settings({}), trusted=True)
    assert "s3c" not in str(refusal.value)


def test_an_address_is_shown_without_credentials():
    assert shown("https://ann:p@ss word@h/a@b?page=2&Access_Token=x&X-Amz-Date=1") == "https://h/a@b?page=2"


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("https://token@github.com/a/b.git", "https://github.com/a/b/blob/main/docs/a%20%231.md"),
        ("git@gitlab.com:a/b/c.git", "https://gitlab.com/a/b/c/-/blob/main/docs/a%20%231.md"),
        ("ssh://git@codeberg.org:22/a/b", "https://codeberg.org/a/b/src/branch/main/docs/a%20%231.md"),
        ("https://bitbucket.org/a/b", "https://bitbucket.org/a/b/src/main/docs/a%20%231.md"),
        ("https://example.com/a/b.git", None),
    ],
)
def test_a_file_links_to_its_page_on_a_known_forge(remote, url):
    assert file_url(remote, "main", "docs/a #1.md") == url
