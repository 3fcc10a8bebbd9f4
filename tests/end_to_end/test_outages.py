"""What the asker gets while each service is down."""

import math
from datetime import timedelta

import pytest

from core.store import tables
from tests.helpers import add_file, ask, rows
from tests.running import serving, settle
from tests.standins.openai import OpenAIStandIn
from workers import outage, sweeper

BUS = "When does the bus leave?"
TIMETABLE = ("bus.md", b"The bus leaves at eight.")


@pytest.fixture
def openai(env):
    with OpenAIStandIn() as service:
        env |= service.env
        yield service


@pytest.fixture
def quickly(monkeypatch):
    monkeypatch.setattr(outage, "NOTE_AFTER", timedelta(0))
    monkeypatch.setattr(outage, "RETRY_MS", 200)
    monkeypatch.setattr(sweeper, "SHORTEST_WAIT", timedelta(seconds=1))
    monkeypatch.setattr("dramatiq.worker.CONSUMER_RESTART_DELAY_SECS", 0.2)
    monkeypatch.setattr("core.models.openai_client.RETRIES", 0)


@pytest.mark.parametrize("failure", ["errors", "quota", "retired"])
def test_without_the_chat_model_a_cached_answer_or_else_a_quotation(openai, quickly, app, footnote, failure):
    add_file(app, "day.md", "# Bus\n\nThe bus leaves at eight.\n\n# Lunch\n\nLunch is served at noon.")
    openai.queue("The bus leaves at eight. [1]")
    written = ask(app, BUS)
    if failure == "errors":
        openai.faults.fail("/v1/chat/completions", times=math.inf)
    elif failure == "quota":
        openai.out_of_quota = True
    else:
        openai.retire("gpt-6-luna")

    quoted = [ask(app, "When is lunch served?") for _ in range(5)]
    assert {(r.answer, r.degraded_mode, r.cached) for r in quoted} == {
        ("> Lunch is served at **noon**. [1]", True, False)
    }
    assert len(openai.calls("/v1/chat/completions")) == 1 + 3
    assert quoted[-1].service_status == {
        "database": "healthy",
        "openai": "down",
        "circuits": {"database": "closed", "openai": "open"},
        "queue_depth": 0,
    }
    again = ask(app, BUS)
    assert (again.answer, again.cached) == (written.answer, True)
    assert "openai down (circuit open)" in footnote("kb", "status").stdout
    assert "openai down (circuit open)" in footnote("doctor").stdout


def test_without_remote_embeddings_keywords_answer_and_uploads_wait(env, openai, quickly, slack):
    env |= {"FOOTNOTE_EMBEDDING_MODEL": "openai:text-embedding-3-small", "FOOTNOTE_CHAT_MODEL": "none"}
    with serving(env, slack) as app:
        add_file(app, *TIMETABLE)
        add_file(app, "terms.yaml", "acronyms:\n  ETA: Estimated time of arrival\n")
        openai.faults.fail("/v1/embeddings", times=1)
        assert "lunch.md: indexed" in slack.upload(
            [("lunch.md", b"Lunch is at noon.")], slack.admin, slack.general
        )

        openai.faults.fail("/v1/embeddings", times=math.inf)
        reply = slack.answer(BUS)
        assert "at eight" in reply
        assert "is down" in reply
        defined = ask(app, "What is ETA?")
        assert "Estimated time of arrival" in defined.answer
        assert ask(app, BUS).service_status["openai"] == "down"
        assert not [row for row in rows(app, tables.response_cache) if "bus" in row.question]


def test_without_the_database_a_note_and_then_the_answer(
    env, on_postgres, on_redis, postgres, quickly, slack, discord
):
    chats = (slack, discord)
    with serving(env, *chats) as app:
        add_file(app, *TIMETABLE)
        postgres.stop(crash=True)
        # Slack takes the note, but its id is lost on the way back.
        slack.faults.drop(slack.post_route, after=True)
        try:
            questions = [chat.ask(BUS) for chat in chats]
            slack.wait_for_acks()
            for chat in chats:
                [note] = chat.until(chat.bot_messages, "the note")
                assert "delayed" in chat.text_of(note)
        finally:
            postgres.start()
        for chat, question in zip(chats, questions, strict=True):
            chat.until(
                lambda c=chat, q=question: [r for r in c.replies(q) if "eight" in c.text_of(r)], "the answer"
            )
            chat.until(lambda c=chat: len(c.bot_messages()) == 1, "the note to be deleted")


def test_without_redis_the_job_waits_in_sql(env, on_redis, redis_server, quickly, slack):
    with serving(env, slack) as app:
        add_file(app, *TIMETABLE)
        redis_server.stop(crash=True)
        try:
            question = slack.ask(BUS)
            slack.wait_for_acks(question)
            assert [job.state for job in rows(app, tables.jobs)] == ["queued"]
        finally:
            redis_server.start()
        assert "eight" in slack.reply_to(question)


def test_mentions_that_discord_does_not_replay_are_found_after_a_fresh_connection(env, discord):
    with serving(env, discord) as app:
        add_file(app, *TIMETABLE)
        answered = discord.ask(BUS)
        discord.reply_to(answered)
    discord.until(lambda: not discord.connections, "the bot to leave")
    missed = discord.ask(BUS)
    discord.ask(BUS, thread=answered)
    discord.say("And when does the bus leave on Monday?", thread=answered)
    chatter = discord.say(BUS)
    discord.ask("upload", files=[("lunch.md", b"Lunch is at noon.")], user=discord.admin)
    with serving(env, discord) as app:
        assert "eight" in discord.reply_to(missed)
        discord.reply_to(answered, 3)
        discord.until(
            lambda: [m for m in discord.bot_messages() if ": indexed" in discord.text_of(m)], "the upload"
        )
        settle(app, discord)
    assert [len(discord.replies(message)) for message in (missed, answered, chatter)] == [1, 3, 0]


def test_uploads_cannot_starve_questions(env, slack):
    with serving(env | {"FOOTNOTE_WORKER_THREADS": "1"}, slack) as app:
        add_file(app, *TIMETABLE)
        with slack.faults.hold("chat.update") as indexing:
            for number in range(4):
                slack.ask("upload", files=[(f"{number}.md", b"Some text.")], user=slack.admin)
            indexing.wait_until_reached()
            assert "eight" in slack.reply_to(slack.ask(BUS))
        settle(app, slack)
        assert [row.status for row in rows(app, tables.documents)] == ["indexed"] * 5
