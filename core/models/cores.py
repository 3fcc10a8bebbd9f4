"""Sharing the processor between batches. A question's go first; an upload's fill the time in between."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from time import monotonic, sleep
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Models this small gain little from more, and a container often sees more cores than it may use.
MAX_THREADS = 4
# A question is model calls with a little SQL between them, so the way stays clear this long after one.
LINGER_SECONDS = 0.05
# However many questions come, an upload gets the second of these after waiting for the first.
LONGEST_WAIT_SECONDS = 2.0
TURN_SECONDS = 0.5


def thread_count() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


class Cores:
    """Each batch runs whole on one thread.

    Threads that split one batch would wait for each other at every step, which wastes much of a second
    core at best, and stalls them all when another process takes one.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, "model")
        self._lock = Lock()
        self._questions = 0
        self._taken_until = 0.0
        self._turn_until = 0.0

    def at_once(self, work: Callable[[T], R], batches: Sequence[T]) -> list[R]:
        with self._question():
            return list(self._pool.map(work, batches))

    def when_free(self, work: Callable[[T], R], batches: Sequence[T]) -> Iterator[R]:
        """Few are queued at a time, so a question that comes has little to wait for."""
        running: deque[Future[R]] = deque()
        for batch in batches:
            if len(running) > self.count:
                yield running.popleft().result()
            self._give_way()
            running.append(self._pool.submit(work, batch))
        for future in running:
            yield future.result()

    @contextmanager
    def _question(self) -> Iterator[None]:
        with self._lock:
            self._questions += 1
        try:
            yield
        finally:
            with self._lock:
                self._questions -= 1
                self._taken_until = monotonic() + LINGER_SECONDS

    def _give_way(self) -> None:
        started = monotonic()
        while (self._questions or monotonic() < self._taken_until) and monotonic() >= self._turn_until:
            if monotonic() - started > LONGEST_WAIT_SECONDS:
                self._turn_until = monotonic() + TURN_SECONDS
            sleep(LINGER_SECONDS / 2)
