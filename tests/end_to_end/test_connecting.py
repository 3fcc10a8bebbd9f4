import logging
import urllib.request
from urllib.error import HTTPError

import pytest

from tests.chats import DiscordChat
from tests.running import Process, serving, settle
from tests.servers import free_port
from tests.standins.waiting import wait_until

MERGE_SORT = "Who invented merge sort?"


@pytest.mark.parametrize(
    ("platform", "variable"),
    [("slack", "SLACK_BOT_TOKEN"), ("slack", "SLACK_APP_TOKEN"), ("discord", "DISCORD_TOKEN")],
)
def test_a_wrong_token_gets_one_sentence(env, request, platform, variable):
    chat = request.getfixturevalue(platform)
    with Process(env | chat.env | {variable: "xoxb-not-the-token"}, "serve") as server:
        assert server.popen.wait(60) == 1
        # Besides where the dashboard is, and its key.
        [sentence] = [line for line in server.log.splitlines() if " INFO " not in line and "fn_" not in line]
    assert f"refused {variable}" in sentence


def test_one_platforms_bad_token_does_not_stop_the_other(env, course, slack, discord, caplog):
    with serving(env | discord.env | {"DISCORD_TOKEN": "wrong"}, slack):
        wait_until(lambda: "refused DISCORD_TOKEN" in caplog.text, 60, "the error")
        assert "1945" in slack.answer(MERGE_SORT)


def test_an_outage_at_the_start_is_waited_out(env, course, slack):
    slack.faults.fail("auth.test", status=503)
    with serving(env, slack):
        assert "1945" in slack.answer(MERGE_SORT)


def test_slack_works_over_http_and_checks_signatures(env, course, slack, caplog, monkeypatch):
    port = free_port()
    url = f"http://127.0.0.1:{port}/slack/events"
    slack.deliver_over_http(url)
    caplog.set_level(logging.INFO, "bots")
    with serving(env | slack.http_env | {"PORT": str(port)}):
        wait_until(lambda: "Listening" in caplog.text and "Ready" in caplog.text, 60, "the server")
        assert "1945" in slack.answer(MERGE_SORT)
        assert "syllabus.md" in slack.kb_text("list")
        forged = {
            "Content-Type": "application/json",
            "X-Slack-Signature": "v0=00",
            "X-Slack-Request-Timestamp": "1",
        }
        with pytest.raises(HTTPError) as refused:
            urllib.request.urlopen(urllib.request.Request(url, b'{"type": "event_callback"}', forged))
        refused.value.close()
        assert refused.value.code == 401


def test_without_the_content_intent_mentions_and_commands_still_work(env, course):
    with DiscordChat(message_content=False) as discord, serving(env, discord) as app:
        question = discord.ask("When is homework 3 due?")
        discord.reply_to(question)
        discord.say("What is a tuple?", thread=question)
        discord.ask("How much is it worth?", thread=question)
        assert "8%" in discord.reply_to(question, 2)
        assert "1945" in discord.ask_privately(MERGE_SORT)
        assert "mention me by name" in discord.next_words(
            lambda: discord.say(f"{discord.role_mention} {MERGE_SORT}")
        )
        settle(app)
        assert (len(discord.replies(question)), discord.violations) == (2, [])


def test_discord_shards_by_itself(env, course):
    with DiscordChat(shards=2) as discord:
        guilds = [discord.add_guild(f"server-{number}") for number in range(3)]
        with serving(env, discord):
            assert all("1945" in discord.answer(MERGE_SORT, channel=guild.general) for guild in guilds)
        assert len(discord.identifies) == 2


def test_unchanged_commands_are_not_synced_again(env, discord):
    for _ in range(2):
        with serving(env, discord):
            discord.answer("hello")
        discord.until(lambda: not discord.connections, "the bot to leave")
    assert len(discord.syncs) == 1


@pytest.mark.parametrize("variable", ["FOOTNOTE_USER_RATE", "FOOTNOTE_WORKSPACE_RATE"])
def test_too_many_questions_get_a_polite_reply(env, course, slack, variable):
    with serving(env | {variable: "2"}, slack):
        replies = [slack.answer(MERGE_SORT) for _ in range(3)] + [slack.answer(MERGE_SORT, user=slack.admin)]
    limited = ["try again in a minute" in reply for reply in replies]
    assert limited == [False, False, True, variable == "FOOTNOTE_WORKSPACE_RATE"]


def test_a_limit_on_registering_commands_does_not_keep_the_bot_offline(env, discord, monkeypatch):
    discord.faults.rate_limit("PUT /applications/*/commands", retry_after=80_000)
    monkeypatch.setattr(discord, "ready", lambda: discord.wait_until_connected(30))
    with serving(env, discord):
        discord.wait_for_calls("PUT /applications/*/commands")
        assert "Mention me" in discord.answer("hello")
