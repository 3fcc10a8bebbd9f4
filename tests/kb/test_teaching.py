"""Taught answers, from the form to the citation."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from bots.replies.markdown import paragraphs
from core.answering.taught import TaughtAnswers, wins
from core.errors import FootnoteError
from core.human_answers import HumanAnswer
from core.language.markdown import formatted
from core.store import documents, tables, taught
from tests.helpers import add_file, ask, rows, search
from tests.standins.openai import OpenAIStandIn

LINK = "https://chat.example/archives/C1/p1"


def teach(app, question, answer, kb="default", **fields):
    return app.teacher.teach(
        app.knowledge_base(kb, create=True).id, HumanAnswer(question=question, answer=answer, **fields)
    )


def test_a_taught_answer_outranks_the_documents_and_the_cache(course):
    assert "24 October" in ask(course, "When is homework 3 due?").answer
    teach(course, "When is homework 3 due?", "It has moved to 31 October.", author="A helper", url=LINK)
    for question in ("When is homework 3 due?", "whats the due date for hw3"):
        response = ask(course, question)
        assert response.answer == "> It has moved to 31 October. [1]"
        [citation] = response.citations
        assert (citation.source_document, citation.url) == ("Answer by A helper (1)", LINK)
        assert citation.section_heading == "When is homework 3 due?"


def test_it_keeps_out_of_questions_that_only_look_like_it(course):
    teach(course, "When is homework 3 due?", "It has moved to 31 October.")
    teach(course, "How do I borrow a laptop?", "Ask at the library desk, with your student card.")
    assert "14 November" in ask(course, "When is homework 4 due?").answer
    assert "8%" in ask(course, "How much is homework 3 worth?").answer
    assert ask(course, "How do I borrow a bicycle?").status == "unknown"


@pytest.mark.parametrize("with_document", [True, False])
def test_it_wins_only_for_the_same_question(app, with_document):
    if with_document:
        add_file(
            app,
            "guide.md",
            "# Syrup\n\nAdults take 10 ml of cough syrup. Children take 5 ml of cough syrup.\n\n"
            "# Homework 3\n\nHomework 3 is due on 24 October. It is about sorting.",
        )
    teach(app, "How much cough syrup can adults take?", "Adults take 15 ml.")
    teach(app, "When is homework 3 due?", "Homework 3 is now due on 31 October.")
    teach(app, "Where can I park a bicycle?", "In the racks by the gate.")
    answers, kb = TaughtAnswers(app.database, app.models), app.knowledge_base("default")

    def given(question):
        match = answers.closest(kb, [question])
        return bool(match) and wins(app.models, kb, match, app.retriever.search(kb, question).hits)

    same = ["hw3 deadline?", "how much cough syrup for an adult", "where do i park my bike"]
    other = [
        "How much cough syrup can children take?",
        "What is homework 3 about?",
        "What happens if my homework is late?",
        "Where can I park a car?",
    ]
    assert [question for question in same + other if given(question)] == same


def test_search_finds_a_detail_of_it_but_lets_no_near_miss_in(app):
    teach(app, "When is the picnic?", "On Friday. Bring a blanket and sunscreen.")
    assert search(app, "Do I need to bring a blanket to the picnic?")
    assert not search(app, "What is the picnic about?")
    assert not search(app, "When is the staff picnic?")


def test_it_answers_a_follow_up_and_its_half_of_a_double_question(course):
    teach(course, "When is homework 3 due?", "It has moved to 31 October.")
    ask(course, "How much is homework 3 worth?", "thread")
    assert "31 October" in ask(course, "When is it due?", "thread").answer
    both = ask(course, "When is homework 3 due, and where are the lectures?").answer
    assert "31 October" in both
    assert "Hall B" in both


def test_it_is_given_word_for_word_without_the_chat_model(make_app):
    with OpenAIStandIn() as openai:
        app = make_app(**openai.env)
        teach(app, "Which flag skips the cache?", "Pass *both* --no-cache and [2].")
        response = ask(app, "What flag do I use to skip the cache?")
        assert response.answer == "> Pass *both* --no-cache and ［2］. [1]"
        assert not openai.requests


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("**Run `a*b` now**, _then_ ~~not~~ *this*.", "Run a*b now, then not this."),
        ("See [the **map**](https://example.org/a_(b)).", "See the map."),
        ("* one\n* two", "one|two"),
        ("Run:\n```\nrm *.a *.b*\n\n_x_\n```", "Run:|rm *.a *.b*\n\n_x_"),
        (r"*.py, 2*3*4, __init__, \\host\_a_, <b>, https://x.org/_a_/b [a](javascript:b)", None),
    ],
)
def test_its_formatting_is_kept_and_what_only_looks_like_it_stays_text(typed, shown):
    assert "|".join(paragraph.text for paragraph in paragraphs(formatted(typed))) == (shown or typed)


def test_it_is_found_by_the_glossarys_other_name(app):
    add_file(app, "terms.yaml", "acronyms:\n  QBR: Quarterly Business Review")
    teach(app, "Who runs the Quarterly Business Review?", "Finance does.")
    response = ask(app, "Who runs the QBR?")
    assert (response.answer, response.confidence_score) == ("> Finance does. [1]", 0.99)


def test_editing_keeps_its_author_and_removing_blanks_what_was_cited(on_each_database, app):
    first = teach(app, "Where is the picnic?", "By the lake.", author="A helper", url=LINK)
    assert "lake" in ask(app, "Where is the picnic?").answer
    edited = teach(app, "Where is the picnic?", "On the roof.", id=first.id)
    assert (edited.number, edited.author, edited.url) == (1, "A helper", LINK)
    assert "roof" in ask(app, "Where is the picnic?").answer
    with app.database.write() as connection:
        assert documents.list_in(connection, first.kb_id) == []
        assert taught.list_in(connection, first.kb_id) == [edited]
        assert taught.remove(connection, first.kb_id, first.id) == edited
    assert ask(app, "Where is the picnic?").status == "unknown"
    assert {row.excerpt for row in rows(app, tables.citations)} == {""}
    assert rows(app, tables.chunks) == []


def test_teaching_a_question_again_corrects_it_and_a_repeat_changes_nothing(app):
    teach(app, "Where is the picnic?", "By the lake.", author="One helper")
    again = teach(app, "where's the picnic", "On the roof.", author="Another")
    revision = app.knowledge_base("default").revision
    assert teach(app, "where's the picnic", "On the roof.", author="Another") == again
    assert app.knowledge_base("default").revision == revision
    assert [row.filename for row in rows(app, tables.documents)] == ["Answer by Another (1)"]


def test_answers_at_the_same_moment_get_numbers_of_their_own(on_postgres, app):
    teach(app, "Where is room 0?", "Downstairs.")
    with ThreadPoolExecutor(3) as pool:
        answers = pool.map(lambda n: teach(app, f"Where is room {n}?", "Upstairs."), (1, 2, 3))
        assert sorted(answer.number for answer in answers) == [2, 3, 4]


def test_it_stays_in_its_knowledge_base(course):
    theirs = teach(course, "Where is the picnic?", "By the lake.", kb="other")
    assert ask(course, "Where is the picnic?").status == "unknown"
    with pytest.raises(FootnoteError, match="no such answer"):
        teach(course, "Where is the picnic?", "On the roof.", id=theirs.id)
    with course.database.write() as connection:
        assert taught.remove(connection, course.knowledge_base("default").id, theirs.id) is None
    assert "lake" in ask(course, "Where is the picnic?", kb="other").answer


def test_thai_is_not_all_alike_to_the_english_models(app):
    teach(app, "จอดรถได้ที่ไหน", "ลานจอดหลังห้องสมุด")
    assert ask(app, "จอดรถได้ที่ไหนครับ").status == "answered"
    assert ask(app, "ส่งการบ้านที่ไหน").status == "unknown"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"question": " "}, "question is empty"),
        ({"answer": "\0"}, "answer is empty"),
        ({"answer": "x" * 3001}, "3,001 characters"),
        ({"url": "javascript:alert(1)"}, "web address"),
    ],
)
def test_a_bad_answer_is_told_why(app, fields, cause):
    with pytest.raises(FootnoteError, match=cause):
        teach(app, **{"question": "Why?", "answer": "Because."} | fields)


def test_a_file_of_its_name_does_not_replace_it(app):
    answer = teach(app, "Where is the picnic?", "By the lake.")
    [result] = app.ingester.add(answer.kb_id, answer.source_document, b"Some text.")
    assert "taught answer has this name" in result.document.error
    assert "lake" in ask(app, "Where is the picnic?").answer


@pytest.mark.parametrize(
    ("first", "second"),
    [("How long does 1 MB take?", "How long does 1 Mb take?"), ("Who runs IT?", "Who runs it?")],
)
def test_questions_that_differ_in_a_telling_capital_are_two_questions(app, first, second):
    teach(app, first, "The first.")
    assert ask(app, second).status == "unknown"
    teach(app, second, "The second.")
    assert ["first" in ask(app, first).answer, "second" in ask(app, second).answer] == [True, True]
    assert teach(app, first.replace("?", "").replace("How", "how"), "Still the first.").number == 1
