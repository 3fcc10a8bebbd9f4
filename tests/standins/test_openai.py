import math

import openai
import pytest

from tests.standins.openai import OpenAIStandIn, Reply


@pytest.fixture
def server():
    with OpenAIStandIn() as server:
        yield server


@pytest.fixture
def client(server):
    with openai.OpenAI(base_url=server.base_url, api_key=server.api_key, max_retries=0) as client:
        yield client


def chat(client, text="Hello", **options):
    messages = [{"role": "user", "content": text}]
    return client.chat.completions.create(**{"model": "gpt-6-luna", "messages": messages, **options})


def code_of(call, *args, **options):
    with pytest.raises(openai.APIStatusError) as raised:
        call(*args, **options)
    return raised.value.status_code, raised.value.code


def test_queued_replies_come_before_the_standing_one(server, client):
    server.reply_with(lambda body: body["messages"][-1]["content"].upper())
    server.queue(Reply(None, finish_reason="content_filter"))
    assert chat(client).choices[0].finish_reason == "content_filter"
    assert chat(client).choices[0].message.content == "HELLO"
    cut = chat(client, max_completion_tokens=1)
    assert (cut.choices[0].finish_reason, cut.usage.total_tokens) == ("length", 3)


def test_account_problems_are_refused_without_a_violation(server, client):
    assert code_of(chat, client.with_options(api_key="wrong")) == (401, "invalid_api_key")
    server.retire("gpt-6-luna")
    assert code_of(chat, client) == (404, "model_not_found")
    assert "gpt-6-luna" not in [model.id for model in client.models.list()]
    server.out_of_quota = True
    assert code_of(chat, client) == (429, "insufficient_quota")
    assert server.violations == []


def test_bad_requests_are_violations(server, client):
    server.context_window = 10
    assert code_of(chat, client, "x" * 100) == (400, "context_length_exceeded")
    assert code_of(chat, client, messages=[{"role": "robot", "content": "x"}])[0] == 400
    for texts in ([""], ["x"] * 2049, ["x" * 40_000]):
        assert code_of(client.embeddings.create, model="text-embedding-3-small", input=texts)[0] == 400
    assert len(server.violations) == 5


@pytest.mark.parametrize(
    ("profile", "option"),
    [
        ("reasoning", {"max_tokens": 5}),
        ("reasoning", {"temperature": 0}),
        ("no_response_format", {"response_format": {"type": "text"}}),
    ],
)
def test_a_profile_rejects_its_parameter(server, client, profile, option):
    server.reply_with("Hi")
    assert chat(client, **option).choices
    server.profile = profile
    assert code_of(chat, client, **option)[0] == 400


def test_the_ollama_profile_takes_any_key_and_ignores_the_newer_limit(server, client):
    server.profile = "ollama"
    server.queue("A long reply")
    reply = chat(client.with_options(api_key="none"), max_completion_tokens=1)
    assert reply.choices[0].message.content == "A long reply"


@pytest.mark.parametrize("options", [{}, {"encoding_format": "float"}])
def test_texts_that_share_words_are_near(client, options):
    texts = ["the exam date", "date of the exam", "battery capacity"]
    response = client.embeddings.create(model="text-embedding-3-small", input=texts, **options)
    first, similar, other = (item.embedding for item in response.data)
    assert len(first) == 1536
    assert math.dist(first, similar) < math.dist(first, other)
