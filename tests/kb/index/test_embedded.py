import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest

from kb.index import changes
from kb.index.bm25 import query_vector
from kb.index.interface import Search
from kb.index.stamp import read_stamp
from tests.helpers import add_file, search


def test_a_folder_that_cannot_be_written_gives_way_to_a_temporary_one(library, folder, open_index, caplog):
    folder.write_text("A file is in the way, which stops root too.")
    library.add("a.md", "apple")
    index = open_index()
    index.drop_deleted()
    assert library.everything(index) == ["apple"]
    assert "set FOOTNOTE_HOME" in caplog.text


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
    library.lose_vectors()
    assert library.everything(upkeep) == library.everything(open_index()) == ["apple"]


@pytest.fixture
def serving(open_index):
    index = open_index()
    index.tend()
    return index


def test_a_search_does_not_wait_for_a_catch_up_that_it_has_no_need_of(library, serving, monkeypatch):
    library.add("a.md", "apple")
    serving.catch_up(before := library.kb())
    library.add("b.md", "pear")
    stalled, go_on, points = Event(), Event(), changes.points

    def stalling(*arguments):
        stalled.set()
        assert go_on.wait(10)
        return points(*arguments)

    monkeypatch.setattr(changes, "points", stalling)
    with ThreadPoolExecutor(1) as pool:
        catching_up = pool.submit(library.everything, serving)
        assert stalled.wait(10)
        assert len(serving.search(before, Search(None, query_vector("apple"), 10)).ids) == 1
        go_on.set()
        assert catching_up.result() == ["apple", "pear"]


def test_a_preloaded_document_counts_only_once_it_is_published_even_across_a_restart(
    library, serving, open_index
):
    library.add("a.md", "apple", "pear", "pear")
    document = library.write("b.md", *["apple"] * 20)
    serving.preload(document.kb_id, document.id)
    assert library.everything(serving) == library.found(serving, "apple pear") == ["apple", "pear", "pear"]
    serving.close()
    library.lose_vectors()
    assert len(library.everything(restarted := open_index())) == 3
    library.publish(document, 20)
    assert len(library.everything(restarted)) == 23


def test_a_preloaded_document_that_was_written_again_or_removed_leaves_nothing(library, serving):
    document = library.write("a.md", "apple")
    serving.preload(document.kb_id, document.id)
    library.add("a.md", "apple")  # A second attempt, whose chunk has another id.
    assert (
        serving.search(library.kb(), Search(None, query_vector("apple"), 10)).ids == list(library.texts)[1:]
    )
    serving.preload(document.kb_id, document.id)  # Too late to be of use.
    assert library.everything(serving) == ["apple"]
    document = library.write("b.md", "pear")
    serving.preload(document.kb_id, document.id)
    library.publish(document, 1)
    library.remove("b.md")
    assert library.everything(serving) == ["apple"]


def test_a_serving_process_takes_in_an_upload_before_any_question_and_saves_it_later(library, app):
    app.index.tend()
    add_file(app, "plants.md", "Water the plants on Friday.")
    library.lose_vectors()
    assert [hit.filename for hit in search(app, "plants")] == ["plants.md"]
    stamp = app.settings.home / "index" / "slot-0" / str(library.kb().id) / "position.json"
    assert not stamp.exists()
    app.index.tend()
    assert stamp.exists()


def test_a_closed_shard_is_opened_for_a_large_change_and_a_small_one_is_left_to_the_next_search(
    library, folder, open_index
):
    def saved_after_adding(name, *texts):
        library.add(name, *texts)
        with closing(open_index()) as index:
            index.catch_up(kb := library.kb())
        return read_stamp(folder / "slot-0" / str(kb.id), kb.embedding_model).size

    assert saved_after_adding("a.md", "apple") == saved_after_adding("b.md", "pear") == 1
    assert saved_after_adding("c.md", *["plum"] * changes.FEW_PASSAGES) == changes.FEW_PASSAGES + 2
    saved_after_adding("c.md", "plum")
    assert library.everything(open_index()) == ["apple", "pear", "plum"]


def resident_megabytes(folder):
    """Of each shard that has files mapped into this process."""
    found = Counter()
    mapped = rf"{re.escape(str(folder))}/slot-0/([^/]+)/.*\n(?:.*\n)*?Rss: +(\d+)"
    for shard, kilobytes in re.findall(mapped, Path("/proc/self/smaps").read_text()):
        found[shard] += int(kilobytes) / 1000
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_few_small_shards_stay_open_and_each_takes_little_memory(library, folder, open_index, monkeypatch):
    monkeypatch.setattr("kb.index.embedded.OPEN_SMALL_SHARDS", 2)
    monkeypatch.setattr("kb.index.replica.SMALL_PASSAGES", 2)
    held = {"large": ["apple", "pear"], "a": ["a"], "b": ["b"], "c": ["c"]}
    index = open_index()
    for name, texts in held.items():
        library.add("a.md", *texts, kb=name)
        index.catch_up(library.kb(name))
    index.close()
    library.lose_vectors()
    (index := open_index()).tend()
    assert (index.problems(), resident_megabytes(folder)) == ([], {})
    assert {name: library.everything(index, name) for name in held} == held
    resident = resident_megabytes(folder)
    assert set(resident) == {str(library.kb(name).id) for name in ("large", "b", "c")}
    assert max(resident.values()) < 10


def test_shards_close_and_open_under_searches_writes_and_health_checks(library, serving, monkeypatch, caplog):
    def use(name):
        texts = []
        for number in range(4):
            texts.append(f"{name} {number}")
            library.add(f"{number}.md", texts[-1], kb=name)
            assert library.everything(serving, name) == texts
            assert serving.problems() == []

    monkeypatch.setattr("kb.index.embedded.OPEN_SMALL_SHARDS", 1)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(use, "abcd"))
    assert "damaged" not in caplog.text
