import pytest
from sqlalchemy import delete

from core.errors import UnavailableError
from core.store import tables
from kb.index.embedded import EmbeddedIndex
from tests.helpers import execute


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def open_index(library, folder, closed_at_the_end):
    return lambda: closed_at_the_end(EmbeddedIndex(library.database, folder))


def test_a_folder_that_cannot_be_written_gives_way_to_a_temporary_one(library, folder, open_index, caplog):
    folder.write_text("A file is in the way, which stops root too.")
    library.add("a.md", "apple")
    index = open_index()
    index.drop_deleted()
    assert library.everything(index) == ["apple"]
    assert "set FOOTNOTE_HOME" in caplog.text


def test_a_failed_write_is_a_sentence_and_the_next_search_starts_afresh(library, folder, open_index):
    library.add("a.md", "apple")
    index = open_index()
    obstacle = folder / "slot-0" / str(library.kb().id)
    obstacle.touch()
    with pytest.raises(UnavailableError, match="check FOOTNOTE_HOME and its disk"):
        library.everything(index)
    obstacle.unlink()
    assert library.everything(index) == ["apple"]


def test_upkeep_frees_deleted_and_moved_knowledge_bases_in_its_own_and_idle_slots(
    library, folder, open_index
):
    upkeep, ended, running = open_index(), open_index(), open_index()
    for name in ("default", "deleted", "moved"):
        library.add("a.md", "apple", kb=name)
        for index in (upkeep, ended, running):
            index.catch_up(library.kb(name))
    ended.close()
    library.delete_kb("deleted")
    library.move("another-model", kb="moved")
    upkeep.drop_deleted()
    assert [len(list(folder.glob(f"slot-{n}/*"))) for n in range(3)] == [1, 1, 3]
    execute(library.app, delete(tables.chunk_vectors))  # So that nothing can be rebuilt.
    assert library.everything(upkeep) == library.everything(open_index()) == ["apple"]
