"""Whatever happens to the index's files or their disk, a search finds what SQL holds."""

import os
import shutil

import pytest

from kb.index import engine
from tests.kb.index.library import vector

LINES = sorted(f"line {n}" for n in range(5))
DAMAGE = {
    "emptied": lambda file: file.write_bytes(b""),
    "cut": lambda file: os.truncate(file, 3),
    "zeroed": lambda file: (size := file.stat().st_size, os.truncate(file, 0), os.truncate(file, size)),
    "missing": lambda file: file.unlink(),
}
PARTS = ["*dense/vectors/*.mmap", "payload_storage/*.dat", "*id_tracker*", "*bm25/store/page*"]


def harm(folder, part=PARTS[0], damage="emptied"):
    files = list(folder.glob(f"slot-0/*/shard/segments/*/{part}"))
    assert files
    for file in files:
        DAMAGE[damage](file)


@pytest.fixture
def index(library, open_index):
    library.add("a.md", *LINES)
    (index := open_index()).catch_up(library.kb())
    return index


@pytest.mark.parametrize("is_running", [False, True])
@pytest.mark.parametrize(("part", "damage"), list(zip(PARTS * 2, [*DAMAGE, *reversed(DAMAGE)], strict=True)))
def test_damage_is_reported_and_the_next_search_mends_it(
    library, folder, open_index, index, part, damage, is_running
):
    assert index.problems() == []
    if not is_running:
        index.close()
    harm(folder, part, damage)
    index = index if is_running else open_index()
    assert index.problems() == ["The search index of default is damaged, and is about to be rebuilt."]
    assert library.found(index, dense=vector("line 3"), limit=1) == library.found(index, "3") == ["line 3"]
    library.remove("a.md")
    assert (library.everything(index), index.problems()) == ([], [])


def test_upkeep_mends_an_open_shard_and_one_that_was_reported(library, folder, open_index, index):
    shutil.rmtree(folder / "slot-0")
    index.tend()
    index.close()
    harm(folder)
    index = open_index()
    assert index.problems()
    index.tend()
    library.lose_vectors()
    assert (index.problems(), library.everything(index)) == ([], LINES)


def test_a_panic_of_the_engine_is_mended_too(library, folder, open_index, index, monkeypatch, caplog):
    index.close()
    harm(folder)
    monkeypatch.setattr(engine.integrity, "is_as_sealed", lambda _folder: True)
    assert library.everything(open_index()) == LINES
    assert "damaged search index" in caplog.text


def test_a_shard_that_cannot_be_written_is_kept_in_memory(library, folder, open_index, caplog):
    library.add("a.md", "apple")
    index = open_index()
    (folder / "slot-0" / str(library.kb().id)).touch()
    assert library.everything(index) == ["apple"]
    assert "check FOOTNOTE_HOME and its disk" in caplog.text


def test_on_a_full_disk_it_follows_sql_in_memory_and_goes_back_when_there_is_room(
    library, folder, index, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("core.disk.free_bytes", lambda _path: 700_000)
        before = engine.integrity.survey(shard := folder / "slot-0" / str(library.kb().id))
        library.add("b.md", "apple")
        assert library.everything(index) == ["apple", *LINES]
        index.tend()
        assert "kept in memory" in index.problems()[0]
        assert [file.size for file in engine.integrity.survey(shard).values()] == [
            f.size for f in before.values()
        ]
    index.tend()
    assert (index.problems(), library.everything(index)) == ([], ["apple", *LINES])
