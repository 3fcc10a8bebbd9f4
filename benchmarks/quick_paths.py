"""What should feel instant: a cached answer, and commands from a cold process."""

import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.figures import Row
from core.schemas import QueryRequest
from core.settings import read_settings
from footnote.wiring import App

RUNS = 7


def cached_answer(env, questions):
    """Storing the exchange is counted too."""
    with App(read_settings(env)) as app:
        kb = app.knowledge_base("default")
        requests = [QueryRequest(knowledge_base_id=kb.id, question=question) for question in questions[:10]]
        for request in requests:
            app.pipeline.ask(request)
        times = []
        for request in requests * 10:
            started = perf_counter()
            assert app.pipeline.ask(request).response.cached
            times.append((perf_counter() - started) * 1000)
    return [
        Row("Cached answer, in the core", f"median {median(times):.1f} ms", "under 10 ms", median(times) < 10)
    ]


def cold_commands(env, questions):
    def seconds(*arguments):
        started = perf_counter()
        command = [Path(sys.executable).with_name("footnote"), *arguments]
        subprocess.run(command, env=env | {"FOOTNOTE_CACHE_HOURS": "0"}, check=True, capture_output=True)
        return perf_counter() - started

    helping = median(seconds("--help") for _ in range(RUNS))
    asking = median(seconds("ask", question) for question in questions[:RUNS])
    return [
        Row("`footnote --help`", f"median {helping:.2f} s", "0.3 s", helping <= 0.3),
        Row("`footnote ask` from a cold process", f"median {asking:.2f} s", "2.5 s", asking <= 2.5),
    ]
