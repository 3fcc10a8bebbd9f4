"""Sharing the processor between batches: chat's questions first, then each key's in turn, then uploads."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Condition, Lock
from time import monotonic, sleep
from typing import TypeVar

from core.errors import UnavailableError

T = TypeVar("T")
R = TypeVar("R")

# Models this small gain little from more, and a container often sees more cores than it may use.
MAX_THREADS = 4
# A question is model calls with a little SQL between them, so the way stays clear this long after one.
LINGER_SECONDS = 0.05
# However many questions come, what gives way to them gets the second of these after waiting for the first.
LONGEST_WAIT_SECONDS = 2.0
TURN_SECONDS = 0.5

_key: ContextVar[str | None] = ContextVar("key", default=None)


def thread_count() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


@contextmanager
def for_key(key: str) -> Iterator[None]:
    """What this thread asks of the models meanwhile came over HTTP, and so gives way to chat."""
    token = _key.set(key)
    try:
        yield
    finally:
        _key.reset(token)


class Scheduler:
    """Each batch runs whole on one thread.

    Threads that split one batch would wait for each other at every step, which wastes much of a second
    core at best, and stalls them all when another process takes one.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, "model")
        self._chat = _Precedence()
        self._questions = _Precedence()
        self._seats = _Seats(count)

    def at_once(self, work: Callable[[T], R], batches: Sequence[T]) -> list[R]:
        with self._questions.taken():
            if (key := _key.get()) is not None:
                return [future.result() for future in [self._in_turn(key, work, each) for each in batches]]
            with self._chat.taken():
                return [future.result() for future in [self._submit(work, each) for each in batches]]

    def when_free(self, work: Callable[[T], R], batches: Sequence[T]) -> Iterator[R]:
        """Few are queued at a time, so a question that comes has little to wait for."""
        running: deque[Future[R]] = deque()
        for batch in batches:
            if len(running) > self.count:
                yield running.popleft().result()
            self._questions.give_way()
            running.append(self._submit(work, batch))
        for future in running:
            yield future.result()

    def _in_turn(self, key: str, work: Callable[[T], R], batch: T) -> Future[R]:
        self._seats.take(key)
        try:
            self._chat.give_way()
            future = self._submit(work, batch)
        except BaseException:
            self._seats.leave()
            raise
        future.add_done_callback(lambda _: self._seats.leave())
        return future

    def _submit(self, work: Callable[[T], R], batch: T) -> Future[R]:
        try:
            return self._pool.submit(work, batch)
        except RuntimeError as error:  # The process is ending, or may start no more threads.
            raise UnavailableError(f"The models can't be run just now ({error}).") from error


class _Precedence:
    """Work that other work waits for, though not for ever."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._under_way = 0
        self._taken_until = 0.0
        self._turn_until = 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        with self._lock:
            self._under_way += 1
        try:
            yield
        finally:
            with self._lock:
                self._under_way -= 1
                self._taken_until = monotonic() + LINGER_SECONDS

    def give_way(self) -> None:
        started = monotonic()
        while (self._under_way or monotonic() < self._taken_until) and monotonic() >= self._turn_until:
            if monotonic() - started > LONGEST_WAIT_SECONDS:
                self._turn_until = monotonic() + TURN_SECONDS
            sleep(LINGER_SECONDS / 2)


class _Seats:
    """One for each core, so that no batch from HTTP is queued ahead of chat's. Keys get them in rotation."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._changed = Condition()
        self._waiting: dict[str, deque[object]] = {}  # the key whose turn it is comes first

    def take(self, key: str) -> None:
        ticket = object()
        with self._changed:
            self._waiting.setdefault(key, deque()).append(ticket)
            self._changed.wait_for(lambda: self._free and next(iter(self._waiting.values()))[0] is ticket)
            self._free -= 1
            line = self._waiting.pop(key)
            line.popleft()
            if line:
                self._waiting[key] = line
            self._changed.notify_all()

    def leave(self) -> None:
        with self._changed:
            self._free += 1
            self._changed.notify_all()
