"""The days that a question means by "next week", "tmrw" or "in March". A week starts on Monday."""

import re
from calendar import month_abbr, month_name, monthrange
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from core.calendar.mentions import WEEKDAY, Mention, mentions, weekday_named
from core.language.dates import month_named
from core.language.lexicon import CARDINALS

LONGEST_DAYS = 3660
# Nothing says when a term ends, so it is taken to last this much longer.
TERM_DAYS = 120

_COUNTS = {word: number for number, word in enumerate(CARDINALS, 1)} | {"couple": 2, "few": 3}
_MONTH = "|".join([*month_name[1:], "sept", *month_abbr[1:]]).lower()
_NEXT = "next|nxt|following"
_SHIFT = rf"(?:(?P<shift>this coming|this|coming|upcoming|current|{_NEXT}|last|past|previous) )"
_UP_TO = re.compile(
    r"\b(?P<word>by|before|until|till|through|between now and) (?:the )?(?:end of (?:the )?)?$"
)
_FROM = re.compile(r"\b(?:after) (?:the )?$")


@dataclass(frozen=True, slots=True)
class DateRange:
    first: date
    last: date
    from_now: bool = False  # what is already over today is not meant
    has_open_year: bool = False
    problem: str = ""  # why it can't be listed, to be said only if a list is what is asked for

    def years_back(self, years: int) -> "DateRange":
        back, day = relativedelta(years=years), timedelta(days=1)
        return DateRange(self.first - back, self.last + day - back - day)


def span_in(question: str, today: date, *, looks_back: bool) -> tuple[DateRange | None, str]:
    """With the question that is left. It is in lower case."""
    if found := mentions(question):
        start, end = found[0].start, found[-1].end
        is_pair = len(found) == 2 and question[:start].endswith("between ")
        if len(found) > 1 and not is_pair:
            return None, question
        span = _dated(replace(found[0], last=found[1].readings) if is_pair else found[0], today, looks_back)
        if question[:start].endswith("week of "):
            start, span = start - len("week of "), _week(span.first)
    else:
        for form, read in _FORMS:
            if match := form.search(question):
                (start, end), span = match.span(), read(match, today, looks_back)
                break
        else:
            return None, question
    if span.problem:
        return span, f"{question[:start]} {question[end:]}"
    if span.last >= today and (limit := _UP_TO.search(question, 0, start)):
        is_before = limit["word"] == "before" and "end of" not in limit[0] and span.first > today
        span, start = (
            DateRange(today, span.first - timedelta(days=1) if is_before else span.last, True),
            limit.start(),
        )
    elif limit := _FROM.search(question, 0, start):
        span, start = (
            DateRange(span.last + timedelta(days=1), span.last + relativedelta(years=1)),
            limit.start(),
        )
    return span, f"{question[:start]} {question[end:]}"


def _dated(mention: Mention, today: date, looks_back: bool) -> DateRange:
    years = [mention.year] if mention.year else range(today.year - 1, today.year + 5)
    any_weekday = replace(mention, weekday=None)
    days = [day for year in years for reading in mention.readings if (day := any_weekday.on(year, reading))]
    if not days:
        return DateRange(today, today, problem="There is no such day; ask for one such as 14 March.")
    # Of 3/4, the nearer reading. The reply names the day, so a wrong choice shows.
    first = min(days, key=lambda day: _distance(day, day, today, looks_back))
    ends = (any_weekday.on(year, each) for year in (first.year, first.year + 1) for each in mention.last)
    last = min((day for day in ends if day and day >= first), default=first)
    return DateRange(first, last, has_open_year=not mention.year)


def _distance(first: date, last: date, today: date, looks_back: bool) -> int:
    """A day that has just passed is meant rather than the same day a year on."""
    if looks_back:
        return (today - first).days if first <= today else LONGEST_DAYS
    return max(0, (first - today).days) if last >= today else (today - last).days * 8


def _steps(match: re.Match[str]) -> int:
    shift = match["shift"] or ""
    return 1 if re.fullmatch(_NEXT, shift) else -1 if shift in ("last", "past", "previous") else 0


def _week(day: date) -> DateRange:
    monday = day - timedelta(days=day.weekday())
    return DateRange(monday, monday + timedelta(days=6))


def _month(year: int, month: int) -> DateRange:
    return DateRange(date(year, month, 1), date(year, month, monthrange(year, month)[1]))


def _counted(match: re.Match[str], today: date, _looks_back: bool) -> DateRange:
    count = int(match["count"]) if match["count"].isdecimal() else _COUNTS.get(match["count"], 1)
    days = {"h": -(-count // 24), "d": count, "w": 7 * count, "f": 14 * count, "m": 31 * count}[
        match["unit"][0]
    ]
    if days > LONGEST_DAYS:
        return DateRange(
            today, today, problem="That is over ten years; ask for less, such as the next 30 days."
        )
    length = relativedelta(months=count) if match["unit"][0] == "m" else relativedelta(days=days)
    return DateRange(today - length, today) if _steps(match) < 0 else DateRange(today, today + length, True)


def _near_day(match: re.Match[str], today: date, _looks_back: bool) -> DateRange:
    def day(words: str) -> date:
        steps = (
            2 if "after" in words else -1 if words[0] == "y" else 0 if re.match("to[dn]|this", words) else 1
        )
        return today + timedelta(days=steps)

    days = day(match["one"]), day(match["other"] or match["one"])
    return DateRange(min(days), max(days))


def _weekday(match: re.Match[str], today: date, looks_back: bool) -> DateRange:
    weekday, steps = weekday_named(match["day"]), _steps(match)
    week = match["before"] or match["after"] or ""
    if week or steps > 0:
        weeks = {"this": 0, "last": -1}.get(week, 1)
        day = _week(today).first + timedelta(weeks=weeks, days=weekday)
    elif steps < 0 or looks_back:
        day = today - timedelta(days=(today.weekday() - weekday - 1) % 7 + 1)
    else:
        day = today + timedelta(days=(weekday - today.weekday()) % 7)
    return DateRange(day, day + timedelta(days=(weekday_named(match["last"] or match["day"]) - weekday) % 7))


def _day_of_month(match: re.Match[str], today: date, looks_back: bool) -> DateRange:
    days = (today + timedelta(days=-steps if looks_back else steps) for steps in range(62))
    day = next(day for day in days if day.day == int(match["day"]))
    return DateRange(day, day)


def _term(_match: re.Match[str], today: date, _looks_back: bool) -> DateRange:
    return DateRange(today, today + timedelta(days=TERM_DAYS), from_now=True)


def _period(match: re.Match[str], today: date, looks_back: bool) -> DateRange:
    unit, steps = match["unit"], 2 if match["later"] else _steps(match)
    if "coming" in (match["shift"] or "") and unit in ("week", "wk", "month"):
        return DateRange(
            today, today + (relativedelta(months=1) if unit == "month" else relativedelta(weeks=1)), True
        )
    if unit == "month":
        day = today + relativedelta(months=steps)
        span = _month(day.year, day.month)
    elif unit == "year":
        span = DateRange(date(today.year + steps, 1, 1), date(today.year + steps, 12, 31))
    else:
        span = _week(today + timedelta(weeks=steps))
        span = replace(span, first=span.last - timedelta(days=1)) if unit == "weekend" else span
    if match["both"]:
        step = {"month": relativedelta(months=1), "year": relativedelta(years=1)}.get(
            unit, relativedelta(weeks=1)
        )
        span = replace(span, last=span.last + timedelta(days=1) + step - timedelta(days=1))
    return span if steps or looks_back else replace(span, first=max(span.first, today))


def _named_month(match: re.Match[str], today: date, looks_back: bool) -> DateRange:
    month = month_named(match["month"])
    if match["year"]:
        return _month(int(match["year"]), month)
    steps = _steps(match)
    spans = [_month(today.year + years, month) for years in (-1, 0, 1)]
    spans = [span for span in spans if not steps or (span.first > today if steps > 0 else span.last < today)]
    nearest = min(spans, key=lambda span: _distance(span.first, span.last, today, looks_back or steps < 0))
    return replace(nearest, has_open_year=True)


_NEAR = (
    r"day after tomorrow|today|tonight|tonite|this (?:morning|afternoon|evening)|yesterday"
    r"|tomm?orr?ow|tmrw?|tmw"
)
_FORMS: list[tuple[re.Pattern[str], Callable[[re.Match[str], date, bool], DateRange]]] = [
    (re.compile(rf"\b(?:{form})\b"), read)
    for form, read in (
        (
            rf"(?:{_SHIFT}|within |in )(?:a )?(?P<count>\d{{1,6}}|{'|'.join(_COUNTS)}|a|(?=fortnight))"
            r" ?(?:of )?(?P<unit>h(?:ours?|rs?)?|days?|weeks?|wks?|months?|fortnight)",
            _counted,
        ),
        (
            rf"(?P<one>{_NEAR})(?: (?:or|and) (?P<other>{_NEAR}))?(?: (?:morning|afternoon|evening|night))?",
            _near_day,
        ),
        (
            rf"(?:(?P<before>this|next|last) week (?:on )?)?{_SHIFT}?(?P<day>{WEEKDAY})"
            rf"(?: (?:to|through|until|and|or) (?P<last>{WEEKDAY}))?"
            r"(?: (?:of )?(?P<after>this|next|last) week)?(?: (?:morning|afternoon|evening|night))?",
            _weekday,
        ),
        (
            rf"(?:rest of )?(?:{_SHIFT}|(?<=the ))(?P<unit>weekend|week|wk|month|year)(?! \d)"
            r"(?:(?P<later> after next)|(?P<both> (?:and|or) (?:the )?next(?: (?P=unit))?))?",
            _period,
        ),
        (r"the (?P<day>[1-9]|[12]\d|3[01])(?:st|nd|rd|th)(?= *$)", _day_of_month),
        (r"(?:this|rest of (?:the|this)) (?:term|semester|quarter)", _term),
        (rf"{_SHIFT}?(?!may (?:i|we|be)\b)(?P<month>{_MONTH})(?: (?P<year>(?:19|20)\d\d))?", _named_month),
    )
]
