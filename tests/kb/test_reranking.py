from dataclasses import replace

import pytest

from core.answering.retrieve import Retrieval
from core.answering.understand.query import Query
from core.models.reranker import Reranker
from kb.reranking import read_contenders, read_likeliest
from tests.helpers import add_file

SECTIONS = {
    "Parking": "Staff park in the yard behind the library.",
    "Lunch": "The canteen serves lunch from noon.",
    "Printing": "The printer is on the second floor.",
    "Plants": "The plants are watered on Fridays.",
    "Laptops": "A broken laptop goes to the service desk.",
    "Visitors": "Visitors sign in at reception.",
    "Post": "Parcels are kept in the cellar.",
    "Alarm": "The fire alarm is tested monthly.",
}
PARKING = "Where do staff park?"


@pytest.fixture
def kb(app):
    add_file(app, "office.md", "".join(f"## {name}\n\n{text}\n\n" for name, text in SECTIONS.items()))
    return app.knowledge_base("default")


@pytest.fixture
def read(monkeypatch):
    """The passages that the reranker is given, however short they are."""
    monkeypatch.setattr("kb.reranking.FEW_CHARS", 0)
    texts, score = [], Reranker.score

    def watched(self, query, given):
        texts.extend(given)
        return score(self, query, given)

    monkeypatch.setattr(Reranker, "score", watched)
    return texts


def for_a_question(app, kb, question):
    return app.answer_retriever.completed(app.answer_retriever.search(kb, question))


def test_a_clear_winner_spares_reading_the_rest_which_still_follow_it(app, kb, read):
    short = for_a_question(app, kb, PARKING).hits
    assert len(read) <= 3
    read.clear()
    whole = app.retriever.search(kb, PARKING).hits
    assert len(read) == len(whole) == len(short) == len(SECTIONS)
    assert (short[0].chunk, short[0].score) == (whole[0].chunk, pytest.approx(whole[0].score, abs=0.1))
    assert all(hit.relevance < 0.01 for hit in short[1:])


def test_a_little_text_is_all_read(app, kb):
    assert for_a_question(app, kb, PARKING) == app.retriever.search(kb, PARKING)


def test_with_no_good_passage_more_are_read(app, kb, read):
    for_a_question(app, kb, "Who won the cup?")
    assert len(read) > len(SECTIONS) / 2


@pytest.mark.parametrize("reason", ["taught", "no vector"])
def test_a_passage_that_can_not_be_forecast_away_is_read(app, kb, read, reason):
    *others, last = app.retriever.search(kb, PARKING).hits
    chunk = replace(last.chunk, taught=reason == "taught")
    cosines = {hit.chunk.id: hit.similarity for hit in [*others, last][: None if chunk.taught else -1]}
    read.clear()
    read_likeliest(app.models, kb.reranker_model, PARKING, [*(hit.chunk for hit in others), chunk], cosines)
    assert any(chunk.passage.content in text for text in read)


def test_another_editions_section_is_read_although_it_has_none_of_the_questions_words(app, read):
    others = "".join(f"## {name}\n\n{text}\n\n" for name, text in list(SECTIONS.items())[:5])
    new = "New hires are on trial for their first six months."
    add_file(app, "guide-2025.md", f"{others}## Starting\n\nThe probation period is three months.")
    add_file(app, "guide-2026.md", f"{others}## Starting\n\n{new}")
    add_file(app, "notice.md", "The notice period is four weeks.")
    for_a_question(app, app.knowledge_base("default"), "How long is the probation period?")
    assert any(new in text for text in read)


def test_a_passage_with_a_phrase_of_the_question_is_read_however_far_its_vector(app, kb, read):
    hits = app.retriever.search(kb, PARKING).hits
    far = replace(
        hits[-1].chunk, passage=replace(hits[-1].chunk.passage, content="Bikes park overnight too.")
    )
    chunks = [*(hit.chunk for hit in hits[:-1]), far]
    cosines = {hit.chunk.id: hit.similarity for hit in hits} | {far.id: -1}
    for question, is_read in ((PARKING, False), ("Where do staff park overnight?", True)):
        first = read_likeliest(app.models, kb.reranker_model, question, chunks, cosines)
        found = read_contenders(app.models, kb.reranker_model, question, first)
        assert [not hit.is_forecast for hit in found if hit.chunk == far] == [is_read]


def test_of_a_follow_ups_readings_only_the_winner_is_completed(app, kb, read, monkeypatch):
    completed = []
    monkeypatch.setattr(
        app.answer_retriever, "completed", lambda results: completed.append(results) or results
    )
    query = Query("Which floor is the printer on?", rewrites=("Which floor is the cup final on?",))
    found = Retrieval(app.database, app.models, app.answer_retriever).search(kb, query)
    assert found.finding.chunk.passage.section_heading == "Printing"
    assert [results.query for results in completed] == [query.text]
