import pytest

from core.paraphrases.conflicts import conflict


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("When is quiz 2?", "When is quiz 5?"),
        ("What do those over 60 pay?", "What do those over 18 pay?"),
        ("What should I wear?", "What should I not wear?"),
        ("When is the picnic?", "Where is the picnic?"),
        ("How do I order toner?", "Who orders toner?"),
        ("Can I bring a friend to the picnic?", "When is the picnic?"),
        ("What does max_rows do?", "What does max_cols do?"),
        ("Is the pool open on Saturday?", "Is the pool open on Sunday?"),
        ("How do I import contacts?", "How do I export contacts?"),
        ("How do I lock the door?", "How do I unlock the door?"),
        ("Is there a bus from Leeds to York?", "Is there a bus from York to Leeds?"),
        ("Which parts are covered?", "Which parts are not covered?"),
        ("สอบกลางภาคเมื่อไหร่", "สอบกลางภาคที่ไหน"),
    ],
)
def test_these_ask_different_things(first, second):
    assert conflict(first, second)
    assert conflict(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("When is quiz 2?", "What day is the second quiz?"),
        ("Where do I order toner?", "How do I order toner?"),
        ("When does the pool open?", "When does swimming start?"),
        ("How do I log in?", "Why can't I log in?"),
        ("What do I do when I lose my badge?", "Where do I report a lost badge?"),
    ],
)
def test_nothing_rules_these_out(first, second):
    assert not conflict(first, second)
