"""Reading a date as people write it, no more precisely than it is written."""

import re
from datetime import date
from functools import cache

from icu4py.messageformat import MessageFormat

_MONTH_LOCALES = ("th", "id", "nl", "pt", "it", "es", "fr", "de", "en")
_BUDDHIST_ERA = 543

_MONTH = r"(?P<name>[^\W\d_][^\s\d,/-]{1,11})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?:พ\.ศ\. ?)?(?P<year>\d{4})"
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day)?\.?,? ", re.IGNORECASE)
_FORMS = [
    re.compile(rf"{form}(?!\d|[-–/.]\d)", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        r"(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
        r"(?P<day>\d\d?) tháng (?P<month>\d\d?),? (?:năm )?(?P<year>\d{4})",
        r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d{4})",
        rf"{_DAY}[ -](?:of |de )?{_MONTH},?[ -](?:de )?{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_MONTH},? {_YEAR}",
        r"(?P<year>\d{4})-(?P<month>\d\d)",
        r"(?P<year>\d{4})\b",
    )
]


def leading_date(text: str) -> tuple[str, str] | None:
    """The date that the text starts with, as "2026-01-31", "2026-01" or "2026", and the text after it."""
    start = weekday.end() if (weekday := _WEEKDAY.match(text)) else 0
    for form in _FORMS:
        if (match := form.match(text, start)) and (found := _date(match.groupdict())):
            return found, text[match.end() :]
    return None


def _date(written: dict[str, str]) -> str | None:
    parts = {part: int(value) for part, value in written.items() if part != "name"}
    if name := written.get("name"):
        parts["month"] = month_named(name)
        if "ก" <= name[0] <= "๛" and parts["year"] > 2400:
            parts["year"] -= _BUDDHIST_ERA
    if "first" in parts:
        low, high = sorted((parts["first"], parts["second"]))
        # 3/4/2024 is in March or in April, depending on the writer's country.
        if high > 12 or low == high:
            parts |= {"month": low, "day": high}
    try:
        day = date(parts["year"], parts.get("month", 1), parts.get("day", 1))
    except ValueError:
        return None
    length = 10 if "day" in parts else 7 if "month" in parts else 4
    return day.isoformat()[:length] if 1900 <= day.year < 2100 else None


def month_named(name: str) -> int:
    """0 if it is no month's name."""
    return _months().get(name.casefold().rstrip("."), 0)


@cache
def _months() -> dict[str, int]:
    names = {"sept": 9}
    for locale in _MONTH_LOCALES:
        for pattern in ("MMM", "MMMM"):
            form = MessageFormat(f"{{day,date,{pattern}}}", locale)
            for month in range(1, 13):
                names[form.format({"day": date(2001, month, 15)}).casefold().rstrip(".")] = month
    return names
