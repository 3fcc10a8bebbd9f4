"""Counts of what the workers do, from which the metrics are made."""

from collections import defaultdict
from collections.abc import Mapping
from threading import Lock
from typing import Protocol

from core.schemas import QueryResponse

# The upper bounds of the latency histogram, in seconds.
BUCKETS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, float("inf"))


class Tally(Protocol):
    def add(self, amounts: Mapping[str, float]) -> None:
        """Never fails: a count is not worth a reply."""

    def totals(self) -> dict[str, float]: ...


class MemoryTally:
    def __init__(self) -> None:
        self._totals: dict[str, float] = defaultdict(float)
        self._lock = Lock()

    def add(self, amounts: Mapping[str, float]) -> None:
        with self._lock:
            for name, amount in amounts.items():
                self._totals[name] += amount

    def totals(self) -> dict[str, float]:
        with self._lock:
            return dict(self._totals)


def timing(stage: str, seconds: float) -> dict[str, float]:
    bucket = next(bound for bound in BUCKETS if seconds <= bound)
    return {f"seconds:{stage}": seconds, f"bucket:{stage}:{bucket}": 1}


def outcome_counts(response: QueryResponse) -> dict[str, float]:
    return {
        f"outcome:{response.status}": 1,
        "cached": int(response.cached),
        "degraded": int(response.degraded_mode),
    }
