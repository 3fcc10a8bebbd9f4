"""Telling the year of a document's dates from what the document says. One that can't be told stays open."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from core.calendar.mentions import Mention, MonthDay, mentions
from core.passages import Chunk

# A term is named on a title page. Further down it may be that of a prerequisite.
HEAD_LINES = 12
# A schedule starts shortly before it is written, at the earliest, and runs for a term.
BEFORE_WRITING, AFTER_WRITING = timedelta(days=92), timedelta(days=183)
# Neighbours in a schedule are no further apart than a summer break.
LONGEST_STEP = timedelta(days=124)
# A weekday fits one year in about six, so alone it tells only among the days around the upload.
AROUND_UPLOAD = timedelta(days=275)

_SEASONS = {"fall": "fall", "autumn": "fall", "fa": "fall", "au": "fall", "sp": "spring", "su": "summer"}
_SEASON = "spring|summer|fall|autumn|winter"
_TWO_YEARS = re.compile(r"(?<!\d)(20\d\d) ?[-–/] ?(?:20)?(\d\d)(?![\d]|[-/]\d)")
_TERMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"\b(?P<season>{_SEASON}|fa|sp)(?: (?:semester|term|quarter|session))?"
        r"[ ,]*(?:20|['’])(?P<year>\d\d)\b",
        rf"\b20(?P<year>\d\d),? (?P<season>{_SEASON})\b",
        rf"\b(?P<season>{_SEASON}|fa|sp|au|su)(?P<year>[23]\d)\b",
    )
]
# "MATH 2030" is a course.
_YEAR = re.compile(
    r"(?<![A-Z]{2} )(?<![A-Z]{2}-)(?<![\w.#])20[0-4]\d(?!\d)|(?<=SCHEDULE |CALENDAR )20[0-4]\d\b"
)


@dataclass(frozen=True, slots=True)
class Written:
    """A date where it stands."""

    mention: Mention
    headings: tuple[str, ...]
    is_listed: bool  # in a table or a list, rather than in a sentence


@dataclass(frozen=True, slots=True)
class _Term:
    year: int
    season: str = ""  # or "both", for an academic year that starts in `year`


def days_of(dates: Sequence[Written], chunks: Sequence[Chunk]) -> list[tuple[date, date] | None]:
    """The first and last day of each of a document's dates, which are in reading order."""
    orders = {each.mention.order for each in dates} - {""}
    order = orders.pop() if len(orders) == 1 else ""
    document = _Document(
        chunks, {month for each in dates for month, _ in _readings(each.mention.readings, order)}
    )
    days: list[date | None] = []
    for _, section in groupby(dates, lambda each: each.headings):
        days += document.section(list(section), order)
    return [_with_last(day, each.mention) if day else None for day, each in zip(days, dates, strict=True)]


class _Document:
    def __init__(self, chunks: Sequence[Chunk], months: set[int]) -> None:
        first = chunks[0]
        self._chunks = chunks
        self._months = months
        name = re.sub(r"(?<!\d)[-_]|[-_](?!\d)|_", " ", PurePosixPath(first.filename).stem)
        title = first.passage.headings[:2]
        head = [line for chunk in chunks[:3] for line in chunk.passage.content.split("\n")][:HEAD_LINES]
        self._term = _term_in([*title, *(line for line in head if len(line) <= 120), name])
        self._named_year = _year_in([*title[:1], name])
        self._written_on = first.written_on or ""
        self._uploaded = first.uploaded_at and first.uploaded_at.date()
        self._years: set[int] | None = None

    def section(self, dates: Sequence[Written], order: str) -> list[date | None]:
        found = [each.mention for each in dates]
        readings = [_readings(mention.readings, order) for mention in found]
        inner = dates[0].headings[::-1]
        days = [
            _only(mention.on(mention.year, each) for each in ways) if mention.year else None
            for mention, ways in zip(found, readings, strict=True)
        ]
        days = _from_neighbours(days, found, readings) if all(each.is_listed for each in dates) else days
        own_year = _year_in(inner[:-1] or inner)
        term = _term_in(inner) or (own_year if own_year and not self._term else None) or self._term
        if own_year and self._term and own_year.year not in (self._term.year, self._term.year + 1):
            term = own_year
        term = (
            term or self._named_year or (_Term(int(self._written_on)) if len(self._written_on) == 4 else None)
        )
        wrap = _wrap([ways[0][0] for ways in readings])
        for position, (mention, ways) in enumerate(zip(found, readings, strict=True)):
            if days[position] or mention.year:
                continue
            if term:
                days[position] = _only(
                    mention.on(year, each)
                    for each in ways
                    for year in self._in_term(term, each[0], position, wrap, len(found))
                )
            elif self._written_on:
                written = date.fromisoformat(f"{self._written_on}-15"[:10])
                days[position] = _between(mention, ways, written - BEFORE_WRITING, written + AFTER_WRITING)
        if not (term or any(days)):
            days = self._by_weekdays(dates, readings)
        return _from_neighbours(days, found, readings) if all(each.is_listed for each in dates) else days

    def _in_term(self, term: _Term, month: int, position: int, wrap: int | None, count: int) -> list[int]:
        """The years that it may be in. Of two, only a weekday or a neighbour can choose."""
        year, months = term.year, self._months
        if term.season == "both":
            return [year] if month >= 9 else [year + 1] if month <= 6 else [year, year + 1]
        # South of the equator, autumn starts in March and spring ends in December.
        if term.season == "fall":
            return [year + (month == 1 or (month <= 6 and max(months) >= 9))]
        if term.season == "spring":
            return [year - (month >= 10 and min(months) <= 5)]
        if term.season == "winter" and max(months) >= 9 and min(months) <= 4:
            return [year - 1, year] if month >= 9 else [year, year + 1]
        if wrap is None:
            return [year]
        # It is named after the year in which it clearly has most of its dates.
        firsts = [year] if wrap >= count * 2 / 3 else [year - 1] if wrap <= count / 3 else [year - 1, year]
        return [first + (position >= wrap) for first in firsts]

    def _by_weekdays(
        self, dates: Sequence[Written], readings: Sequence[tuple[MonthDay, ...]]
    ) -> list[date | None]:
        """Not for sentences: an old announcement's "Tuesday, 15 September" comes true again in six years."""
        untold: list[date | None] = [None] * len(dates)
        days, uploaded = untold.copy(), self._uploaded
        for position, (each, ways) in enumerate(zip(dates, readings, strict=True)):
            mention = each.mention
            if not (uploaded and each.is_listed) or mention.weekday is None or mention.year:
                continue
            day = _between(mention, ways, uploaded - AROUND_UPLOAD, uploaded + AROUND_UPLOAD)
            if day and any(mention.on(year, ways[0]) for year in self._years_named() - {day.year}):
                return untold
            days[position] = day
        return days

    def _years_named(self) -> set[int]:
        if self._years is None:
            self._years = {
                int(year) for chunk in self._chunks for year in _YEAR.findall(chunk.titled_content)
            }
        return self._years


def _readings(readings: tuple[MonthDay, ...], order: str) -> tuple[MonthDay, ...]:
    return readings[:1] if order == "month" else readings[-1:] if order == "day" else readings


def _term_in(texts: Iterable[str]) -> _Term | None:
    for text in texts:
        if (both := _TWO_YEARS.search(text)) and int(both[2]) == int(both[1]) % 100 + 1:
            return _Term(int(both[1]), "both")
        if named := next(filter(None, (form.search(text) for form in _TERMS)), None):
            season = named["season"].lower()
            return _Term(2000 + int(named["year"]), _SEASONS.get(season, season))
    return None


def _year_in(texts: Iterable[str]) -> _Term | None:
    """The year of a whole date, as in "Minutes of 20 December 2026", is not that of what they announce."""
    for text in texts:
        if len(years := set(_YEAR.findall(text))) == 1 and not any(each.year for each in mentions(text)):
            return _Term(int(years.pop()))
    return None


def _wrap(months: Sequence[int]) -> int | None:
    """The position at which a schedule passes New Year."""
    return next((n for n, (last, month) in enumerate(pairwise(months), 1) if last >= 10 and month <= 3), None)


def _from_neighbours(
    known: Sequence[date | None], found: Sequence[Mention], readings: Sequence[tuple[MonthDay, ...]]
) -> list[date | None]:
    days = list(known)
    forwards = list(pairwise(range(len(days))))
    for beside, position in [*forwards, *(pair[::-1] for pair in reversed(forwards))]:
        if (near := days[beside]) and not (days[position] or found[position].year):
            days[position] = _between(
                found[position], readings[position], near - LONGEST_STEP, near + LONGEST_STEP
            )
    return days


def _between(mention: Mention, ways: Sequence[MonthDay], first: date, last: date) -> date | None:
    days = (mention.on(year, each) for each in ways for year in range(first.year, last.year + 1))
    return _only(day for day in days if day and first <= day <= last)


def _only(days: Iterable[date | None]) -> date | None:
    found = set(filter(None, days))
    return found.pop() if len(found) == 1 else None


def _with_last(first: date, mention: Mention) -> tuple[date, date]:
    any_day = Mention(0, 0, mention.last)
    ends = (any_day.on(year, each) for each in mention.last for year in (first.year, first.year + 1))
    last = first + timedelta(days=6 if mention.is_week else 0)
    return first, min((day for day in ends if day and day >= first), default=last)
