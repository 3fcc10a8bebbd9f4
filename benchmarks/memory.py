"""How much memory another process takes. Linux only."""

import re
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event, Thread


class Memory(ExitStack):
    """The most that a process and its children have held at one time."""

    def __init__(self, process):
        super().__init__()
        self._pid, self._together = process.popen.pid, 0
        self._stopping = Event()
        self.callback(self._stopping.set)
        Thread(target=self._watch, daemon=True).start()

    @property
    def peak_mb(self):
        return max(self._together, self.own_peak_mb)

    @property
    def own_peak_mb(self):
        return megabytes(self._pid, "VmHWM")

    def _watch(self):
        while not self._stopping.wait(0.25):
            with suppress(OSError, TypeError):  # A thread or a child has just ended.
                lists = Path(f"/proc/{self._pid}/task").glob("*/children")
                family = [self._pid, *(child for file in lists for child in file.read_text().split())]
                self._together = max(self._together, sum(megabytes(pid, "VmRSS") for pid in family))


def megabytes(pid, field):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6
