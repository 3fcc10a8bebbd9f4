"""What happened on each day."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from math import ceil
from uuid import UUID

from sqlalchemy import Connection, Text, cast, column, func, select, values

from core import clock
from core.store.columns import UtcTime
from core.store.tables import interactions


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


def last_days(connection: Connection, kb_id: UUID, count: int, zone: tzinfo) -> list[Day]:
    """Oldest first and up to today, with those on which nobody asked."""
    today = clock.now().astimezone(zone).date()
    dates = [today + timedelta(days=offset) for offset in range(1 - count, 2)]
    # Worked out here, since SQLite knows no time zones.
    bounds = pairwise(datetime.combine(each, time(), zone) for each in dates)
    days = values(column("begins", UtcTime), column("ends", UtcTime)).data(list(bounds)).cte("days")

    # Each of these reads a range of one index, where grouping by day would sort the period's rows.
    asked = interactions.c
    on_the_day = (asked.kb_id == kb_id, asked.created_at >= days.c.begins, asked.created_at < days.c.ends)
    figures = [
        *(
            select(func.count()).where(*on_the_day, asked.status == each)
            for each in ("answered", "unknown", "error")
        ),
        # As one text, which is much quicker to fetch than a row for each.
        select(func.aggregate_strings(cast(asked.response_time_ms, Text), " ")).where(
            *on_the_day, asked.status.in_(["answered", "unknown"])
        ),
    ]
    rows = connection.execute(
        select(*(figure.correlate(days).scalar_subquery() for figure in figures))
        .select_from(days)
        .order_by(days.c.begins)
    )
    return [
        Day(each, answered, unknown, error, *_percentiles(times))
        for each, (answered, unknown, error, times) in zip(dates[:-1], rows, strict=True)
    ]


def _percentiles(times: str | None) -> list[int]:
    """The median and the 95th, by nearest rank."""
    ordered = sorted(map(int, (times or "").split()))
    return [ordered[ceil(len(ordered) * percent / 100) - 1] for percent in (50, 95) if ordered]
