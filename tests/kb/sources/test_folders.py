import os
import subprocess
from types import SimpleNamespace

import pytest

from core.store import tables
from kb.sources.kinds import folder as folders
from kb.sources.kinds.folder import list_folder
from tests.helpers import rows
from tests.kb.sources.test_repositories import commit, git
from tests.kb.sources.test_syncing import fill
from tests.kb.test_secrets import KEY
from tests.kb.watching import best_citation, indexed


@pytest.fixture(autouse=True)
def own_git_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def listed(folder):
    return {entry.name for entry in list_folder(folder, folder / "footnote-home").entries}


@pytest.mark.needs("git")
def test_a_folder_leaves_out_what_git_does(tmp_path):
    names = ["a.md", "b.txt", "keep.txt", "local.md", "mine.md", "top.md", "#1.md", "tmp.md", "x y.md"]
    folders = ["", "build/", "sub/", "sub/build/", "sub/deep/", "only/", "only/in/", "gen/", "gen/in/"]
    files = {f"docs/{folder}{name}": "Text." for folder in folders for name in names} | {
        ".gitignore": "\ufeff*.txt\r\n!keep.txt\r\n/docs/top.md\r\n\\#1.md\r\n[\r\ndocs/**/deep/x*\r\n",
        "docs/.gitignore": "build/\n!sub/\ntmp.md/\n/gen/**\n!/gen/a.md\n!/sub/deep\n",
        "docs/sub/.gitignore": "!build/\n/a.md  \n!**/deep/\n",
        "docs/only/.gitignore": "*\n!*/\n!a.md\n",
    }
    top = fill(tmp_path / "repository", files)
    git(top, "init")
    fill(tmp_path, {"repository/.git/info/exclude": "local.md", "config/git/ignore": "mine.md"})
    for folder in (top, top / "docs", top / "docs/sub"):
        command = ["git", "ls-files", "--others", "--exclude-standard", "-z"]
        by_git = subprocess.check_output(command, cwd=folder, text=True).split("\0")[:-1]
        assert listed(folder) == {name for name in by_git if not name.endswith(".gitignore")} != set()


@pytest.mark.parametrize("rule", ["site/", "/site/*", "site/**", "*"])
def test_an_ignored_folder_that_is_added_is_read_but_for_the_files_that_rules_pick(tmp_path, rule):
    files = {".git/HEAD": "", ".gitignore": f"local.yaml\n{rule}", "site/local.yaml": "a: b"}
    top = fill(tmp_path, files | {"site/a.md": "Apples.", "site/in/b.md": "Bananas."})
    assert listed(top / "site") == {"a.md", "in/b.md"}


def test_environments_and_links_that_lead_astray_are_skipped_and_named(follower, tmp_path):
    installed = ["py/pyvenv.cfg", "py/a.md", "c/conda-meta/a.json", "deps/x-1.dist-info/a.txt", "deps/x/a.md"]
    others = [
        ".env",
        "local.md",
        "secrets.yaml",
        "film.mov",
        "logo.png",
        "env/setup.md",
        "pyvenv.cfg",
        "lib/a.py",
    ]
    folder = fill(tmp_path / "docs", dict.fromkeys(installed + others, "Text.") | {".gitignore": "local.md"})
    fill(tmp_path, {"outside/a.md": "Private."})
    links = {"a.md": "../outside/a.md", "b.txt": ".env", "c.md": "local.md", "d.md": "py/a.md"}
    for name, target in (
        links | {"e.md": "secrets.yaml", "f": "../outside", "ok.md": "env/setup.md"}
    ).items():
        (folder / name).symlink_to(target)
    documents = []
    report = follower.sources.add(follower.kb_id, str(folder), trusted=True, on_document=documents.append)
    assert report.ok
    assert {result.document.filename for result in documents} == {"env/setup.md", "ok.md"}
    said = "\n".join(report.warnings)
    for words in ("secrets.yaml: It is a file of passwords", "git ignores: local.md", "type: film.mov"):
        assert words in said
    assert all(name in said for name in (*links, "e.md", ".env", "logo.png", "py/", "c/", "deps/"))


def test_what_must_not_be_indexed_goes_for_good_even_if_nothing_else_is_left(app, follower, tmp_path):
    folder = fill(tmp_path / "docs", dict.fromkeys(["a.md", "b.txt", "py/c.md", "d.md"], "Apples."))
    follower.add(folder)
    fill(folder, {"a.md": "Apricots."})
    follower.sync()
    fill(folder, {".gitignore": "a.md", "b.txt": KEY, "py/pyvenv.cfg": "", "../out.md": "Private."})
    (folder / "d.md").unlink()
    (folder / "d.md").symlink_to("../out.md")
    report = follower.sync()
    assert (report.ok, report.removed) == (True, 4)
    for table in (tables.documents, tables.chunks, tables.originals, tables.replaced_versions):
        assert rows(app, table) == []


@pytest.mark.needs("git")
def test_a_repository_gives_neither_its_credentials_nor_its_environments(app, follower, tmp_path):
    top = fill(tmp_path / "repository", {"py/pyvenv.cfg": "home = /usr", "py/lib/a.md": "Installed."})
    git(top, "init")
    commit(top, {"a.md": "Apples.", "credentials.json": '{"db": "swordfish"}', "deploy.txt": KEY})
    report = follower.add(top.as_uri())
    assert indexed(app) == {"a.md": "Apples."}
    assert report.ok
    assert all(name in " ".join(report.warnings) for name in ("credentials.json", "deploy.txt", "py/"))


def test_a_subfolder_that_cant_be_read_protects_only_its_own_documents(app, follower, tmp_path, monkeypatch):
    folder = fill(tmp_path / "docs", {"a.md": "Apples.", "b.md": "Bananas.", "c/d.md": "Dates."})
    follower.add(folder)
    (folder / "b.md").unlink()

    def scandir(path, real=os.scandir):
        if str(path) == str(folder / "c"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    follower.sync()
    assert indexed(app) == {"a.md": "Apples.", "c/d.md": "Dates."}


def test_files_that_are_all_emptied_stay_and_one_that_stays_empty_goes(app, follower, tmp_path, wait):
    files = {"a.md": "Apples.", "b.md": "Bananas.", "c.md": "Cherries."}
    folder = fill(tmp_path / "docs", files)
    follower.add(folder)
    for now_there in ({"a.md": "", "b.md": "\n", "c.md": ""}, files | {"c.md": ""}):
        assert indexed(app) == files
        fill(folder, now_there)
        assert not follower.sync().ok
        assert indexed(app) == files
        wait(24)
        follower.sync()
    assert indexed(app) == {"a.md": "Apples.", "b.md": "Bananas."}


def test_only_changed_files_are_read_even_if_an_edit_keeps_size_and_date(
    app, follower, tmp_path, monkeypatch
):
    (root := tmp_path / "notes").mkdir()
    for name, text in {"a.md": "Room 11.", "b.md": "Bananas."}.items():
        (root / name).write_text(text)
    read, read_file, written = [], folders.read_file, (root / "b.md").stat().st_ctime_ns
    monkeypatch.setattr(folders, "read_file", lambda path: read.append(path.name) or read_file(path))
    now = SimpleNamespace(time_ns=lambda: (root / "a.md").stat().st_ctime_ns)
    monkeypatch.setattr(folders, "time", now)
    follower.add(root)
    # Read in the instant of their writing, they might have been written again in that instant.
    now.time_ns = lambda: written + 3600 * 10**9
    follower.sync()
    assert read == ["a.md", "b.md"] * 2
    read.clear()
    assert follower.sync().unchanged == 2 and read == []

    before = (root / "a.md").stat()
    (root / "a.md").write_text("Room 12.")
    os.utime(root / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert follower.sync().updated == 1 and read == ["a.md"]
    assert best_citation(app, "room").excerpt == "Room 12."
