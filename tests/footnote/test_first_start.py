import json
import re
import stat
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import discord as discord_library
import pytest
from dotenv import dotenv_values

from tests.chats import DiscordChat, SlackChat
from tests.standins.openai import OpenAIStandIn


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def slack():
    with SlackChat() as chat:
        yield chat


@pytest.fixture
def discord():
    with DiscordChat() as chat, chat.redirect_library():
        yield chat


def link_in(text, host):
    [link] = [word for word in text.split() if word.startswith(f"https://{host}")]
    return {name: value for name, [value] in parse_qs(urlsplit(link).query).items()}


def test_setup_slack_prints_the_manifest_and_saves_only_tokens_that_work(footnote, slack):
    Path(".env").write_text("FOOTNOTE_LOG_LEVEL=warning\n")
    typed = f"{slack.app_token}\n {slack.bot_token} \n{slack.app_token}\n"
    result = footnote("setup", "slack", stdin=typed, SLACK_API_URL=slack.api_url)
    manifest, _ = json.JSONDecoder().raw_decode(result.stdout)
    assert json.loads(link_in(result.stdout, "api.slack.com/apps")["manifest_json"]) == manifest
    assert manifest["settings"]["socket_mode_enabled"]
    assert "refused SLACK_BOT_TOKEN" in result.stderr
    assert dotenv_values(".env") == {
        "FOOTNOTE_LOG_LEVEL": "warning",
        "SLACK_BOT_TOKEN": slack.bot_token,
        "SLACK_APP_TOKEN": slack.app_token,
    }
    assert "'" not in Path(".env").read_text()  # docker would keep the quotes
    assert stat.S_IMODE(Path(".env").stat().st_mode) == 0o600
    assert footnote("doctor", SLACK_API_URL=slack.api_url).exit_code == 0


def test_setup_slack_for_http_points_every_request_at_the_address(footnote, slack):
    typed = f"{slack.bot_token}\nsecret\n"
    result = footnote(
        "setup", "slack", "--url", "https://bot.example/", stdin=typed, SLACK_API_URL=slack.api_url
    )
    addresses = re.findall(r'url": "(.*)"', result.stdout)
    assert set(addresses) == {"https://bot.example/slack/events"}
    # Events, presses and every command.
    assert len(addresses) == 2 + result.stdout.count('"command":')
    assert dotenv_values(".env")["SLACK_SIGNING_SECRET"] == "secret"


def test_three_wrong_tokens_save_nothing(footnote, slack):
    result = footnote("setup", "slack", stdin="a\nb c\nd\n", SLACK_API_URL=slack.api_url)
    assert (result.exit_code, Path(".env").exists()) == (1, False)


def test_setup_discord_prints_the_invite_link_and_saves_the_server(footnote, discord):
    result = footnote(
        "setup", "discord", stdin=f"wrong\n{discord.token}\n\n", DISCORD_API_URL=discord.api_url
    )
    invite = link_in(result.stdout, "discord.com/oauth2")
    granted = {name for name, value in discord_library.Permissions(int(invite["permissions"])) if value}
    assert invite["client_id"] == discord.application_id
    assert granted == {
        "read_messages",
        "send_messages",
        "send_messages_in_threads",
        "create_public_threads",
        "read_message_history",
    }
    assert dotenv_values(".env") == {
        name: discord.env[name] for name in ("DISCORD_TOKEN", "DISCORD_GUILD_IDS")
    }
    assert footnote("doctor", DISCORD_API_URL=discord.api_url).exit_code == 0


def test_doctor_says_how_to_fix_each_thing(footnote, slack, discord, closed_port, tmp_path):
    slack.scopes.remove("files:read")
    discord.service.message_content = False
    with OpenAIStandIn() as openai:
        broken = {
            "SLACK_APP_TOKEN": "xapp-wrong",
            "DISCORD_GUILD_IDS": "123",
            "REDIS_URL": f"redis://127.0.0.1:{closed_port}",
            "FOOTNOTE_CHAT_MODEL": "no-such-model",
            "FOOTNOTE_MODEL_CACHE": str(tmp_path / "empty"),
        }
        result = footnote("doctor", **slack.env | discord.env | openai.env | broken)
    lines = {line[5:].partition(":")[0]: line for line in result.stdout.splitlines()}
    assert result.exit_code == 1
    for name, verdict, fix in [
        ("Database", "ok", "SQLite"),
        ("Queue", "FAIL", "REDIS_URL"),
        ("Search models", "FAIL", "footnote models"),
        ("Chat model", "FAIL", "FOOTNOTE_CHAT_MODEL"),
        ("Slack token", "ok", "signed in"),
        ("Slack scopes", "FAIL", "files:read (for uploads)"),
        ("Slack connection", "FAIL", "SLACK_APP_TOKEN"),
        ("Discord servers", "FAIL", "invite it with https://"),
        ("Discord message content", "note", "developer portal"),
    ]:
        assert lines[name].startswith(verdict)
        assert fix in lines[name]
