"""Events and days in words."""

import re
from calendar import day_abbr, day_name, month_abbr, month_name
from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from core.calendar.events import Event

# Of a series, so many dates are written out.
LISTED_DATES = 30

_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_WEEKDAYS = dict(zip(("MO", "TU", "WE", "TH", "FR", "SA", "SU"), day_name, strict=True))
_PLACES = {"1": "first", "2": "second", "3": "third", "4": "fourth", "5": "fifth", "-1": "last"}
# Moodle's titles are sentences already.
_HAS_VERB = re.compile(r"\b(?:is due|opens|closes|should be completed)$", re.IGNORECASE)


def long_day(day: date) -> str:
    return f"{day_name[day.weekday()]} {day.day} {month_name[day.month]} {day.year}"


def short_day(day: date, *, year: bool = False) -> str:
    return f"{day_abbr[day.weekday()]} {day.day} {month_abbr[day.month]}" + f" {day.year}" * year


def last_day(start: datetime, length: timedelta) -> date:
    """What ends at midnight is over the day before."""
    return max(start, start + length - timedelta(seconds=1)).date()


def statement(event: Event) -> str:
    """The sentence that its passage starts with."""
    name = event.title
    if event.start is None:
        return f"{name} is {event.status or 'a to-do with no date'}."
    if event.status:
        return f"{name} on {long_day(event.start)} is {event.status}."
    if event.is_due and not _HAS_VERB.search(name):
        name = re.sub(r"(?i)\W+due$", "", name) + " is due"
    elif not _HAS_VERB.search(name):
        name = re.sub(r"(?i)\W+due$", " is due", name) if name.lower().endswith(" due") else f"{name} is"
    if event.rule:
        until = f" until {long_day(event.until)}" if event.until else ""
        how_often = _how_often(event.rule, event.start)
        return f"{name} {how_often}{_hours(event)}, from {long_day(event.start)}{until}."
    moved = f", moved from {long_day(event.moved_from)}" if event.moved_from else ""
    if event.moved_from and event.moved_from.date() == event.start.date():
        moved = f", moved from {event.moved_from:%H:%M}"
    last = last_day(event.start, event.length)
    if last > event.start.date() and (event.is_all_day or event.length >= timedelta(days=1)):
        return f"{name} from {long_day(event.start)}{_hours(event)} to {long_day(last)}{moved}."
    return f"{name} on {long_day(event.start)}{_hours(event)}{moved}."


def series_dates(event: Event) -> str:
    """A series' dates if they are few, else its exceptions."""
    starts = list(islice(event.starts(), LISTED_DATES + 1))
    if len(starts) <= LISTED_DATES:
        label, days = "Its dates are", [start.date() for start in starts]
    else:
        label, days = "It does not take place as usual on", sorted(event.skipped)[-LISTED_DATES:]
    written = ", ".join(f"{day.day} {month_name[day.month]} {day.year}" for day in days)
    return f"{label} {written}." if days else ""


def _hours(event: Event) -> str:
    if event.is_all_day or event.start is None:
        return ""
    end = f"–{event.start + event.length:%H:%M}" if timedelta() < event.length < timedelta(days=1) else ""
    if isinstance(event.zone, ZoneInfo):
        zone = f" ({zone_label(event.zone.key)})"
    else:
        zone = f" (UTC{event.start.replace(tzinfo=event.zone):%z})" if event.zone else ""
    return f" at {event.start:%H:%M}{end}{zone}"


def _how_often(rule: str, start: datetime) -> str:
    parts = dict(part.split("=") for part in rule.split(";"))
    unit, interval = _UNITS[parts["FREQ"]], parts.get("INTERVAL", "1")
    every = f"every {unit}" if interval == "1" else f"every {interval} {unit}s"
    days: list[str] = []
    for day in filter(None, parts.get("BYDAY", "").split(",")):
        place = day[:-2].lstrip("+") or parts.get("BYSETPOS", "")
        if place and (place not in _PLACES or (days and "BYSETPOS" in parts)):
            return every
        days.append(f"the {_PLACES[place]} {_WEEKDAYS[day[-2:]]}" if place else _WEEKDAYS[day[-2:]])
    if unit == "week" and not days:
        days = [day_name[start.weekday()]]
    return f"{every} on {' and '.join(days)}" if days else every


def zone_label(key: str) -> str:
    """Nobody would take "Etc/GMT-7" for seven hours ahead."""
    offset = re.fullmatch(r"Etc/GMT([+-])(\d+)", key)
    return f"UTC{'-' if offset[1] == '+' else '+'}{offset[2]}" if offset else key
