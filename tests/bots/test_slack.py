import pytest

from bots.slack.files import download
from bots.slack.text import attachments_of
from core.errors import UnreadableFileError
from core.jobs import Attachment
from tests.running import settle
from tests.standins.slack.endpoints import LOGIN_PAGE

pytestmark = pytest.mark.parametrize("chat", ["slack"], indirect=True)

MERGE_SORT = "Who invented merge sort?"
NOTES = ("notes.md", b"The bus leaves at 8.")


def test_an_event_that_cannot_be_recorded_is_not_acknowledged(bot, chat, channel, monkeypatch):
    attempts = []
    with monkeypatch.context() as patch:
        patch.setattr("core.store.jobs.record", lambda *_: attempts.append(1) or 1 / 0)
        question = chat.ask(MERGE_SORT, channel=channel)
        chat.until(lambda: len(attempts) == 2, "both events")
    # A thread's events are handled in order, so by this one's acknowledgement theirs would have come.
    chat.wait_for_acks(chat.say("thanks", thread=question))
    assert not any(delivery.acked for delivery in chat.deliveries_of(question))
    chat.redeliver(question)
    assert "1945" in chat.reply_to(question)
    # Later tests wait for every delivery to be acknowledged.
    for delivery in [d for d in chat.deliveries_of(question) if not d.attempt]:
        del chat.courier.deliveries[delivery.envelope_id]


def test_a_direct_message_is_one_conversation_without_mentions(chat):
    dm = chat.dm(chat.member)
    assert "24 October" in chat.next_words(lambda: chat.say("When is homework 3 due?", channel=dm))
    assert "8%" in chat.next_words(lambda: chat.say("How much is it worth?", channel=dm))


@pytest.mark.parametrize("who", ["guest", "stranger"])
def test_guests_and_outsiders_can_ask_in_their_channels_but_not_in_direct_messages(chat, channel, who):
    user = getattr(chat, who)
    dm = chat.dm(user)
    refusals = [
        chat.next_words(lambda: chat.say(MERGE_SORT, channel=dm, user=user)),
        chat.ask_privately(MERGE_SORT, channel=dm, user=user),
        chat.kb_text("list", channel=dm, user=user),
        chat.define("recursion", channel=dm, user=user),
    ]
    assert all("only in their channels" in refusal for refusal in refusals)
    assert "1945" in chat.answer(MERGE_SORT, channel=channel, user=user)


def test_a_shared_channel_has_no_knowledge_base_until_one_of_our_admins_binds_one(chat):
    shared = chat.add_channel("with-partners", shared=True)
    their_admin = chat.add_user("their-admin", admin=True, stranger=True)
    assert "shared with another company" in chat.answer(MERGE_SORT, channel=shared)
    assert "shared with another company" in chat.ask_privately(MERGE_SORT, channel=shared)
    assert "Only an admin" in chat.kb_text("use", name="default", channel=shared, user=their_admin)
    assert "other companies" in chat.kb_text("use", name="default", channel=shared, user=chat.admin)
    assert "1945" in chat.answer(MERGE_SORT, channel=shared, user=their_admin)


def test_a_file_stub_from_a_shared_channel_is_looked_up(bot, chat):
    file = chat.say("notes", files=[NOTES])["files"][0]
    stub = Attachment(id=file["id"], name=file["id"], url=None, size=None)
    assert bot.repliers["slack"].download(stub) == NOTES


def test_the_token_goes_to_no_other_host(bot, chat, closed_port):
    elsewhere = Attachment(id="F1", name="a.md", url=f"http://127.0.0.1:{closed_port}/a.md", size=1)
    with pytest.raises(UnreadableFileError, match="kept elsewhere"):
        download(bot.repliers["slack"]._client, elsewhere)


def test_a_redirect_gets_the_token_only_if_it_leads_to_a_file_host_of_slacks(bot, chat, monkeypatch):
    [attachment] = attachments_of(chat.say("notes", files=[NOTES])["files"])
    with chat.redirecting_files() as host:
        with pytest.raises(UnreadableFileError, match="where I don't send my token"):
            bot.repliers["slack"].download(attachment)
        assert host.requests == []
        monkeypatch.setattr("bots.slack.files.FILE_HOSTS", [host.url])
        assert bot.repliers["slack"].download(attachment) == NOTES


def test_a_canvas_and_a_web_page_are_read_as_documents(chat, channel, own_kb):
    canvas = chat.canvas("Trips 1/2", "# Trips\n\nThe ferry to Skye leaves at noon.", channel=channel)
    page = ("bus.html", b"<!DOCTYPE html><title>Bus</title><p>The bus to Oban leaves at 8.</p>", "text/html")
    status = chat.final_status(
        lambda: chat.ask("upload", files=[canvas, page], user=chat.admin, channel=channel)
    )
    assert status.count("indexed") == 2
    answer = chat.answer("When does the ferry to Skye leave?", channel=channel)
    assert "noon" in answer and "Trips 1∕2.html" in answer and "<p>" not in answer


def test_a_web_page_need_not_have_the_size_that_slack_announced_but_the_login_page_is_none(bot, chat):
    page, login = (
        attachments_of(chat.say("", files=[("a.html", content, "text/html")])["files"])[0].model_copy(
            update={"size": 1}
        )
        for content in (b"<p>At 8.</p>", LOGIN_PAGE.encode())
    )
    assert bot.repliers["slack"].download(page) == ("a.html", b"<p>At 8.</p>")
    with pytest.raises(UnreadableFileError, match="login page"):
        bot.repliers["slack"].download(login)


def test_a_file_in_a_channel_without_the_bot_asks_for_an_invitation(chat):
    message = chat.say("notes", files=[NOTES], channel=chat.without_bot)
    told = chat.text_of(chat.private_words(chat.admin, lambda: chat.add_files_of(message, chat.admin)))
    assert "I can't see that file" in told and "files:read" not in told


@pytest.mark.parametrize("file", [NOTES, ("page.html", b"<p>The bus leaves at 8.</p>", "text/html")])
def test_the_login_page_in_place_of_a_file_names_the_missing_scope(chat, channel, own_kb, file):
    chat.scopes.remove("files:read")
    try:
        status = chat.final_status(lambda: chat.ask("upload", files=[file], user=chat.admin, channel=channel))
    finally:
        chat.scopes.add("files:read")
    assert "files:read" in status
    assert "indexed" in chat.upload([file], chat.admin, channel)


def test_the_upload_dialog_checks_its_user_again_when_it_is_submitted(chat, channel, own_kb):
    admin = chat.new_admin()
    chat.command("/kb", "upload", user=admin, channel=channel)
    chat.demote(admin)
    refusal = chat.submit(chat.modals(admin)[-1], {}, files=[NOTES])
    assert "Only an admin" in refusal["errors"]["files"]


def test_a_command_where_the_bot_is_absent_is_answered_privately_with_the_reason(chat):
    reply = chat.text_of(chat.slash("/ask", MERGE_SORT, channel=chat.without_bot))
    assert "1945" in reply
    assert "/invite" in reply


def test_sharing_a_channel_later_does_not_share_its_knowledge_base(chat, channel, own_kb):
    chat.update_channel(channel, is_ext_shared=True)
    assert "shared with another company" in chat.answer(MERGE_SORT, channel=channel)
    chat.kb("use", name=own_kb, user=chat.admin, channel=channel)
    assert "no documents yet" in chat.answer(MERGE_SORT, channel=channel)
    chat.kb("use", name="none", user=chat.admin, channel=channel)
    assert "shared with another company" in chat.answer(MERGE_SORT, channel=channel)


def test_a_mention_edited_into_a_question_that_auto_passed_over_gets_its_reply(bot, chat, channel):
    chat.kb("auto", setting="on", user=chat.admin, channel=channel)
    question = chat.say("Who won the World Cup?", channel=channel)
    settle(bot, chat)
    chat.edit(question, f"{chat.mention} Who won the World Cup?")
    assert "don't have that information" in chat.reply_to(question)


def test_a_user_group_can_be_appointed(chat, channel):
    helper = chat.add_user("in-a-group")
    chat.slash("/kb", f"admins add <!subteam^{chat.add_usergroup([helper])}|@helpers>", chat.admin)
    assert "now answer from" in chat.kb_text("use", name="default", user=helper, channel=channel)


def test_a_command_is_acknowledged_only_once(bot, chat, channel, own_kb):
    admin = chat.new_admin()
    chat.command("/kb", f"add {chat.url}/handbook", user=admin, channel=channel)
    settle(bot, chat)
    told = [chat.text_of(message) for message in chat.ephemerals(admin)]
    assert len(told) == 3 and sum(text.count("Got it") for text in told) == 1


def test_a_mistyped_command_says_how_to_type_it(chat):
    assert "/kb help" in chat.kb_text("uplaod")
    assert "/kb auto on|off" in chat.kb_text("auto", setting="maybe")


def test_the_bot_reconnects_when_slack_asks(chat, channel):
    chat.disconnect()
    assert "1945" in chat.answer(MERGE_SORT, channel=channel)
