"""Sharing the threads for slow work fairly between keys."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Turns:
    """The key with the fewest turns goes next, however long another's line is. For the event loop alone."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._running: Counter[str] = Counter()
        self._waiting: dict[str, deque[asyncio.Event]] = {}  # the key served last comes last

    @property
    def most_threads(self) -> int:
        """A key with no turn need not wait for another's slow ones to end, so there are some to spare."""
        return 2 * self._threads

    def count(self, key: str) -> int:
        """Running and waiting."""
        return self._running[key] + len(self._waiting.get(key, ()))

    @asynccontextmanager
    async def place(self, key: str) -> AsyncIterator[asyncio.Event]:
        """A place in the key's line. The event is set when its turn comes, and the block ends the turn."""
        called = asyncio.Event()
        self._waiting.setdefault(key, deque()).append(called)
        self._call_next()
        try:
            yield called
        finally:
            if called.is_set():
                self._running -= Counter([key])
            else:
                self._waiting[key].remove(called)
                if not self._waiting[key]:
                    del self._waiting[key]
            self._call_next()

    def _call_next(self) -> None:
        while self._waiting:
            key = min(self._waiting, key=self._running.__getitem__)
            if self._running.total() >= (self._threads if self._running[key] else self.most_threads):
                return
            line = self._waiting.pop(key)
            line.popleft().set()
            self._running[key] += 1
            if line:
                self._waiting[key] = line
