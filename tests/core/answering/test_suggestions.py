import pytest

from core.human_answers import HumanAnswer
from core.schemas import UNKNOWN_ANSWER
from core.store import links
from tests.helpers import add_file, ask, search

FILLER = "The grounds were laid out in the last century, and the paths are kept by volunteers. "


def test_an_unsure_reply_is_unknown_and_suggests_the_closest_sections(course):
    for cached in (False, True):
        response = ask(course, "where is the midterm exam held")
        assert (response.answer, response.citations, response.cached) == (UNKNOWN_ANSWER, [], cached)
        assert 1 <= len(response.suggestions) <= 3
        assert "Midterm exam" in response.suggestions[0].excerpt
        assert 0 < response.confidence_score < 1


@pytest.mark.parametrize("question", ["Who won the 2018 World Cup?", "best pizza toppings", "asdf qwerty"])
def test_a_question_off_the_topic_gets_no_suggestion(course, question):
    response = ask(course, question)
    assert (response.status, response.suggestions, response.confidence_score) == ("unknown", [], 0)


def test_a_suggestions_excerpt_is_the_part_that_bears_on_the_question(app):
    add_file(app, "park.md", f"{FILLER * 8}Dogs stay on a lead near the pond. {FILLER * 2}")
    [suggestion] = ask(app, "what do i pay for a dog licence at the park").suggestions
    assert "Dogs stay on a lead" in suggestion.excerpt


def test_a_near_miss_of_a_taught_question_gets_it_as_a_suggestion_only(app):
    add_file(app, "bus.md", "The bus leaves at eight.")
    human_answer = HumanAnswer(
        question="What is the dose for adults?", answer="Adults take 20 ml twice a day."
    )
    taught = app.teacher.teach(app.knowledge_base("default").id, human_answer)
    response = ask(app, "What is the dose for children?")
    assert response.status == "unknown"
    assert [suggestion.source_document for suggestion in response.suggestions] == [taught.source_document]


def test_a_linked_wording_is_answered_from_the_live_document(app):
    add_file(app, "rules.md", "# Exams\n\nOne page of notes is allowed.\n\n# Labs\n\nLabs are on Fridays.")
    question, kb_id = "do i get to use a crib", app.knowledge_base("default").id
    unknown = ask(app, question)
    assert unknown.status == "unknown"
    chunk = search(app, "exam notes")[0]
    with app.database.write() as connection:
        links.create(connection, kb_id, chunk, chunk.passage.content, {unknown.interaction_id: question})
    assert "One page of notes" in ask(app, question).answer
    add_file(app, "rules.md", "# Exams\n\nTwo pages of notes are allowed.\n\n# Labs\n\nLabs are on Fridays.")
    assert "Two pages of notes" in ask(app, question).answer


def test_a_link_comes_before_a_taught_answer_to_another_wording(app):
    add_file(app, "rules.md", "# Labs\n\nHand in your lab write-up on Fridays.")
    kb_id, question = app.knowledge_base("default").id, "whats the due date for lab reports"
    app.teacher.teach(
        kb_id, HumanAnswer(question="When are lab reports due?", answer="They are due on Mondays.")
    )
    taught = ask(app, question)
    assert "Mondays" in taught.answer
    [chunk] = [chunk for chunk in search(app, question) if not chunk.taught]
    with app.database.write() as connection:
        links.create(connection, kb_id, chunk, chunk.passage.content, {taught.interaction_id: question})
    assert "Fridays" in ask(app, question).answer
