"""Reading an iCalendar file's events and to-dos."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from core.calendar.events import Event, ever_repeats, midnight
from core.errors import UnreadableFileError
from core.language.text import clean, counted, one_line, shorten

MOST_EVENTS = 20_000
TITLE_CHARS = 200

_FREQUENCIES = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_RULE_PARTS = ("FREQ", "INTERVAL", "COUNT", "WKST", "BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYMONTH")
_STATUSES = {"CANCELLED": "cancelled", "COMPLETED": "done"}
# Outlook says so in the title alone.
_CALLED_OFF = re.compile(r"cancell?ed(?: event)?: *", re.IGNORECASE)
# Exchange writes "BYDAY=MO, TU", and Google an empty list of exceptions. The library takes neither.
_RULE_LINE = re.compile(rb"^RRULE:.*", re.MULTILINE)
_EMPTY_LIST = re.compile(rb"^(?:EX|R)DATE[^:\n]*:\r?\n(?![ \t])", re.MULTILINE)
_PROBLEMS = {
    "private": "Left out {} marked private.",
    "date": "Left out {} whose date can't be read.",
    "rule": "Took only the first date of {} whose repeats can't be followed.",
    "zone": "Took the times of {} as local, since their time zone is unknown.",
}


@dataclass(frozen=True, slots=True)
class Calendar:
    name: str
    zone: ZoneInfo | None
    events: list[Event]
    warnings: tuple[str, ...]


def read_calendar(text: str) -> Calendar:
    if len(re.findall(r"(?im)^BEGIN:V(?:EVENT|TODO)", text)) > MOST_EVENTS:
        raise UnreadableFileError(
            f"The calendar has more than {MOST_EVENTS:,} events; export a shorter period."
        )
    calendars = _parsed(text)
    reader = _Reader(calendars)
    series: defaultdict[object, list[Any]] = defaultdict(list)
    for number, entry in enumerate(part for calendar in calendars for part in calendar.subcomponents):
        if entry.name in ("VEVENT", "VTODO"):
            series[_text(entry, "UID") or number].append(entry)
    events = [event for entries in series.values() for event in reader.series(entries)]
    # A feed gives its events in any order.
    events.sort(key=lambda event: (event.start or midnight(date.max), event.title))
    used = Counter(e.zone for e in events if isinstance(e.zone, ZoneInfo) and e.zone.key != "UTC")
    return Calendar(
        one_line(_text(calendars[0], "X-WR-CALNAME") or _text(calendars[0], "NAME")),
        reader.home or next((zone for zone, _ in used.most_common(1)), None),
        events,
        tuple(_PROBLEMS[kind].format(counted(count, "event")) for kind, count in reader.problems.items()),
    )


def _parsed(text: str) -> list[Any]:
    broken = UnreadableFileError("The calendar is cut short or is not valid ICS; export it again.")
    # The library would take a text without a line end for the name of a file.
    lines = text.strip().encode() + b"\n"
    lines = _RULE_LINE.sub(lambda rule: rule[0].replace(b", ", b","), _EMPTY_LIST.sub(b"", lines))
    if len(re.findall(rb"(?im)^BEGIN:", lines)) != len(re.findall(rb"(?im)^END:", lines)):
        raise broken
    try:
        found = [
            part for part in icalendar.Calendar.from_ical(lines, multiple=True) if part.name == "VCALENDAR"
        ]
    except ValueError as error:
        raise broken from error
    if not found:
        raise broken
    return found


class _Reader:
    def __init__(self, calendars: list[Any]) -> None:
        self.problems: Counter[str] = Counter()
        self.home = _known_zone(_text(calendars[0], "X-WR-TIMEZONE"))
        self._defined = {_text(zone, "TZID"): zone for each in calendars for zone in each.walk("VTIMEZONE")}
        self._zones: dict[str, tzinfo | None] = {}

    def series(self, entries: list[Any]) -> list[Event]:
        """Of the entries that share a UID: an event, and those of its repeats that differ from it."""
        newest = max(map(_sequence, (e for e in entries if "RECURRENCE-ID" not in e)), default=0)
        mains = [entry for entry in entries if "RECURRENCE-ID" not in entry and _sequence(entry) == newest]
        if mains and all(map(_is_private, mains)):
            self.problems["private"] += 1
            return []
        # Some programs give all their events one UID.
        events = list(dict.fromkeys(filter(None, map(self._readable, mains))))
        changes = {
            _first(entry, "RECURRENCE-ID").to_ical(): entry
            for entry in sorted(entries, key=_sequence)
            if "RECURRENCE-ID" in entry
        }
        changed = []
        for _, entry in sorted(changes.items()):
            main = events[0] if events else None
            event = self._readable(entry, main)
            if main:
                with suppress(ValueError, AttributeError, OverflowError):
                    events[0], event = self._changed(main, entry, event)
                    if event and event.rule:
                        events.insert(0, event)  # Later changes are to the new series.
                        continue
            changed += [event] if event else []
        return events + changed

    def _changed(self, main: Event, entry: Any, event: Event | None) -> tuple[Event, Event | None]:
        """The series without the repeat that `entry` stands for, and what takes its place."""
        replaced = _first(entry, "RECURRENCE-ID")
        was = self._wall(replaced, main.zone)
        if event and event.start and not event.status:
            originally = self._wall(replaced, event.zone)
            is_moved = (
                originally.date() != event.start.date() if event.is_all_day else originally != event.start
            )
            event = replace(event, moved_from=originally if is_moved else None)
        if not (main.rule and replaced.params.get("RANGE", "").upper() == "THISANDFUTURE"):
            return replace(main, skipped=main.skipped | {was.date()}), event
        before = replace(main, until=was - timedelta(seconds=1))
        if event and event.start and not event.status:
            *_, last = main.starts()
            shift = event.start - was
            kept = ("FREQ", "INTERVAL") if shift.days else _RULE_PARTS
            parts = [part for part in main.rule.split(";") if part.startswith(kept) and "COUNT" not in part]
            event = replace(
                event,
                rule=";".join(parts),
                until=last + shift if main.until or "COUNT" in main.rule else None,
                skipped=frozenset((datetime.combine(day, was.time()) + shift).date() for day in main.skipped),
            )
        return before, event

    def _readable(self, entry: Any, main: Event | None = None) -> Event | None:
        if _is_private(entry):
            self.problems["private"] += 1
            return None
        try:
            return self._event(entry, main or Event("Untitled event", None))
        except (ValueError, AttributeError, TypeError, OverflowError):
            self.problems["date"] += 1
            return None

    def _event(self, entry: Any, main: Event) -> Event:
        title = shorten(one_line(_text(entry, "SUMMARY")), TITLE_CHARS) or main.title
        called_off = _CALLED_OFF.match(title)
        status = "cancelled" if called_off else _STATUSES.get(_text(entry, "STATUS").upper(), "")
        is_to_do = entry.name == "VTODO"
        categories = getattr(_first(entry, "CATEGORIES"), "cats", ())
        event = Event(
            title[called_off.end() if called_off else 0 :] or title,
            None,
            # Canvas gives an assignment its bare name.
            is_due=is_to_do or _text(entry, "UID").startswith(("event-assignment-", "event-sub-assignment-")),
            status="done" if "COMPLETED" in entry else status,
            place=one_line(_text(entry, "LOCATION")) or main.place,
            course=one_line(clean(", ".join(map(str, categories)))),
            description=_text(entry, "DESCRIPTION"),
            url=_text(entry, "URL"),
        )
        begins = _first(entry, *("DUE",) * is_to_do, "DTSTART", "RECURRENCE-ID")
        if begins is None and is_to_do:
            return event
        zone = self._zone_of(begins)
        if zone is None and isinstance(begins.dt, datetime) and "TZID" in begins.params:
            self.problems["zone"] += 1
        # A rule counts in the zone that it is written in.
        if self.home and zone == ZoneInfo("UTC") and "RRULE" not in entry:
            zone = self.home
        start, length = self._wall(begins, zone), timedelta()
        if not 1 < start.year < 9000:
            raise ValueError(start)
        if "DTEND" in entry:
            length = self._wall(_first(entry, "DTEND"), zone) - start
        elif "DURATION" in entry:
            length = _first(entry, "DURATION").dt
        if is_to_do and "DUE" not in entry:
            start, length = start + length, timedelta()
        # Outlook and Canvas may give a whole day as its midnight.
        is_marked = (
            _text(entry, "X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE" or begins.params.get("VALUE") == "DATE"
        )
        is_all_day = not isinstance(begins.dt, datetime) or (is_marked and start.time() == time())
        event = replace(
            event,
            start=start,
            length=min(max(length, timedelta()), timedelta(days=36_500)),
            zone=None if is_all_day else zone,
            is_all_day=is_all_day,
            added=tuple(self._listed(entry, "RDATE", zone, start.time())),
            skipped=frozenset(each.date() for each in self._listed(entry, "EXDATE", zone, start.time())),
        )
        if "RRULE" not in entry or "RECURRENCE-ID" in entry:
            return event
        try:
            return self._with_rule(event, start, zone, _first(entry, "RRULE"))
        except (ValueError, AttributeError, TypeError, LookupError, OverflowError):
            self.problems["rule"] += 1
            return event

    def _with_rule(self, event: Event, start: datetime, zone: tzinfo | None, recur: Any) -> Event:
        is_often = any(len(recur.get(part, ())) > 1 for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
        if recur["FREQ"][0].upper() not in _FREQUENCIES or is_often or recur.get("INTERVAL", [1])[0] < 1:
            raise ValueError(recur)
        if str(recur.get("RSCALE", ["GREGORIAN"])[0]).upper() != "GREGORIAN":
            raise ValueError(recur)
        parts = (part for part in (*_RULE_PARTS, "BYSETPOS") if part in recur)
        rule = ";".join(f"{part}={','.join(map(str, recur[part]))}" for part in parts).upper()
        if not ever_repeats(rule, start):
            raise ValueError(rule)
        until = next(iter(recur.get("UNTIL", ())), None)
        if isinstance(until, datetime):
            until = (until.astimezone(zone) if until.tzinfo and zone else until).replace(tzinfo=None)
        elif until:
            until = datetime.combine(until, time.max)
        return replace(event, rule=rule, until=until)

    def _listed(self, entry: Any, name: str, zone: tzinfo | None, at: time) -> Iterator[datetime]:
        lines = entry.get(name, [])
        for line in lines if isinstance(lines, list) else [lines]:
            for value in line.dts:
                moment = value.dt[0] if isinstance(value.dt, tuple) else value.dt
                if isinstance(moment, datetime):
                    yield _moved(moment, self._zone(line.params.get("TZID"), moment), zone)
                else:
                    yield datetime.combine(moment, at)

    def _wall(self, value: Any, zone: tzinfo | None) -> datetime:
        if isinstance(value.dt, datetime):
            return _moved(value.dt, self._zone_of(value), zone)
        return midnight(value.dt)

    def _zone_of(self, value: Any) -> tzinfo | None:
        return self._zone(value.params.get("TZID"), value.dt) if isinstance(value.dt, datetime) else None

    def _zone(self, name: str | None, moment: datetime) -> tzinfo | None:
        """The library's choice won't do: it keeps the first "Customized Time Zone" that any calendar had."""
        if not name:
            return ZoneInfo("UTC") if moment.tzinfo else None
        if name not in self._zones:
            self._zones[name] = _known_zone(name)
            if self._zones[name] is None and name in self._defined:
                self._zones[name] = self._defined[name].to_tz(lookup_tzid=False)
        return self._zones[name]


def _moved(moment: datetime, own: tzinfo | None, zone: tzinfo | None) -> datetime:
    moved = moment.replace(tzinfo=own).astimezone(UTC).astimezone(zone) if own and zone else moment
    return moved.replace(tzinfo=None)


def _known_zone(name: str) -> ZoneInfo | None:
    """Some programs put their own name first: "/mozilla.org/20050126_1/Europe/Berlin"."""
    parts = WINDOWS_TO_OLSON.get(name, name).removeprefix("Etc/" if name.endswith("UTC") else "").split("/")
    for start in range(len(parts)):
        with suppress(ValueError, LookupError, OSError):
            return ZoneInfo("/".join(parts[start:]))
    return None


def _first(entry: Any, *names: str) -> Any:
    value = next((entry[name] for name in names if name in entry), None)
    return value[0] if isinstance(value, list) else value


def _text(entry: Any, name: str) -> str:
    value = _first(entry, name)
    return clean(str(value)).replace("\u200b", "").strip() if isinstance(value, str) else ""


def _sequence(entry: Any) -> int:
    value = _first(entry, "SEQUENCE")
    return value if isinstance(value, int) else 0


def _is_private(entry: Any) -> bool:
    return _text(entry, "CLASS").upper() in ("PRIVATE", "CONFIDENTIAL")
