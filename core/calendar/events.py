"""An entry of a calendar, and the times at which it happens."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from heapq import merge
from itertools import groupby, islice, takewhile

from dateutil.rrule import rrulestr

# A daily event for fifty years. What comes later is not listed.
MOST_REPEATS = 20_000
# Days and weekdays fall alike every 400 years.
_CYCLE_YEARS = 400


@dataclass(frozen=True, slots=True)
class Event:
    """Its times are those on the wall in its zone, so that a weekly 10:00 stays 10:00 in summer."""

    title: str
    start: datetime | None  # a to-do may have no date
    length: timedelta = timedelta()
    zone: tzinfo | None = None  # None: wherever the reader is
    is_all_day: bool = False
    is_due: bool = False  # the calendar itself marks it as something to hand in
    status: str = ""  # "cancelled" or "done"
    rule: str = ""  # an RRULE without its UNTIL
    until: datetime | None = None
    added: tuple[datetime, ...] = ()
    skipped: frozenset[date] = frozenset()  # a rule gives at most one start a day
    moved_from: datetime | None = None
    place: str = ""
    course: str = ""
    description: str = ""
    url: str = ""

    @property
    def repeats(self) -> bool:
        return bool(self.rule or self.added)

    def starts(self) -> Iterator[datetime]:
        """In order."""
        if self.start is None:
            return
        ruled = islice(rrulestr(self.rule, dtstart=self.start), MOST_REPEATS) if self.rule else iter(())
        bounded = takewhile(lambda start: self.until is None or start <= self.until, ruled)
        for start, _ in groupby(merge([self.start], bounded, sorted(self.added))):
            if start.date() not in self.skipped:
                yield start


def ever_repeats(rule: str, start: datetime) -> bool:
    """dateutil looks for "every 30 February" until the year 9999, so the search starts close to that."""
    late = start.replace(year=start.year + (date.max.year - 50 - start.year) // _CYCLE_YEARS * _CYCLE_YEARS)
    return next(iter(rrulestr(rule, dtstart=late)), None) is not None


def midnight(day: date) -> datetime:
    return datetime.combine(day, time())
