"""Telling the answer pipeline, from deep inside search, that a fallback was used."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from core.schemas import ServiceName

_missed: ContextVar[set[ServiceName] | None] = ContextVar("missed", default=None)


@contextmanager
def watching() -> Iterator[set[ServiceName]]:
    """Yields the set of the services that the code in the block has had to do without."""
    missed: set[ServiceName] = set()
    token = _missed.set(missed)
    try:
        yield missed
    finally:
        _missed.reset(token)


def did_without(service: ServiceName) -> None:
    if (missed := _missed.get()) is not None:
        missed.add(service)
