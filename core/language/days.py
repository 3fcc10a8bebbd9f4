"""Days as documents give them: by the calendar, or counted from the day of writing."""

import re
from calendar import month_abbr, month_name
from collections.abc import Iterator

from core.language.lexicon import RECURRING, RELATIVE_DAYS, THAI_RELATIVE_DAYS, WEEKDAYS

_MONTH = "|".join([*month_name[1:], *month_abbr[1:], "Sept"])
_ORDINAL = "(?:st|nd|rd|th)?"
_CALENDAR = re.compile(
    rf"\b(?:(?P<month>{_MONTH})\.? (?P<day>\d\d?){_ORDINAL}"
    rf"|(?P<first>\d\d?){_ORDINAL} (?:of )?(?P<then>{_MONTH})"
    r"|\d{4}-(?P<number>0[1-9]|1[0-2])-(?P<last>\d\d)"
    r"|(?P<one>[0-3]?\d)(?:/(?=\d\d?\b(?! of\b))|\.(?=\d\d?\.\d{4}))(?P<other>[0-3]?\d)(?:[/.]\d+)?)\b"
)
_RELATIVE = re.compile(rf"\b(?:{RELATIVE_DAYS})\b(?!['’]s)|{THAI_RELATIVE_DAYS}", re.IGNORECASE)
_WEEKDAY = re.compile(rf"\b(?:on|by|due|until|is) {WEEKDAYS}\b(?! (?:to|through)\b)", re.IGNORECASE)
_RECURRING = re.compile(rf"\b(?:{RECURRING})\b", re.IGNORECASE)


def calendar_days(text: str) -> Iterator[tuple[str, str]]:
    """Each as it is written, and as "Oct 4". One in digits alone comes twice, since its order is unknown."""
    for found in _CALENDAR.finditer(text):
        if found["one"]:
            one, other = int(found["one"]), int(found["other"])
            yield from (
                (found[0], f"{month_abbr[m]} {d}") for m, d in ((one, other), (other, one)) if m <= 12
            )
        else:
            month = found["month"] or found["then"] or month_abbr[int(found["number"])]
            yield found[0], f"{month[:3]} {int(found['day'] or found['first'] or found['last'])}"


def calendar_day(text: str) -> str | None:
    return found[0] if (found := _CALENDAR.search(text)) else None


def relative_day(text: str) -> str | None:
    """Its "tomorrow" or "on Saturday", unless it also gives the date or speaks of every week."""
    found = _RELATIVE.search(text) or (None if _RECURRING.search(text) else _WEEKDAY.search(text))
    if found is None or calendar_day(text):
        return None
    # "The Tomorrow People" is a name.
    return (
        None
        if found[0].istitle() and re.search(r"\b[A-Z]\w* $", text[: found.start()])
        else found[0].removeprefix("is ")
    )


def in_words(day: str) -> str:
    """Of "2026-01-31", "2026-01" or "2026"."""
    year, month, number = [*day.split("-"), "", ""][:3]
    return f"{number.lstrip('0')} {month_name[int(month or 0)]} {year}".strip()
