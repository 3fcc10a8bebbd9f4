"""Large knowledge bases get an HNSW graph, and their snapshot spares other processes the work."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from kb.index import graph, shard, snapshots
from kb.index.stamp import read_stamp
from tests.kb.index.library import vector
from tests.running import wait_until

# The engine builds no graph for under a kilobyte of vectors.
LINES = sorted(f"line {n}" for n in range(40))
# The real build, once the test closes a pipe.
WAITING_PROGRAM = """
import runpy, sys
program = runpy.run_path({program!r})
program["die_with_parent"](0)
with open({gate!r}) as gate:
    gate.read()
program["build"](sys.argv[1], 0)
"""


@pytest.fixture(autouse=True)
def forty_passages_are_many(monkeypatch):
    monkeypatch.setattr(shard, "GRAPH_FROM", len(LINES))
    monkeypatch.setattr(shard, "REBUILD_AFTER", 5)
    monkeypatch.setattr(snapshots, "NICENESS", 0)  # Or the other tests would starve it.


@pytest.fixture
def built_at(library, folder):
    def built_at(place):
        kb = library.kb()
        stamp = read_stamp(folder / place / str(kb.id), kb.embedding_model)
        return stamp and stamp.built_at

    return built_at


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """Opening it waits for a build to start, which goes on when it is closed."""
    os.mkfifo(gate := tmp_path / "gate")
    program = tmp_path / "waiting.py"
    program.write_text(WAITING_PROGRAM.format(program=graph.__file__, gate=str(gate)))
    monkeypatch.setattr(graph, "__file__", str(program))
    return gate


@contextmanager
def building(index, gate):
    with ThreadPoolExecutor(1) as pool:
        tending = pool.submit(index.tend)
        with gate.open("w"):
            yield
        tending.result()


def test_only_a_large_knowledge_base_is_built_and_never_by_a_search_or_a_small_change(
    library, folder, open_index, built_at
):
    index = open_index()
    library.add("a.md", *LINES[:-1])
    index.catch_up(library.kb())
    library.add("b.md", LINES[-1])
    assert library.everything(index) == LINES
    assert sorted(path.name for path in folder.iterdir()) == ["slot-0", "slot-0.lock"]
    index.catch_up(library.kb())
    assert built_at("slot-0") == built_at("built") == 2
    assert list(folder.glob("slot-0/*/shard/segments/*/vector_index-dense/graph.bin"))
    library.add("c.md", "apple")
    index.catch_up(library.kb())
    assert built_at("slot-0") == 2
    assert library.found(index, dense=vector("line 3"), limit=1) == ["line 3"]
    assert library.found(index, "apple") == ["apple"]
    library.remove("a.md")
    index.catch_up(library.kb())
    assert (built_at("built"), library.everything(index)) == (4, ["apple", "line 9"])


def test_searches_and_changes_go_on_during_a_build_and_none_is_lost(
    library, folder, open_index, gate, built_at
):
    library.add("a.md", *LINES)
    library.add("old.md", "pear")
    serving, other = open_index(), open_index()
    library.everything(serving)
    with building(serving, gate):
        library.add("new.md", "apple")
        library.remove("old.md")
        assert library.everything(serving) == ["apple", *LINES]
        other.catch_up(library.kb())  # It neither waits nor builds a second time.
        other.drop_deleted()
    assert (built_at("slot-0"), built_at("slot-1")) == (2, 0)
    gate.unlink()  # No further build could succeed.
    other.tend()
    assert built_at("slot-1") == 2
    library.lose_vectors()
    assert library.everything(serving) == library.everything(other) == ["apple", *LINES]
    assert not (folder / "building").exists()


def test_a_new_a_crashed_and_a_lagging_process_start_from_the_snapshot(library, folder, open_index):
    library.add("old.md", "pear")
    crashed, lagging = open_index(), open_index()
    lagging.catch_up(library.kb())
    library.add("a.md", *LINES)
    crashed.catch_up(library.kb())
    crashed.close()
    next(folder.glob("slot-0/*/position.json")).unlink()
    library.lose_vectors()
    library.add("new.md", "apple")
    library.remove("old.md")
    for index in (open_index(), lagging, open_index()):
        assert library.everything(index) == ["apple", *LINES]
    assert sum(file.stat().st_blocks * 512 for file in folder.rglob("*")) < 20e6


def test_a_snapshot_is_passed_over_if_damaged_or_from_another_log_and_goes_with_its_knowledge_base(
    library, folder, open_index
):
    library.add("a.md", *LINES)
    (first := open_index()).catch_up(library.kb())
    shutil.copytree(
        folder / "built", sound := folder.parent / "sound", copy_function=snapshots._copy_with_holes
    )
    for file in folder.glob("built/*/shard/**/*.json"):
        file.write_text("garbage")
    assert library.everything(open_index()) == LINES
    sound.rename(folder / "built")
    library.restore_empty_backup()
    library.add("b.md", "pear")
    assert library.everything(first) == library.everything(open_index()) == ["pear"]
    library.delete_kb("default")
    first.drop_deleted()
    assert list(folder.glob("built/*")) == []


def test_closing_ends_a_build_quietly_and_loses_nothing(library, folder, open_index, gate, caplog):
    library.add("a.md", *LINES)
    library.everything(index := open_index())
    with building(index, gate):
        index.close()
    assert not (folder / "building").exists()
    assert "could not be built" not in caplog.text
    library.lose_vectors()
    assert library.everything(open_index()) == LINES


def test_a_failed_build_is_one_warning_and_searches_go_on(library, folder, open_index, gate, caplog):
    gate.unlink()
    library.add("a.md", *LINES)
    (index := open_index()).catch_up(library.kb())
    index.tend()
    assert caplog.text.count("could not be built (FileNotFoundError") == 1
    assert library.everything(index) == LINES
    assert not (folder / "building").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a build runs on to its end.")
def test_a_build_dies_with_its_process_and_the_next_start_removes_its_files(folder, open_index, gate):
    parent = f"""
from pathlib import Path
from kb.index import graph, snapshots
graph.__file__ = {graph.__file__!r}
here = snapshots.Snapshots(Path({str(folder)!r}))
with here.workshop() as workshop:
    here.build(None, workshop, None)
"""
    folder.mkdir()
    with subprocess.Popen([sys.executable, "-c", parent]) as process, gate.open("wb", buffering=0) as pipe:
        process.kill()

        def nobody_reads():
            try:
                pipe.write(b".")
            except BrokenPipeError:
                return True

        wait_until(nobody_reads)
    assert (folder / "building").exists()
    open_index()
    assert not (folder / "building").exists()
