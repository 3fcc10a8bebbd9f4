import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from core import clock
from core.store import tables
from kb.sources.reports import SyncReport
from tests.helpers import add_file, execute, rows
from tests.kb.watching import indexed, interrupt, watch_embedding
from tests.samples import make_zip


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder.resolve()


def test_a_sync_adds_updates_and_removes_and_embeds_only_what_changed(app, follower, tmp_path, monkeypatch):
    folder = fill(tmp_path / "docs", {"a.md": "Apples.", "b.md": "# B\nOne.\n# C\nTwo.", "c/d.md": "Dates."})
    assert follower.add(folder) == SyncReport(str(folder), added=3)
    (folder / "c/d.md").unlink()
    fill(folder, {"b.md": "# B\nOne.\n# C\nThree.", "e.md": "Eggs."})
    embedded = watch_embedding(monkeypatch)
    assert follower.sync().summary == f"{folder}: 1 added, 1 updated, 1 unchanged, 1 removed."
    assert indexed(app) == {"a.md": "Apples.", "b.md": "One. Three.", "e.md": "Eggs."}
    assert len(embedded) == 2


def test_a_folder_that_is_empty_missing_or_partly_unreadable_loses_nothing(
    app, follower, tmp_path, monkeypatch
):
    files = {"a.md": "Apples.", "b.md": "Bananas.", "p.zip": make_zip({"z.md": "Zest."}), "c/d.md": "Dates."}
    folder = fill(tmp_path / "docs", files)
    follower.add(folder)
    before = indexed(app)

    shutil.rmtree(folder)
    assert "can't be read on this machine" in follower.sync().error
    folder.mkdir()
    assert "Nothing was removed" in follower.sync().error
    assert "Nothing was removed" in rows(app, tables.sources)[0].error

    fill(folder, files | {"p.zip": files["p.zip"][:50]})
    (folder / "b.md").unlink()
    (folder / "b.md").symlink_to("on-a-disk-that-is-gone.md")
    assert len(follower.sync().failures) == 2

    def scandir(path, real=os.scandir):
        # Permissions don't stop root, who runs the tests in a container.
        if str(path) == str(folder / "c"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert "Permission denied" in follower.sync().failures[0]
    assert indexed(app) == before


def test_two_sources_keep_out_of_each_others_documents(app, follower, tmp_path):
    cats = fill(tmp_path / "cats", {"notes.md": "Cats.", "license.md": "Free.", "purr.md": "Purr."})
    dogs = fill(tmp_path / "dogs", {"notes.md": "Dogs.", "license.md": "Free.", "bark.md": "Bark."})
    follower.add(cats)
    assert "stored as notes (dogs).md" in follower.add(dogs).warnings[-1]
    assert {"notes.md": "Cats.", "notes (dogs).md": "Dogs."}.items() < indexed(app).items()

    (dogs / "notes.md").unlink()
    assert [report.removed for report in follower.sources.sync(follower.kb_id)] == [0, 1]
    assert indexed(app)["notes.md"] == "Cats."

    assert follower.sources.forget(follower.kb_id, f"{cats}/")
    assert not follower.sources.forget(follower.kb_id, str(cats))
    follower.sync()
    assert indexed(app) == {"bark.md": "Bark.", "license.md": "Free."}


def test_a_folder_replaces_an_upload_only_when_it_is_added_with_a_new_version(app, follower, tmp_path):
    add_file(app, "a.md", "Apples are picked in early May.")
    add_file(app, "b.md", "Bananas are picked in early May.")
    folder = fill(tmp_path / "docs", {"a.md": "Apples are picked in early June."})
    assert "replaces the upload" in follower.add(folder).warnings[0]
    fill(folder, {"b.md": "Bananas are picked in early June."})
    follower.sync()
    assert {name: text.split()[-1] for name, text in indexed(app).items()} == {
        "a.md": "June.",
        "b.md": "May.",
        "b (docs).md": "June.",
    }


def test_a_file_and_a_folder_with_its_namesake_are_both_kept(app, footnote, tmp_path):
    fill(tmp_path, {"alice/notes.md": "Cats purr.", "bob/notes.md": "Dogs bark."})
    footnote("add", str(tmp_path / "alice/notes.md"), str(tmp_path / "bob"))
    assert indexed(app) == {"notes.md": "Cats purr.", "notes (bob).md": "Dogs bark."}
    # The same path is the same file, however much it has changed.
    footnote("add", str(fill(tmp_path / "alice", {"notes.md": "Fish swim."})))
    assert indexed(app) == {"notes.md": "Fish swim.", "notes (bob).md": "Dogs bark."}


def test_any_number_of_folders_of_one_name_keep_their_readmes(app, follower, tmp_path):
    parents = ["a", "b", "c", "x/c"]
    for parent in parents:
        assert follower.add(fill(tmp_path / parent / "docs", {"README.md": f"Of {parent}."})).added == 1
    follower.sources.forget(follower.kb_id, str(tmp_path / "b/docs"))
    fill(tmp_path / "x/c/docs", {"README.md": "Changed."})
    assert all(report.ok for report in follower.sources.sync(follower.kb_id))
    assert indexed(app) == {
        "README.md": "Of a.",
        "README (c docs).md": "Of c.",
        "README (docs 2).md": "Changed.",
    }


def test_an_upload_stands_in_for_the_document_that_it_replaced(app, follower, tmp_path):
    text = "The fee for the whole year is {} euros.".format
    folder = fill(tmp_path / "docs", {"fees.md": text(10)})
    follower.add(folder)
    add_file(app, "fees.md", text(20))
    report = follower.sync()
    assert report.ok
    assert "stands in for the source's copy;" in report.warnings[0]
    fill(folder, {"fees.md": text(30)})
    assert "has changed since" in follower.sync().warnings[0]
    assert indexed(app) == {"fees.md": text(20)}
    # Once the source has caught up, it is followed again.
    for fee in (20, 40):
        fill(folder, {"fees.md": text(fee)})
        assert follower.sync().warnings == ()
    assert indexed(app) == {"fees.md": text(40)}


def test_a_scheduled_sync_that_was_cut_short_is_soon_due_again(app, follower, tmp_path, wait, monkeypatch):
    follower.add(fill(tmp_path / "docs", {"a.md": "Apples."}))
    wait(25)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("kb.sources.kinds.folder.read_file", interrupt)
        follower.sources.sync_due()
    assert follower.sources.sync_due() == []
    wait(2)
    assert len(follower.sources.sync_due()) == 1
    wait(2)
    assert follower.sources.sync_due() == []


def test_a_source_that_is_forgotten_while_it_is_read_leaves_nothing(app, follower, tmp_path):
    folder = fill(tmp_path / "docs", {"a.md": "Apples.", "b.md": "Bananas."})
    sources, kb_id = follower.sources, follower.kb_id
    report = sources.add(
        kb_id, str(folder), trusted=True, on_document=lambda _: sources.forget(kb_id, str(folder))
    )
    assert "removed while" in report.error
    assert rows(app, tables.documents) == rows(app, tables.sources) == []


@pytest.mark.usefixtures("on_each_database")
def test_a_source_that_is_due_goes_to_one_of_several_workers(app, follower, make_follower, tmp_path):
    follower.add(fill(tmp_path / "docs", {"a.md": "Apples."}))
    assert follower.sources.sync_due() == []
    execute(app, update(tables.sources).values(synced_at=clock.now() - timedelta(hours=25)))
    assert make_follower(FOOTNOTE_SYNC_HOURS="0").sources.sync_due() == []
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda worker: worker.sources.sync_due(), [make_follower() for _ in range(4)])
    assert [report.unchanged for reports in results for report in reports] == [1]
