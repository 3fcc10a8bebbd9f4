from datetime import timedelta
from traceback import format_exception

import pytest

from core.errors import FootnoteError
from core.settings import read_settings


def test_the_defaults_need_no_variable():
    settings = read_settings({})
    assert (settings.database_url, settings.redis_url, settings.openai.chat_model) == (None, None, None)
    assert settings.limits.conversation_idle == timedelta(minutes=30)
    assert (settings.limits.question_chars, settings.limits.conversation_messages) == (500, 100)
    assert not settings.model_cache.is_relative_to(settings.home)


@pytest.mark.parametrize("variables", [{"OPENAI_API_KEY": "k"}, {"OPENAI_BASE_URL": "http://127.0.0.1/v1"}])
def test_a_key_or_a_server_turns_the_chat_model_on(variables):
    assert read_settings(variables).openai.chat_model == "gpt-6-luna"
    assert read_settings(variables | {"FOOTNOTE_CHAT_MODEL": "none"}).openai.chat_model is None


def test_blank_variables_count_as_unset():
    assert read_settings(
        {"OPENAI_API_KEY": " ", "REDIS_URL": "", "FOOTNOTE_QUESTION_CHARS": ""}
    ) == read_settings({})


def test_server_ids_may_be_typed_with_spaces():
    assert read_settings({"DISCORD_GUILD_IDS": " 12, 34 56,"}).discord.guild_ids == {"12", "34", "56"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FOOTNOTE_QUESTION_CHARS", "many"),
        ("FOOTNOTE_CONVERSATION_MINUTES", "0"),
        ("FOOTNOTE_LOG_LEVEL", "loud"),
        ("DISCORD_GUILD_IDS", "Study Group"),
        ("DATABASE_URL", "mysql://root:hunter2@db/footnote"),
        ("REDIS_URL", "localhost:6379"),
        ("SLACK_API_URL", "me:hunter2@slack"),
        ("FOOTNOTE_SECRET_KEY", "hunter2"),
        ("FOOTNOTE_DISCORD_PUBLIC", "perhaps"),
        ("PORT", "80000"),
    ],
)
def test_a_bad_value_names_its_variable(name, value):
    with pytest.raises(FootnoteError, match=rf"^{name} must .*\.$") as raised:
        read_settings({name: value})
    assert "hunter2" not in "".join(format_exception(raised.value))


def test_the_process_environment_is_not_read(monkeypatch):
    before = read_settings({})
    monkeypatch.setenv("PORT", "many")
    monkeypatch.setenv("DISCORD_TOKEN", "theirs")
    assert read_settings({"port": "1", "SLACK": "x", "VARIABLES": "x"}) == before


def test_quotes_that_docker_kept_are_no_part_of_a_value():
    plain = {"SLACK_BOT_TOKEN": "xoxb-1", "SLACK_APP_TOKEN": "", "DISCORD_GUILD_IDS": "12,34"}
    for quote in "'\"":
        assert read_settings({name: quote + plain[name] + quote for name in plain}) == read_settings(plain)
    key = f"'{'k' * 32}'"
    assert read_settings({"FOOTNOTE_SECRET_KEY": key}).secret_keys == (key,)


def test_secrets_stay_out_of_the_printed_form():
    names = ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "DISCORD_TOKEN", "OPENAI_API_KEY")
    variables = dict.fromkeys(names, "hunter2") | {"DATABASE_URL": "postgres://me:hunter2@db/footnote"}
    assert "hunter2" not in repr(read_settings(variables))
