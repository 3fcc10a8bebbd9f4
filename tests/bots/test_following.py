"""Messages as sources: followed channels, and threads and messages that an admin adds."""

import math
from contextlib import contextmanager
from threading import Event, Thread
from uuid import uuid4

import pytest
from click.testing import CliRunner
from sqlalchemy import select

from bots.slack.adapter import SlackAdapter
from core import clock
from core.schemas import UNKNOWN_ANSWER
from core.store import chat_posts, followed_chats, tables
from footnote.cli import backups
from kb.sources.mirroring import Stored
from tests.helpers import rows
from tests.running import settle
from workers.followed_chats import look_at_chats

FERRY = "When does the ferry to Skye leave?"
NOON = "The ferry to Skye leaves at noon."
DOOR = "The fire door is painted vermilion."
BONUS = "The bonus pool for managers is 80,000 euros."
HOW_MUCH = "How large is the bonus pool for managers?"
HISTORY = {"slack": "conversations.history", "discord": "GET /channels/{channel_id}/messages"}


@pytest.fixture(autouse=True)
def nothing_is_followed_afterwards(bot, chat):
    yield
    chat.faults.clear()
    settle(bot)
    with bot.database.write() as connection:
        for each in followed_chats.list_all(connection):
            followed_chats.stop(connection, each)


def command(chat, channel, what, setting="", user=None):
    where = {"user": user or chat.admin, "channel": channel}
    if chat.platform == "slack":
        return chat.command("/kb", f"follow {what} {setting}", **where)
    return chat.command("kb follow", {"what": what} | ({"setting": setting} if setting else {}), **where)


def said_after(bot, chat, act, words):
    """The bot's public message that comes to hold these words."""
    before = chat.count_posts()
    act()
    [message] = chat.until(lambda: [m for m in chat.posts_after(before) if words in chat.text_of(m)], words)
    settle(bot)
    return message


def follow(bot, chat, channel, what):
    return said_after(bot, chat, lambda: command(chat, channel, what), "Read ")


def stored(bot):
    """All that is kept of documents, their earlier versions, and the answers that quote them."""
    of_chats = select(tables.documents.c.id).where(tables.documents.c.source_id.is_not(None))
    kept = [
        *(select(t).where(t.c.document_id.in_(of_chats)) for t in (tables.chunks, tables.originals)),
        *map(select, (tables.replaced_versions, tables.citations, tables.response_cache.c.response_content)),
    ]
    with bot.database.read() as connection:
        return repr([tuple(row) for query in kept for row in connection.execute(query)])


def until_stored(bot, chat, words, present=True):
    chat.until(lambda: (words in stored(bot)) == present, f"{words!r} to {'come' if present else 'go'}")
    settle(bot)


def link_to(chat, message):
    if chat.platform == "slack":
        return f"{chat.url}/archives/{message['channel']}/p{message['ts'].replace('.', '')}"
    return f"https://discord.com/channels/{chat.guild.id}/{message['channel_id']}/{message['id']}"


def sync(bot):
    with bot.database.read() as connection:
        [followed] = followed_chats.list_all(connection)
    [report] = bot.sources.sync(followed.kb_id)
    return report


@contextmanager
def downtime(bot, chat):
    if chat.platform == "discord":
        with chat.away(resumable=False):
            yield
        chat.ready()
        return
    with chat.unheard():
        yield
    # A second adapter starts, as the only one would.
    recorded, stopping = len(rows(bot, tables.jobs)), Event()
    started = Thread(target=SlackAdapter(bot.services, bot.queue).run, args=[stopping])
    started.start()
    try:
        chat.until(lambda: len(rows(bot, tables.jobs)) > recorded, "the start")
    finally:
        stopping.set()
        started.join()
    chat.until(lambda: chat.connections == 1, "its connection to close")


def test_announcements_are_cited_and_follow_edits_deletions_and_downtime(bot, chat, channel, own_kb):
    ferry = chat.say(NOON, user=chat.admin, channel=channel)
    chat.say("Is the kayak hire open on Sundays?", channel=channel)
    chat.say("thanks!", channel=channel)
    chat.answer("hello", channel=channel)
    chat.faults.rate_limit(HISTORY[chat.platform])
    told = follow(bot, chat, channel, "announcements")
    assert chat.faults.injected[-1][1].status == 429
    assert told in chat.messages(channel)
    assert "Read 1 message." in chat.text_of(told)
    assert own_kb in chat.text_of(told)
    assert "kayak" not in stored(bot)

    _, reply = chat.answered(FERRY, channel=channel)
    assert "noon" in chat.text_of(reply)
    assert "admin in #channel-" in chat.text_of(reply)
    assert f"{clock.now():%Y-%m-%d}" in chat.text_of(reply)
    assert link_to(chat, ferry) in repr(reply)

    door = chat.say(DOOR, channel=channel)
    until_stored(bot, chat, "vermilion")
    chat.edit(ferry, "The ferry to Skye leaves at dusk.")
    until_stored(bot, chat, "at noon", present=False)
    assert "dusk" in chat.answer(FERRY, channel=channel)
    chat.delete(door)
    until_stored(bot, chat, "vermilion", present=False)
    assert (sync(bot).unchanged, sync(bot).added) == (1, 0)

    with downtime(bot, chat):
        chat.delete(ferry)
        chat.say("The boiler is serviced by Okonkwo.", channel=channel)
    until_stored(bot, chat, "dusk", present=False)
    until_stored(bot, chat, "Okonkwo")

    said_after(bot, chat, lambda: command(chat, channel, "announcements", "off"), "no longer")
    assert "Okonkwo" not in stored(bot)


def test_nothing_is_lost_to_a_failure_halfway_or_to_lost_access(bot, chat, channel, own_kb, monkeypatch):
    monkeypatch.setattr(f"bots.{chat.platform}.reading.PAGE_SIZE", 2)
    messages = [
        chat.say(f"Locker {name} is by the stairs.", channel=channel) for name in ("Ash", "Elm", "Oak")
    ]
    assert "Read 3 messages." in chat.text_of(follow(bot, chat, channel, "announcements"))
    route = HISTORY[chat.platform]

    chat.faults.hold(route).release()  # The first page comes, and no other.
    chat.faults.fail(route, times=math.inf, status=503)
    report = sync(bot)
    assert (report.removed, "busy or failing" in report.error) == (0, True)
    chat.faults.clear()

    if chat.platform == "discord":  # It then gives an empty history, and no error.
        chat.deny(channel, "read_message_history")
        assert "Read Message History" in sync(bot).error
        chat.allow(channel, "read_message_history")
    else:
        chat.update_channel(channel, is_member=False)
        assert "/invite" in sync(bot).error
        chat.update_channel(channel, is_member=True)
    assert sync(bot).unchanged == 3

    # A deletion that is told of during an outage is carried out after it.
    chat.faults.fail(
        "conversations.info" if chat.platform == "slack" else "GET /guilds/{guild_id}", status=503
    )
    chat.delete(messages[0])
    until_stored(bot, chat, "Locker Ash", present=False)
    assert "Locker Elm" in stored(bot)


def test_pins_come_and_go_and_a_removed_one_stays_out(bot, chat, channel, own_kb):
    ferry, door, bonus = (chat.say(text, channel=channel) for text in (NOON, DOOR, BONUS))
    chat.pin(ferry)
    assert "Only an admin" in chat.kb_text("follow", what="pins", channel=channel)
    follow(bot, chat, channel, "pins")
    assert "vermilion" not in stored(bot)
    chat.pin(door)
    until_stored(bot, chat, "vermilion")
    chat.pin(ferry, pinned=False)
    until_stored(bot, chat, "at noon", present=False)

    asked = chat.kb("remove", name="member in", user=chat.admin, channel=channel)
    chat.press(asked, "Remove", chat.admin)
    chat.pin(bonus)
    until_stored(bot, chat, "80,000")
    assert "vermilion" not in stored(bot)
    chat.delete(bonus)
    until_stored(bot, chat, "80,000", present=False)
    assert "pinned messages (on)" in chat.kb_text("follow", channel=channel)


def test_a_message_or_its_whole_thread_is_added_from_the_menu(bot, chat, channel, own_kb):
    question = chat.say("Which port does the staging server use?", channel=channel)
    refusal = chat.next_private(chat.admin, lambda: chat.add_files_of(question, chat.admin))
    assert "questions" in chat.text_of(refusal)
    ferry = chat.say(NOON, channel=channel)
    said_after(bot, chat, lambda: chat.add_files_of(ferry, chat.admin), "Read 1 message")
    assert "noon" in chat.answer(FERRY, channel=channel)

    reply = chat.say("It listens on 8443 since the move.", user=chat.owner, thread=question)
    choice = chat.next_private(chat.admin, lambda: chat.add_files_of(reply, chat.admin))
    assert chat.labels(choice) == ["This message", "The whole thread", "Cancel"]
    said_after(bot, chat, lambda: chat.click(choice, "The whole thread", user=chat.admin), "Read 1 message")
    _, answer = chat.answered("What port is the staging server on?", channel=channel)
    assert "8443" in chat.text_of(answer)
    assert "owner in #" in chat.text_of(answer)
    assert link_to(chat, reply) in repr(answer)

    chat.say("The old one, 8080, is closed.", thread=question)
    until_stored(bot, chat, "8080")
    chat.delete(question)
    until_stored(bot, chat, "Which port", present=False)
    chat.delete(ferry)
    until_stored(bot, chat, "at noon", present=False)
    assert "from their menu: 1." in chat.kb_text("follow", channel=channel)


def test_answered_posts_are_followed_and_forget_covers_them(bot, chat, channel, own_kb, monkeypatch):
    asker, helper = chat.add_user("asker"), chat.add_user("helper")
    if chat.platform == "discord":
        forum = chat.add_channel("help-desk", forum=True)
        post = chat.forum_post("Printer", "My printer shows error E52.", forum=forum, user=asker)
        lonely = chat.forum_post("Scanner", "My scanner hums.", forum=forum, user=asker)
        channel = post["channel_id"]
        chat.kb("use", name=own_kb, user=chat.admin, channel=channel)
    else:
        post = chat.say("My printer shows error E52.", user=asker, channel=channel)
        lonely = chat.say("My scanner hums.", user=asker, channel=channel)
    chat.say("It still hums after a restart.", user=asker, thread=lonely)
    chat.say("Reseat the toner cartridge to clear it.", user=helper, thread=post)
    assert "Read 1 message." in chat.text_of(follow(bot, chat, channel, "answers"))
    assert "hums" not in stored(bot)
    assert "toner" in chat.answer("How do I clear printer error E52?", channel=channel)
    chat.say("Tighten the lid's hinge.", user=chat.owner, thread=lonely)
    until_stored(bot, chat, "hinge")

    if chat.platform == "discord":
        assert any(
            "I now answer" in chat.channel(m["channel_id"])["name"]
            for m in chat.bot_messages()
            if "guild_id" in m
        )
        chat.tag(post, "Solved")
        chat.archive(channel)
        assert sync(bot).unchanged == 1
        assert "hinge" not in stored(bot)

    settle(bot, chat)
    monkeypatch.setattr(backups, "open_app", lambda: bot)
    CliRunner().invoke(backups.forget, [f"{chat.platform}:{asker}"])
    sync(bot)
    assert "toner" in stored(bot)
    assert "E52" not in stored(bot)
    assert "Erased 1 message" in CliRunner().invoke(backups.forget, [f"{chat.platform}:{helper}"]).output
    assert "toner" not in stored(bot)
    sync(bot)
    assert "toner" not in stored(bot)


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
def test_a_reading_that_is_under_way_does_not_bring_a_forgotten_message_back(
    bot, chat, channel, own_kb, monkeypatch
):
    chat.say(DOOR, channel=channel)
    follow(bot, chat, channel, "announcements")
    # As when its snapshot is older than another reading's work.
    monkeypatch.setattr("kb.sources.syncing.stored_from", lambda *_: Stored([], {}, {}, {}))
    add = bot.ingester.add

    def forget_and_add(*arguments, **options):
        with bot.database.write() as connection:
            chat_posts.erase_of(connection, f"slack:{chat.member}")
        return add(*arguments, **options)

    monkeypatch.setattr(bot.ingester, "add", forget_and_add)
    assert sync(bot).added == 1
    assert "vermilion" not in stored(bot)


def test_a_private_channels_messages_reach_no_other(bot, chat, channel, own_kb):
    staff = chat.add_private_channel(f"staff-{uuid4().hex[:6]}", [chat.admin, chat.member])
    chat.say(BONUS, channel=staff)
    follow(bot, chat, staff, "announcements")
    assert "80,000" in chat.answer(HOW_MUCH, channel=staff)
    assert UNKNOWN_ANSWER in chat.answer(HOW_MUCH, channel=chat.general)
    for name in (f"channel-{staff}", f"{own_kb} + channel-{staff}"):
        assert "private channel's messages" in chat.kb_text(
            "use", name=name, user=chat.admin, channel=channel
        )
    assert UNKNOWN_ANSWER in chat.answer(HOW_MUCH, channel=channel)


@pytest.mark.parametrize("is_heard", [True, False])
def test_a_channel_that_becomes_private_takes_its_messages_back(bot, chat, channel, is_heard):
    chat.say(BONUS, channel=channel)
    follow(bot, chat, channel, "announcements")
    assert "80,000" in chat.answer(HOW_MUCH, channel=chat.general)
    if is_heard:
        chat.make_private(channel, [chat.admin, chat.member])
    else:
        with downtime(bot, chat):
            chat.make_private(channel, [chat.admin, chat.member])
    until_stored(bot, chat, "80,000", present=False)
    assert "private" in sync(bot).error
    follow(bot, chat, channel, "announcements")
    assert "80,000" in chat.answer(HOW_MUCH, channel=channel)
    assert UNKNOWN_ANSWER in chat.answer(HOW_MUCH, channel=chat.general)


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
def test_a_canvas_is_read_again_every_hour(bot, chat, channel, own_kb):
    canvas = chat.canvas("Trips", f"# Trips\n\n{NOON}", channel=channel)
    follow(bot, chat, channel, "canvases")
    _, reply = chat.answered(FERRY, channel=channel)
    assert canvas["permalink"] in repr(reply)
    assert "“Trips” by admin" in chat.text_of(reply)
    chat.canvas("Trips", "# Trips\n\nThe ferry to Skye leaves at dusk.", channel=channel)
    look_at_chats(bot.database, bot.queue, bot.open_channel)
    until_stored(bot, chat, "at noon", present=False)
    assert "dusk" in chat.answer(FERRY, channel=channel)
    [source] = [row for row in rows(bot, tables.sources) if row.kind == "chat"]
    assert bot.sources.forget(source.kb_id, f"slack://{chat.team_id}/{channel}/canvases")
    assert "dusk" not in stored(bot)


def test_a_later_announcement_comes_before_the_syllabus(bot, chat, channel, own_kb):
    chat.say("Homework 2 is extended to Friday.", user=chat.admin, channel=channel)
    follow(bot, chat, channel, "announcements")
    syllabus = b"# Syllabus\n\n## Homework\n\nHomework 1 is due on 3 March. Homework 2 is due on 17 March."
    chat.upload([("syllabus.md", syllabus)], chat.admin, channel)
    answer = chat.answer("When is homework 2 due?", channel=channel)
    assert answer.index("extended to Friday") < answer.index("17 March")
    assert "Friday" not in chat.answer("When is homework 1 due?", channel=channel)
