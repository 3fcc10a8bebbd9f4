from contextlib import closing

import numpy as np
import pytest

from core.models.remote_embedding import RemoteEmbedder
from core.settings import read_settings
from core.store import tables
from tests.helpers import add_file, ask, rows
from tests.standins.openai import OpenAIStandIn, embed

QUESTION = "When are the office plants watered?"


@pytest.fixture
def server(env):
    with OpenAIStandIn() as server:
        env.update(
            server.env, FOOTNOTE_EMBEDDING_MODEL="openai:text-embedding-ada-002", FOOTNOTE_CHAT_MODEL="none"
        )
        yield server
        assert server.violations == []


@pytest.mark.usefixtures("on_each_database")
def test_documents_and_questions_are_embedded_by_the_server(server, app):
    add_file(app, "plants.md", "The office plants are watered on Fridays.")
    assert "Fridays" in ask(app, QUESTION).answer
    assert [len(row.embedding) for row in rows(app, tables.chunk_vectors)] == [1536]
    assert server.embedded.count(QUESTION) == 1
    assert ask(app, "When are the the office plants watered?").cached


def test_texts_go_in_batches_within_the_limits_and_come_back_in_order(server, env):
    texts = ["", *(f"text {n} " + "ก" * 40_000 for n in range(40)), "last one"]
    with closing(RemoteEmbedder("text-embedding-3-small", read_settings(env).openai)) as embedder:
        embeddings = embedder.embed_passages(texts)
    assert (len(embeddings), len(server.calls())) == (len(texts), 2)
    assert np.allclose(embeddings[-1].vector, embed("last one"))


def test_while_the_server_fails_nothing_is_cached_and_nothing_is_unknown(server, app):
    add_file(app, "plants.md", "The office plants are watered on Fridays.")
    server.retire("text-embedding-ada-002")
    by_keywords = ask(app, QUESTION)
    assert "Fridays" in by_keywords.answer
    assert (by_keywords.degraded_mode, by_keywords.service_status["openai"]) == (True, "down")
    assert "FOOTNOTE_EMBEDDING_MODEL" in ask(app, "Who looks after the greenery?").error
    assert rows(app, tables.response_cache) == []
