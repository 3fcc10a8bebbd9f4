"""A quoted event's time in the group's own zone. Canvas and Moodle give every time in UTC."""

import re
from dataclasses import replace
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from core.answers import AnswerResult
from core.calendar.wording import long_day, zone_label
from core.language.dates import month_named
from core.language.markdown import literal

# As `statement` writes a single event.
_STATED = re.compile(
    r" on \w+day (?P<day>\d\d?) (?P<month>[A-Z][a-z]+) (?P<year>\d{4})"
    r" at (?P<time>\d\d:\d\d)(?:–\d\d:\d\d)? \((?P<zone>UTC|\w+(?:/[\w-]+)+)\)"
)


def with_local_time(outcome: AnswerResult, zone: ZoneInfo) -> AnswerResult:
    if outcome.answer is None:
        return outcome
    notes = []
    for number, citation in enumerate(outcome.answer.citations, 1):
        if stated := _moment(citation.excerpt):
            local = stated.astimezone(zone)
            if local.utcoffset() != stated.utcoffset():
                place = literal(zone_label(zone.key))
                notes.append(f"*In {place}, that is {long_day(local)} at {local:%H:%M}* [{number}].")
    return replace(outcome, answer=replace(outcome.answer, text="\n\n".join([outcome.answer.text, *notes])))


def _moment(excerpt: str) -> datetime | None:
    if not (stated := _STATED.search(excerpt)):
        return None
    try:
        day = date(int(stated["year"]), month_named(stated["month"]), int(stated["day"]))
        return datetime.combine(day, time.fromisoformat(stated["time"]), ZoneInfo(stated["zone"]))
    except (ValueError, LookupError, OSError):  # A document's own words may look the same.
        return None
