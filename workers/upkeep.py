"""Chores that no message asks for."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

from core import clock
from core.errors import FootnoteError
from core.settings import Settings
from core.store import cache, guarded_time, replaced, retention
from core.store.database import Database

log = logging.getLogger(__name__)

# Seldom enough for a serverless Postgres to sleep in between.
HOURLY = timedelta(hours=1)
SOON = timedelta(seconds=15)


def tidy(database: Database, settings: Settings) -> None:
    now = clock.now()
    with database.write() as connection:
        cache.delete_expired(connection)
        retention.expire_conversations(connection, now - settings.limits.conversation_idle)
        guarded_time.bring_back(connection)
        # Whatever can't be had again goes by this time, and never by the clock's.
        trusted = guarded_time.advance(connection)
        replaced.delete_expired(connection, trusted)
        if settings.retention:
            retention.delete_before(connection, trusted - settings.retention)


@contextmanager
def repeating(chore: Callable[[], object], interval: timedelta) -> Iterator[None]:
    """Do a chore now and then at intervals. It must be safe to cut short, and for several workers at once."""
    stopping = Event()

    def run() -> None:
        while not stopping.is_set():
            try:
                chore()
            except FootnoteError as error:
                log.warning("Upkeep will try again later: %s", error)
            except Exception:
                log.exception("Upkeep failed; it will try again later.")
            stopping.wait(interval.total_seconds())

    thread = Thread(target=run, name="upkeep", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(timeout=1)


def when_busy(uses: Callable[[], int], chore: Callable[[], object]) -> Callable[[], None]:
    """The chore, passed over unless the count of uses has changed since its last run."""
    seen = -1

    def run() -> None:
        nonlocal seen
        if seen != (count := uses()):
            chore()
            seen = count

    return run
