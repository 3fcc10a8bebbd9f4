"""What each contender does, in a process of its own: index a folder, then search for every question.

python benchmarks/contenders/NAME.py SET_FOLDER RESULT_FILE

This file runs in both environments, so it uses the standard library alone.
"""

import json
import resource
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
# Footnote's own counts: so many from each of the two rankings, and so many of their fusion as candidates.
DEPTH = 40
RERANKED = 10


def race(
    index: Callable[[Path], int], search: Callable[[str], str], **more: Callable[[Path], object]
) -> None:
    """`index` returns the number of passages, and `search` the name of the best one's file.

    The caller has loaded its models, so that neither imports nor loading count as indexing.
    """
    folder, result_file = map(Path, sys.argv[1:])
    started = perf_counter()
    result = {"passages": index(folder / "docs"), "index_s": perf_counter() - started}

    cases = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    search("This first search warms it up, and is not timed.")
    result["search_s"], result["cited"] = [], []
    for case in cases:
        started = perf_counter()
        best = search(case["question"])
        result["search_s"].append(perf_counter() - started)
        if case["answerable"]:
            result["cited"].append(Path(best).name in case["documents"])

    for name, step in more.items():
        started = perf_counter()
        step(folder / "docs")
        result[name] = perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    result["peak_mb"] = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    result_file.write_text(json.dumps(result))
