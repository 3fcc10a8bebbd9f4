"""The items of the timetables that a request is about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from heapq import merge
from itertools import groupby
from zoneinfo import ZoneInfo

from core.answering.agenda.request import Request
from core.calendar.schedules import Dated
from core.calendar.timetable import Item, Timetable, TimetableEntry, item_of
from core.language.rows import terms
from core.passages import title

FEWEST_CLASSES = 3

# What is asked for by the first name may be listed under any of the others.
_ALSO_CALLED = {
    "exam": "midterm|examination|final exam|test",
    "test": "exam|midterm|quiz",
    "homework": "assignment|problem set|pset",
    "assignment": "homework|problem set|pset|essay|project",
    "class": "lecture|lab|seminar|tutorial",
    "lecture": "class",
}
_NOT_HELD = re.compile(r"\bno (?:class|lecture|lab|meeting|session|quiz|exam|homework)", re.IGNORECASE)
_SET_WORK = re.compile(r"\b(?:assignment|homework|hw|problem set|pset|quiz|exam|test|midterm)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Chosen:
    entries: list[TimetableEntry]
    lines: list[Dated]
    untold: list[Dated]

    def items(self, zone: ZoneInfo, since: date, now: datetime | None = None) -> Iterator[Item]:
        """In order, each once, and without those that are over by `now`."""
        lines = sorted(
            (item_of(line) for line in self.lines if line.last >= since), key=lambda item: item.order
        )
        series = (entry.items(zone, since) for entry in self.entries)
        for _, on_day in groupby(merge(lines, *series, key=lambda item: item.order), lambda item: item.first):
            yield from (
                item for item in _distinct(list(on_day)) if not (now and item.ends and item.ends < now)
            )


def choose(timetables: Sequence[Timetable], request: Request) -> Chosen:
    entries = [entry for timetable in timetables for entry in timetable.entries]
    lines = [line for timetable in timetables for line in timetable.lines]
    untold = [line for timetable in timetables for line in timetable.untold]
    things: list[TimetableEntry | Dated] = [*entries, *lines, *untold]
    if request.deadlines_only:
        things = [thing for thing in things if thing.is_deadline]
    if request.scope:
        things = [thing for thing in things if _is_in(request.scope, thing)]
    if request.subject:
        things = _about(request.subject, things)
    kept = set(map(id, things))
    return Chosen(
        [entry for entry in entries if id(entry) in kept],
        [line for line in lines if id(line) in kept],
        [line for line in untold if id(line) in kept],
    )


def _about(subject: str, things: Sequence[TimetableEntry | Dated]) -> list[TimetableEntry | Dated]:
    wanted = [_terms(each) for each in subject.split(" or ")]
    for name, others in _ALSO_CALLED.items():
        wanted += [
            (each - _terms(name)) | _terms(other)
            for each in wanted[: subject.count(" or ") + 1]
            if _terms(name) <= each
            for other in others.split("|")
        ]
    things = [thing for thing in things if not _NOT_HELD.search(thing.name)]
    # Canvas marks an assignment as one, whatever it is called.
    is_work = _terms("assignment") in wanted
    named = [
        thing
        for thing in things
        if any(each and each <= _terms(thing.name) for each in wanted)
        or (is_work and isinstance(thing, TimetableEntry) and thing.event.is_due)
    ]
    if subject in ("class", "lecture") and len(named) < FEWEST_CLASSES:
        # The schedule names its classes by their topics, and what matched is "Last day of classes".
        named = [
            thing
            for thing in things
            if thing in named or (not thing.is_deadline and _is_in("schedule", thing))
        ]
    named = named or [thing for thing in things if _is_in(subject, thing)]
    # "Midterm review" is not the midterm.
    is_set_work = _SET_WORK.search(subject) and not subject.endswith(("review", "session"))
    return [thing for thing in named if thing.is_deadline or not is_set_work]


def _is_in(words: str, thing: TimetableEntry | Dated) -> bool:
    """Whether its name and its place in the documents have all these words."""
    chunk = thing.chunk
    place = f"{thing.name} {title(chunk.filename, chunk.passage)} {chunk.passage.chapter_id}"
    return bool(_terms(words)) and _terms(words) <= _terms(place)


@lru_cache(maxsize=50_000)
def _terms(text: str) -> frozenset[str]:
    """ "CS101" is also written "CS 101"."""
    return frozenset(terms(re.sub(r"(?<=[^\W\d])(?=\d)", " ", text)))


def _distinct(items: list[Item]) -> list[Item]:
    """A deadline is often in both the syllabus and the calendar. The one with the surest time stays."""
    kept: dict[frozenset[str], list[Item]] = {}
    for item in sorted(items, key=lambda item: (item.ends is None, item.at is None)):
        same = kept.setdefault(_terms(item.name) - {"due"}, [])
        # One calendar's two events are two, as are the same words at different times.
        if not any(
            other.chunk.document_id != item.chunk.document_id or not item.ends
            for other in same
            if item.at in (None, other.at)
        ):
            same.append(item)
    return sorted((item for same in kept.values() for item in same), key=lambda item: item.order)
