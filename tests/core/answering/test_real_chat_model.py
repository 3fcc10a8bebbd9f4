"""Opt-in: TEST_CHAT_URL names a running OpenAI-compatible server, and TEST_CHAT_MODEL its model."""

import os
import re

import pytest

from core.answering.compose import prompt
from core.models import chat
from core.schemas import UNKNOWN_ANSWER
from core.store import tables
from tests.helpers import EXAMPLES, add_file, ask, rows

URL = os.environ.get("TEST_CHAT_URL")
# Each question, and what a right answer holds. None: the documents don't say.
CONVERSATIONS = [
    [("When is homework 3 due?", "24"), ("shorter, please", "24")],
    [("Are calculators allowed in the exam?", "not")],
    [("What does ERR_QUOTA_17 mean?", "2 GB")],
    [("Who invented merge sort?", "Neumann")],
    [("What happens if I hand in homework late?", "10%")],
    [("When is the final exam?", "10")],
    [("How many approvals does a pull request need?", "one")],
    [("When is homework 4 due, and how many students are in a team?", "14")],
    [("Who marks homework 3?", None)],
]


@pytest.mark.skipif(not URL, reason="TEST_CHAT_URL names no chat server")
@pytest.mark.timeout(1800)
def test_the_contract_holds_whatever_a_real_model_writes(make_app, monkeypatch):
    monkeypatch.setattr(chat, "TIMEOUT_SECONDS", 300)  # It may share a processor with the test.
    monkeypatch.setattr(prompt, "MOST_REPLY_TOKENS", 128)  # A weak model rambles until it is cut off.
    app = make_app(OPENAI_BASE_URL=URL, FOOTNOTE_CHAT_MODEL=os.environ.get("TEST_CHAT_MODEL", "local"))
    for file in EXAMPLES.iterdir():
        add_file(app, file.name, file.read_bytes())
    chunks = {row.id: row for row in rows(app, tables.chunks)}

    for session, conversation in enumerate(CONVERSATIONS):
        for question, expected in conversation:
            response = ask(app, question, str(session))
            holds = expected in response.answer if expected else response.status == "unknown"
            print(f"{'ok  ' if holds else 'MISS'} {question} → {response.answer!r}")
            assert response.service_status.get("openai") != "down"
            if response.status != "answered":
                assert response.answer == UNKNOWN_ANSWER
                continue
            markers = {int(number) for number in re.findall(r"\[(\d+)\]", response.answer)}
            assert markers == set(range(1, len(response.citations) + 1))
            cited = [chunks[citation.chunk_id] for citation in response.citations]
            assert all(c.excerpt in chunk.content for c, chunk in zip(response.citations, cited, strict=True))
    assert sum(row.completion_tokens for row in rows(app, tables.interactions)) > 0
