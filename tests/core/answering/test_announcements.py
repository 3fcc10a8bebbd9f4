"""A followed message that changes what the syllabus says comes first, and one that doesn't stays out."""

import os
from datetime import UTC, datetime

import pytest

from core.chats import post_name
from core.settings import read_settings
from footnote.wiring import App
from tests.helpers import add_file, ask

SYLLABUS = """# Biology 101

## Homework

Homework 1 is due on 3 March. Homework 2 is due on 17 March. Homework 3 is due on 31 March.

## Exams

The midterm is on 20 March in room 114. The final exam is on 12 May in the Great Hall.

## Office hours

Office hours are on Tuesdays from 2 to 4 pm.

## Field trip

The field trip to the marsh is on 9 April.

## Project

The project proposal is due on 24 March. The project counts for 30% of the grade.
"""
POSTS = [
    "Hi all! Several of you asked for more time. HW2 is extended to Friday. Good luck!",
    "Solutions to homework 1 are now on the course page.",
    "The midterm has moved to room 220.",
    "The field trip is cancelled because of the flood.",
    "Office hours are moving to Thursday.",
    "The project proposal deadline is pushed back by two days.",
    "Homework 3 is postponed to 4 April.",
    "Homework 3 is now due on 7 April.",
    "Remember to bring a calculator to the final exam.",
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with App(read_settings(os.environ | {"FOOTNOTE_HOME": str(tmp_path_factory.mktemp("home"))})) as app:
        for day, text in enumerate(POSTS, 1):
            add_file(app, post_name("Ada", "announcements", datetime(2026, 3, day, 9, 30, tzinfo=UTC)), text)
        add_file(app, "syllabus.md", SYLLABUS)
        yield app


@pytest.mark.parametrize(
    ("question", "in_order"),
    [
        ("When is homework 2 due?", ["extended to Friday", "17 March"]),
        ("What is the deadline for hw2?", ["extended to Friday", "17 March"]),
        ("Which room is the midterm in?", ["room 220", "room 114"]),
        ("Where is the midterm?", ["room 220", "room 114"]),
        ("When is the field trip?", ["cancelled", "9 April"]),
        ("When are office hours?", ["Thursday", "Tuesdays"]),
        ("When is the project proposal due?", ["two days", "24 March"]),
        ("When is homework 3 due?", ["7 April", "31 March"]),
    ],
)
def test_the_change_comes_first(course, question, in_order):
    answer = ask(course, question).answer.replace("*", "")
    assert all(words in answer for words in in_order), answer
    assert sorted(in_order, key=answer.index) == in_order, answer


@pytest.mark.parametrize(
    "question",
    [
        "When is homework 1 due?",
        "When is the final exam?",
        "When is the midterm?",
        "How much of the grade is the project?",
    ],
)
def test_a_message_that_changes_something_else_is_no_disagreement(course, question):
    response = ask(course, question)
    assert response.citations[0].source_document == "syllabus.md", response.answer
    assert "differ" not in response.answer
