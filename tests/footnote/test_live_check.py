"""`footnote doctor --live`, on the stand-ins."""

import math
import signal
from functools import partial
from threading import Thread

import click
import pytest

from core.store import tables
from footnote.doctor.channel import try_channel
from footnote.doctor.question import ask_chat_model
from footnote.doctor.report import Check, Checkup
from tests.chats import DiscordChat, SlackChat
from tests.core.answering.claims import structured
from tests.helpers import rows
from tests.standins import discord as discord_side
from tests.standins import slack as slack_side
from tests.standins.openai import OUTPUT_LIMIT, BadRequest, OpenAIStandIn

STEPS = ("channel", "post", "thread", "read back", "upload", "download", "clean-up")
POSTS = {"slack": "chat.postMessage", "discord": "POST /channels/{channel_id}/messages"}
THREADS = "POST /channels/{channel_id}/messages/{message_id}/threads"
SEATS = structured(("The Heron Room seats 14 people", "The Heron Room seats 14 people."))


@pytest.fixture
def slack(env):
    with SlackChat() as chat:
        env.update(chat.env)
        yield chat
        assert chat.violations == []


@pytest.fixture
def discord(env):
    with DiscordChat() as chat, chat.redirect_library():
        env.update(chat.env)
        chat.allow(chat.general, "manage_threads")
        yield chat
        assert chat.violations == []


@pytest.fixture(params=["slack", "discord"])
def chat(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def live(make_app, capsys):
    """Tries a channel, and returns the lines that are not "ok", by step."""

    def run(channel, **variables):
        report = Checkup()
        try_channel(make_app(**variables), channel, report)
        lines = capsys.readouterr().out.splitlines()
        assert report.is_healthy == all(not line.startswith("FAIL") for line in lines)
        names = [line[5:].partition(":")[0].removeprefix("Slack ").removeprefix("Discord ") for line in lines]
        return {name: line for name, line in zip(names, lines, strict=True) if not line.startswith("ok")}

    return run


def verdicts(lines):
    return ", ".join(f"{line[:4]} {name}" for name, line in lines.items())


def test_only_a_live_check_posts_and_it_leaves_nothing(footnote, chat, env, make_app):
    with OpenAIStandIn() as openai:
        openai.queue(SEATS)
        assert footnote("doctor", **openai.env).exit_code == 0
        assert (chat.calls(POSTS[chat.platform]), openai.chats) == ([], [])
        result = footnote("doctor", "--live", "#General", **openai.env)
    assert result.exit_code == 0, result.stdout
    *steps, written = result.stdout.splitlines()[-len(STEPS) - 1 :]
    assert [line.partition(":")[0] for line in steps] == [f"ok   {chat.platform.title()} {s}" for s in STEPS]
    assert "“The Heron Room seats 14 people [1].” passed the checks" in written
    assert chat.calls("download") and chat.bot_messages() == []
    assert chat.calls("files.delete") or chat.calls("DELETE /channels/{channel_id}")
    app = make_app()
    assert [rows(app, table) for table in (tables.knowledge_bases, tables.interactions)] == [[], []]

    assert footnote("doctor", "--live", "nowhere").exit_code == 1


def test_a_channel_is_named_by_link_id_or_name(live, slack, discord):
    slack.limits.page_size = 2
    for named, chat in [
        (slack.general, slack),
        (f"https://team.slack.com/archives/{slack.general}/p1700000000000100?thread_ts=1.2", slack),
        (f"https://app.slack.com/client/T0000000001/{slack.general}", slack),
        (f" <#{slack.general}|general> ", slack),
        ("private", slack),
        ("#shared", slack),
        (discord.general, discord),
        (f"https://ptb.discord.com/channels/{discord.guild.id}/{discord.general}/{discord.forum}", discord),
    ]:
        before = len(chat.calls("download"))
        assert (live(named), len(chat.calls("download"))) == ({}, before + 1), named
    assert f"({slack.general}, {discord.general})" in live("general")["Channel"]
    assert "copy its link" in live(f"https://discord.com/channels/{discord.guild.id}")["Channel"]
    assert "DISCORD_TOKEN is not set" in live(discord.general, DISCORD_TOKEN="")["Channel"]
    assert "refused SLACK_BOT_TOKEN" in live(slack.general, SLACK_BOT_TOKEN="xoxb-old")["channel"]
    assert "refused DISCORD_TOKEN" in live(discord.general, DISCORD_TOKEN="old")["channel"]


@pytest.mark.parametrize(
    ("scope", "outcome", "left"),
    [
        ("channels:read", "FAIL channel", 0),
        ("chat:write", "FAIL post, skip thread, skip read back, skip upload, skip download", 0),
        ("channels:history", "FAIL read back, FAIL clean-up", 1),
        ("files:write", "FAIL upload, skip download", 0),
        ("files:read", "FAIL download", 0),
    ],
)
def test_a_missing_scope_is_named_and_the_other_steps_go_on(live, slack, scope, outcome, left):
    slack.scopes.remove(scope)
    lines = live(slack.general)
    assert verdicts(lines) == outcome
    assert all(f"scope {scope}. Add it" in line for line in lines.values() if line.startswith("FAIL"))
    assert len(slack.bot_messages()) == left
    assert not left or "Delete the message with footnote-check.txt yourself" in lines["clean-up"]


@pytest.mark.parametrize(
    ("permission", "outcome"),
    [
        ("View Channel", "FAIL channel"),
        ("Send Messages", "FAIL post, skip thread, skip read back, skip upload, skip download"),
        ("Create Public Threads", "FAIL thread"),
        ("Send Messages in Threads", "FAIL thread"),
        ("Read Message History", "FAIL read back"),
        ("Attach Files", "FAIL upload, skip download"),
        ("Manage Threads", "note clean-up"),
    ],
)
def test_a_missing_permission_is_named_and_the_other_steps_go_on(live, discord, permission, outcome):
    discord.deny(discord.general, permission.lower().replace(" ", "_"))
    lines = live(discord.general)
    assert verdicts(lines) == outcome
    assert permission in next(iter(lines.values()))
    assert discord.bot_messages() == []


def test_a_channel_that_the_bot_would_not_answer_in(live, slack, discord):
    slack.update_channel(slack.shared, is_archived=True)
    for named, fix in [
        ("without-bot", "/invite"),
        (slack.add_channel("hidden", private=True, bot=False), "/invite"),
        (slack.shared, "archived"),
        ("help", "is a forum"),
        ("1" * 18, "no such channel"),
    ]:
        lines = live(named)
        assert (verdicts(lines), fix in lines["channel"]) == ("FAIL channel", True), named
    assert slack.calls(POSTS["slack"]) == discord.calls(POSTS["discord"]) == []
    assert live(discord.forum_post("Help", "Please")["channel_id"]) == {}
    other = discord.add_guild("Other", listed=False)
    assert f"add {other.id} to DISCORD_GUILD_IDS" in live(other.general)["channel"]


def test_a_rate_limit_is_told_with_its_end_and_waited_out_when_deleting(live, slack, discord):
    discord.faults.rate_limit(THREADS, retry_after=250)
    lines = live(discord.general)
    assert (verdicts(lines), "rate limit ends, in 250 s" in lines["thread"]) == ("FAIL thread", True)
    slack.faults.rate_limit("files.getUploadURLExternal", retry_after=30)
    slack.faults.rate_limit("chat.delete", retry_after=1)
    lines = live(slack.general)
    assert verdicts(lines) == "FAIL upload, skip download"
    assert "rate limit ends, in 30 s" in lines["upload"]
    assert slack.bot_messages() == discord.bot_messages() == []


def test_what_arrived_although_its_answer_was_lost_is_deleted(live, slack, discord):
    for chat, route in [
        (slack, POSTS["slack"]),
        (slack, "files.completeUploadExternal"),
        (discord, POSTS["discord"]),
        (discord, THREADS),
    ]:
        chat.faults.drop(route, after=True)
        lines = live(chat.general)
        assert (bool(lines), "clean-up" in lines, chat.bot_messages()) == (True, False, []), route
    assert len(slack.calls("files.delete")) == 1
    assert len(discord.calls("DELETE /channels/{channel_id}")) == 1


def test_what_could_not_be_deleted_is_named_and_pinged_nobody(live, slack, discord, capsys):
    slack.faults.fail("chat.delete", times=math.inf)
    discord.faults.fail("DELETE /channels/*", times=math.inf, status=400)
    for chat, side in ((slack, slack_side), (discord, discord_side)):
        assert live(chat.general)["clean-up"].startswith(f"FAIL {chat.platform.title()} clean-up: Delete ")
        assert [side.pings(message) for message in chat.bot_messages()] == [set()] * 3


def test_ctrl_c_deletes_even_the_message_that_is_on_its_way(live, chat):
    def interrupt(hold):
        with hold:
            hold.wait_until_reached()
            signal.raise_signal(signal.SIGINT)

    pressing = Thread(target=interrupt, args=(chat.faults.hold(POSTS[chat.platform]),))
    pressing.start()
    with pytest.raises(click.Abort):
        live(chat.general)
    pressing.join()
    assert (len(chat.calls(POSTS[chat.platform])), chat.bot_messages()) == (1, [])


def test_the_chat_models_faults_are_told_with_the_servers_words(make_app, capsys):
    with OpenAIStandIn() as openai:
        for reply, variables, words in [
            (
                SEATS,
                {"FOOTNOTE_CHAT_MODEL": "gpt-typo"},
                "check FOOTNOTE_CHAT_MODEL and OPENAI_BASE_URL. (The model",
            ),
            (BadRequest(f"{openai.api_key} may not do that"), {}, "400. ([hidden] may not do that)"),
            (OUTPUT_LIMIT, {}, "cut off; raise FOOTNOTE_CHAT_CONTEXT_TOKENS"),
            (
                structured(("seats 14 people", "The Heron Room seats 40 people.")),
                {},
                "did not pass the checks: a number",
            ),
            ('{"claims": []}', {}, "it gave no answer"),
        ]:
            openai.reply_with(reply)
            Checkup().run(Check("Answer", partial(ask_chat_model, make_app(**openai.env, **variables))))
            line = capsys.readouterr().out
            assert line.startswith("FAIL") and words in line, line
