import re

from hypothesis import given, settings
from hypothesis import strategies as st

from kb.chunking import MAX_CHARS, MAX_HEADING_CHARS, chunk_reading
from kb.readers.blocks import Block, Reading

SENTENCE = "The quick brown fox jumps over the lazy dog once more."


def chunk(*blocks, chapter_id=None):
    return chunk_reading(Reading(list(blocks), chapter_id), "notes/week-1.md")


def heading(text, level=1, **fields):
    return Block("heading", text, level=level, **fields)


def test_passages_follow_headings_and_know_their_place():
    passages = chunk(
        Block("text", "Preface."),
        heading("Syllabus", anchor="syllabus"),
        Block("text", "Welcome."),
        Block("text", "Read this."),
        heading("Exams", 2, anchor="exams"),
        Block("text", "In June."),
        heading("Labs", 2),
        Block("text", "On Fridays."),
    )
    assert [(p.content, p.chapter_id, p.headings, p.paragraph_index, p.anchor) for p in passages] == [
        ("Preface.", "week-1", (), 0, None),
        ("Welcome.\nRead this.", "Syllabus", ("Syllabus",), 1, "syllabus"),
        ("In June.", "Syllabus", ("Syllabus", "Exams"), 3, "exams"),
        ("On Fridays.", "Syllabus", ("Syllabus", "Labs"), 4, "syllabus"),
    ]


def test_the_front_matter_id_names_the_chapter():
    assert chunk(heading("Syllabus"), Block("text", "Hi."), chapter_id="intro")[0].chapter_id == "intro"


def test_a_passage_stays_on_one_page():
    passages = chunk(Block("text", "One.", page=1), Block("text", "Two.", page=2))
    assert [(p.content, p.page) for p in passages] == [("One.", 1), ("Two.", 2)]


def test_a_title_slide_is_a_passage_of_its_own():
    passages = chunk(heading("Recursion", page=1), heading("Base case", 2, page=2), Block("text", "Stop.", 2))
    assert [(p.content, p.page) for p in passages] == [("Recursion", 1), ("Stop.", 2)]


def test_a_long_paragraph_is_cut_evenly_between_sentences():
    passages = chunk(Block("text", " ".join([SENTENCE] * 20)))
    assert [p.content for p in passages] == [" ".join([SENTENCE] * 10)] * 2


def test_text_without_sentences_leaves_no_tiny_tail():
    passages = chunk(Block("text", "สวัสดีครับ" * 101))
    assert [len(p.content) > 400 for p in passages] == [True, True]


def test_rows_stay_whole():
    rows = [f"Homework: {n} | Topic: Recursion. Then trees. | Due: 14 October" for n in range(100)]
    passages = chunk(*(Block("row", row) for row in rows))
    assert [line for p in passages for line in p.content.split("\n")] == rows


def test_code_is_cut_between_lines_and_fenced_in_each_passage():
    lines = [f"    total += step({n})" for n in range(150)]
    pieces = [p.content.split("\n") for p in chunk(Block("code", "\n".join(lines)))]
    assert len(pieces) == 4
    assert all(piece[0] == piece[-1] == "```" for piece in pieces)
    assert [line for piece in pieces for line in piece[1:-1]] == lines


def test_code_that_shows_a_fence_gets_a_longer_one():
    assert chunk(Block("code", "```\nx\n```"))[0].content == "````\n```\nx\n```\n````"


_phrases = st.text("abZ7 .?|\nกำ日。😀", max_size=40)
_texts = st.lists(st.tuples(_phrases, st.integers(1, 80)), max_size=3).map(
    lambda parts: "".join(phrase * times for phrase, times in parts)
)
_bodies = st.builds(Block, st.sampled_from(["text", "row", "code"]), _texts, st.sampled_from([None, 1, 2]))
_headings = st.builds(Block, st.just("heading"), _texts, st.sampled_from([None, 1, 2]), st.integers(1, 3))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def visible(text):
    return re.sub(r"[\s`]", "", text)


@seeded
@given(st.lists(_bodies, max_size=6))
def test_every_character_is_kept_once_in_order_and_on_its_page(blocks):
    kept = [(char, p.page) for p in chunk(*blocks) for char in visible(p.content)]
    assert kept == [(char, block.page) for block in blocks for char in visible(block.text)]


@seeded
@given(st.lists(_bodies | _headings, max_size=6))
def test_passages_respect_their_bounds_and_lose_no_heading(blocks):
    passages = chunk(*blocks)
    assert all(p.content.strip() and len(p.content) <= MAX_CHARS for p in passages)
    assert all(len(title) <= MAX_HEADING_CHARS for p in passages for title in p.headings)
    contents = visible("".join(p.content for p in passages))
    titles = {visible(title) for p in passages for title in p.headings}
    assert all(visible(block.text) in contents or visible(block.text) in titles for block in blocks)
