import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.replies.markdown import paragraphs
from core.answering.compose.selection import LIST_CHARS
from core.language.display import shown
from core.language.markdown import literal
from core.language.pieces import pieces_of
from core.schemas import UNKNOWN_ANSWER
from core.store import tables
from tests.helpers import add_file, ask, rows


def test_an_answer_is_a_quotation_with_its_page_and_section(course):
    response = ask(course, "How many nested calls does Python allow?")
    [citation] = response.citations
    assert (citation.source_document, citation.page) == ("lecture-notes.pdf", 2)
    assert (citation.chapter_id, citation.section_heading) == ("Lecture 2: Recursion", "The call stack")
    assert "about 1,000 nested calls" in citation.excerpt
    assert response.answer.replace("**", "") == f"> {citation.excerpt} [1]"
    assert "1,000**" in response.answer


@pytest.mark.parametrize(
    "question", ["Who won the 2018 World Cup?", "When is homework 7 due?", "asdf qwerty"]
)
def test_what_the_documents_do_not_say_is_unknown(course, question):
    response = ask(course, question)
    assert (response.status, response.answer, response.citations) == ("unknown", UNKNOWN_ANSWER, [])


def test_the_right_row_of_a_table_is_quoted(app):
    lines = "".join(f"| {number} | {day} March |\n" for number, day in enumerate((4, 3, 17, 24), 1))
    add_file(app, "dates.md", f"| Homework | Due |\n|---|---|\n{lines}")
    assert (
        ask(app, "When is homework 3 due?").answer.replace("**", "")
        == "> Homework: 3 · Due: 17 March [1]\n\n*1 of 4 rows*"
    )


def test_a_list_comes_with_the_sentence_that_introduces_it(app):
    add_file(
        app, "trip.md", "Bring these things on the field trip:\n\n- boots\n- a hammer\n\nThe bus is red."
    )
    assert "\n> - boots\n> - a hammer" in ask(app, "What should I bring on the field trip?").answer


def test_code_is_quoted_whole_and_the_marker_stays_outside_it(app):
    add_file(app, "setup.md", "# Setup\n\nTo install the grader, run:\n\n```\npip install grader[1]\n```\n")
    assert ask(app, "How do I install the grader?").answer.endswith(
        "> ```\n> pip install grader[1]\n> ```\n> [1]"
    )


def test_a_sources_own_references_do_not_read_as_markers(app):
    add_file(app, "paper.txt", "The Eiffel Tower was finished in 1889 [7].")
    response = ask(app, "When was the Eiffel Tower finished?")
    assert response.answer == "> The Eiffel Tower was finished in **1889** ［7］. [1]"
    assert response.citations[0].excerpt == "The Eiffel Tower was finished in 1889 [7]."


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 and __init__",
        "# not a heading",
        "<b>bold</b> &amp;",
        "[a](b)",
        "a\\b ~~c~~",
        "https://x.test/_a_",
    ],
)
def test_quoted_text_renders_as_it_was_written(text):
    [paragraph] = paragraphs(literal(text))
    assert paragraph.text == text
    assert not any(span.bold or span.italic or span.strike for span in paragraph.spans)


@pytest.mark.parametrize(("question", "cause"), [(" \n", "empty"), ("why " * 200, "799 characters")])
def test_an_empty_or_overlong_question_is_an_error_and_is_not_stored(course, question, cause):
    response = ask(course, question)
    assert response.status == "error"
    assert cause in response.error
    assert rows(course, tables.messages) == []


def test_selected_text_says_what_a_question_is_about(course):
    response = ask(course, "What does this mean?", selected_text="write failed: ERR_QUOTA_17")
    assert "over its 2 GB limit" in response.answer


def test_a_question_with_two_parts_cites_each_file_on_its_own_claim(course):
    response = ask(course, "Who invented merge sort, and how long does the final demo last?")
    first, second = response.answer.split("\n\n")
    assert "von Neumann" in first and first.endswith("[1]")
    assert "ten minutes" in second and second.endswith("[2]")
    assert [c.source_document for c in response.citations] == ["lecture-notes.pdf", "team-handbook.txt"]


def test_thai_is_quoted_around_the_answer_although_it_has_no_full_stops(app):
    filler = "นักศึกษาควรอ่านเอกสารประกอบการเรียนก่อนเข้าห้องเรียนทุกครั้ง และทบทวนบทเรียนอย่างสม่ำเสมอ "
    add_file(app, "course.md", f"{filler * 7}การสอบปลายภาคจัดขึ้นในวันที่ 10 ธันวาคม ที่หอประชุมใหญ่ {filler * 2}")
    for question in ("สอบปลายภาควันที่เท่าไร", "When is the final exam?"):
        answer = ask(app, question).answer
        assert "10 ธันวาคม" in answer
        assert len(answer) <= 500
    assert ask(app, "ใครชนะฟุตบอลโลก").status == "unknown"


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            ["การสอบปลายภาค" * 9, "It is. ", " ", "\n", "\n- ", "\n2. ", " | ", "\n```\n", "`", "word " * 60]
        ),
        max_size=30,
    )
)
def test_the_pieces_of_a_passage_are_verbatim_in_order_and_leave_nothing_out(bits):
    content = "".join(bits)
    pieces = pieces_of(content)
    assert all(piece.text == content[piece.start : piece.end] for piece in pieces)
    assert "".join("".join(piece.text for piece in pieces).split()) == "".join(content.split())


def test_a_list_that_is_too_long_says_how_much_of_it_is_shown(app):
    items = "".join(f"- Seed packet number {n}, which is kept in its own drawer\n" for n in range(60))
    add_file(app, "seeds.md", f"# Seeds\n\nThe seed library lends these seeds:\n\n{items}")
    answer = ask(app, "List all the seeds that the seed library lends").answer
    given = answer.count("Seed packet")
    assert LIST_CHARS - 100 < len(answer) <= LIST_CHARS
    assert "number 0" in answer and answer.endswith(f"*{given} of 60 items*")


def test_steps_keep_their_own_numbers_where_a_list_starts_again(app):
    add_file(
        app,
        "kiln.md",
        "To fire the kiln:\n\n1. Load it.\n    1. Shelves first.\n    2. Pots next.\n2. Close it.\n",
    )
    answer = ask(app, "How do I fire the kiln?").answer
    assert [p.number for p in paragraphs(answer) if p.kind == "item"] == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        (r"So $x^2 \le y$ and $\frac{a}{b+c}$.", "So x^2 ≤ y and a/(b+c)."),
        (r"Half is $\dfrac{a}{2b}$, and $\binom{n}{k}$.", r"Half is a/(2b), and \binom{n}{k}."),
        ("Run cat log | wc -l in $(ROOT)/$(OUT).", "Run cat log | wc -l in $(ROOT)/$(OUT)."),
        ("From $5 to $10, or $5-$10.", "From $5 to $10, or $5-$10."),
        ("A: 1 | B: `x | y`", "A: 1 · B: x | y"),
        (f"See the form (https://www.forms.example/{'a' * 60}).", "See the form (forms.example)."),
    ],
)
def test_formulas_rows_and_long_addresses_are_made_readable(text, seen):
    assert [paragraph.text for paragraph in paragraphs(shown(text))] == [seen]


def test_the_row_with_the_exact_identifier_is_quoted(app):
    sizes = [f"{family}.{size}xlarge" for family in ("c5", "c5d", "m5d") for size in (2, 9, 12, 18)]
    lines = "".join(f"| {name} | {100 + number} GB |\n" for number, name in enumerate(sizes))
    add_file(app, "machines.md", f"| Machine | Disk |\n|---|---|\n{lines}")
    assert (
        ask(app, "How big is the disk of c5d.12xlarge?").answer.replace("**", "")
        == "> Machine: c5d.12xlarge · Disk: 106 GB [1]\n\n*1 of 12 rows*"
    )
