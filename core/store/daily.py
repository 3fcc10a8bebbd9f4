"""What happened on each day, in UTC."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from uuid import UUID

from sqlalchemy import Connection, Date, func, select

from core import clock
from core.store.tables import interactions, messages


@dataclass(frozen=True, slots=True)
class Day:
    date: date
    answered: int = 0
    unknown: int = 0
    error: int = 0
    median_ms: int | None = None  # None on a day without a reply
    p95_ms: int | None = None

    @property
    def total(self) -> int:
        return self.answered + self.unknown + self.error


def last_days(connection: Connection, kb_id: UUID, count: int) -> list[Day]:
    """Oldest first and up to today, with those on which nobody asked."""
    first = clock.now().date() - timedelta(days=count - 1)
    at = interactions.c.created_at
    day = func.date(func.timezone("UTC", at) if connection.dialect.name == "postgresql" else at, type_=Date)
    in_period = (interactions.c.kb_id == kb_id, at >= datetime.combine(first, time(), UTC))

    asked = select(day.label("day"), interactions.c.status).where(*in_period).subquery()
    outcomes = (func.count().filter(asked.c.status == status) for status in ("answered", "unknown", "error"))
    counts = {row[0]: row[1:] for row in connection.execute(select(asked.c.day, *outcomes).group_by("day"))}

    # By nearest rank, since SQLite has no percentile function.
    took = messages.c.response_time_ms
    ranked = (
        select(day.label("day"), took, func.cume_dist().over(partition_by=day, order_by=took).label("share"))
        .join_from(interactions, messages, messages.c.interaction_id == interactions.c.id)
        .where(*in_period, interactions.c.status != "error", took.is_not(None))
        .subquery()
    )
    percentiles = (func.min(ranked.c.response_time_ms).filter(ranked.c.share >= p) for p in (0.5, 0.95))
    times = {
        row[0]: row[1:] for row in connection.execute(select(ranked.c.day, *percentiles).group_by("day"))
    }

    dates = (first + timedelta(days=offset) for offset in range(count))
    return [Day(each, *counts.get(each, ()), *times.get(each, ())) for each in dates]
