"""Answering "what's due next week" and "when is the next quiz" from dates, rather than by search."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from itertools import islice, takewhile
from uuid import UUID
from zoneinfo import ZoneInfo

from core import clock
from core.answering.agenda.choosing import Chosen, choose
from core.answering.agenda.listing import left_out, listed, only_untold, span_in_words
from core.answering.agenda.local_time import with_local_time
from core.answering.agenda.request import Request, request_in
from core.answering.agenda.spans import TERM_DAYS, DateRange
from core.answering.inquiry import Inquiry
from core.answers import Answer, AnswerResult
from core.calendar.mentions import mentions
from core.calendar.timetable import Item, Timetable, timetable_of
from core.calendar.wording import long_day, zone_label
from core.calendar.zones import today_in, zone_set_for
from core.errors import GuidanceError
from core.language.days import relative_day
from core.language.lexicon import RECURRING
from core.language.markdown import literal
from core.language.question_shape import asks_when
from core.remembering import Remembered
from core.store.database import Database
from core.store.knowledge_bases import StoredKb

# What "coming up" means when no days are named. Things of one kind, such as exams, are listed for a term.
DAYS_AHEAD = 14
# No more are counted.
MOST_ITEMS = 1000
YEARS_BACK = 15

_SERIES = re.compile(rf"\b(?:{RECURRING})\b", re.IGNORECASE)


class Agenda:
    def __init__(self, database: Database, search: Callable[[Inquiry], AnswerResult]) -> None:
        self._database = database
        self._search = search
        self._timetables = Remembered[Timetable]()

    def answer(self, inquiry: Inquiry) -> AnswerResult | None:
        """None if it is not about dates. An answer's `rows` counts the items on the days asked for."""
        if inquiry.by_search:
            return None
        if _request(inquiry, today_in(inquiry.kb)[0]):
            return replace(self._listed(inquiry), reusable=False)
        if (zone := zone_set_for(inquiry.kb)) and asks_when(inquiry.question):
            return with_local_time(self._search(replace(inquiry, by_search=True)), zone)
        return None

    def _listed(self, inquiry: Inquiry) -> AnswerResult:
        timetables = [
            self._timetables.get(layer.id, layer.revision, partial(self._load, layer.id))
            for layer in inquiry.kb.layers
        ]
        zone, zone_note = _zone(inquiry.kb, timetables)
        now = clock.now().astimezone(zone)
        request = _request(inquiry, now.date())
        assert request
        if request.span and request.span.problem:
            raise GuidanceError(request.span.problem)
        chosen = choose(timetables, request)
        notes = [left_out(chosen.untold)] if chosen.untold else []
        if answer := _from_dates(request, chosen, now, zone, [*notes, zone_note]):
            return AnswerResult(answer, 1)
        if chosen.untold:
            return AnswerResult(only_untold(chosen.untold), 1)
        if not request.is_certain:
            found = self._search(replace(inquiry, by_search=True))
            cited = found.answer.citations if found.answer else []
            if any(_may_be_past(each.excerpt, now.date()) for each in cited):
                found = AnswerResult(None)
            if found.answer or request.subject or request.scope:
                return found
        if others := _first_day(choose(timetables, Request()), zone, now.date(), now):
            lead = f"{_nothing(request)} on any day. The next thing of any kind:"
            return AnswerResult(listed(lead, others, [zone_note], now.date()), 1)
        return AnswerResult(None)

    def _load(self, kb_id: UUID) -> Timetable:
        with self._database.read() as connection:
            return timetable_of(connection, kb_id)


def _request(inquiry: Inquiry, today: date) -> Request | None:
    if inquiry.selected_text:
        return None
    # "And next week?" may follow "what about tomorrow?", which followed the request itself.
    for earlier in [*(turn.question for turn in reversed(inquiry.history)), ""]:
        if request := request_in(inquiry.question, today, earlier):
            return request
        if not request_in(earlier, today, "what is due"):
            break
    return None


def _may_be_past(text: str, today: date) -> bool:
    """As an announcement's "the quiz is tomorrow" is. "Every first Monday" stays true."""
    days = [each.year and each.on(each.year, each.readings[0]) for each in mentions(text) if not each.is_bare]
    is_past = any(not day or day < today for day in days) and not _SERIES.search(text)
    return is_past or bool(relative_day(text))


def _zone(kb: StoredKb, timetables: Sequence[Timetable]) -> tuple[ZoneInfo, str]:
    if zone := zone_set_for(kb):
        return zone, f"Time zone: {literal(zone_label(zone.key))}."
    if zone := next((zone for timetable in timetables for zone in timetable.zones), None):
        return zone, f"Time zone: {literal(zone_label(zone.key))}, the calendar's own."
    return ZoneInfo("UTC"), "Time zone: UTC, since no admin has set one."


def _from_dates(
    request: Request, chosen: Chosen, now: datetime, zone: ZoneInfo, notes: list[str]
) -> Answer | None:
    today = now.date()
    upcoming = _first_day(chosen, zone, today, now)
    span = request.span or DateRange(
        today, today + timedelta(days=TERM_DAYS if request.subject else DAYS_AHEAD), from_now=True
    )
    if request.next_only:
        if upcoming:
            lead = f"The next {_noun(request)}, as of {long_day(today)}:"
            return listed(lead, upcoming, notes, today)
        nothing = f"{_nothing(request)} from {long_day(today)} on."
    else:
        # Once a course is over, "in October" means its October.
        for years in range(YEARS_BACK if span.has_open_year and not upcoming else 1):
            meant = span.years_back(years) if years else span
            if items := _within(meant, chosen, zone, now):
                what = "Due" if request.deadlines_only else "Scheduled"
                about = (
                    f" ({literal(request.subject or request.scope)})"
                    if request.subject or request.scope
                    else ""
                )
                lead = f"{what}{about} {span_in_words(meant)}:"
                return replace(
                    listed(lead, items, notes, today, has_more=len(items) == MOST_ITEMS), rows=len(items)
                )
        nothing = f"{_nothing(request)} {span_in_words(span)}."
        if later := _first_day(chosen, zone, max(today, span.last + timedelta(days=1)), now):
            return listed(f"{nothing} Next:", later, notes, today)
        if upcoming:
            return listed(f"{nothing} Before that comes:", upcoming, notes, today)
    if past := deque(takewhile(lambda item: item.first <= today, chosen.items(zone, date(1900, 1, 1))), 1):
        return listed(f"{nothing} The last was:", list(past), notes, today)
    return None


def _within(span: DateRange, chosen: Chosen, zone: ZoneInfo, now: datetime) -> list[Item]:
    items = chosen.items(zone, span.first, now if span.from_now else None)
    return list(islice(takewhile(lambda item: item.first <= span.last, items), MOST_ITEMS))


def _first_day(chosen: Chosen, zone: ZoneInfo, since: date, now: datetime) -> list[Item]:
    """The next item, with any others of its day. One that is under way is the last resort."""
    items = list(islice(chosen.items(zone, since, now), 50))
    current = [item for item in items if item.first >= since or item.is_deadline] or items
    return [item for item in current if item.first == current[0].first]


def _noun(request: Request) -> str:
    return literal(request.subject) or ("deadline" if request.deadlines_only else "event")


def _nothing(request: Request) -> str:
    """It speaks of what was found, since the documents may not hold everything."""
    scope = f" for {literal(request.scope)}" if request.scope else ""
    if request.subject:
        return f"I found no {_noun(request)}{' due' * request.deadlines_only}{scope}"
    return f"I found nothing {'due' if request.deadlines_only else 'scheduled'}{scope}"
