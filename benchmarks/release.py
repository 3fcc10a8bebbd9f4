"""Whole questions beside the release: both run as `footnote ask --batch`, and get each question in turn.

Taking turns makes a busy spell of the machine count against both. Linux only.
"""

import json
import subprocess
import time
from contextlib import ExitStack
from statistics import median

from benchmarks.black_box import CURRENT
from benchmarks.figures import Row
from benchmarks.memory import megabytes
from footnote.evaluation.cases import read_cases, sample
from footnote.evaluation.rating import HISTORY_TURNS

QUESTIONS = 40
MULTILINGUAL_MB = 750


class Asker(ExitStack):
    def __init__(self, command, env, documents):
        super().__init__()
        subprocess.run([*command, "add", documents], env=env, check=True, capture_output=True)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        asking = [*command, "ask", "--batch", "-", "--json"]
        self._process = self.enter_context(subprocess.Popen(asking, env=env, text=True, bufsize=1, **pipes))
        self.callback(self._process.stdin.close)

    def cpu_seconds(self, question, session=None):
        # The clock of another process's CPU time, as clock_getcpuclockid(3) numbers it.
        clock = ~self._process.pid << 3 | 2
        before = time.clock_gettime(clock)
        print(json.dumps({"question": question, "session_id": session}), file=self._process.stdin)
        response = json.loads(self._process.stdout.readline())
        assert response["status"] != "error" and not response["cached"], response
        return time.clock_gettime(clock) - before

    @property
    def peak_mb(self):
        return megabytes(self._process.pid, "VmHWM")


def measure(sets, env, baseline):
    for label, name, target in (
        ("An everyday question", "handbook", 1.3),
        ("A follow-up", "mtrag", 2),
        ("A Thai question", "xquad-th", 2),
    ):
        (ours, theirs), (our_peak, their_peak) = _race(sets / name, env, baseline, follow_ups=name == "mtrag")
        ratio, in_all = median(theirs) / median(ours), sum(theirs) / sum(ours)
        yield Row(
            f"{label} ({name}), median CPU time",
            f"{median(ours) * 1000:.0f} ms, {ratio:.2f}× as fast as the release; {in_all:.2f}× by the mean",
            f"{target}×",
            ratio >= target,
        )
        if name == "xquad-th":
            yield Row(
                "Peak memory of `ask` with the multilingual models",
                f"{our_peak:.0f} MB; the release {their_peak:.0f} MB",
                f"under {MULTILINGUAL_MB} MB",
                our_peak < MULTILINGUAL_MB,
            )


def _race(folder, env, baseline, *, follow_ups):
    cases = read_cases(folder / "questions.jsonl")
    warming, *cases = sample([case for case in cases if bool(case.history) == follow_ups], QUESTIONS + 1)
    with ExitStack() as stack:
        askers = []
        for side, command in (("ours", CURRENT), ("release", baseline)):
            own = {
                "FOOTNOTE_HOME": f"{env['FOOTNOTE_HOME']}/{folder.name}-{side}",
                "FOOTNOTE_CACHE_HOURS": "0",
            }
            askers.append(stack.enter_context(Asker(command, env | own, folder / "docs")))
            askers[-1].cpu_seconds(warming.question)
        times = [], []
        for number, case in enumerate(cases):
            for asker, taken in zip(askers, times, strict=True):
                for earlier in case.history[-HISTORY_TURNS:]:
                    asker.cpu_seconds(earlier, str(number))
                taken.append(asker.cpu_seconds(case.question, str(number)))
        return times, [asker.peak_mb for asker in askers]
