"""The days that a text names, as far as it names them: the year may be missing, and 3/4 may be either."""

import re
from calendar import day_name, month_abbr
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, time

from core.language.dates import month_named

WEEKDAY = r"(?:mon|tue(?:s)?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_ORDINAL = r"(?:st|nd|rd|th)?"
_NAME = r"[^\W\d_][^\s\d,/()|:;*–—-]{1,11}"
_YEAR = r"(?P<year>(?:19|20|25)\d\d)(?![\d:]| ?(?:hrs|h)\b)"
_TO = r" ?(?:[-–—]|to|through|until) ?"
_NOT_A_TIME = r"(?![\d%]|[:.]\d| ?[ap]\.?m\b)"
_FORMS = [
    re.compile(rf"(?<![\w/.#=$€£]){form}", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?:(?P<year>20\d\d)\b|(?![\w.]))",
        r"(?P<one>\d\d?)(?:/|-(?=\d\d?-20\d\d))(?P<other>\d\d?)(?:[/-](?P<year>20\d\d)|/(?P<short>\d\d))?(?![\w/%])",
        rf"(?P<name>{_NAME}) (?P<day>\d\d?){_ORDINAL}{_NOT_A_TIME}(?![a-z]|/\d)"
        rf"(?:{_TO}(?P<last>\d\d?){_ORDINAL}{_NOT_A_TIME}(?![a-z/]))?(?:,? {_YEAR})?",
        rf"(?P<day>\d\d?)(?:{_ORDINAL}{_TO}(?P<last>\d\d?))?(?:st|nd|rd|th|er|\.)?[ -](?:of |de )?"
        rf"(?P<name>{_NAME})(?:,?[ -](?:de |พ\.ศ\. ?)?{_YEAR}|-(?P<short>\d\d)\b(?! ?[a-z]))?",
    )
]
_WEEKDAY_BEFORE = re.compile(rf"\b({WEEKDAY})\.?,? (?:the )?$", re.IGNORECASE)
_WEEKDAY_AFTER = re.compile(rf"(?: \(|/)({WEEKDAY})\b\.?\)?", re.IGNORECASE)
_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?(?::00)? ?(?P<half>[ap])\.?m\b"
    r"|(?P<full>\d\d?:\d\d)(?::\d\d)?"
)
_TIME = re.compile(
    r"(?:T|\.?,? (?:(?:at|by|from|before|@) )?)"
    r"(?P<written>(?:\d\d?(?::\d\d)? ?[-–] ?(?=\d\d?(?::\d\d)? ?[ap]\.?m))?"
    rf"(?:{_CLOCK}|noon|midnight)(?: ?[-–] ?\d\d?(?::\d\d)?(?: ?[ap]\.?m\b)?(?![\d/]))?"
    r"(?: (?-i:[ECMP][SD]?T|[A-Z]{1,2}[SE]T|UTC|GMT|AoE)\b(?:[+-]\d+)?)?)",
    re.IGNORECASE,
)
_IN_FIGURES = re.compile(r"\d/\d|\d[.-]\d\d?[.-]")
_BESIDE_FIGURES = re.compile(
    rf"\d(?:st|nd|rd|th|er|\.)?[ -](?:of |de )?(?=({_NAME}))|(?<![^\W\d])({_NAME}) (?=\d)", re.IGNORECASE
)
_JOINT = re.compile(_TO, re.IGNORECASE)
_BUDDHIST_ERA = 543
_LEAP_YEAR = 2000
# Other languages' short names are English words too: "set 3", "out 5".
_SHORT_NAMES = {*map(str.lower, month_abbr), "mai", "okt", "dez", "mär", "mei", "dic", "ene", "abr", "déc"}

MonthDay = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    readings: tuple[MonthDay, ...]  # two where the order of its figures is open: month first, then day first
    year: int | None = None
    weekday: int | None = None
    order: str = ""  # "month" or "day", where its figures show which comes first
    is_bare: bool = False  # figures alone, which might be a fraction or a score
    last: tuple[MonthDay, ...] = ()  # the readings of the day on which a range ends
    is_week: bool = False  # it stands for the week that it starts
    at: time | None = None
    hours: str = ""  # as they are written

    def on(self, year: int, reading: MonthDay) -> date | None:
        """None if that year has no such day, or has it on another weekday."""
        day = _day(year, reading)
        return day if day and self.weekday in (None, day.weekday()) else None


def mentions(text: str) -> list[Mention]:
    found: list[Mention] = []
    # Of "Week 3 Oct 14" and "Ch 2 14 Oct 3 pm", the longer or else the later reading is meant.
    for mention in sorted(_candidates(text), key=lambda each: (each.start, -each.end)):
        if not found or mention.start >= found[-1].end:
            found.append(mention)
        elif re.search(
            r"(?i)(?:week|wk|#|lecture|class|session|day|quiz|exam|hw|lab) ?$", text[: found[-1].start]
        ):
            found[-1] = mention if mention.end > found[-1].end else found[-1]
    joined: list[Mention] = []
    for mention in (_with_surroundings(text, each) for each in found):
        if joined and not joined[-1].last and _JOINT.fullmatch(text[joined[-1].end : mention.start]):
            joined[-1] = _range(joined[-1], mention)
        else:
            joined.append(mention)
    return joined


def may_have_date(text: str) -> bool:
    """Much quicker than finding them."""
    beside = (first or second for first, second in _BESIDE_FIGURES.findall(text))
    return bool(_IN_FIGURES.search(text)) or any(map(month_named, beside))


def weekday_named(name: str) -> int:
    return [day[:3].lower() for day in day_name].index(name[:3].lower())


def _candidates(text: str) -> Iterator[Mention]:
    for form in _FORMS:
        position = 0
        while match := form.search(text, position):
            mention = _read(match)
            position = match.end() if mention else match.start() + 1
            if mention:
                yield mention


def _read(match: re.Match[str]) -> Mention | None:
    parts = {name: value for name, value in match.groupdict().items() if value}
    year = int(parts["year"]) if "year" in parts else 2000 + int(parts["short"]) if "short" in parts else None
    year = year - _BUDDHIST_ERA if year and year > 2400 else year
    end = match.end()
    if "one" in parts:
        pair = int(parts["one"]), int(parts["other"])
        readings = tuple(each for each in dict.fromkeys([pair, pair[::-1]]) if _day(_LEAP_YEAR, each))
        order = "month" if pair[1] > 12 else "day" if pair[0] > 12 else ""
        return (
            Mention(match.start(), end, readings, year, order=order, is_bare=not year) if readings else None
        )
    if name := parts.get("name"):
        plain = name.casefold().rstrip(".")
        if len(plain) <= 3 and plain.isascii() and plain not in _SHORT_NAMES:
            return None
        # "Up to 3 may apply."
        if name == "may" and not year and match.string[end:].strip(" ?.!"):
            return None
    month = month_named(name) if name else int(parts["month"])
    reading = month, int(parts["day"])
    if not _day(_LEAP_YEAR, reading):
        return None
    last = ((month, int(parts["last"])),) if int(parts.get("last", 0)) > reading[1] else ()
    if "last" in parts and not last and match.start("last") > match.start("name"):
        end, year = match.start("last"), None  # "28 Oct - 3 Nov", read from the month on
        end = len(match.string[:end].rstrip(" -–—"))
    return Mention(match.start(), end, (reading,), year, is_bare=not (name or year), last=last)


def _with_surroundings(text: str, mention: Mention) -> Mention:
    if before := _WEEKDAY_BEFORE.search(text, max(0, mention.start - 20), mention.start):
        mention = replace(mention, start=before.start(), weekday=weekday_named(before[1]), is_bare=False)
    elif after := _WEEKDAY_AFTER.match(text, mention.end):
        mention = replace(mention, end=after.end(), weekday=weekday_named(after[1]), is_bare=False)
    if clock := _TIME.match(text, mention.end):
        mention = replace(mention, end=clock.end(), at=_time(clock), hours=clock["written"])
    return mention


def _time(clock: re.Match[str]) -> time | None:
    if clock["hour"]:
        hour, minute = (
            int(clock["hour"]) % 12 + 12 * (clock["half"].lower() == "p"),
            int(clock["minute"] or 0),
        )
    elif clock["full"]:
        hour, minute = map(int, clock["full"].split(":"))
    else:
        hour, minute = (12, 0) if "noon" in clock["written"].lower() else (23, 59)
    return time(hour, minute) if hour < 24 and minute < 60 else None


def _range(first: Mention, last: Mention) -> Mention:
    year = first.year
    if last.year and not year:
        year = last.year - (last.readings[0] < first.readings[0])
    return replace(first, end=last.end, last=last.readings, year=year, order=first.order or last.order)


def _day(year: int, reading: MonthDay) -> date | None:
    try:
        return date(year, *reading)
    except ValueError:
        return None
