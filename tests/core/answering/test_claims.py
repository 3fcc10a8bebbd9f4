import json
from functools import partial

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
        f"Here you go: {{'claims': [{FIELDS!r}]}} Hope that helps [1] (really).",
        'Sure! {claims: [{passage: 2, quote: "due on Friday", text: "It is due on Friday.",},]}',
        REPLY.replace(",", ""),
        f"Here it is: {json.dumps(FIELDS)}",
        f"For {{x}} # see below\n{REPLY}",
    ],
)
def test_claims_are_found_however_the_json_is_wrapped_or_cut(reply):
    assert read_reply(reply, "", cut_off=False).claims == [
        Claim("It is due on Friday.", (2,), "due on Friday")
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"quote": "write {name} here", "passage": 1, "text": "Give a name."},
        {"text": "Give a name [1].", "quote": "a name"},
        {"passage": 1, "text": "Give a name."},
    ],
)
def test_two_of_the_fields_make_it_json_after_any_preamble(fields):
    assert read(f"Sure: {json.dumps([fields])}") == [("Give a name.", (1,))]


def test_objects_in_a_row_and_quotation_marks_without_escapes_are_read_whole():
    reply = '{"passage": 1, "text": "It is marked "late", then refused."}\n{"passage": 2, "text": "Ask Ann."}'
    assert read(reply) == [('It is marked "late", then refused.', (1,)), ("Ask Ann.", (2,))]
    assert read_reply("{'claims': []}", "", cut_off=False).declined
    assert read('{"text":' * 3000) == []


@pytest.mark.parametrize("write", [json.dumps, partial(json.dumps, indent=1, ensure_ascii=False), repr])
def test_wherever_a_reply_is_cut_its_claims_are_whole_and_it_has_not_declined(write):
    claims = [
        {"passage": 1, "quote": 'a, b} and "c"', "text": 'Use `{"a": [1]}`, unless it is "late", then: no.'},
        {"text": "Late work is accepted, if it's a day late.", "quote": "late work", "passage": 12},
        {"passage": 3, "quote": ["a", "b"], "text": "ยืมได้ห้าเล่ม"},
    ]
    reply = write({"claims": claims})
    whole = read_reply(reply, "", cut_off=False).claims
    assert [claim.text for claim in whole] == [claim["text"] for claim in claims]
    # Not every server says that it has cut a reply off.
    readings = [read_reply(reply[:end], "", cut_off=False) for end in range(len(reply))]
    assert all(each.claims == whole[: len(each.claims)] and not each.declined for each in readings)
    assert {len(each.claims) for each in readings} == {0, 1, 2, 3}


def test_prose_is_a_claim_for_each_sentence_and_each_marker():
    assert read("It is long. It is due on Friday.[1] Teams have four [2, 3], and labs two 【1】.") == [
        ("It is long.", ()),
        ("It is due on Friday.", (1,)),
        ("Teams have four", (2, 3)),
        (", and labs two.", (1,)),
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Fill in the field 'quote': it is required.",
        'The form calls them "claims": one for each trip.',
        'Set `{"quote": true}` in the settings.',
        'The token holds `{"claims": ["read"]}`.',
    ],
)
def test_prose_that_names_one_of_the_fields_is_still_prose(sentence):
    assert read(f"{sentence} [1]") == [(sentence, (1,))]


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


def test_valid_json_is_not_mended():
    text = 'Print 𝑥 with `puts("\\"")`.'
    assert read(json.dumps({"claims": [{"passage": 1, "text": text}]})) == [(text, (1,))]


def test_a_quotation_mark_inside_a_claim_does_not_cut_it_short():
    text = 'The screen is 27", but only on loan.'
    assert read(f'{{"claims": [{{"text": "{text}", "passage": 1}}]}}') == [(text, (1,))]
