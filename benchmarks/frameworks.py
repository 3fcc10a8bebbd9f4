"""Footnote beside other libraries: the same documents, questions, models and candidate counts."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from benchmarks.figures import Row, percentile

CONTENDERS = Path(__file__).parent / "contenders"
ON_DEFAULTS = ("LlamaIndex", "Haystack")
NO_TELEMETRY = {
    "HAYSTACK_TELEMETRY_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


@dataclass(frozen=True)
class Result:
    name: str
    passages: int
    index_s: float
    search_s: list[float]
    cited: list[bool]
    peak_mb: float
    again_s: float | None = None

    @property
    def median_s(self):
        return median(self.search_s)

    @property
    def p95_s(self):
        return percentile(self.search_s, 0.95)

    @property
    def row(self):
        return Row(
            self.name,
            f"{self.passages:,} passages in {self.index_s:.0f} s; search {self.median_s * 1000:.0f} ms,"
            f" p95 {self.p95_s * 1000:.0f} ms; cited {fmean(self.cited):.2f}; peak {self.peak_mb:,.0f} MB",
        )


def run(name, python, question_set, env):
    print(f"{name} is indexing and searching.", file=sys.stderr)
    result_file = Path(env["FOOTNOTE_HOME"], f"{name}.json")
    _script(python, f"with_{name.lower()}.py", env, question_set, result_file)
    return Result(name, **json.loads(result_file.read_text()))


def run_tuned(python, question_set, env):
    folder = f"{env['FOOTNOTE_HOME']}/int8"
    _script(python, "export_int8.py", env, folder)
    return run("FastEmbed", python, question_set, env | {"INT8_MODELS": folder})


def _script(python, name, env, *arguments):
    command = [python, CONTENDERS / name, *arguments]
    done = subprocess.run(command, env=env | NO_TELEMETRY, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{name} failed:\n{done.stderr[-3000:]}")


def compare(ours, tuned, plain):
    def speed(measure, figure, target, peers):
        faster = min(peers, key=lambda peer: getattr(peer, figure))
        ratio = getattr(faster, figure) / getattr(ours, figure)
        return Row(measure, f"{ratio:.2f}× as fast as {faster.name}", f"{target}×", ratio >= target)

    again, cited = ours.again_s / ours.index_s, fmean(ours.cited)
    best = max([tuned, *plain], key=lambda peer: fmean(peer.cited))
    return [
        *(result.row for result in (ours, tuned, *plain)),
        speed("Indexing", "index_s", 1.3, [tuned]),
        speed("Indexing", "index_s", 2, plain),
        Row(
            "Unchanged files again",
            f"{ours.again_s:.2f} s, {again:.1%} of the first time",
            "under 2%",
            again < 0.02,
        ),
        speed("Search + rerank, median", "median_s", 1.5, [tuned]),
        speed("Search + rerank, p95", "p95_s", 1.5, [tuned]),
        speed("Search + rerank, median", "median_s", 2.5, plain),
        speed("Search + rerank, p95", "p95_s", 2.5, plain),
        Row(
            "Cited",
            f"{cited:.2f}; {best.name} {fmean(best.cited):.2f}",
            "no lower",
            cited >= fmean(best.cited),
        ),
    ]
