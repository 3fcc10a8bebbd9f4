from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import Engine, event, update

from core import clock
from core.cache import single_flight
from core.models.pool import ModelPool
from core.store import cache, knowledge_bases, publishing, tables
from tests.helpers import add_file, ask, execute, rows
from tests.standins.waiting import wait_until

DUE = "When is homework 3 due?"
CHAT = "/v1/chat/completions"
both_databases = pytest.mark.usefixtures("on_each_database")


@pytest.fixture(autouse=True)
def scripted(chat_server):
    chat_server.reply_with("It is due on 24 October [1].")


def entries(app):
    return rows(app, tables.response_cache)


def remove_syllabus(app):
    kb_id = app.knowledge_base("default").id
    with app.database.write() as connection:
        publishing.remove(connection, kb_id, "syllabus.md")


@both_databases
def test_the_same_question_is_answered_from_the_cache_for_a_day(writing, chat_server):
    first = ask(writing, DUE)
    exact, similar = ask(writing, "when is  HOMEWORK 3 due"), ask(writing, "When is the homework 3 due?")
    assert [r.cached for r in (first, exact, similar)] == [False, True, True]
    for again in (exact, similar):
        assert (again.answer, again.citations) == (first.answer, first.citations)
        assert again.confidence_score == first.confidence_score
    [entry] = entries(writing)
    assert (len(chat_server.chats), entry.hit_count) == (1, 2)
    assert entry.expires_at - entry.created_at == timedelta(hours=24)
    assert sum(row.prompt_tokens > 0 for row in rows(writing, tables.interactions)) == 1

    execute(writing, update(tables.response_cache).values(expires_at=clock.now()))
    assert not ask(writing, "When is the homework 3 due?").cached
    with writing.database.write() as connection:
        assert cache.delete_expired(connection) == 1
    assert len(entries(writing)) == 1


@both_databases
def test_a_semantic_hit_needs_both_a_close_vector_and_the_same_words(writing):
    allowed, forbidden = "Are calculators allowed in each exam?", "Are calculators not allowed in each exam?"
    embedder = writing.models.embedder(writing.settings.embedding_model)
    assert np.dot(embedder.embed_query(allowed), embedder.embed_query(forbidden)) >= 0.95
    assert not any(ask(writing, q).cached for q in (allowed, forbidden, DUE, "When is homework 4 due?"))
    execute(writing, update(tables.response_cache).values(query_embedding=embedder.embed_query("Giraffes")))
    assert not ask(writing, "When is the homework 3 due?").cached


def test_an_exact_hit_takes_no_model_and_four_reads(writing, monkeypatch):
    ask(writing, DUE)
    monkeypatch.delattr(ModelPool, "embedder")
    monkeypatch.delattr(ModelPool, "reranker")
    statements = []

    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        assert ask(writing, DUE).cached
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    # The first is the test's own, for the knowledge base's id. Circuits are read now and then.
    reads = [s for s in statements[1:] if s.startswith("SELECT") and "service_health" not in s]
    assert len(reads) == 4


def test_an_entry_belongs_to_one_knowledge_base_revision_and_configuration(writing, make_app):
    ask(writing, DUE)
    add_file(writing, "other.md", "Homework 3 is due on 2 June.", kb="other")
    assert "2 June" in ask(writing, DUE, kb="other").answer
    assert ask(writing, DUE).cached
    assert not ask(make_app(FOOTNOTE_CHAT_MODEL="gpt-6.1-terra"), DUE).cached
    assert not ask(make_app(FOOTNOTE_CACHE_HOURS="0"), DUE).cached
    kb_id = writing.knowledge_base("default").id
    with writing.database.write() as connection:
        knowledge_bases.set_refusal(connection, kb_id, "loose")
    assert not ask(writing, DUE).cached
    add_file(writing, "plants.md", "The plants are watered on Fridays.")
    assert not ask(writing, DUE).cached


def test_questions_with_history_or_selected_text_neither_read_nor_fill_the_cache(writing):
    ask(writing, DUE, "thread")
    assert not ask(writing, DUE, "thread").cached
    assert not ask(writing, DUE, selected_text="Homework 3").cached
    ask(writing, "How much is it worth?", "thread")
    assert [(entry.question, entry.hit_count) for entry in entries(writing)] == [(DUE, 0)]


@both_databases
def test_a_removal_leaves_no_text_in_the_cache_even_of_an_answer_under_way(writing, chat_server):
    ask(writing, DUE)
    with ThreadPoolExecutor() as pool, chat_server.faults.hold(CHAT) as hold:
        asking = pool.submit(ask, writing, "What date is homework 3 due?")
        hold.wait_until_reached()
        remove_syllabus(writing)
    asking.result()
    assert entries(writing) == []
    assert ask(writing, DUE).status == "unknown"


@both_databases
def test_ten_people_on_two_workers_cost_one_model_call_however_slow(
    writing, chat_server, make_app, monkeypatch
):
    monkeypatch.setattr(single_flight, "LEASE", timedelta(seconds=1.5))
    workers = [writing, make_app()]
    assert all(worker.pipeline for worker in workers)
    with ThreadPoolExecutor(10) as pool, chat_server.faults.hold(CHAT) as hold:
        asking = [pool.submit(ask, workers[n % 2], DUE) for n in range(10)]
        hold.wait_until_reached()
        first_lease_ends = entries(writing)[0].expires_at
        wait_until(
            lambda: clock.now() > first_lease_ends + timedelta(seconds=0.2), 10, "the first lease to end"
        )
    responses = [future.result() for future in asking]
    assert len(chat_server.calls(CHAT)) == 1
    assert {response.answer for response in responses} == {"It is due on 24 October [1]."}
    assert sum(response.cached for response in responses) == entries(writing)[0].hit_count == 9


@both_databases
def test_the_reservation_of_a_killed_worker_lapses(writing):
    ask(writing, DUE)
    lapsing = clock.now() + timedelta(seconds=0.3)
    reserved = {"response_content": "", "citations_json": [], "query_embedding": None, "expires_at": lapsing}
    execute(writing, update(tables.response_cache).values(reserved))
    assert [ask(writing, DUE).cached for _ in range(2)] == [False, True]


def test_a_degraded_answer_is_not_cached(writing, chat_server):
    chat_server.faults.fail(CHAT, status=401)
    assert ask(writing, DUE).degraded_mode
    assert entries(writing) == []
    assert ask(writing, DUE).answer == "It is due on 24 October [1]."


@pytest.mark.parametrize("word", ["it", "can"])
def test_the_refusal_of_a_common_word_does_not_stand_for_the_acronym(make_app, word):
    app = make_app(FOOTNOTE_CHAT_MODEL="none")
    add_file(app, "terms.yaml", "acronyms:\n  IT: Information Technology\n  CAN: Controller Area Network")
    ask(app, f"what is {word}?")
    response = ask(app, f"What is {word.upper()}?")
    assert (response.status, response.cached) == ("answered", False)
