from datetime import timedelta
from uuid import uuid4

import pytest
from sqlalchemy import update

from bots.discord import posting
from bots.discord.api import explained
from core import clock
from core.errors import UnavailableError
from core.jobs import Job, LateAnswer
from core.outcomes import Notice
from core.places import Place
from core.store import tables
from tests.helpers import execute, rows
from tests.running import settle

pytestmark = pytest.mark.parametrize("chat", ["discord"], indirect=True)

MERGE_SORT = "Who invented merge sort?"


def test_the_bot_types_and_names_the_thread_after_the_question(chat, channel):
    question = chat.ask(f"{MERGE_SORT} {'I really wonder. ' * 10}", channel=channel)
    chat.reply_to(question)
    assert channel in chat.typing
    assert chat.thread_of(question)["name"].startswith(MERGE_SORT)


def test_a_mention_of_the_bots_role_counts(chat, channel):
    assert "1945" in chat.reply_to(chat.say(f"{chat.role_mention} {MERGE_SORT}", channel=channel))


def test_a_reply_that_mentions_the_bot_asks_about_the_message(chat, channel):
    error = chat.say("The lab server says ERR_QUOTA_17", channel=channel, user=chat.admin)
    assert "2 GB" in chat.answer("what does this mean?", channel=channel, reply_to=error)
    question = chat.say(MERGE_SORT, channel=channel, user=chat.admin)
    assert "1945" in chat.answer("", channel=channel, reply_to=question)


def test_a_reply_to_a_person_in_the_bots_thread_is_left_alone(bot, chat, channel):
    question = chat.ask(MERGE_SORT, channel=channel)
    chat.reply_to(question)
    remark = chat.say("nice", thread=question, user=chat.admin)
    chat.say("What is a tuple?", thread=question, reply_to=remark, ping_reply=False)
    settle(bot, chat)
    assert len(chat.replies(question)) == 1


def test_a_forum_post_is_answered_from_its_title_once_auto_is_on(bot, chat):
    forum = chat.add_channel("help-forum", forum=True)
    before = chat.forum_post(MERGE_SORT, "see title", forum=forum)
    settle(bot, chat)
    chat.kb("auto", setting="on", user=chat.admin, channel=before["channel_id"])
    assert "1945" in chat.reply_to(chat.forum_post(MERGE_SORT, "see title", forum=forum))
    assert chat.replies(before) == []


def test_a_public_command_inside_a_thread_joins_its_conversation(chat, channel):
    question = chat.ask("When is homework 3 due?", channel=channel)
    chat.reply_to(question)
    interaction = chat.command("ask", {"question": "How much is it worth?"}, channel=question["id"])
    assert "8%" in chat.text_of(chat.wait_for_answers(interaction, timeout=60)[0])


@pytest.mark.parametrize("permission", ["create_public_threads", "send_messages_in_threads"])
def test_without_threads_the_answer_comes_in_the_channel_with_the_reason(chat, channel, permission):
    chat.deny(channel, permission)
    chat.ask(MERGE_SORT, channel=channel)
    [reply] = chat.wait_for_bot_messages(channel, timeout=60)
    assert "1945" in chat.text_of(reply)
    assert "can't open a thread" in chat.text_of(reply)


def test_a_public_command_without_threads_is_answered_in_its_own_response(bot, chat, channel):
    chat.deny(channel, "create_public_threads")
    interaction = chat.command("ask", {"question": MERGE_SORT}, channel=channel)
    chat.until(lambda: any("1945" in chat.text_of(m) for m in chat.answers(interaction)), "the answer")
    [reply] = chat.answers(interaction)
    assert "can't open a thread" in chat.text_of(reply)


def test_while_threads_are_limited_questions_are_answered_in_the_channel(bot, chat, channel):
    chat.limit_threads(channel, 2)
    questions = [chat.ask(MERGE_SORT, channel=channel) for _ in range(7)]
    assert all("1945" in chat.reply_to(question) for question in questions)
    settle(bot)
    assert [len(chat.replies(question)) for question in questions] == [1] * 7
    assert sum(bool(chat.thread_of(question)) for question in questions) == 2
    assert not any("can't open" in chat.text_of(message) for message in chat.bot_messages(channel))


@pytest.mark.parametrize("with_command", [False, True])
def test_replying_to_an_answer_in_the_channel_continues_its_conversation(chat, channel, with_command):
    chat.limit_threads(channel, 0)
    if with_command:
        chat.command("ask", {"question": "When is homework 3 due?"}, channel=channel)
    else:
        chat.ask("When is homework 3 due?", channel=channel)
    [answer] = chat.until(lambda: [m for m in chat.bot_messages(channel) if chat.buttons(m)], "the answer")
    assert "can't open" not in chat.text_of(answer)
    chat.limit_threads(channel, 10)
    for ping in (True, False):
        follow_up = chat.say("How much is it worth?", reply_to=answer, ping_reply=ping)
        assert "8%" in chat.reply_to(follow_up)
        [answer] = chat.replies(follow_up)
        assert answer["channel_id"] == channel


@pytest.mark.parametrize(("before", "after"), [(0, 10), (10, 0)])
def test_a_limit_that_comes_or_goes_between_attempts_doubles_no_reply(bot, chat, channel, before, after):
    chat.limit_threads(channel, before)
    chat.faults.fail(chat.post_route, status=503, after=True)
    question = chat.ask(MERGE_SORT, channel=channel)
    chat.reply_to(question)
    chat.limit_threads(channel, after)
    settle(bot)
    assert len(chat.replies(question)) == 1


def test_the_same_answer_to_another_question_is_not_taken_for_an_earlier_post(
    bot, chat, channel, monkeypatch
):
    monkeypatch.setattr(posting, "NONCE_TRUSTED", timedelta(0))
    chat.limit_threads(channel, 0)
    chat.faults.fail(chat.post_route, status=503)
    for question in [chat.ask(MERGE_SORT, channel=channel) for _ in range(2)]:
        assert "1945" in chat.reply_to(question)


def test_a_late_answer_finds_a_question_that_got_no_thread(bot, chat, channel):
    chat.limit_threads(channel, 0)
    question, _ = chat.answered(MERGE_SORT, channel=channel)
    place = Place.in_channel(f"discord:{chat.guild.id}", channel, thread_id=question["id"], message_id="late")
    job = Job(place=place, asked_at=clock.now(), request=LateAnswer(kb_id=uuid4(), gap_id=uuid4()))
    bot.repliers["discord"].deliver(job, Notice(lines=("At last.",)), None)
    assert chat.reply_to(question, 2) == "At last."


def test_without_the_history_permission_the_answer_still_comes_in_the_channel(chat, channel):
    chat.limit_threads(channel, 0)
    chat.deny(channel, "read_message_history")
    chat.ask(MERGE_SORT, channel=channel)
    assert "1945" in chat.text_of(chat.wait_for_bot_messages(channel, timeout=60)[0])


@pytest.mark.parametrize("route", ["POST /channels/{channel_id}/messages", "PATCH /webhooks/*"])
def test_a_long_wait_on_any_route_puts_the_job_off_and_holds_no_worker(bot, chat, channel, route):
    def put_off():
        return [job for job in rows(bot, tables.jobs) if job.request and job.error and not job.lease]

    chat.faults.rate_limit(route, retry_after=250)
    chat.command("ask", {"question": MERGE_SORT}, channel=channel)
    [job] = chat.wait_until(put_off, 30, "the job to be put off")
    execute(bot, update(tables.jobs).filter_by(id=job.id).values(due_at=clock.now()))
    assert "limiting" in job.error
    assert job.due_at - job.created_at > timedelta(seconds=250)
    chat.until(lambda: any("1945" in chat.text_of(m) for m in chat.bot_messages()[-1:]), "the answer")


@pytest.mark.parametrize("error", [TimeoutError(), ConnectionResetError()])
def test_a_failure_without_words_still_has_a_cause(chat, error):
    with pytest.raises(UnavailableError, match=r"in time|ConnectionResetError"), explained():
        raise error


def test_a_mention_that_is_edited_in_is_answered_once_however_old_the_message(bot, chat, channel):
    question = chat.backdate(chat.say(MERGE_SORT, channel=channel), days=2)
    chat.edit(question, f"{chat.mention} {MERGE_SORT}")
    assert "1945" in chat.reply_to(question)
    chat.unfurl(question)
    chat.edit(question, f"{chat.mention} {MERGE_SORT} Thanks!")
    settle(bot, chat)
    assert len(chat.replies(question)) == 1


def test_updates_of_old_mentions_ask_nothing(bot, chat, channel):
    def old_mention(**age):
        """Under its new id it has no job, like one from before the bot's time or the retention period."""
        asked, _ = chat.answered(MERGE_SORT, channel=channel)
        return chat.backdate(asked, **age)

    chat.unfurl(old_mention(days=2))
    chat.pin(old_mention(days=2, edited=True))
    chat.edit(old_mention(days=bot.settings.retention_days + 1), f"{chat.mention} {MERGE_SORT} Thanks!")
    settle(bot, chat)
    assert len(chat.messages(channel)) == 3
    assert not any(map(chat.thread_of, chat.messages(channel)))


def test_where_the_bot_cannot_post_at_all_it_sends_a_direct_message(chat, channel):
    chat.deny(channel, "create_public_threads", "send_messages")
    chat.ask(MERGE_SORT, channel=channel, user=chat.owner)
    [reply] = chat.wait_for_bot_messages(chat.dm(chat.owner), timeout=60)
    assert "1945" in chat.text_of(reply)
    assert "Missing Permissions" in chat.text_of(reply)


def test_a_post_is_found_again_after_discord_has_forgotten_its_nonce(bot, chat, channel, monkeypatch):
    monkeypatch.setattr(posting, "NONCE_TRUSTED", timedelta(0))
    chat.faults.fail(chat.post_route, status=503, after=True)
    question = chat.ask(MERGE_SORT, channel=channel)
    chat.reply_to(question)
    chat.expire_nonces()
    settle(bot)
    assert len(chat.replies(question)) == 1


def test_an_upload_that_outlasts_its_token_still_reports(chat, channel, own_kb, monkeypatch):
    with chat.faults.hold("download") as hold:
        interaction = chat.command(
            "kb upload", {"file": ("a.md", b"Some text.")}, user=chat.admin, channel=channel
        )
        hold.wait_until_reached()
        chat.expire(interaction)
        monkeypatch.setattr(posting, "TOKEN_LIFE", timedelta(0))
    chat.until(
        lambda: any("a.md: indexed" in chat.text_of(m) for m in chat.bot_messages(channel)), "the status"
    )
    assert len(chat.bot_messages(channel)) == 1


def test_an_expired_attachment_link_is_a_clear_error(chat, channel, own_kb):
    message = chat.say("notes", channel=channel, files=[("a.md", b"Some text.")])
    with chat.faults.hold("download") as hold:
        chat.add_files_of(message, chat.admin)
        hold.wait_until_reached()
        chat.expire_attachments()
    chat.until(lambda: any("expired" in chat.text_of(m) for m in chat.bot_messages(channel)), "the error")
    chat.violations.clear()


def test_autocomplete_offers_an_admin_this_channels_documents_only(chat, channel, own_kb):
    def offered(user):
        interaction = chat.autocomplete("kb remove", {"name": "S"}, user=user, channel=channel)
        chat.wait_for_callback(interaction)
        return interaction.choices

    chat.upload([("bus.md", b"The bus leaves at 8."), ("a.md", b"Some text.")], chat.admin, channel)
    [choice] = offered(chat.admin)
    assert choice["name"] == "bus.md"
    assert "Remove bus.md" in chat.kb_text("remove", name=choice["value"], user=chat.admin, channel=channel)
    assert offered(chat.member) == []


def test_a_role_can_be_appointed(chat, channel):
    role = chat.add_role("helpers")
    helper = chat.add_user("with-a-role", roles=[role])
    chat.kb("admins", action="add", who=role, user=chat.admin)
    assert "now answer from" in chat.kb_text("use", name="default", user=helper, channel=channel)


def test_other_servers_and_strangers_reach_no_documents(chat):
    other = chat.add_guild("strangers", listed=False)
    refusals = [
        chat.answer(MERGE_SORT, channel=other.general),
        chat.ask_privately(MERGE_SORT, channel=other.general),
        chat.kb_text("use", name="default", user=chat.admin, channel=other.general),
    ]
    assert all("This bot is private" in refusal for refusal in refusals)
    stranger = chat.add_user("Sam", guild=other)
    assert "von Neumann" not in chat.next_words(
        lambda: chat.say(MERGE_SORT, user=stranger, channel=chat.dm(stranger))
    )


def test_a_slow_command_is_deferred_and_then_answered(bot, chat, channel):
    with bot.database.write():
        interaction = chat.command("kb create", {"name": "slowly"}, user=chat.admin, channel=channel)
        assert chat.wait_for_callback(interaction)["type"] == 5
    assert "Created slowly" in chat.text_of(chat.private_reply(interaction))
