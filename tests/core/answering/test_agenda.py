from datetime import UTC, date, datetime, timedelta

import pytest

from bots.discord.content import fits
from bots.replies.layout import lay_out
from core import clock
from core.answering.agenda.request import request_in
from core.outcomes import Reply
from core.store import knowledge_bases
from tests.calendars import COURSE, calendar, event
from tests.helpers import add_file, ask

WEDNESDAY = date(2027, 3, 10)


@pytest.fixture
def set_clock(monkeypatch):
    def set_to(moment):
        monkeypatch.setattr(clock, "now", lambda: moment)

    set_to(datetime(2027, 3, 10, 12, tzinfo=UTC))
    return set_to


def set_zone(app, zone, kb="default"):
    kb_id = app.knowledge_base(kb).id
    with app.database.write() as connection:
        knowledge_bases.set_time_zone(connection, kb_id, zone)


def items(response):
    return [line[2:].replace("**", "") for line in response.answer.split("\n") if line.startswith("- ")]


def test_the_days_that_a_question_means():
    expected = {
        "What's due next week?": "03-15 03-21",
        "hey, anything due tmrw?": "03-11 03-11",
        "whats on this friday": "03-12 03-12",
        "what do we have next Friday": "03-19 03-19",
        "deadlines in May": "05-01 05-31",
        "what's coming up in the next 7 days": "03-10 03-17",
        "which assignments are due by Monday?": "03-10 03-15",
        "is there anything due this weekend": "03-13 03-14",
        "what was due last week": "03-01 03-07",
        "any exams between 1 April and 9 April?": "04-01 04-09",
        "what's due this week and next": "03-10 03-21",
        "remind me what's on from Monday to Wednesday": "03-15 03-17",
        "what's due on March 19th": "03-19 03-19",
        "what's due in the next two weeks for CS101": "03-10 03-24",
    }
    spans = {question: request_in(question, WEDNESDAY).span for question in expected}
    assert {question: f"{span.first:%m-%d} {span.last:%m-%d}" for question, span in spans.items()} == expected


def test_other_questions_are_left_to_search():
    others = [
        "When is homework 3 due?",
        "Is homework 3 due next week?",
        "What is the deadline?",
        "what's on the midterm",
        "What's up?",
        "what is the next step",
        "What is due process?",
        "what happened in March 1945",
        "What are the office hours on Friday?",
        "what do I need to submit",
        "and next week?",
        "Is there class on April 18?",
        "Must records be destroyed within 9999 days?",
    ]
    assert [question for question in others if request_in(question, WEDNESDAY)] == []


def test_a_calendar_and_a_wider_schedule_are_listed_in_order_and_cited(app, set_clock):
    add_file(app, "biology.ics", COURSE)
    schedule = (
        "# Spring 2027\n\nHomework | Topic | Due\n-|-|-\n3 | Recursion | 17 March\n4 | Graphs | 7 April"
    )
    add_file(app, "plan.md", schedule, kb="school")
    own, wider = app.knowledge_base("default"), app.knowledge_base("school")
    with app.database.write() as connection:
        knowledge_bases.set_wider(connection, own.id, wider.id)

    due = ask(app, "what's due next week", "one")
    assert "from Monday 15 March to Sunday 21 March 2027" in due.answer
    assert "Europe/Berlin, the calendar's own" in due.answer
    assert items(due) == [
        "Tue 16 Mar, 23:59: Cell essay [1]",
        "Wed 17 Mar: Homework 3: Recursion [2]",
        "Sat 20 Mar, 00:30: Quiz 2 closes (BIO101) [3]",
    ]
    assert [(each.source_document, each.excerpt[:11]) for each in due.citations] == [
        ("biology.ics", "Cell essay "),
        ("plan.md", "Homework: 3"),
        ("biology.ics", "Quiz 2 clos"),
    ]
    assert items(ask(app, "and in April?", "one"))[1] == "Thu 15 Apr: Safety form [2]"
    assert items(ask(app, "what's on next thursday")) == ["Thu 18 Mar, 14:00: Lecture [1]"]
    nothing = ask(app, "anything due tmrw?")
    assert nothing.answer.startswith("I found nothing due on Thursday 11 March 2027. Next:")
    assert items(nothing) == items(due)[:1]
    assert app.pipeline.quote(app.knowledge_base("default"), "anything due tmrw?").rows == 0
    assert app.pipeline.quote(app.knowledge_base("default"), "what's due next week").rows == 3

    set_zone(app, "America/New_York", "school")
    assert items(ask(app, "when is the next quiz?")) == ["Fri 19 Mar, 19:30: Quiz 2 closes (BIO101) [1]"]
    assert "Tuesday 16 March 2027 at 18:59" in ask(app, "When is the cell essay due?").answer
    set_clock(datetime(2027, 3, 20, 12, tzinfo=UTC))
    later = ask(app, "when is the next quiz?")
    assert later.answer.startswith("I found no quiz from Saturday 20 March 2027 on.") and not later.cached


def test_an_old_announcement_is_not_quoted_and_an_untold_year_is_said(app, set_clock):
    add_file(app, "news.md", "# Announcements\n\nHomework 2 is due next week. The next quiz is tomorrow.")
    assert ask(app, "what's due next week").status == ask(app, "when is the next quiz").status == "unknown"
    add_file(app, "plan.md", "# Plan\n\nHomework | Due\n-|-\n3 | 17 March")
    untold = ask(app, "what's due next week")
    assert "left out 1 date in plan.md" in untold.answer and items(untold) == []


def test_a_full_week_keeps_its_deadline_and_fits_one_discord_message(app, set_clock):
    daily = ("DTSTART:20270301T090000Z", "RRULE:FREQ=DAILY")
    events = [event(n, f"Reading_group *{n}* on the history of the cell", *daily) for n in range(8)]
    add_file(app, "busy.ics", calendar(*events, event("e", "Essay due", "DTSTART:20270321T200000Z")))
    response = ask(app, "what's on next week")
    assert "Essay due" in items(response)[-1] and f"{57 - len(items(response))} more" in response.answer
    assert fits(lay_out(Reply(response=response)))


def test_a_chat_model_is_told_the_day_and_its_answer_is_kept_for_that_day_only(
    set_clock, writing, chat_server
):
    set_zone(writing, "Pacific/Auckland")
    start, cached = clock.now(), []
    for hours in (0, 22, 23):
        set_clock(start + timedelta(hours=hours))
        chat_server.queue("Hand in homework 3 by 24 October [1].")
        cached.append(ask(writing, "When is homework 3 due?").cached)
    assert cached == [False, True, False]
    first, second = (chat["messages"][0]["content"] for chat in chat_server.chats)
    assert "Today is Thursday 11 March 2027 (Pacific/Auckland)" in first and "Friday 12 March" in second
