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
from tests.kb.watching import indexed, watch_embedding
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


def test_adding_a_folder_replaces_an_upload_but_a_sync_never_does(app, follower, tmp_path):
    add_file(app, "a.md", "Old apples.")
    add_file(app, "b.md", "Uploaded bananas.")
    folder = fill(tmp_path / "docs", {"a.md": "Apples."})
    follower.add(folder)
    fill(folder, {"b.md": "Bananas."})
    follower.sync()
    assert indexed(app) == {"a.md": "Apples.", "b.md": "Uploaded bananas.", "b (docs).md": "Bananas."}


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
