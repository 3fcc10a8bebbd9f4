from datetime import timedelta

import pytest

from bots.discord import posting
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
