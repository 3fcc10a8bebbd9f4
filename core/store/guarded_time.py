"""The time by which things are deleted for their age. It follows the clock, but not over a jump.

A clock that is months ahead can't be told from a long downtime, except that it is soon set right. So after
a jump this time goes on from where it was, and joins the clock only when that has held for some days.
"""

import logging
from datetime import datetime, timedelta

from sqlalchemy import Connection, func, select, update

from core import clock
from core.store.tables import conversations, documents, installation, jobs, service_health, sources

log = logging.getLogger(__name__)

# Readings come every hour, and a machine may be off for a night or a day.
LONGEST_STEP = timedelta(days=2)
DOUBTED_FOR = timedelta(days=3)
# So that one further jump doesn't vouch for the first.
MOST_CREDIT = timedelta(days=1)


def advance(connection: Connection) -> datetime:
    """Take a reading of the clock, and return the time to delete by."""
    row = connection.execute(select(installation).with_for_update()).one()
    now = clock.now()
    trusted: datetime = row.trusted_time or _last_activity(connection, now)
    doubted = None if row.doubted_seconds is None else timedelta(seconds=row.doubted_seconds)
    if now - trusted <= LONGEST_STEP:
        trusted, doubted = now, None
    elif doubted is None:
        doubted = timedelta(0)
        log.warning(
            "The clock is %d days past the last time on record. In case it is wrong, that time doesn't"
            " count towards deleting anything until the clock has held for %d days.",
            (now - trusted).days,
            DOUBTED_FOR.days,
        )
    else:
        step = max(now - row.last_reading, timedelta(0))
        doubted += min(step, MOST_CREDIT)
        if doubted < DOUBTED_FOR:
            trusted += step if step <= LONGEST_STEP else timedelta(0)
        elif step <= LONGEST_STEP:
            trusted, doubted = now, None
        else:  # A machine that is seldom on stays one reading behind.
            trusted, doubted = row.last_reading, DOUBTED_FOR
    seconds = None if doubted is None else round(doubted.total_seconds())
    connection.execute(
        update(installation).values(trusted_time=trusted, last_reading=now, doubted_seconds=seconds)
    )
    return trusted


def bring_back(connection: Connection) -> None:
    """What a clock that was far ahead has put off would otherwise wait until that day comes."""
    now = clock.now()
    for column in (jobs.c.due_at, jobs.c.sent_at, sources.c.synced_at, service_health.c.last_check):
        connection.execute(update(column.table).where(column > now + MOST_CREDIT).values({column: now}))


def _last_activity(connection: Connection, now: datetime) -> datetime:
    """For the first reading, after an upgrade or an import. The last day's rows may be this clock's work."""
    times = [
        connection.scalar(select(func.max(column)).where(column < now - MOST_CREDIT))
        for column in (conversations.c.updated_at, documents.c.uploaded_at)
    ]
    return max(filter(None, times), default=now)
