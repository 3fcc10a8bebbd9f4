"""Votes, sources and "Ask a human"."""

from uuid import UUID, uuid4

import pytest

from bots.commands.feedback import NOT_HERE
from bots.commands.handing_off import ASKED_ALREADY, NO_HELPERS
from core.store import history, tables
from tests.helpers import rows
from tests.running import settle

KNOWN = "Who invented merge sort?"
UNKNOWN = "Where can I park my bicycle?"
slack_only = pytest.mark.parametrize("chat", ["slack"], indirect=True)
discord_only = pytest.mark.parametrize("chat", ["discord"], indirect=True)


@pytest.fixture
def helper(chat, channel, own_kb):
    user = chat.add_user("Dana")
    chat.kb("helpers", action="add", who=user, user=chat.admin, channel=channel)
    return user


@pytest.fixture
def default_helper(chat):
    user = chat.add_user("Dana")
    chat.kb("helpers", action="add", who=user, user=chat.admin)
    yield user
    chat.kb("helpers", action="remove", who=user, user=chat.admin)


def votes_on(bot, chat, reply):
    interaction_id = UUID(chat.action_of(reply, "Helpful").partition(":")[2])
    with bot.database.read() as connection:
        stored = history.interaction(connection, None, interaction_id)
    return stored.helpful_count, stored.not_helpful_count


def calls_to(chat, helper):
    return [message for message in chat.bot_messages() if helper in chat.pings(message)]


def test_votes_and_sources_leave_the_answer_and_the_cache_as_they_are(bot, chat, channel):
    _, answer = chat.answered(KNOWN, channel=channel)
    assert chat.labels(answer) == ["Helpful", "Not helpful", "Show sources"]
    cached = [(row.query_hash, row.hit_count) for row in rows(bot, tables.response_cache)]

    assert chat.labels(chat.tap(answer, "Not helpful")) == ["Ask a human"]
    assert chat.labels(chat.tap(answer, "Helpful")) == []
    chat.tap(answer, "Helpful", chat.admin)
    assert votes_on(bot, chat, answer) == (2, 0)
    assert "1945" in chat.tap_text(answer, "Show sources")
    assert chat.reload(answer) == answer
    assert [(row.query_hash, row.hit_count) for row in rows(bot, tables.response_cache)] == cached

    private = chat.private_answer(KNOWN, channel=channel)
    assert "lecture-notes.pdf" in chat.tap_text(private, "Show sources")
    assert chat.reload(private) == private


@discord_only
def test_sources_are_shown_in_full_until_their_document_is_removed(chat, channel, own_kb):
    text = (
        "The ferry leaves at noon from the old harbour, " + "past the long grey wall, " * 8 + "by the crane."
    )
    chat.upload([("ferry.md", text.encode())], chat.admin, channel)
    _, answer = chat.answered("When does the ferry leave?", channel=channel)
    assert text in chat.tap_text(answer, "Show sources")
    chat.press(chat.kb("remove", name="ferry", user=chat.admin, channel=channel), "Remove", chat.admin)
    gone = chat.tap_text(answer, "Show sources")
    assert "has since been removed" in gone
    assert "noon" not in gone


def test_helpers_are_pinged_once_and_nobody_else_ever(bot, chat, channel, own_kb):
    dana, bystander = chat.add_user("Dana"), chat.add_user("Lee")
    group = chat.new_group([chat.add_user("Kim")])
    question, unknown = chat.answered(
        f"Does @everyone or {chat.person(bystander)} park here?", channel=channel
    )
    assert chat.tap_text(unknown, "Ask a human") == NO_HELPERS
    for who in (dana, group):
        chat.kb("helpers", action="add", who=who, user=chat.admin, channel=channel)

    # The first post lands, but the bot never hears so.
    chat.faults.drop(chat.post_route, after=True)
    for user in (chat.member, chat.admin, chat.member):
        chat.tap(unknown, "Ask a human", user)
    settle(bot)
    assert chat.tap_text(unknown, "Ask a human", bystander) == ASKED_ALREADY

    chat.say("Which building do you mean?", thread=question, user=dana)
    chat.say("Where is the north one?", thread=question)
    settle(bot, chat)
    assert [chat.pings(message) for message in chat.replies(question)] == [set(), {dana, group}]
    chat.ask(UNKNOWN, thread=question)
    assert "I don't have" in chat.reply_to(question, 3)


def test_only_admins_set_helpers_and_never_to_everyone(chat, channel, helper):
    assert "Only an admin" in chat.kb_text("helpers", action="add", who=chat.member, channel=channel)
    if chat.platform == "slack":
        refusal = chat.slash("/kb", f"helpers add <@{chat.member}> <!here>", chat.admin, channel)
    else:
        everyone = chat.env["DISCORD_GUILD_IDS"]
        refusal = chat.kb("helpers", action="add", who=everyone, user=chat.admin, channel=channel)
    assert "never ping everyone" in chat.text_of(refusal)
    listed = chat.kb_text("helpers", user=chat.admin, channel=channel)
    assert helper in listed
    assert chat.member not in listed
    assert "no helpers" in chat.kb_text("helpers", user=chat.admin)


def test_a_private_question_is_passed_on_only_as_its_asker_agreed(bot, chat, channel, helper):
    unknown = chat.private_answer(UNKNOWN, channel=channel)
    consent = chat.tap(unknown, "Ask a human")
    assert all(detail in chat.text_of(consent) for detail in (UNKNOWN, channel, helper))
    chat.tap(consent, "Cancel")

    consent = chat.tap(unknown, "Ask a human")
    newcomer = chat.add_user("Lee")
    chat.kb("helpers", action="add", who=newcomer, user=chat.admin, channel=channel)
    consent = chat.tap(consent, "Pass it on", saying="helpers have changed")
    settle(bot)
    assert chat.bot_messages(channel) == []

    told = chat.tap(consent, "Pass it on", saying="Look for their reply")
    [call] = chat.bot_messages(channel)
    assert chat.link_to(call) in chat.text_of(told)
    assert chat.pings(call) == {helper, newcomer}
    assert UNKNOWN in chat.text_of(call)
    assert chat.member not in chat.text_of(call)

    reply = chat.say("In the shed.", thread=call, user=helper)
    assert chat.prefilled(chat.form_from_message(reply, chat.admin))["question"] == UNKNOWN


@slack_only
def test_a_direct_question_goes_to_a_group_of_its_asker_and_the_helpers(bot, chat, default_helper):
    asker = chat.add_user("Lee")
    chat.say(UNKNOWN, channel=chat.dm(asker))
    [unknown] = chat.wait_for_bot_messages(chat.dm(asker))
    consent = chat.tap(unknown, "Ask a human", asker)
    assert "group message of you and the helpers" in chat.text_of(consent)
    chat.tap(consent, "Pass it on", asker, saying="Look for their reply")

    [call] = calls_to(chat, default_helper)
    assert set(chat.members(call["channel"])) == {asker, default_helper}
    typed = f"*Always* see <https://example.org/a|the map> in <#{chat.general}>."
    reply = chat.say(typed, channel=call["channel"], user=default_helper)
    assert chat.prefilled(chat.form_from_message(reply, chat.admin)) == {
        "question": UNKNOWN,
        "answer": "**Always** see [the map](https://example.org/a) in #general.",
    }

    _, answer = chat.answered(KNOWN, channel=call["channel"], user=asker)
    assert "Thanks" in chat.tap_text(answer, "Helpful", default_helper)
    in_private = [row.private for row in rows(bot, tables.interactions) if row.asker == f"slack:{asker}"]
    assert in_private == [True, True]


def test_a_call_that_could_not_be_posted_can_be_made_again(bot, chat, channel, helper):
    _, unknown = chat.answered(UNKNOWN, channel=channel)
    if chat.platform == "slack":
        chat.update_channel(channel, is_member=False)
    else:
        chat.deny(channel, "send_messages_in_threads")
    chat.tap(unknown, "Ask a human", saying="couldn't reach the helpers")
    settle(bot)
    if chat.platform == "slack":
        chat.update_channel(channel, is_member=True)
    else:
        chat.allow(channel, "send_messages_in_threads")
    chat.tap(unknown, "Ask a human", chat.admin)
    settle(bot)
    assert len(calls_to(chat, helper)) == 1


@discord_only
def test_helpers_are_called_in_the_channel_where_there_can_be_no_thread(bot, chat, channel, helper):
    chat.deny(channel, "create_public_threads")
    chat.ask(UNKNOWN, channel=channel)
    chat.tap(chat.wait_for_bot_messages(channel)[0], "Ask a human")
    settle(bot)
    [call] = calls_to(chat, helper)
    reply = chat.say("In the shed.", reply_to=call, ping_reply=False, user=helper)
    assert chat.prefilled(chat.form_from_message(reply, chat.admin))["question"] == UNKNOWN


def test_a_reply_that_came_as_a_direct_message_is_scoped_by_its_channel(bot, chat, channel):
    asker = chat.add_user("Lee")
    if chat.platform == "slack":
        chat.update_channel(channel, is_archived=True)
    else:
        chat.deny(channel, "send_messages", "send_messages_in_threads")
    chat.ask(KNOWN, channel=channel, user=asker)
    [answer] = chat.wait_for_bot_messages(chat.dm(asker))
    assert "1945" in chat.tap_text(answer, "Show sources", asker)
    chat.tap(answer, "Helpful", asker)

    name = f"moved-{chat.platform}"
    chat.kb("create", name=name, user=chat.admin)
    chat.kb("use", name=name, user=chat.admin, channel=channel)
    for label in ("Show sources", "Not helpful"):
        assert "another knowledge base" in chat.tap_text(answer, label, asker)
    assert votes_on(bot, chat, answer) == (1, 0)


def test_no_button_reaches_another_channel_workspace_or_persons_question(world, bot, chat, channel):
    other = world[1]["discord" if chat.platform == "slack" else "slack"]
    elsewhere = [
        (chat, chat.answered(KNOWN)[1]),
        (other, other.answered(KNOWN)[1]),
        (chat, chat.private_answer(KNOWN, channel=channel, user=chat.admin)),
    ]
    _, own = chat.answered(KNOWN, channel=channel)
    ids = [owner.action_of(reply, "Helpful").partition(":")[2] for owner, reply in elsewhere]
    for interaction_id in [*ids, uuid4()]:
        for action in ("sources", "unhelpful", "human"):
            forged = chat.forged(own, "Helpful", f"{action}:{interaction_id}")
            assert NOT_HERE in chat.tap_text(forged, "Helpful")
    assert [votes_on(bot, owner, reply) for owner, reply in elsewhere] == [(0, 0)] * 3
    assert "no longer works" in chat.tap_text(chat.forged(own, "Helpful", "helpful:' OR 1"), "Helpful")
    unearned = chat.action_of(own, "Show sources").replace("sources", "human")
    assert "only about what" in chat.tap_text(chat.forged(own, "Helpful", unearned), "Helpful")


@slack_only
def test_helpers_of_a_shared_knowledge_base_belong_to_one_workspace(world, chat, default_helper):
    other = world[1]["discord"]
    assert other.tap_text(other.answered(UNKNOWN)[1], "Ask a human") == NO_HELPERS
