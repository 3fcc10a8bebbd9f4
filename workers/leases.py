"""How long a job stays with its worker.

A worker that stalls keeps it for the whole lease. One that has been killed loses it sooner: it is silent,
and its connection to Redis has closed too, which a stall doesn't bring about.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from threading import Event, Thread

from core import clock
from core.errors import UnavailableError
from core.store import jobs
from core.store.database import Database

LEASE = timedelta(seconds=15)
RENEWAL_SECONDS = 1.0
# Long enough for a post that the worker had under way to arrive, so that the next worker finds it.
SILENCE = timedelta(seconds=4)


@contextmanager
def renewing(database: Database, lease: jobs.Lease, until: datetime) -> Iterator[None]:
    done = Event()

    def renew() -> None:
        while not done.wait(RENEWAL_SECONDS) and clock.now() < until:
            with suppress(UnavailableError, jobs.LeaseLostError), database.write() as connection:
                jobs.extend(connection, lease, LEASE)

    Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def is_silent(job: jobs.Waiting) -> bool:
    """Whether its lease still runs, but has not been renewed lately."""
    return timedelta(0) < job.due_at - clock.now() < LEASE - SILENCE
