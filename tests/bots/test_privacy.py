"""What is added or asked in private stays there, and a question follows its message."""

from uuid import uuid4

import pytest
from sqlalchemy import update

from core.schemas import UNKNOWN_ANSWER
from core.store import history, publishing, tables
from tests.helpers import add_file, execute, rows
from tests.running import settle
from workers.channel_kinds import classify_channels
from workers.missed_changes import gap_checker

BONUS = ("bonus.md", b"# Bonus\n\nThe bonus pool for managers is 80,000 euros.")
HOW_MUCH = "How large is the bonus pool for managers?"
HOMEWORK = "When is homework 3 due?"
FERRY = "When does the ferry to Skye leave?"
TIMETABLE = ("ferry.md", b"The ferry to Skye leaves at noon.")
SHOW = "Show it to the admins"


@pytest.fixture
def staff(chat):
    return chat.add_private_channel(f"staff-{uuid4().hex[:6]}", [chat.admin, chat.member])


@pytest.fixture
def as_admin(chat, channel, own_kb):
    return {"user": chat.admin, "channel": channel}


def stored_text(bot):
    return repr([rows(bot, table) for table in (tables.messages, tables.interactions, tables.response_cache)])


def test_an_upload_in_a_private_channel_stays_there_beside_the_shared_documents(bot, chat, channel, staff):
    earlier, reply = chat.answered(HOMEWORK, channel=staff)
    status = chat.upload([BONUS], chat.admin, staff)
    assert staff in status
    assert "together with default" in status
    assert "80,000" in chat.answer(HOW_MUCH, channel=staff)
    assert "80,000" not in chat.answer(HOW_MUCH, channel=channel)
    assert "24 October" in chat.answer(HOMEWORK, channel=staff)
    # Its threads and buttons from before go on.
    assert "24 October" in chat.tap_text(reply, "Show sources")
    chat.ask("How much is it worth?", thread=earlier)
    assert "8%" in chat.reply_to(earlier, 2)
    assert "bonus.md" in chat.kb_text("log", user=chat.admin, channel=staff)
    assert "bonus.md" not in chat.kb_text("log", user=chat.admin, channel=channel)

    # A change to the shared documents reaches the channel's cache and its stored answers.
    assert UNKNOWN_ANSWER in chat.answer("What colour is the fire door?", channel=staff)
    shared = add_file(bot, "door.md", "The fire door is painted vermilion.")
    assert "vermilion" in chat.answer("What colour is the fire door?", channel=staff)
    with bot.database.write() as connection:
        publishing.remove(connection, shared.kb_id, "door.md")
    assert "vermilion" not in stored_text(bot)


def test_sharing_from_a_private_channel_is_chosen_beforehand(chat, channel, own_kb, staff):
    chat.kb("use", name=own_kb, user=chat.admin, channel=staff)
    chat.upload([TIMETABLE], chat.admin, staff, "everyone")
    chat.final_status(lambda: chat.ask("upload", files=[BONUS], user=chat.admin, channel=staff))
    form = chat.form_from_command("teach", chat.admin, staff)
    chat.save(form, chat.admin, question="Who is leaving in May?", answer="Robin is.")
    assert "noon" in chat.answer(FERRY, channel=channel)
    for question in (HOW_MUCH, "Who is leaving in May?"):
        assert UNKNOWN_ANSWER in chat.answer(question, channel=channel)
        assert UNKNOWN_ANSWER not in chat.answer(question, channel=staff)


def test_only_a_member_hands_a_private_channels_knowledge_base_on(chat, channel, staff):
    name, outsider = f"hr-{uuid4().hex[:6]}", chat.new_admin()
    chat.kb("create", name=name, user=chat.admin, channel=staff)
    assert f"{name} + default" in chat.kb_text(
        "use", name=f"{name} + default", user=chat.admin, channel=staff
    )
    assert "24 October" in chat.answer(HOMEWORK, channel=staff)
    chat.kb("use", name="none", user=chat.admin, channel=staff)
    chat.kb("create", name=f"mine-{name}", user=outsider, channel=channel)
    for command, argument in (("use", name), ("use", f"mine-{name} + {name}"), ("delete", name)):
        assert "only its members" in chat.kb_text(command, name=argument, user=outsider, channel=channel)
    assert "now answer from" in chat.kb_text("use", name=name, user=chat.admin, channel=channel)


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
def test_a_guest_binds_nothing_and_a_direct_message_shares_nothing_unasked(chat, channel, own_kb):
    guest = chat.add_user("Gale", guest=True)
    theirs = chat.add_private_channel("contractors", [guest])
    chat.kb("admins", action="add", who=guest, user=chat.admin)
    assert "A guest can't" in chat.kb_text("use", name=own_kb, user=guest, channel=theirs)
    refusal = chat.next_words(lambda: chat.say("upload", files=[BONUS], channel=chat.dm(chat.admin)))
    assert "upload for everyone" in refusal
    direct = {"user": chat.admin, "channel": chat.dm(chat.admin)}
    assert "everyone could ask" in chat.kb_text("add", address="http://127.0.0.1/pay", **direct)
    assert "80,000" not in chat.answer(HOW_MUCH, channel=chat.general)


def test_a_private_question_is_only_counted_until_its_asker_shows_it(bot, chat, channel, as_admin):
    question = "How do I report my manager Steve?"

    def as_listed():
        with bot.database.read() as connection:
            found = history.list_interactions(connection, history.Filter(search="manager Steve"), 50).items
        return [each.question for each in found if each.origin == chat.platform]

    reply = chat.private_answer(question, channel=channel)
    report = chat.kb_text("gaps", **as_admin)
    assert "Steve" not in report
    assert "Not shown: 1 question" in report
    assert as_listed() == []
    told = chat.tap(reply, SHOW)
    assert question in chat.kb_text("gaps", **as_admin)
    assert as_listed() == [question]
    chat.tap(told, "Take it back")
    assert "Steve" not in chat.kb_text("gaps", **as_admin)


def test_a_private_channels_questions_are_private_outside_it(bot, chat, channel, own_kb, staff):
    question = "Is Morgan being made redundant?"
    chat.kb("use", name=own_kb, user=chat.admin, channel=staff)
    _, reply = chat.answered(question, channel=staff)
    assert "Only its asker" in chat.tap_text(reply, SHOW, chat.admin)
    # As an earlier release stored it, which is mended when a worker starts.
    execute(bot, update(tables.interactions).filter_by(channel_id=staff).values(in_private_channel=None))
    classify_channels(bot.database, bot.repliers)
    assert question in chat.kb_text("gaps", user=chat.admin, channel=staff)
    assert "Morgan" not in chat.kb_text("gaps", user=chat.admin, channel=channel)
    [stored] = [row for row in rows(bot, tables.interactions) if row.channel_id == staff]
    with bot.database.read() as connection:
        listed = history.interaction(connection, None, stored.id)
        whole = history.transcript(
            connection, None, stored.conversation_id, bot.settings.limits.conversation_idle
        )
    assert (listed.private, listed.withheld, listed.asker, listed.channel_id) == (True, True, None, None)
    assert "Morgan" not in listed.model_dump_json() + whole.model_dump_json()
    assert staff not in whole.model_dump_json()


def test_a_deleted_question_goes_from_the_gaps_and_from_the_bots_own_words(bot, chat, channel, as_admin):
    chat.kb("helpers", action="add", who=chat.admin, **as_admin)
    question, reply = chat.answered(FERRY.replace("Skye", "Rousay"), channel=channel)
    chat.tap(reply, "Ask a human")
    chat.reply_to(question, 2)
    chat.upload([("ferry.md", b"The ferry to Rousay leaves at noon.")], chat.admin, channel)
    review = chat.tap(chat.bot_messages(channel)[-1], "Review and post", chat.admin)
    chat.tap(review, "Post in 1 thread", chat.admin)
    assert "When does the ferry to Rousay" in chat.reply_to(question, 3)
    settle(bot)

    chat.delete(question)
    settle(bot, chat)
    assert "does the ferry to Rousay" not in chat.all_said(question) + stored_text(bot)


def test_an_edited_question_keeps_only_its_new_words(bot, chat, channel, as_admin):
    reworded, _ = chat.answered("Can Priya Nair borrow a tent?", channel=channel)
    dropped, _ = chat.answered("Why was Olu told off?", channel=channel)
    chat.edit(reworded, f"{chat.mention} Can students borrow a tent?")
    chat.edit(dropped, "nvm, sorted")
    settle(bot, chat)
    report = chat.kb_text("gaps", **as_admin)
    assert "1 gap" in report
    assert "Can students borrow a tent?" in report
    left = stored_text(bot) + chat.all_said(reworded) + chat.all_said(dropped)
    assert "Priya" not in left
    assert "Olu" not in left


def test_a_question_that_was_deleted_unnoticed_is_not_posted_again(bot, chat, channel, as_admin, monkeypatch):
    question, _ = chat.answered(FERRY.replace("Skye", "Jura"), channel=channel)
    with monkeypatch.context() as away:
        away.setattr("core.store.withdrawals.session_of", lambda *_, **__: None)
        chat.delete(question)
        settle(bot, chat)
    chat.upload([("ferry.md", b"The ferry to Jura leaves at noon.")], chat.admin, channel)
    review = chat.tap(chat.bot_messages(channel)[-1], "Review and post", chat.admin)
    chat.tap(review, "Post in 1 thread", chat.admin)
    settle(bot)
    assert "Jura" not in chat.all_said(question) + stored_text(bot)


def test_a_start_finds_the_gaps_that_were_deleted_unnoticed(bot, chat, channel, as_admin, monkeypatch):
    question, _ = chat.answered("Why was Yusuf sent home?", channel=channel)
    chat.answered("Can students borrow a tandem?", channel=channel)
    chat.ask_publicly("Is there a sauna on campus?", channel)
    with monkeypatch.context() as away:
        away.setattr("core.store.withdrawals.session_of", lambda *_, **__: None)
        chat.delete(question)
        settle(bot, chat)
    assert "Yusuf" in chat.kb_text("gaps", **as_admin)
    look_at_next = gap_checker(bot.database, bot.repliers)
    for _ in rows(bot, tables.interactions):
        look_at_next()
    report = chat.kb_text("gaps", **as_admin)
    assert ("tandem" in report, "sauna" in report) == (True, True)
    assert "Yusuf" not in report + stored_text(bot)


def test_helpers_are_not_called_with_words_that_were_edited_unnoticed(
    bot, chat, channel, as_admin, monkeypatch
):
    chat.kb("helpers", action="add", who=chat.admin, **as_admin)
    question, reply = chat.answered("Why was Ines told off?", channel=channel)
    with monkeypatch.context() as away:
        away.setattr("core.store.withdrawals.session_of", lambda *_, **__: None)
        chat.edit(question, "never mind")
        settle(bot, chat)
    chat.tap(reply, "Ask a human", saying="I asked nobody")
    assert "Ines" not in chat.all_said(question) + stored_text(bot)


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
def test_a_forum_post_keeps_its_question_when_its_text_is_edited(bot, chat):
    post = chat.forum_post("Can students borrow a canoe?", f"{chat.mention} Asking for Farida.")
    settle(bot, chat)
    chat.edit(post, f"{chat.mention} Asking for a friend.")
    settle(bot, chat)
    assert "Can students borrow a canoe?" in stored_text(bot)
    assert "Farida" not in stored_text(bot)


def test_teaching_a_private_channels_gap_keeps_it_there(chat, channel, own_kb, staff):
    question = "Who is being made redundant?"
    chat.kb("use", name=own_kb, user=chat.admin, channel=staff)
    chat.answered(question, channel=staff)
    report = chat.kb("gaps", user=chat.admin, channel=staff)
    chat.save(chat.form_from_button(report, "Teach 1", chat.admin), chat.admin, answer="Morgan is.")
    assert "Morgan" in chat.answer(question, channel=staff)
    assert "Morgan" not in chat.answer(question, channel=channel)
    assert "redundant" not in chat.kb_text("gaps", user=chat.admin, channel=staff)


def test_a_pair_in_the_wrong_order_does_not_open_a_private_channels_files(chat, channel, own_kb, staff):
    chat.upload([BONUS], chat.admin, staff)
    told = chat.kb_text("use", name=f"{own_kb} + channel-{staff}", user=chat.admin, channel=staff)
    assert "Name the narrower one first" in told
    assert "80,000" not in chat.answer(HOW_MUCH, channel=channel)


def test_the_buttons_under_what_a_private_channel_shares_work(bot, chat, channel, own_kb, staff):
    chat.kb("use", name=own_kb, user=chat.admin, channel=staff)
    chat.upload([BONUS], chat.admin, staff)
    chat.upload([("ferry.md", b"Tickets cost two euros.")], chat.admin, channel)
    chat.answered(FERRY, channel=channel)
    chat.upload([TIMETABLE], chat.admin, staff, "everyone")
    status = chat.bot_messages(staff)[-1]
    assert FERRY in chat.tap_text(status, "Review and post", chat.admin)
    assert "It has replaced" in chat.tap_text(status, "Replace ferry.md with ferry (2).md", chat.admin)


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
def test_a_channel_that_becomes_shared_opens_only_what_is_named(chat, staff):
    here = {"user": chat.admin, "channel": staff}
    chat.upload([BONUS], **here)
    chat.update_channel(staff, is_ext_shared=True)
    assert "other companies would see too" in chat.kb_text("use", name=f"channel-{staff}", **here)
    assert "now answer from" in chat.kb_text("use", name=f"channel-{staff} + none", **here)
    assert "24 October" not in chat.answer(HOMEWORK, channel=staff)
    assert "80,000" in chat.answer(HOW_MUCH, channel=staff)
