"""What every index must do. TEST_QDRANT_URL (and TEST_QDRANT_API_KEY) adds a real server."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from core.settings import read_settings
from kb.index.changes import BATCH_POINTS
from kb.index.embedded import EmbeddedIndex
from kb.index.interface import FUSION_DEPTH
from kb.index.server import ServerIndex
from tests.kb.index.library import vector

REAL = read_settings(
    {name: os.environ.get(f"TEST_{name}", "") for name in ("QDRANT_URL", "QDRANT_API_KEY")}
).qdrant


@pytest.fixture(params=["embedded", "full disk", "stand-in", *(["real server"] if REAL.url else [])])
def open_index(request, library, tmp_path, closed_at_the_end, monkeypatch):
    if request.param == "full disk":
        monkeypatch.setattr("core.disk.free_bytes", lambda _path: 0)
    if request.param in ("embedded", "full disk"):
        yield lambda: closed_at_the_end(EmbeddedIndex(library.database, tmp_path / "index"))
    elif request.param == "stand-in":
        yield request.getfixturevalue("connect")
    else:
        yield lambda: closed_at_the_end(ServerIndex(library.database, REAL))
        for name in ("default", "other"):
            library.delete_kb(name)
        with closing(ServerIndex(library.database, REAL)) as index:
            index.drop_deleted()


@pytest.fixture
def index(open_index):
    return open_index()


def test_vectors_and_keywords_each_find_a_passage_and_both_together_rank_first(library, index):
    library.add("a.md", "red apple", "green apple", "ripe pear", "sour plum")
    assert library.found(index, dense=vector("ripe pear"), limit=1) == ["ripe pear"]
    assert library.found(index, dense=[9 * x for x in vector("sour plum")], limit=1) == ["sour plum"]
    assert sorted(library.found(index, "apple")) == ["green apple", "red apple"]
    assert library.found(index, "plum", vector("ripe pear"))[:2] == ["sour plum", "ripe pear"]
    assert library.found(index, "") == library.found(index, "banana") == []


def test_a_tie_between_the_rankings_always_goes_to_the_vector(library, index):
    library.add("a.md", "sour plum", *(f"pear {number}" for number in range(2 * FUSION_DEPTH)))
    for number in range(20):
        far_from_the_plum = np.array(vector(str(number))) - 3 * np.array(vector("sour plum"))
        [nearest] = library.found(index, dense=far_from_the_plum.tolist(), limit=1)
        assert library.found(index, "plum", far_from_the_plum.tolist(), limit=2) == [nearest, "sour plum"]


def test_it_follows_additions_replacements_and_removals_from_empty_to_empty(library, index):
    assert library.everything(index) == []
    library.add("a.md", "first draft")
    library.add("b.md", "timetable")
    assert library.everything(index) == ["first draft", "timetable"]
    library.add("a.md", "second draft")
    library.add("c.md", "never seen")
    library.remove("c.md")
    assert library.everything(index) == ["second draft", "timetable"]
    library.remove("a.md")
    library.remove("b.md")
    assert library.everything(index) == []


def test_a_changed_document_has_only_its_new_passages(library, index):
    library.publish(document := library.write("a.md", "apple"), 1)
    library.change(document, "pear")
    assert library.everything(index) == ["pear"]
    library.change(document, "plum")
    assert library.everything(index) == ["plum"]
    library.change(document, "fig")
    library.remove("a.md")
    assert library.everything(index) == []


def test_a_long_document_arrives_whole_in_every_process_and_thread(library, open_index):
    texts = sorted(f"line {n}" for n in range(BATCH_POINTS + 1))
    library.add("long.md", *texts)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(library.everything, [open_index(), open_index()] * 2)) == [texts] * 4


def test_neither_passages_nor_idf_cross_knowledge_bases(library, index):
    library.add("a.md", "apple", "pear", "pear")
    library.add("a.md", *["apple"] * 20, kb="other")
    assert library.everything(index, kb="other") == ["apple"] * 20
    assert library.everything(index) == library.found(index, "apple pear") == ["apple", "pear", "pear"]


def test_removed_documents_no_longer_count_in_idf(library, index):
    library.add("a.md", "apple", "pear", "pear")
    library.add("b.md", *["apple"] * 20)
    assert library.found(index, "apple pear")[0] == "pear"
    library.remove("b.md")
    assert library.found(index, "apple pear") == ["apple", "pear", "pear"]


def test_a_change_of_models_never_mixes_vectors_there_or_back(library, index):
    first_model = library.kb().embedding_model
    library.add("a.md", "apple", "pear")
    library.add("b.md", "plum")
    index.catch_up(library.kb())
    library.move("openai:Small/one", {"apple": [1, 0], "pear": [0, 1], "plum": [-1, 0]}.get)
    assert library.found(index, dense=[1, 0.1]) == ["apple", "pear", "plum"]
    library.remove("b.md")
    library.move(first_model)
    assert library.found(index, dense=vector("pear")) == ["pear", "apple"]


def test_a_restored_backup_is_noticed_even_at_the_same_revision(library, index):
    library.add("a.md", "apple")
    index.catch_up(library.kb())
    library.restore_empty_backup()
    library.add("b.md", "pear")
    assert library.everything(index) == ["pear"]


def test_upkeep_leaves_what_is_in_use(library, index):
    index.drop_deleted()
    library.add("a.md", "apple")
    library.add("a.md", "pear", kb="other")
    for name in ("default", "other"):
        index.catch_up(library.kb(name))
    library.delete_kb("other")
    index.drop_deleted()
    assert (library.everything(index), library.everything(index, kb="other")) == (["apple"], [])
