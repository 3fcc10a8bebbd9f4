import os
import re
import shutil
import subprocess
from base64 import b64encode
from threading import Event

import pytest

from core.errors import FootnoteError
from kb.sources.kinds import git as repositories
from kb.sources.kinds.git import list_repository
from tests.kb.watching import indexed

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    folder = tmp_path / "handbook"
    (folder / "docs").mkdir(parents=True)
    git(folder, "init", "--initial-branch=main")
    return folder


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    git(folder, "add", "--all")
    git(folder, "commit", "--message=Edit")


def test_a_repository_is_followed_without_its_links_and_hidden_files(app, follower, repository, tmp_path):
    assert "no document" in follower.add(repository.as_uri()).error
    (tmp_path / "outside.md").write_text("Private.")
    (repository / "link.md").symlink_to(tmp_path / "outside.md")
    commit(repository, {"docs/a b.md": "Apples.", "b.md": "Bananas.", ".hidden.md": "Hidden."})
    follower.add(repository.as_uri())
    assert indexed(app) == {"docs/a b.md": "Apples.", "b.md": "Bananas."}

    (repository / "b.md").unlink()
    commit(repository, {"docs/a b.md": "Apricots."})
    assert follower.sync().summary.endswith(": 1 updated, 1 removed.")
    shutil.rmtree(repository)
    assert "git could not read it" in follower.sync().error
    assert indexed(app) == {"docs/a b.md": "Apricots."}


def test_a_forges_folder_page_means_that_folder_of_that_branch(repository, monkeypatch):
    commit(repository, {"b.md": "Bananas."})
    git(repository, "switch", "--create", "next")
    commit(repository, {"docs/a.md": "Apples."})
    git(repository, "switch", "main")
    # The forge is played by the local repository, so that no host is contacted.
    clone = repositories._clone
    monkeypatch.setattr(repositories, "_clone", lambda _remote, *rest: clone(repository.as_uri(), *rest))
    with list_repository("https://github.com/a/b/tree/next/docs") as listing:
        [entry] = listing.entries
        assert entry.read() == ("a.md", b"Apples.")
    assert entry.url == "https://github.com/a/b/blob/next/docs/a.md"


@pytest.mark.parametrize("form", ["ext::touch {}", "--upload-pack=touch {}"])
def test_git_runs_no_command_from_a_location(repository, tmp_path, monkeypatch, form):
    (tmp_path / "config").write_text("[protocol]\nallow = always\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    refusal = "transport 'ext' not allowed|repository '--upload-pack.* does not exist"
    with pytest.raises(FootnoteError, match=refusal), list_repository(form.format(tmp_path / "ran")):
        pass
    assert not (tmp_path / "ran").exists()


@pytest.mark.usefixtures("repository")
def test_a_password_is_sent_but_never_asked_for_or_shown(follower, site):
    site.pages["/a.git/info/refs?service=git-upload-pack"] = lambda request: request.answer(
        401, WWW_Authenticate='Basic realm="git"'
    )
    assert "prompts disabled" in follower.add(f"{site.url}/a.git").error
    report = follower.add(f"http://ann:s3cret@{site.host}/a.git")
    assert site.requests[-1][1]["Authorization"] == f"Basic {b64encode(b'ann:s3cret').decode()}"
    assert "Authentication failed" in report.error
    assert not re.search("ann|s3cret", repr(report))


@pytest.mark.usefixtures("repository")
@pytest.mark.parametrize(("limit", "cause"), [("GIT_SECONDS", "took more"), ("MAX_CLONE_BYTES", "larger")])
def test_a_clone_is_stopped_at_its_limits(follower, site, monkeypatch, limit, cause):
    monkeypatch.setattr(repositories, limit, 0.1)
    monkeypatch.setattr(repositories, "_CHECK_SECONDS", 0.05)
    released = Event()
    site.pages["/a.git/info/refs?service=git-upload-pack"] = lambda _request: released.wait()
    try:
        assert cause in follower.add(f"{site.url}/a.git").error
    finally:
        released.set()
