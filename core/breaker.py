"""A circuit breaker. After a few failures in a row, calls fail at once until a trial call succeeds."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from threading import Lock
from typing import Protocol

from core import clock
from core.errors import UnavailableError
from core.schemas import CircuitState, ServiceStatus

log = logging.getLogger(__name__)

FAILURES_TO_OPEN = 3
# How old a process's view of a shared circuit may be when it makes a call.
REFRESH = timedelta(seconds=2)


@dataclass(frozen=True, slots=True)
class Circuit:
    state: CircuitState = "closed"
    failure_count: int = 0  # consecutive
    last_check: datetime = field(default_factory=lambda: clock.now())

    @property
    def status(self) -> ServiceStatus:
        return "down" if self.state == "open" else "degraded" if self.failure_count else "healthy"


class CircuitStore(Protocol):
    """Where processes share their circuits."""

    def load(self, name: str) -> Circuit | None: ...

    def save(self, name: str, circuit: Circuit) -> None: ...


class Breaker:
    def __init__(self, name: str, rest: timedelta, store: CircuitStore | None = None) -> None:
        """`rest` is how long the circuit stays open before a trial call."""
        self.name = name
        self._rest = rest
        self._store = store
        self._circuit = Circuit()
        self._refreshed_at: datetime | None = None
        self._lock = Lock()

    @property
    def circuit(self) -> Circuit:
        self._refresh()
        return self._circuit

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Only UnavailableError counts as a failure: a service that rejects a bad request is working."""
        self._admit()
        try:
            yield
        except UnavailableError as error:
            self._record(failed=not error.is_rejection)
            raise
        except Exception:
            self._record(failed=False)
            raise
        self._record(failed=False)

    def _admit(self) -> None:
        self._refresh()
        with self._lock:
            circuit = self._circuit
            if circuit.state == "closed":
                return
            # A trial that never reports back, as when its process is killed, also ends after `rest`.
            wait = circuit.last_check + self._rest - clock.now()
            if wait > timedelta(0):
                sentence = f"The {self.name} service failed {circuit.failure_count} times in a row."
                raise UnavailableError(sentence, wait.total_seconds())
            circuit = self._circuit = Circuit("half_open", circuit.failure_count)
        self._share(circuit)

    def _record(self, *, failed: bool) -> None:
        with self._lock:
            before = self._circuit
            if not failed and not before.failure_count:
                return
            count = before.failure_count + 1 if failed else 0
            after = self._circuit = Circuit("open" if count >= FAILURES_TO_OPEN else "closed", count)
        if (before.state == "closed") != (after.state == "closed"):
            log.warning("The circuit of %s is %s.", self.name, after.state)
        self._share(after)

    def _refresh(self) -> None:
        if not self._store or (self._refreshed_at and clock.now() - self._refreshed_at < REFRESH):
            return
        self._refreshed_at = clock.now()
        with suppress(UnavailableError):
            shared = self._store.load(self.name)
            with self._lock:
                self._circuit = shared or self._circuit

    def _share(self, circuit: Circuit) -> None:
        if self._store:
            with suppress(UnavailableError):
                self._store.save(self.name, circuit)
