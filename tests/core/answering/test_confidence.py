import pytest

from core.answering.judge import signals
from core.answering.retrieve import Finding
from core.answering.understand.query import Query
from core.language.question_shape import asks_for_a_fact, names, trimmed
from core.models.pool import ModelPool
from core.models.profiles.rerankers import ENGLISH_RERANKER, OTHER_RERANKER
from core.passages import Hit
from core.store import knowledge_bases
from tests.helpers import add_file, ask, search


def test_short_casual_questions_are_answered(course):
    for question, expected in [
        ("hw3 deadline?", "24 October"),
        ("can I use a calculator in the exam", "not allowed"),
        ("what's the late policy", "loses 10%"),
        ("hey, does anyone know when office hours are? thanks!", "Tuesdays"),
        ("When is homwork 3 due?", "24 October"),
    ]:
        assert expected in ask(course, question).answer


def test_a_question_on_the_topic_that_the_passage_does_not_answer_is_refused(course):
    for question in ("Who invented binary search?", "What is the lecturer's email?", "What is ERR_CONN_42?"):
        assert ask(course, question).status == "unknown"


def test_a_passage_about_another_product_is_refused(app):
    add_file(app, "keys.md", "# Orion\n\nYou can use your own keys to encrypt the data in Orion.")
    assert ask(app, "Can I use my own keys to encrypt data in Orion?").status == "answered"
    assert ask(app, "Can I use my own keys to encrypt data in Pegasus?").status == "unknown"


def test_a_stricter_setting_answers_fewer_questions_and_with_more_confidence(course):
    questions = [
        "Who invented merge sort?",
        "how big are teams",
        "what's the late policy",
        "can i work alone",
    ]
    confidences = {}
    for level in ("loose", "normal", "strict"):
        kb_id = course.knowledge_base("default").id
        with course.database.write() as connection:
            knowledge_bases.set_refusal(connection, kb_id, level)
        responses = [ask(course, question) for question in questions]
        confidences[level] = [response.confidence_score for response in responses if response.citations]
    assert len(confidences["loose"]) > len(confidences["normal"]) > len(confidences["strict"]) > 0
    assert min(confidences["strict"]) >= 0.85


@pytest.mark.parametrize(
    "stranger",
    [
        (ModelPool, "has_span_reader", lambda *_: False),
        (ModelPool, "reranker_profile", lambda *_: OTHER_RERANKER),
    ],
)
def test_without_the_reader_or_with_an_unknown_reranker_the_score_decides(course, monkeypatch, stranger):
    monkeypatch.setattr(*stranger)
    monkeypatch.delattr(ModelPool, "span_reader")
    assert "von Neumann" in ask(course, "Who invented merge sort?").answer
    assert ask(course, "Who won the 2018 World Cup?").status == "unknown"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Hi all, can you tell me where the lab is, please?", "where the lab is?"),
        ("Good morning everyone, where is the lab?", "where is the lab?"),
        ("heyy, where is the lab?", "where is the lab?"),
        ("good morning routine for new staff?", "good morning routine for new staff?"),
        ("no late days left, what now?", "no late days left, what now?"),
        ("hello world in Python?", "hello world in Python?"),
        ("thanks!", "thanks!"),
    ],
)
def test_greetings_and_thanks_are_no_part_of_a_question(typed, meant):
    assert trimmed(typed) == meant


def test_advice_and_explanations_are_not_facts():
    assert asks_for_a_fact("In what year did the war end?")
    assert not any(map(asks_for_a_fact, ["How do I log in?", "Is it open?", "What does 404 mean?", "fees"]))


def test_names_are_told_by_their_capitals_unless_every_word_has_one():
    assert names("Does it run on Kendra or m5?") == {"kendra", "m5"}
    assert names("WHEN IS THE EXAM?") == names("When Is The Exam?") == set()


@pytest.mark.parametrize(
    ("scores", "lead"), [((7.5, 6.5), signals.MOST_LEAD), ((7.5, 2.5), 5), ((7.5, 7, 7, 7, 6.5), 1)]
)
def test_the_few_passages_of_a_short_document_are_no_rivals_if_all_answer(course, scores, lead):
    chunk = search(course, "exam")[0]
    finding = Finding(
        "متى تفتح المكتبة أبوابها؟", [Hit(chunk, score) for score in scores], ENGLISH_RERANKER.name
    )
    assert signals.of_search(course.models, Query(finding.query), finding)["lead"] == lead
