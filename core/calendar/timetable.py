"""Everything with a date in a knowledge base, worked out from its stored passages and originals."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from core.calendar import starts_as_calendar
from core.calendar.deadlines import is_deadline
from core.calendar.events import Event
from core.calendar.ics import read_calendar
from core.calendar.schedules import Dated, dated_lines
from core.calendar.wording import last_day, statement
from core.errors import UnreadableFileError
from core.language.decoding import decode
from core.passages import Chunk
from core.store import chunks, documents

_CALENDAR_START = re.compile(rb"BEGIN:VCALENDAR", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Item:
    """Something on its day, in the asker's time zone."""

    first: date
    last: date
    at: time | None
    hours: str
    name: str
    chunk: Chunk
    text: str  # the part of the chunk that says so
    is_deadline: bool
    repeats: bool = False
    ends: datetime | None = None  # where that is known for sure

    @property
    def order(self) -> tuple[date, time, str]:
        return self.first, self.at or time(), self.name


@dataclass(frozen=True, slots=True)
class TimetableEntry:
    """A calendar's event, with its passage."""

    event: Event
    chunk: Chunk

    @property
    def is_deadline(self) -> bool:
        return self.event.is_due or is_deadline(self.event.title)

    @property
    def name(self) -> str:
        """From the passage, in which secrets are masked. Moodle names the course only as a category."""
        name, course = self.chunk.passage.section_heading or "", self.event.course
        is_told = course and course not in name and f"Category: {course}" in self.chunk.passage.content
        return f"{name} ({course})" if is_told else name

    def items(self, zone: ZoneInfo, since: date) -> Iterator[Item]:
        """In order, from those that are not over before that day."""
        event = self.event
        earliest = since.toordinal() - event.length.days - 3
        for wall in event.starts():
            if wall.toordinal() < earliest:
                continue
            start, end = (
                moment.replace(tzinfo=event.zone or zone).astimezone(zone)
                for moment in (wall, wall + event.length)
            )
            is_short = not event.is_all_day and event.length < timedelta(days=1)
            last = start.date() if is_short else last_day(start, end - start)
            hours = f"{start:%H:%M}" + f"–{end:%H:%M}" * (is_short and bool(event.length))
            if last >= since:
                yield Item(
                    start.date(),
                    last,
                    None if event.is_all_day else start.time(),
                    "" if event.is_all_day else hours,
                    self.name,
                    self.chunk,
                    self.chunk.passage.content.partition("\n")[0],
                    self.is_deadline,
                    event.repeats,
                    None if event.is_all_day else end,
                )


@dataclass(frozen=True, slots=True)
class Timetable:
    entries: list[TimetableEntry] = field(default_factory=list)
    lines: list[Dated] = field(default_factory=list)
    untold: list[Dated] = field(default_factory=list)  # their year, or the order of their figures, is open
    zones: list[ZoneInfo] = field(default_factory=list)  # those that its calendars give as their own


def timetable_of(connection: Connection, kb_id: UUID) -> Timetable:
    timetable = Timetable()
    for document_id, _ in sorted(documents.names_in(connection, kb_id).items(), key=lambda named: named[1]):
        if not (passages := chunks.of(connection, document_id)):
            continue
        if text := _calendar_text(connection, document_id, passages[0]):
            # One that the release read as plain text may be no valid calendar.
            with suppress(UnreadableFileError):
                calendar = read_calendar(text)
                timetable.entries.extend(_entries(calendar.events, passages))
                timetable.zones.extend(filter(None, [calendar.zone]))
        else:
            told, untold = dated_lines(passages)
            timetable.lines.extend(told)
            timetable.untold.extend(untold)
    return timetable


def item_of(line: Dated) -> Item:
    return Item(
        line.first, line.last, line.at, line.hours, line.name, line.chunk, line.text, line.is_deadline
    )


def _calendar_text(connection: Connection, document_id: UUID, first: Chunk) -> str | None:
    """A calendar may have any name. That its passages start as their headings do rules most files out."""
    passage = first.passage
    if passage.page or len(passage.headings) != 1 or not passage.content.startswith(passage.headings[0][:1]):
        return None
    original = documents.original(connection, document_id) or b""
    if not _CALENDAR_START.search(original[:400].replace(b"\0", b"")):
        return None
    return text if starts_as_calendar(text := decode(original)) else None


def _entries(events: Sequence[Event], passages: Sequence[Chunk]) -> Iterator[TimetableEntry]:
    by_opening: defaultdict[str, list[Chunk]] = defaultdict(list)
    for chunk in reversed(passages):
        by_opening[chunk.passage.content.partition("\n")[0]].append(chunk)
    for event in events:
        if same := by_opening[statement(event)]:
            chunk = same.pop()
            if event.start and not event.status:
                yield TimetableEntry(event, chunk)
