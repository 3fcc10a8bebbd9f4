"""Gaps, taught answers, and taking a new answer back to those who asked."""

from uuid import uuid4

import pytest

from core import late_answers
from core.schemas import UNKNOWN_ANSWER
from core.store import gap_reports, knowledge_bases, tables
from tests.helpers import rows
from tests.running import settle

FERRY = "When does the ferry leave?"
TIMETABLE = ("ferry.md", b"The ferry leaves at noon.")
OTHERS = (
    "Who waters the plants?",
    "How much is a locker?",
    "What is the wifi password?",
    "Are dogs allowed?",
    "Which floor is the canteen on?",
)


@pytest.fixture
def as_admin(chat, channel, own_kb):
    return {"user": chat.admin, "channel": channel}


def teach(chat, where, question, answer):
    return chat.save(
        chat.form_from_command("teach", **where), where["user"], question=question, answer=answer
    )


def test_gaps_are_paged_most_asked_first_and_can_be_taught_or_dismissed(chat, channel, as_admin):
    for question in (*OTHERS, FERRY):
        chat.answered(question, channel=channel)
    chat.ask_privately(FERRY.lower(), channel=channel)
    assert "Only an admin" in chat.kb_text("gaps", channel=channel)

    first = chat.kb("gaps", **as_admin)
    assert f"[1] {FERRY}" in chat.text_of(first)
    assert "Asked 2 times" in chat.text_of(first)
    assert chat.member not in chat.text_of(first)
    second = chat.tap(first, "Next", chat.admin)
    assert chat.labels(second) == ["Teach 6", "Dismiss 6", "Previous"]
    rest = chat.tap(second, "Dismiss 6", chat.admin)
    assert "5 gaps" in chat.text_of(rest)

    form = chat.form_from_button(rest, "Teach 1", chat.admin)
    assert chat.prefilled(form) == {"question": FERRY, "answer": ""}
    chat.save(form, chat.admin, question="What time is the boat?", answer="At noon.")
    assert FERRY not in chat.kb_text("gaps", **as_admin)


def test_a_taught_answer_is_listed_edited_removed_and_logged(chat, channel, as_admin):
    teach(chat, as_admin, FERRY, "At noon, @everyone.")
    _, answer = chat.answered(FERRY, channel=channel)
    assert "Answer by admin (1)" in chat.text_of(answer)
    assert chat.pings(answer) == set()
    assert chat.labels(chat.kb("answers", channel=channel)) == []
    assert chat.answer(FERRY).startswith(UNKNOWN_ANSWER)

    listed = chat.kb("answers", **as_admin)
    form = chat.form_from_button(listed, "Edit 1", chat.admin)
    assert chat.prefilled(form) == {
        "question": FERRY,
        "answer": "At noon, @everyone.",
        "author": "admin",
        "url": "",
    }
    chat.save(form, chat.admin, answer="At one.")
    assert "At one." in chat.answer(FERRY, channel=channel)

    chat.tap(chat.tap(listed, "Remove 1", chat.admin), "Remove", chat.admin)
    assert chat.answer(FERRY, channel=channel).startswith(UNKNOWN_ANSWER)
    log = chat.kb_text("log", **as_admin)
    assert all(f"{verb} Answer by admin (1)" in log for verb in ("taught", "edited", "removed"))


def test_a_submission_is_checked_again_and_a_refusal_loses_nothing(chat, channel, own_kb):
    admin = chat.new_admin()
    where, typed = (
        {"user": admin, "channel": channel},
        {"question": FERRY, "answer": "At **noon**.\n\nBe early."},
    )
    form = chat.form_from_command("teach", **where)
    reason, form = chat.turned_down(form, admin, **typed | {"question": "  "})
    assert "The question is empty" in reason

    chat.kb("use", name="none", **where)
    reason, form = chat.turned_down(form, admin, **typed)
    assert "another knowledge base" in reason
    chat.kb("use", name=own_kb, **where)
    chat.save(form, admin, **typed)

    form = chat.form_from_command("teach", **where)
    chat.demote(admin)
    assert "Only an admin" in chat.turned_down(form, admin, **typed)[0]
    assert "1 taught answer," in chat.kb_text("answers", channel=channel)


def test_saving_starts_from_the_threads_first_message_and_is_for_admins(chat, channel, as_admin):
    question = chat.say(FERRY, channel=channel)
    reply = chat.say("At noon.", thread=question)
    assert chat.prefilled(chat.form_from_message(reply, chat.admin))["question"] == FERRY
    assert chat.prefilled(chat.form_from_message(question, chat.admin))["question"] == ""
    assert "Only an admin" in chat.text_of(chat.next_private(None, lambda: chat.pick_to_save(reply, None)))


def test_an_upload_that_closes_a_gap_offers_to_post_where_it_was_asked_in_public(bot, chat, channel, own_kb):
    moved = chat.add_channel(f"{own_kb}-moved")
    chat.kb("use", name=own_kb, user=chat.admin, channel=moved)
    question, _ = chat.answered(FERRY, channel=channel)
    left_behind, _ = chat.answered(FERRY, channel=moved)
    chat.ask_privately("What time does the ferry leave?", channel=channel)

    text = chat.upload([TIMETABLE], chat.admin, channel)
    assert "closes 1 gap" in text
    assert "ferry leave" not in text
    status = chat.bot_messages(channel)[-1]
    assert "Only an admin" in chat.tap_text(status, "Review and post")
    offers = [chat.tap(status, "Review and post", chat.admin) for _ in range(2)]
    assert FERRY in chat.text_of(offers[0])
    assert chat.reload(status) == status

    chat.kb("use", name="none", user=chat.admin, channel=moved)
    chat.tap(offers[0], "Post in 2 threads", chat.admin)
    assert "posted already" in chat.tap_text(offers[1], "Post in 2 threads", chat.admin)
    settle(bot)
    [_, late] = chat.replies(question)
    assert all(part in chat.text_of(late) for part in (FERRY, "at noon", "ferry.md"))
    assert chat.pings(late) == set()
    assert "Thanks" in chat.tap_text(late, "Helpful")
    assert len(chat.replies(left_behind)) == 1


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
def test_no_late_answer_goes_to_a_channel_that_has_since_been_shared(bot, chat, channel, own_kb, as_admin):
    question, _ = chat.answered(FERRY, channel=channel)
    teach(chat, as_admin, FERRY, "At noon.")
    chat.update_channel(channel, is_ext_shared=True)
    with bot.database.read() as connection:
        kb = knowledge_bases.find(connection, f"slack:{chat.team_id}", own_kb)
        closed = gap_reports.closed_by(connection, kb.id, None, kb.created_at)
    assert late_answers.post(bot.database, bot.queue, kb.id, [gap.id for gap in closed]) == 1
    settle(bot)
    assert len(chat.replies(question)) == 1


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
def test_an_upload_that_disagrees_with_a_taught_answer_says_so(bot, chat, as_admin):
    teach(chat, as_admin, FERRY, "It leaves at 14:30.")
    text = chat.upload([("ferry.md", b"# Ferry\n\nThe ferry leaves at 12:15.")], **as_admin)
    assert all(part in text for part in ("12:15", "14:30", "taught answer 1", "/kb answers"))
    assert "disagrees with taught answer 1" in chat.kb_text("log", **as_admin)


def test_a_failure_to_check_the_gaps_does_not_fail_the_upload(bot, chat, as_admin, monkeypatch):
    monkeypatch.setattr(bot.gaps, "close", lambda _kb_id: 1 / 0)
    assert "ferry.md: indexed" in chat.upload([TIMETABLE], **as_admin)


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
def test_no_gap_or_taught_answer_is_reached_from_elsewhere(world, bot, chat, channel, as_admin):
    secret = "What is the code of the safe?"
    other = world[1]["slack"]
    chat.answer(secret, user=chat.add_user("Lee"))
    assert secret in chat.kb_text("gaps", user=chat.admin)
    assert secret not in other.kb_text("gaps", user=other.admin)
    [gap_id] = [
        entry.gap_id
        for entry in rows(bot, tables.gap_entries)
        for message in rows(bot, tables.messages)
        if (message.interaction_id, message.content) == (entry.interaction_id, secret)
    ]
    teach(chat, as_admin, FERRY, "At noon.")
    answer_id = chat.action_of(chat.kb("answers", **as_admin), "Edit 1").partition(":")[2]

    for side, where, actions in (
        (chat, channel, [f"teach:{gap_id}", f"dismiss:{gap_id}:1", f"edit:{uuid4()}", "post:0-x"]),
        (other, other.general, [f"teach:{gap_id}", f"dismiss:{gap_id}:1", f"unteach:{answer_id}"]),
        (chat, chat.general, [f"edit:{answer_id}", f"drop:{answer_id}", f"unteach:{answer_id}"]),
    ):
        _, holder = side.answered("Who invented merge sort?", channel=where)
        for action in actions:
            assert side.tap_text(side.forged(holder, "Helpful", action), "Helpful", side.admin).startswith(
                "⚠️"
            )
    assert secret in chat.kb_text("gaps", user=chat.admin)
    assert "1 taught answer," in chat.kb_text("answers", **as_admin)


def test_a_long_answer_has_its_buttons_under_its_last_part(bot, chat, channel, as_admin):
    teach(chat, as_admin, FERRY, "At noon & at one. " * 160)
    question = chat.ask(FERRY, channel=channel)
    chat.reply_to(question, 2)
    settle(bot)
    *first, last = map(chat.labels, chat.replies(question))
    assert (any(first), last) == (False, ["Helpful", "Not helpful", "Show sources"])
