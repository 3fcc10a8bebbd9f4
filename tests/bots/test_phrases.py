import pytest

from bots import phrases
from bots.slack.text import typed_text


@pytest.mark.parametrize(
    ("typed", "question", "selected"),
    [
        ("Why does this fail?\n```python\nprint(x)\n```", "Why does this fail?", "print(x)"),
        ("```rm -rf build``` is this safe?", "is this safe?", "rm -rf build"),
        (
            "> Late work loses 10%\n> a day\nEven on weekends?",
            "Even on weekends?",
            "Late work loses 10%\na day",
        ),
        ("Is this right?\n>>> one\ntwo", "Is this right?", "one\ntwo"),
        ("> When is the exam?", "When is the exam?", None),
        ("```\nKeyError: 'x'\n```", phrases.ABOUT_SELECTION, "KeyError: 'x'"),
        ("Is 3 > 2 and `x` inline?", "Is 3 > 2 and `x` inline?", None),
    ],
)
def test_quotes_and_code_are_what_a_question_is_about(typed, question, selected):
    asked = phrases.question_from(typed)
    assert (asked.text, asked.selected_text) == (question, selected)


@pytest.mark.parametrize(
    "text", ["thanks!", "Thank you so much 🙏", ":+1:", "ok cool", "really?", "ขอบคุณครับ", "lol"]
)
def test_small_talk_is_recognised(text):
    assert phrases.is_small_talk(text)


@pytest.mark.parametrize(
    "text",
    [
        "thanks, and when is it due?",
        "what about hw 4",
        "shorter, please",
        "hi, where is the lab?",
        "สอบเมื่อไหร่ครับ",
    ],
)
def test_a_question_is_not_small_talk(text):
    assert phrases.looks_like_question(text)
    assert not phrases.is_small_talk(text)


def test_slacks_tags_and_escapes_are_undone():
    sent = "<@UBOT>: is a &lt; b &amp;amp; in <#C1|maths>, <@U2> <!here> <https://e.org|this page> <https://e.org/x>"
    assert typed_text(sent, "UBOT") == "is a < b &amp; in #maths, @someone @here this page https://e.org/x"


@pytest.mark.parametrize(
    "text",
    [
        "Will do, thanks!",
        "did that, works now",
        "Can't believe I missed that",
        "what a relief",
        "which is great",
    ],
)
def test_a_remark_is_no_question(text):
    assert not phrases.looks_like_question(text)


@pytest.mark.parametrize(
    "text", ["great depression causes", "right hand rule", "What is this?", "no late days"]
)
def test_words_of_small_talk_can_start_a_real_request(text):
    assert not phrases.is_small_talk(text)


@pytest.mark.parametrize("text", ["no I meant homework 4", "Sorry, I meant homework 4.", "ok and homework 4"])
def test_a_correction_is_a_follow_up(text):
    assert phrases.as_question(text) == "What about homework 4?"


@pytest.mark.parametrize(
    "text", ["upload", "Upload these!", "hi, can you please upload this?", "my notes, please upload"]
)
def test_telling_the_bot_to_upload_is_recognised(text):
    assert phrases.says_upload(text)


@pytest.mark.parametrize(
    "text",
    ["don't upload this", "is this the right file to upload?", "can I upload this late?", "upload failed"],
)
def test_merely_using_the_word_uploads_nothing(text):
    assert not phrases.says_upload(text)


@pytest.mark.parametrize(
    "text",
    [
        "wait what about the final",
        "hmm how about late work",
        "ugh ok where is it then",
        "hmm what is this",
        "one more thing whats the pass mark",
        "oh right how many late days do we get",
        "actually can i bring a calculator",
    ],
)
def test_a_question_may_follow_any_lead_in(text):
    assert phrases.looks_like_question(text)
    assert not phrases.is_small_talk(text)


@pytest.mark.parametrize(
    ("text", "in_doubt"),
    [
        ("wait is the final cumulative", True),
        ("sorry i forgot when is it due", True),
        ("no idea what is going on", True),
        ("i know what you mean", False),
        ("ah so thats where it is", False),
        ("funny how the weeks fly by", False),
        ("the midterm was hard", False),
        ("yeah neither do i", False),
    ],
)
def test_what_may_be_a_remark_is_no_sure_question(text, in_doubt):
    assert not phrases.looks_like_question(text)
    assert phrases.may_be_question(text) == in_doubt


PYTHON = (
    "Traceback (most recent call last):\n"
    + '  File "/srv/app/jobs/run.py", line 41, in main\n    result = load(path)\n' * 9
    + "NameError: name 'lod' is not defined. Did you mean: 'load'?"
)
JAVA = "java.lang.IllegalStateException: pool is closed" + "\n\tat org.app.Pool.take(Pool.java:88)" * 14


@pytest.mark.parametrize(
    ("before", "pasted", "after", "question"),
    [
        ("", PYTHON, "", phrases.ABOUT_SELECTION),
        ("why does run.py fail?\n", PYTHON, "", "why does run.py fail?"),
        ("I get this\n\n", JAVA, "\nany idea why", "I get this any idea why"),
        ("What is wrong? ", " ".join(PYTHON.split()), "", "What is wrong?"),
    ],
    ids=["alone", "after a question", "between words", "on one line"],
)
def test_a_long_paste_is_what_a_question_is_about(before, pasted, after, question):
    asked = phrases.question_from(before + pasted + after)
    assert (asked.text, asked.selected_text) == (question, pasted)


def test_a_long_question_in_plain_words_is_no_paste():
    assert (
        phrases.question_from("I was away last week and missed it.\n" * 20 + "What now?").selected_text
        is None
    )


@pytest.mark.parametrize(
    ("text", "informs"),
    [
        ("The exam has moved to Friday. Any questions?", True),
        ("Questions? Ask me. The lab opens at 9.", True),
        ("Is homework 2 extended? Yes, to Friday.", True),
        ("When you submit, use PDF", True),
        ("Do not use the lift", True),
        ("Slides: https://example.org/s?id=3", True),
        ("Run this:\n```\nls file?\n```", True),
        ("สอบกลางภาคเลื่อนเป็นวันศุกร์", True),
        ("Homework 2 is due on Friday, right?", False),
        ("When is it due? I heard Monday.", False),
        ("The link is broken. Where are the slides? Thanks!", False),
        ("when is the exam", False),
        ("anyone know the wifi password", False),
        ("สอบวันศุกร์ไหมครับ", False),
        ("thanks!", False),
        (":tada:", False),
    ],
)
def test_a_question_is_no_source_but_an_announcement_may_hold_one(text, informs):
    assert phrases.informs(text) == informs
