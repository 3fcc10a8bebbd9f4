import pytest

from tests.helpers import add_file, ask


def converse(app, *questions):
    return [ask(app, question, "thread") for question in questions][-1]


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        (["When is homework 3 due?", "How much is it worth?"], "8%"),
        (["When is homework 2 due?", "How much is it worth?"], "7%"),
        (["When is homework 3 due?", "What about homework 4?"], "14 November"),
        (["When is homework 3 due?", "And homework 1?", "How much is it worth?"], "5%"),
        (["What does binary search require?", "What is its running time?"], "O(log n)"),
        (["Who invented merge sort?", "What is its running time?"], "O(n log n)"),
        (["When is homework 3 due?", "How long does the final demo last?"], "ten minutes"),
        (["When is homework 3 due?", "What is a tuple?"], "cannot be changed"),
        (["When is homework 3 due?", "when is the team project due"], "28 November"),
        (["when is hw2 due", "and hw4?"], "14 November"),
        (["when are office hours", "where?"], "Room 314"),
        (["how long is the final demo", "does everyone have to present?"], "Every member"),
    ],
)
def test_a_question_is_read_in_its_conversation(course, questions, expected):
    assert expected in converse(course, *questions).answer


def test_a_follow_up_is_text_and_no_pattern(course):
    assert converse(course, "when is homework 3 due", "what about 4\\homework").status != "error"


def test_a_pronoun_can_mean_someone_from_the_last_answer(app):
    add_file(app, "courses.md", "CS101 is taught by Grace Hopper. CS202 is taught by Alan Turing.")
    add_file(
        app, "staff.md", "# Alan Turing\n\nHis office is Room 8.\n\n# Grace Hopper\n\nHer office is Room 314."
    )
    assert "Room 314" in converse(app, "Who teaches CS101?", "Where is her office?").answer


@pytest.mark.parametrize(
    "question",
    [
        "What is the capital of Peru?",
        "Is it raining in Paris?",
        "What about football?",
        "Who painted it?",
        "ok, thanks!",
    ],
)
def test_an_off_topic_question_after_a_good_answer_is_still_refused(course, question):
    assert converse(course, "When is homework 3 due?", question).status == "unknown"
