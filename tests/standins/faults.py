"""Fault injection, available on every stand-in as `.faults`.

A route is a name as it appears in `.requests`, or a glob: "chat.postMessage", "chat.*",
"POST /channels/{channel_id}/messages", "/v1/embeddings", "*". `times=math.inf` lasts until `clear()`.
With `after=True` the request takes effect first, and only its answer is lost or late.

    faults.rate_limit(route, times=1, retry_after=None)    429
    faults.fail(route, times=1, status=500, after=False)
    faults.drop(route, times=1, after=False)               the connection closes without an answer
    with faults.hold(route, after=False) as hold:          one call; leaving the block releases it
        hold.wait_until_reached()
    faults.randomly(seed, rate=0.1, routes=("*",))         429s, 5xx and drops
    faults.clear()
    faults.injected                                        [(route, Fault)], in order
"""

import random
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from fnmatch import fnmatchcase

from tests.standins.waiting import DEFAULT_TIMEOUT, wait_until


class Hold:
    def __init__(self, route):
        self.route = route
        self.call = None
        self.released = Future()

    def wait_until_reached(self, timeout=DEFAULT_TIMEOUT):
        """Return the call that is being held."""
        return wait_until(lambda: self.call, timeout, f"a call of {self.route} to hold")

    def release(self):
        if not self.released.done():
            self.released.set_result(None)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.release()


@dataclass(frozen=True)
class Fault:
    """An error status, a hold, or with neither a dropped connection."""

    status: int | None = None
    retry_after: float | None = None
    hold: Hold | None = None
    after: bool = False


RANDOM_FAULTS = (
    Fault(status=429),
    Fault(status=500),
    Fault(status=503),
    Fault(status=500, after=True),
    Fault(),
    Fault(after=True),
)


@dataclass
class _Rule:
    route: str
    remaining: float
    fault: Fault


class Faults:
    def __init__(self):
        self.injected = []
        self._lock = threading.Lock()
        self._rules = []
        self._random = None

    def rate_limit(self, route, times=1, retry_after=None):
        self._add(route, times, Fault(status=429, retry_after=retry_after))

    def fail(self, route, times=1, status=500, after=False):
        self._add(route, times, Fault(status=status, after=after))

    def drop(self, route, times=1, after=False):
        self._add(route, times, Fault(after=after))

    def hold(self, route, after=False):
        hold = Hold(route)
        self._add(route, 1, Fault(hold=hold, after=after))
        return hold

    def randomly(self, seed, rate=0.1, routes=("*",)):
        with self._lock:
            self._random = (random.Random(seed), rate, routes)

    def clear(self):
        with self._lock:
            for rule in self._rules:
                if rule.fault.hold:
                    rule.fault.hold.release()
            self._rules, self._random = [], None

    def next_for(self, route):
        with self._lock:
            fault = self._planned(route) or self._drawn(route)
            if fault:
                self.injected.append((route, fault))
            return fault

    def _add(self, route, times, fault):
        with self._lock:
            self._rules.append(_Rule(route, times, fault))

    def _planned(self, route):
        for rule in self._rules:
            if rule.remaining > 0 and fnmatchcase(route, rule.route):
                rule.remaining -= 1
                return rule.fault
        return None

    def _drawn(self, route):
        if not self._random:
            return None
        generator, rate, patterns = self._random
        if any(fnmatchcase(route, pattern) for pattern in patterns) and generator.random() < rate:
            return generator.choice(RANDOM_FAULTS)
        return None
