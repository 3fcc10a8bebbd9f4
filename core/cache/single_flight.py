"""Doing a piece of work once when several threads or processes want it at the same moment."""

import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from threading import Event, Lock, Thread
from typing import Generic, TypeVar

from core import clock
from core.errors import UnavailableError
from core.store import cache
from core.store.database import Database

# Short and renewed, so that a killed worker holds nobody up for long however slow the model is.
LEASE = timedelta(seconds=6)
RENEWALS_PER_LEASE = 3
POLL_SECONDS = 0.1

Result = TypeVar("Result")


class Flights(Generic[Result]):
    """Among the threads of one process. They share a failure too, rather than meet it one after another."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._under_way: dict[str, Future[Result]] = {}

    @contextmanager
    def join(self, name: str) -> Iterator[Future[Result]]:
        """The first to come gets an empty future to fill. The others get it once it is full."""
        mine: Future[Result] = Future()
        with self._lock:
            flight = self._under_way.setdefault(name, mine)
        if flight is not mine:
            flight.result()
            yield flight
            return
        try:
            yield mine
        except BaseException as error:  # Also a worker's time limit: the others must not wait for ever.
            if not mine.done():
                mine.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._under_way[name]


@contextmanager
def turn_at(database: Database, key: cache.Key) -> Iterator[None]:
    """Among processes: enter with the key reserved, or once the process that had it is done.

    No transaction stays open meanwhile. If that process stored nothing, all who waited enter together.
    """
    reserved_at = _reserve_or_wait(database, key)
    if reserved_at is None:
        yield
        return
    done = Event()
    renewing = Thread(target=_renew, args=(database, key, reserved_at, done), daemon=True)
    renewing.start()
    try:
        yield
    finally:
        done.set()
        renewing.join()
        # Left behind, it lapses by itself.
        with suppress(UnavailableError), database.write() as connection:
            cache.release(connection, key, reserved_at)


def _reserve_or_wait(database: Database, key: cache.Key) -> datetime | None:
    while True:
        with database.write() as connection:
            if reserved_at := cache.reserve(connection, key, LEASE):
                return reserved_at
        while True:
            with database.read() as connection:
                until = cache.reserved_until(connection, key)
            if until is None:
                return None
            if until <= clock.now():
                break
            time.sleep(POLL_SECONDS)


def _renew(database: Database, key: cache.Key, reserved_at: datetime, done: Event) -> None:
    while not done.wait(LEASE.total_seconds() / RENEWALS_PER_LEASE):
        with suppress(UnavailableError), database.write() as connection:
            cache.renew(connection, key, reserved_at, LEASE)
