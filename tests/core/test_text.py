import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.language.labels import MISMATCH_PENALTY, agreement, loose_labels
from core.language.text import clean, sentences, shorten, words


def test_cleaning_drops_what_a_database_or_terminal_cannot_take():
    assert clean("a\x00b\ud800c\x1b[2J\r\nd\te") == "abc[2J\nd\te"


def test_words_keep_identifiers_whole_and_split_thai():
    assert words("ERR_CONN_42 in v2.3.1: สถานะการประจุ") == [
        "ERR_CONN_42",
        "in",
        "v2.3.1",
        "สถานะ",
        "การ",
        "ประจุ",
    ]


def test_a_title_does_not_end_a_sentence():
    assert list(sentences("Ask Dr. Hopper. She knows.")) == ["Ask Dr. Hopper. ", "She knows."]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text().map(clean), st.integers(2, 40))
def test_sentences_lose_nothing_and_shortening_keeps_its_limit(text, limit):
    assert "".join(sentences(text)) == text
    assert len(shorten(text, limit)) <= limit


@pytest.mark.parametrize(
    "spelling",
    ["Homework 3", "homework #3", "HW3", "hw_03", "Homework: 3", "homework three", "third homework"],
)
def test_a_numbered_thing_is_recognised_however_it_is_typed(spelling):
    assert loose_labels(spelling) == {"homework": {"3"}}


@pytest.mark.parametrize(
    ("passage", "agrees"),
    [
        ("Homework 3 is due soon.", True),
        ("Homeworks 1, 2 and 3 are due soon.", True),
        ("Homework 2-5 are due soon.", True),
        ("Homework 4 is due on March 3.", False),
        ("Homework 13 is due soon.", False),
    ],
)
def test_another_number_counts_against_a_passage(passage, agrees):
    score = agreement("When is homework 3 due?", passage)
    assert score > 0 if agrees else score == -MISMATCH_PENALTY


@pytest.mark.parametrize(
    ("question", "passage"),
    [
        ("Do I need Python 3?", "Install Python 3.11."),
        ("Is Python 3.12 fine?", "Any Python 3 will do."),
        ("What if I miss 3 classes?", "Miss 2 classes and you fail."),
        ("penalty to miss 3 classes", "Students who miss 2 or more fail."),
    ],
)
def test_a_quantity_or_a_finer_version_rules_nothing_out(question, passage):
    assert agreement(question, passage) == 0
    assert agreement("Do I need Python 3.12?", "Install Python 3.11.") == -MISMATCH_PENALTY
    assert agreement("where are week 3 slides", "See the week 2 slides.") == -MISMATCH_PENALTY


def test_a_passage_without_numbered_things_is_left_alone():
    assert agreement("Can homework 3 be late?", "Late homework loses 10% a day.") == 0
