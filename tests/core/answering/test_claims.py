import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.answering.verify.claims import Claim, read_reply
from core.answering.verify.declining import sounds_like_a_refusal

FIELDS = {"passage": 2, "quote": "due on Friday", "text": "It is due on Friday."}
REPLY = json.dumps({"claims": [FIELDS]})


def read(reply, sources="", cut_off=False):
    return [(claim.text, claim.passages) for claim in read_reply(reply, sources, cut_off=cut_off).claims]


@pytest.mark.parametrize(
    "reply",
    [
        REPLY,
        f"Here you go:\n```json\n{REPLY}\n```",
        f'<think>Perhaps {{"text": "Monday [1]"}}?</think>\n{REPLY}',
        f"The tag was opened in the prompt [1].</think>{REPLY}",
        json.dumps([FIELDS | {"passage": "2", "text": "It is due on Friday [7]."}]),
        REPLY[:-2] + ', {"passage": 1, "quote": "worth", "text": "It is wor',
    ],
)
def test_claims_are_found_however_the_json_is_wrapped_or_cut(reply):
    assert read_reply(reply, "", cut_off=False).claims == [
        Claim("It is due on Friday.", (2,), "due on Friday")
    ]


def test_prose_is_a_claim_for_each_sentence_and_each_marker():
    assert read("It is long. It is due on Friday.[1] Teams have four [2, 3], and labs two 【1】.") == [
        ("It is long.", ()),
        ("It is due on Friday.", (1,)),
        ("Teams have four", (2, 3)),
        (", and labs two.", (1,)),
    ]


def test_brackets_in_code_and_in_a_sources_own_index_are_not_markers():
    assert read("Use `a[1]` or items[2] [3].", sources="items[2]") == [("Use `a[1]` or `items[2]`.", (3,))]
    assert read("Run:\n```\nprint(x [1])\n```\n[2]") == [("Run:\n```\nprint(x [1])\n```", (2,))]


def test_prose_that_was_cut_off_ends_at_its_last_marker():
    assert read("It is due on Friday [1]. Late work is", cut_off=True) == [("It is due on Friday.", (1,))]
    assert read("<think>It may be Friday [1], or", cut_off=True) == []


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from([*'`\n .,[]{}"1aก\x01>', "```", "[1]", "- ", "<think>", '"text":', '"quote":', "No"])
    )
)
def test_no_reply_leaves_a_placeholder_or_an_empty_claim(pieces):
    assert all(text.strip() and "\x01" not in text for text, _ in read("".join(pieces)))


@pytest.mark.parametrize(
    "text",
    [
        "I'm sorry, but that isn't something I can answer.",
        "I couldn’t find that.",
        "The provided context does not mention a deadline.",
        "There is no information about parking.",
        "That is not covered in the provided documents.",
        "None of the passages name a teacher.",
        "ไม่พบข้อมูลนี้ในเอกสาร",
        "Lo siento, no tengo esa información.",
    ],
)
def test_a_refusal_is_recognised(text):
    assert sounds_like_a_refusal(text)


@pytest.mark.parametrize(
    "text",
    ["No, calculators are not allowed.", "Lunch is not provided.", "The document must not exceed ten pages."],
)
def test_a_negative_answer_is_no_refusal(text):
    assert not sounds_like_a_refusal(text)
