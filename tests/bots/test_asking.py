from datetime import timedelta

import pytest
from sqlalchemy import update

from core import clock
from core.schemas import UNKNOWN_ANSWER
from core.store import tables
from tests.helpers import execute, rows
from tests.running import settle


def let_expire(bot):
    settle(bot)
    long_ago = clock.now() - timedelta(minutes=31)
    execute(bot, update(tables.conversations).values(updated_at=long_ago))
    execute(bot, update(tables.jobs).values(asked_at=long_ago))


def test_a_mention_is_answered_in_its_thread_with_numbered_sources(chat, channel):
    question = chat.ask("Who invented merge sort?", channel=channel)
    answer, sources = chat.reply_to(question).split("Source", 1)
    assert "invented by John von Neumann in 1945." in answer and "the merging. [1]" in answer
    assert "[1] lecture-notes.pdf › Merge sort, page 3" in sources


def test_a_follow_up_needs_no_mention(chat, channel):
    question = chat.ask("When is homework 3 due?", channel=channel)
    chat.reply_to(question)
    chat.say("How much is it worth?", thread=question, user=chat.admin)
    assert "8%" in chat.reply_to(question, 2)


def test_the_bot_stays_out_of_people_talking(bot, chat, channel):
    chat.say("When is homework 3 due?", channel=channel)
    question = chat.ask("When is homework 3 due?", channel=channel)
    chat.reply_to(question)
    for remark in (
        "Will do, thanks!",
        "👍",
        f"{chat.person(chat.admin)} when is homework 4 due?",
        "I'll start on it tomorrow",
        "Are you coming to the pub?",
    ):
        chat.say(remark, thread=question)
    chat.bot_says("When is homework 4 due?", thread=question)
    elsewhere = chat.say("Lunch, anyone", channel=channel)
    chat.say("When is homework 4 due?", thread=elsewhere)
    settle(bot, chat)
    assert len(chat.replies(question)) == 1
    assert chat.replies(elsewhere) == []


def test_quick_messages_are_answered_in_order_and_threads_never_mix(chat, channel):
    threads = [chat.ask(f"When is homework {number} due?", channel=channel) for number in (2, 3)]
    for text in ("How much is it worth?", "What is a tuple?"):
        for thread in threads:
            chat.say(text, thread=thread)
    for thread, expected in zip(
        threads, (("3 October", "7%", "tuple"), ("24 October", "8%", "tuple")), strict=True
    ):
        for number, words in enumerate(expected, 1):
            assert words in chat.reply_to(thread, number)


def test_after_expiry_only_the_asker_needs_no_mention_and_is_told(bot, chat, channel):
    question = chat.ask("When is homework 3 due?", channel=channel)
    assert "new question" not in chat.reply_to(question)
    let_expire(bot)
    chat.say("Who invented merge sort?", thread=question, user=chat.admin)
    chat.say("What is a tuple?", thread=question)
    afresh = chat.reply_to(question, 2)
    assert "tuple" in afresh
    assert afresh.endswith("so I took this as a new question.")
    settle(bot, chat)
    assert len(chat.replies(question)) == 2


def test_reset_starts_afresh_at_once(bot, chat, channel):
    question = chat.ask("When is homework 3 due?", channel=channel)
    for text in ("reset", "What is a tuple?"):
        chat.say(text, thread=question)
    assert chat.reply_to(question, 2) == "Starting afresh."
    chat.reply_to(question, 3)
    statuses = [row.status for row in rows(bot, tables.conversations) if f":{channel}:" in row.session_id]
    assert sorted(statuses) == ["active", "expired"]


@pytest.mark.parametrize("text", ["", "hi Footnote!", ":wave:"])
def test_a_greeting_or_bare_mention_gets_help(chat, channel, text):
    assert "/kb help" in chat.answer(text, channel=channel)


@pytest.mark.parametrize("in_thread", [True, False])
def test_a_bare_mention_under_a_question_answers_it(chat, channel, in_thread):
    question = chat.say("When is homework 4 due?", channel=channel, user=chat.admin)
    assert "14 November" in chat.answer("", **{"thread": question} if in_thread else {"channel": channel})


def test_code_and_quotes_do_not_count_towards_the_limit(bot, chat, channel):
    log = "write failed: ERR_QUOTA_17\n" * 25
    assert "2 GB" in chat.answer(f"What does this error mean?\n```\n{log}```", channel=channel)
    assert "2 GB" in chat.answer(f"What does this error mean? {log}", channel=channel)
    assert "shorten it to 500" in chat.answer("What does this error mean? " * 25, channel=channel)
    assert log.strip() in [message.selected_text for message in rows(bot, tables.messages)]


def test_a_public_command_starts_a_thread_that_goes_on(bot, chat, channel):
    opening = chat.ask_publicly("When is homework 2 due?", channel)
    assert "When is homework 2 due?" in chat.text_of(opening)
    assert "3 October" in chat.reply_to(opening)
    chat.say("How much is it worth?", thread=opening)
    assert "7%" in chat.reply_to(opening, 2)
    settle(bot)
    assert len(chat.messages(channel)) == 1
    assert [
        m for m in chat.ephemerals(chat.member) if channel in (m.get("channel"), m.get("channel_id"))
    ] == []


def test_a_private_command_shows_nothing_in_the_channel(bot, chat, channel):
    assert "3 October" in chat.ask_privately("When is homework 2 due?", channel=channel)
    assert "7%" in chat.ask_privately("How much is it worth?", channel=channel)
    assert UNKNOWN_ANSWER in chat.ask_privately("Who won the World Cup?", channel=channel)
    assert chat.messages(channel) == []
    ids = {row.id for row in rows(bot, tables.conversations) if f":{channel}:" in row.session_id}
    assert {row.private for row in rows(bot, tables.interactions) if row.conversation_id in ids} == {True}


@pytest.mark.parametrize("question", ["How do I fix this?", ""])
def test_ask_about_this_uses_the_message(chat, channel, question):
    message = chat.say("The lab server says ERR_QUOTA_17", channel=channel, user=chat.admin)
    assert "ERR_QUOTA_17 on the lab server" in chat.ask_about(message, question)


def test_auto_answers_only_with_confidence(bot, chat, channel):
    assert "Only an admin" in chat.kb_text("auto", setting="on", channel=channel)
    chat.kb("auto", setting="on", user=chat.admin, channel=channel)
    ignored = [
        chat.say(text, channel=channel)
        for text in ("Who won the World Cup?", "Homework 3 is hard", "x?" * 300)
    ]
    assert "1945" in chat.reply_to(chat.say("Who invented merge sort?", channel=channel))
    chat.kb("auto", setting="off", user=chat.admin, channel=channel)
    ignored.append(chat.say("Who invented merge sort?", channel=channel))
    settle(bot, chat)
    assert [chat.replies(message) for message in ignored] == [[]] * 4


def test_define_shows_an_entry_or_near_matches(chat, channel, own_kb):
    glossary = "terms:\n  soc:\n    en: State of Charge\n    definition: What is left, @everyone\n"
    chat.upload([("terms.yaml", glossary.encode())], chat.admin, channel)
    assert "What is left" in chat.define("state of charge", channel=channel)
    assert "State of Charge" in chat.define("state of chrage", channel=channel)
    assert "What is left" not in chat.define("state of charge")
