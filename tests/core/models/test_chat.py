import math
from contextlib import ExitStack, closing
from datetime import timedelta

import pytest

from core.breaker import Breaker
from core.errors import UnavailableError
from core.models.chat import ChatModel
from core.settings import read_settings
from tests.standins.openai import OUTPUT_LIMIT, REASONING, BadRequest, OpenAIStandIn

CHATS = "/v1/chat/completions"


@pytest.fixture
def server():
    with OpenAIStandIn() as server:
        server.reply_with("Friday")
        yield server


@pytest.fixture
def asker(server):
    """Makes a model with these variables, and returns a function that asks it."""

    def make(**variables):
        settings = read_settings(server.env | variables).openai
        model = models.enter_context(closing(ChatModel(settings, Breaker("openai", timedelta(0)))))
        return lambda: model.complete([{"role": "user", "content": "When?"}], {"type": "object"}, 100)

    with ExitStack() as models:
        yield make


@pytest.mark.parametrize(
    ("profile", "setting", "effort", "has_format", "rejections"),
    [
        ("reasoning", "", "none", True, 1),
        ("always_reasoning", "", "low", True, 2),
        ("no_reasoning", "", None, True, 2),
        ("no_response_format", "", "none", False, 1),
        ("ollama", "", "none", True, 0),
        ("ollama_plain", "high", None, True, 1),
        ("openai", "High", "high", True, 0),
        ("openai", "default", None, True, 0),
    ],
)
def test_only_the_parameter_that_a_server_rejects_is_given_up(
    server, asker, profile, setting, effort, has_format, rejections
):
    server.profile, server.thinking_tokens = profile, 500
    ask = asker(FOOTNOTE_CHAT_REASONING=setting)
    assert [ask().text, ask().text] == ["Friday", "Friday"]
    last = server.chats[-1]
    assert (last.get("reasoning_effort"), "response_format" in last) == (effort, has_format)
    assert len(server.requests) == 2 + rejections
    assert ("max_tokens" in last, server.violations) == (profile not in REASONING, [])


def test_a_reply_that_ran_out_of_room_is_cut_off_and_paid_for_once(server, asker):
    server.queue(OUTPUT_LIMIT)
    ask = asker()
    first = ask()
    assert (first.text, first.cut_off, first.completion_tokens, len(server.requests)) == ("", True, 100, 1)
    assert ask().text == "Friday"
    assert "response_format" in server.chats[-1]


@pytest.mark.parametrize(
    "message", ["Your prompt was flagged; see /docs/guides/reasoning", "qwen3-thinking is still loading"]
)
def test_an_unrelated_400_changes_no_later_request(server, asker, message):
    server.chat_models.add("qwen3-thinking")
    server.queue(BadRequest(message))
    ask = asker(FOOTNOTE_CHAT_MODEL="qwen3-thinking")
    assert [ask().text, ask().text] == ["Friday", "Friday"]
    assert server.chats[-1] == server.chats[0]


def test_the_servers_words_reach_the_log_without_secrets_and_not_the_asker(server, asker, caplog):
    server.api_key = "my-own-key"
    server.reply_with(BadRequest("No\ndeployment at http://me:pw@gpu-7 for my-own-key or sk-proj-abc123"))
    with pytest.raises(UnavailableError) as raised:
        asker()()
    assert str(raised.value) == "The chat server answered 400."
    assert "No deployment at http://[hidden]@gpu-7 for [hidden] or [hidden]" in caplog.text


def test_the_time_limit_is_a_setting(server, asker):
    with server.faults.hold(CHATS), server.faults.hold(CHATS), pytest.raises(UnavailableError) as raised:
        asker(FOOTNOTE_CHAT_SECONDS="1")()
    assert "raise FOOTNOTE_CHAT_SECONDS" in str(raised.value)
    server.faults.rate_limit(CHATS, times=math.inf)
    with pytest.raises(UnavailableError, match="limiting the rate"):
        asker()()


def test_a_server_that_rejects_the_effort_without_naming_it_still_gets_the_schema(server, asker):
    refusal = BadRequest("Budget 0 is invalid.")
    server.reply_with(lambda body: refusal if "reasoning_effort" in body else "Friday")
    assert asker()().text == "Friday"
    assert "response_format" in server.chats[-1]
