import pytest

from core.language.wording import ask_the_same, normalised


def test_case_spacing_and_closing_punctuation_are_normalised_away():
    assert normalised("  When is\nHOMEWORK 3 due ?! ") == normalised("when is homework 3 due")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("When is homework 3 due?", "Hi, when's the homework 3 due, please?"),
        ("What is the date of the exam?", "Can you tell me what the date for the exam is?"),
        ("Why can't I log in?", "Why cannot I log in"),
    ],
)
def test_courtesies_articles_and_contractions_make_no_other_question(first, second):
    assert ask_the_same(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("When is homework 3 due?", "When is homework 4 due?"),
        ("Are phones allowed?", "Are phones not allowed?"),
        ("Are phones allowed?", "Aren't phones allowed?"),
        ("Where is Dr Chen's office?", "Where is Dr Cheng's office?"),
        ("How do I convert CSV to JSON?", "How do I convert JSON to CSV?"),
        ("When is the exam?", "Where is the exam?"),
        ("Who is the lecturer?", "Who was the lecturer?"),
        ("Is plan A cheaper?", "Is the plan cheaper?"),
        ("What does ls -r do?", "What does ls -R do?"),
        ("Is C++ taught?", "Is C# taught?"),
        ("What is 5!", "What is 5?"),
        ("ใช้เครื่องคิดเลขได้ไหม", "ใช้เครื่องคิดเลขไม่ได้ไหม"),
    ],
)
def test_any_other_difference_does(first, second):
    assert not ask_the_same(first, second)
