import os
import re
import shutil
import subprocess
from base64 import b64encode
from threading import Event
from uuid import uuid4

import pytest
from sqlalchemy import delete

from core.errors import FootnoteError
from core.store import tables
from kb.sources.kinds import git as repositories
from kb.sources.kinds.git import list_repository
from kb.sources.notes import Notes
from tests.kb.watching import best_citation, indexed

pytestmark = pytest.mark.needs("git")

ADVERTISEMENT = b"001e# service=git-upload-pack\n00000000"
ADVERTISED = "application/x-git-upload-pack-advertisement"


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


def test_a_forges_folder_page_means_that_folder_of_that_branch(app, follower, repository, monkeypatch):
    commit(repository, {"b.md": "Bananas."})
    git(repository, "switch", "--create", "next")
    commit(repository, {"docs/a.md": "Apples."})
    git(repository, "switch", "main")
    # The forge is played by the local repository, so that no host is contacted.
    ask = repositories._ask
    monkeypatch.setattr(
        repositories, "_ask", lambda clone, _remote, *rest: ask(clone, repository.as_uri(), *rest)
    )
    follower.add("https://github.com/a/b/tree/next/docs")
    assert indexed(app) == {"a.md": "Apples."}
    assert best_citation(app, "apples").url == "https://github.com/a/b/blob/next/docs/a.md"
    git(repository, "switch", "next")
    commit(repository, {"docs/a.md": "Apricots."})
    git(repository, "switch", "main")
    assert follower.sync().updated == 1


def test_a_repository_is_cloned_only_when_needed_and_outlasts_a_limit_and_a_failure(
    app, follower, repository, site, pauses
):
    def upload_pack(request):
        is_post = request.command == "POST"
        done = subprocess.run(
            ["git", "upload-pack", "--stateless-rpc", *["--advertise-refs"] * (not is_post), repository],
            input=request.rfile.read(int(request.headers["Content-Length"] or 0)),
            capture_output=True,
        )
        start = b"" if is_post else b"001e# service=git-upload-pack\n0000"
        kind = f"application/x-git-upload-pack-{'result' if is_post else 'advertisement'}"
        request.answer(200, start + done.stdout, kind)

    refs, pack = "/a.git/info/refs?service=git-upload-pack", "/a.git/git-upload-pack"
    site.pages = {refs: upload_pack, pack: upload_pack}
    commit(repository, {"a.md": "Apples.", "b.md": "Bananas."})
    site.limit(refs)
    assert follower.add(f"{site.url}/a.git").added == 2 and pauses == [1]
    site.requests.clear()
    assert follower.sync().unchanged == 2 and site.paths == [refs]

    with app.database.write() as connection:
        connection.execute(delete(tables.documents).filter_by(filename="a.md"))
    assert follower.sync().added == 1

    (repository / "b.md").unlink()
    commit(repository, {"a.md": "Apricots."})
    site.pages[pack] = 500
    assert follower.sync().error and indexed(app) == {"a.md": "Apples.", "b.md": "Bananas."}
    site.pages[pack] = upload_pack
    assert follower.sync().ok and indexed(app) == {"a.md": "Apricots."}


@pytest.mark.parametrize("form", ["ext::touch {}", "--upload-pack=touch {}"])
def test_git_runs_no_command_from_a_location(app, repository, tmp_path, monkeypatch, form):
    (tmp_path / "config").write_text("[protocol]\nallow = always\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    refusal = "transport 'ext' not allowed|strange pathname '--upload-pack.* blocked"
    with (
        pytest.raises(FootnoteError, match=refusal),
        list_repository(form.format(tmp_path / "ran"), Notes(app.database, uuid4())),
    ):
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
    # The question about its head is answered, and the clone is not.
    site.pages["/a.git/info/refs?service=git-upload-pack"] = lambda request: (
        released.wait() if site.requests[1:] else request.answer(200, ADVERTISEMENT, ADVERTISED)
    )
    try:
        assert cause in follower.add(f"{site.url}/a.git").error
    finally:
        released.set()
