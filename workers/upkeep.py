"""Chores that no message asks for."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

from core import clock
from core.errors import FootnoteError
from core.settings import Settings
from core.store import cache, retention
from core.store.database import Database

log = logging.getLogger(__name__)

# Seldom enough for a serverless Postgres to sleep in between.
INTERVAL = timedelta(hours=1)


def tidy(database: Database, settings: Settings) -> None:
    now = clock.now()
    with database.write() as connection:
        cache.delete_expired(connection)
        retention.expire_conversations(connection, now - settings.limits.conversation_idle)
        if settings.retention:
            retention.delete_before(connection, now - settings.retention)


@contextmanager
def keeping_up(chores: Sequence[Callable[[], object]]) -> Iterator[None]:
    """Do the chores now and then every INTERVAL. Each is safe for several workers to do at once."""
    stopping = Event()

    def run() -> None:
        while not stopping.is_set():
            for chore in chores:
                try:
                    if not stopping.is_set():
                        chore()
                except FootnoteError as error:
                    log.warning("Upkeep will try again later: %s", error)
                except Exception:
                    log.exception("Upkeep failed; it will try again later.")
            stopping.wait(INTERVAL.total_seconds())

    thread = Thread(target=run, name="upkeep", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        # A long sync is not waited for: it is safe to cut short.
        thread.join(timeout=5)
