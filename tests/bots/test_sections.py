"""Places to look, whole sections, and linking a gap to one."""

import re
from dataclasses import replace

import pytest

from bots.replies.buttons import NEXT
from core.schemas import UNKNOWN_ANSWER
from core.store import knowledge_bases
from tests.helpers import unknown_with
from tests.running import settle

ROOMS = "Room,Seats\n" + "".join(f"Hall{number},{number}\n" for number in range(1000, 1900))
MIDTERM = "When is the midterm exam?"


@pytest.fixture
def kb(bot, own_kb):
    with bot.database.read() as connection:
        return next(kb for kb in knowledge_bases.list_all(connection) if kb.name == own_kb)


def add(bot, kb, name, text):
    bot.ingester.ingest(bot.ingester.receive(kb.id, name, text.encode()))


def test_an_unknown_reply_has_places_to_look_unless_nobody_asked(bot, chat, channel, monkeypatch):
    draft = bot.pipeline.draft

    def unsure(*arguments):
        """What the models find, as a suggestion with as much confidence as any answer."""
        sure = draft(*arguments)
        found = {"citations": [], "suggestions": sure.response.citations, "confidence_score": 0.99}
        unknown = sure.response.model_copy(update=found | {"status": "unknown", "answer": UNKNOWN_ANSWER})
        return replace(sure, response=unknown)

    monkeypatch.setattr(bot.pipeline, "draft", unsure)
    _, reply = chat.answered(MIDTERM, channel=channel)
    text = chat.text_of(reply)
    assert text.startswith(UNKNOWN_ANSWER)
    assert "to look (not an answer" in text and "syllabus.md › Exams and grading" in text
    assert "15 October" in text and " | " not in text
    assert chat.labels(reply) == ["Helpful", "Not helpful", "Show sources", "Ask a human"]
    assert "50% overall" in chat.tap_text(reply, "Show sources")

    chat.kb("auto", setting="on", user=chat.admin, channel=channel)
    before = chat.count_posts()
    chat.say(MIDTERM, channel=channel)
    settle(bot, chat)
    assert not any(UNKNOWN_ANSWER in chat.text_of(message) for message in chat.posts_after(before))


def test_a_long_section_opens_at_the_cited_row_and_is_paged_to_its_end(bot, chat, channel, kb):
    add(bot, kb, "rooms.csv", ROOMS)
    _, reply = chat.answered("How many seats does Hall1500 have?", channel=channel)
    page = chat.tap(reply, "Show sources")
    seen = re.findall(r"Room: Hall(\d+) · Seats", chat.text_of(page))
    assert "1500" in seen and "Previous" in chat.labels(page)
    while NEXT in chat.labels(page):
        page = chat.tap(page, NEXT)
        seen += re.findall(r"Room: Hall(\d+) · Seats", chat.text_of(page))
    assert seen == [str(number) for number in range(int(seen[0]), 1900)]

    add(bot, kb, "rooms.csv", "Room,Seats\nAttic,2\n")
    assert "removed or replaced, so its text is gone" in chat.tap_text(reply, "Show sources")


def test_an_admin_links_a_gap_with_one_press_and_can_undo_it(bot, chat, channel, kb):
    as_admin, question = {"user": chat.admin, "channel": channel}, "How many days of leave do staff have?"
    asked, _ = chat.answered(question, channel=channel)
    chat.answered("Who waters the plants?", channel=channel)
    add(bot, kb, "handbook.md", "# Leave\n\nStaff have 25 days of leave.")
    unknown_with(bot, question, "25 days", kb=kb)

    report = chat.kb("gaps", **as_admin)
    assert re.search(
        r"probably say this \(1\).*handbook.md › Leave.*25 days.*Missing \(1\)", chat.text_of(report), re.S
    )
    assert "Link 2" not in chat.labels(report)
    linked = chat.tap(report, "Link 1", chat.admin)
    assert question not in chat.kb_text("gaps", **as_admin)
    chat.tap(linked, "Post in 1 thread", chat.admin)
    assert "25" in chat.reply_to(asked, 2)

    assert "Only an admin" in chat.kb_text("links", channel=channel)
    links = chat.kb("links", **as_admin)
    assert question in chat.text_of(links)
    chat.tap(links, "Undo 1", chat.admin)
    choices = chat.tap(chat.kb("gaps", **as_admin), "Sections 1", chat.admin)
    assert chat.labels(choices) == ["Link to 1", "Back to the gaps"]
    log = chat.kb_text("log", **as_admin)
    assert "linked a gap to handbook.md › Leave" in log and "undid a link" in log and question not in log


def test_a_question_after_a_lead_in_is_answered_in_the_thread(chat, channel):
    asked, _ = chat.answered(MIDTERM, channel=channel)
    chat.say("wait what about the final", thread=asked)
    assert "10 December" in chat.reply_to(asked, 2)
