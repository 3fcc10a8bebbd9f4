"""The embedded index at 10,000 and at 100,000 passages, on SQLite. Linux only; about five minutes.

    python -m benchmarks.scale EVAL_FOLDER

The passages and their vectors are synthetic, and the questions real: see scale_corpus.py.
"""

import math
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from unittest.mock import patch
from uuid import UUID

import numpy as np

from benchmarks import scale_corpus
from benchmarks.figures import Row, percentile, show
from benchmarks.scale_corpus import PASSAGES_PER_DOCUMENT, Sample
from core.settings import read_settings
from core.store import chunks
from core.store.knowledge_bases import StoredKb
from footnote.background import SWITCH_SECONDS
from footnote.wiring import App
from kb.index import shard
from kb.index.bm25 import query_vector
from kb.index.interface import Search
from kb.index.stamp import STAMP, read_stamp

SMALL, LARGE = 10_000, 100_000
SEARCH_ROUNDS = 3
ADDITIONS = 7

Question = tuple[str, list[float]]
Documents = Iterator[list[chunks.Embedded]]


def measure(eval_folder: Path) -> list[Row]:
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small"), Path(folder, "large")
        with _app(small) as app:
            app.download_models()
            sample = scale_corpus.read_sample(eval_folder, app.models.embedder(app.settings.embedding_model))
        documents = scale_corpus.made_up_documents(sample)
        _grow(small, documents, SMALL)
        large.mkdir()
        shutil.copy(small / "footnote.db", large)
        context = _grow(large, documents, LARGE - SMALL, sample)
        texts = (text for text, _ in sample.questions)  # Each is asked once, so none comes from the cache.
        return [
            *_searching(small, large, sample.questions),
            _memory(small, large, sample.questions),
            *_commands(small, large, texts),
            *context,
            *_just_before_a_build(small, large, documents, sample.questions, texts),
        ]


def _grow(home: Path, documents: Documents, passages: int, sample: Sample | None = None) -> list[Row]:
    with _app(home) as app:
        kb, vectors = app.knowledge_base("default"), []
        for document in islice(documents, passages // PASSAGES_PER_DOCUMENT):
            scale_corpus.store(app, kb, document)
            vectors.append(np.array([passage.vector for passage in document], np.float32))
        own, children = time.process_time(), _childrens_cpu()
        app.index.catch_up(app.knowledge_base("default"))
        own, children = time.process_time() - own, _childrens_cpu() - children
    if not sample:
        return []
    cosines = map(scale_corpus.nearest_cosine, (np.concatenate(vectors), sample.vectors))
    sizes = [_disk(home / part) / LARGE / 1e3 for part in ("index/slot-0", "index/built", "footnote.db")]
    return [
        Row("CPU to fill the index from SQL; to build its graph", f"{own:.0f} s; {children:.0f} s"),
        Row(
            "Disk a passage: each process's index; the snapshot; SQLite",
            "; ".join(f"{n:.1f} kB" for n in sizes),
        ),
        Row("Cosine to the nearest passage: synthetic; real", "; ".join(f"{n:.2f}" for n in cosines)),
    ]


def _searching(small: Path, large: Path, questions: Sequence[Question]) -> Iterator[Row]:
    sys.setswitchinterval(SWITCH_SECONDS)  # as in a worker
    with _app(small) as few, _app(large) as many:
        for name, asked in (("hybrid", questions), ("dense alone", [("", dense) for _, dense in questions])):
            yield _latency(f"First stage, {name}", few, many, asked)
            yield _recall(f"Recall@10 against exact search, {name}", many, asked)


def _latency(name: str, few: App, many: App, questions: Sequence[Question]) -> Row:
    searches = [partial(_first_stage, app, app.knowledge_base("default")) for app in (few, many)]
    # In turns, so that whatever else the machine does falls on both alike.
    turns = [[_seconds(search, q) for search in searches] for q in list(questions) * SEARCH_ROUNDS]
    before, after = (percentile(times, 0.95) * 1e3 for times in zip(*turns, strict=True))
    figure = f"{before:.1f} ms → {after:.1f} ms, {after / before:.2f}×"
    return Row(f"{name}: p95 at {SMALL:,} (exact) → {LARGE:,}", figure, "≤ 2×", after <= 2 * before)


def _recall(name: str, app: App, questions: Sequence[Question]) -> Row:
    search = partial(_first_stage, app, app.knowledge_base("default"))
    found = list(map(search, questions))
    kb = app.knowledge_base("default")
    stamp = read_stamp(app.settings.home / "index" / "slot-0" / str(kb.id), kb.embedding_model)
    assert stamp and stamp.built_at, "No graph was built, so this would compare exact search with itself."
    with patch.object(shard, "GRAPH_FROM", math.inf):
        exact = list(map(search, questions))
    recall = mean(len(ours & best) / len(best) for ours, best in zip(found, exact, strict=True))
    return Row(name, f"{recall:.3f}", "≥ 0.95", recall >= 0.95)


def _memory(small: Path, large: Path, questions: Sequence[Question]) -> Row:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        before, after = pool.map(_resident_growth, (small, large), [questions] * 2)
    figure = f"{before / 1e6:.0f} MB → {after / 1e6:.0f} MB ({after / LARGE / 1e3:.1f} kB a passage)"
    name = "Resident memory of the index, mapped files included"
    return Row(name, figure, f"≤ {LARGE // SMALL}×", after / LARGE <= before / SMALL)


def _resident_growth(home: Path, questions: Sequence[Question]) -> int:
    def resident() -> int:
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    with _app(home) as app:
        kb, _ = app.knowledge_base("default"), app.index
        before = resident()
        for question in questions:
            _first_stage(app, kb, question)
        return resident() - before


def _commands(small: Path, large: Path, texts: Iterator[str]) -> Iterator[Row]:
    turns = []
    for number in range(ADDITIONS):
        file = small.parent / f"notice-{number}.md"
        file.write_text(f"# Notice {number}\n\nThe lab on floor {number} is closed on Friday.")
        turns.append([_seconds(_add_and_find, home, file) for home in (small, large)])
    before, after = map(median, zip(*turns, strict=True))
    figure = f"{before:.2f} s → {after:.2f} s, {after / before:.2f}×"
    yield Row(
        f"`footnote add` of one file and the `search` that takes it in, {SMALL:,} → {LARGE:,}",
        figure,
        "≤ 1.2×",
        after <= 1.2 * before,
    )
    yield _restart("`footnote ask` from a cold process", large, next(texts))
    with _app(large) as app:
        app.index.tend()  # It holds the first slot, as `serve` would.
        yield _restart("… beside another process, in a new slot", large, next(texts))


def _just_before_a_build(
    small: Path, large: Path, documents: Documents, questions: Sequence[Question], texts: Iterator[str]
) -> Iterator[Row]:
    """The worst case: one more upload would start a build."""
    upload = list(chain(*islice(documents, shard.REBUILD_AFTER // PASSAGES_PER_DOCUMENT - 1)))
    with _app(small) as few, _app(large) as app, ThreadPoolExecutor(1) as uploader:
        _first_stage(app, kb := app.knowledge_base("default"), questions[0])
        app.index.tend()
        with patch.object(app.index, "preload", wraps=app.index.preload) as preload:
            storing = uploader.submit(scale_corpus.store, app, kb, upload)
            _wait_until(lambda: preload.called or storing.done())
            times = []
            while not storing.done():
                times.append(_seconds(_first_stage, app, kb, questions[len(times) % len(questions)]))
                time.sleep(0.02)
        storing.result()
        first = _seconds(_first_stage, app, app.knowledge_base("default"), questions[0])
        yield Row(
            f"First stage while {len(upload):,} more are taken in: median; longest; the first after",
            "; ".join(f"{seconds * 1e3:.0f} ms" for seconds in (median(times), max(times), first)),
        )
        yield _latency("First stage with those outside the graph", few, app, questions)
        # The second slot has yet to take them in, and loses its stamp when it starts to.
        stamp = large / "index" / "slot-1" / str(kb.id) / STAMP
        with _start(large, "ask", next(texts)) as writing:
            _wait_until(lambda: not stamp.exists() or writing.poll() is not None)
            writing.kill()
        assert not stamp.exists(), "The process was not killed while it wrote."
        yield _restart("`footnote ask` after kill -9 while writing those", large, next(texts))


def _add_and_find(home: Path, file: Path) -> None:
    """`add` leaves so small a change to the next search, so timing it alone would leave the index out."""
    _run(home, "add", str(file))
    _run(home, "search", file.read_text())


def _restart(name: str, home: Path, question: str) -> Row:
    seconds = _seconds(_run, home, "ask", question)
    return Row(name, f"{seconds:.1f} s", "≤ 10 s", seconds <= 10)


def _first_stage(app: App, kb: StoredKb, question: Question) -> set[UUID]:
    """Both rankings, their fusion and the check against SQL, as in kb/search.py. The vector is ready."""
    words, dense = question
    ids = app.index.search(kb, Search(dense, query_vector(words), 10)).ids
    with app.database.read() as connection:
        return set(chunks.live(connection, kb.id, ids))


def _variables(home: Path) -> dict[str, str]:
    kept = ("PATH", "HOME", "XDG_CACHE_HOME", "FOOTNOTE_MODEL_CACHE", "HF_ENDPOINT", "OMP_NUM_THREADS")
    return {name: os.environ[name] for name in kept if name in os.environ} | {"FOOTNOTE_HOME": str(home)}


def _app(home: Path) -> App:
    return App(read_settings(_variables(home)))


def _start(home: Path, *arguments: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "footnote", *arguments]
    return subprocess.Popen(command, env=_variables(home), cwd=home, stdout=subprocess.DEVNULL)


def _run(home: Path, *arguments: str) -> None:
    with _start(home, *arguments) as process:
        assert process.wait() == 0, arguments


def _seconds(call: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


def _wait_until(condition: Callable[[], bool]) -> None:
    while not condition():
        time.sleep(0.01)


def _childrens_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _disk(path: Path) -> int:
    return sum(file.stat().st_blocks * 512 for file in (path, *path.rglob("*")))


if __name__ == "__main__":
    show(measure(Path(sys.argv[1])))
