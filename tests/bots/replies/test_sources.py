"""Quotations, and what stands under them."""

from uuid import uuid4

import pytest

from bots.discord.content import content
from bots.replies.excerpts import excerpt_line, in_full
from bots.replies.markdown import paragraphs
from bots.replies.plain import plain_text
from bots.replies.sources import cited
from bots.slack import blocks
from core.passages import Chunk, Hit, Passage

QUOTE = (
    "> **Deploying**\n>\n> Run **the `ship` task**:\n>\n> 1. Build\n> 3. Push\n>\n> ```sh\n> a | b\n> ```\n\n"
    "> From another source"
)


def citation(text):
    return Hit(Chunk(uuid4(), "notes.md", None, Passage(text, "notes", (), None, 0)), 0).citation()


def test_a_quote_keeps_one_bar_and_the_next_has_its_own():
    assert content(paragraphs(QUOTE)) == (
        "> **Deploying**\n> \n> Run **the `ship` task**:\n> 1. Build\n> 2. Push\n> \n"
        "> ```sh\n> a | b\n> ```\n\n"
        "> From another source"
    )
    [block] = blocks.message(paragraphs(QUOTE))["blocks"]
    assert [(each["type"].removeprefix("rich_text_"), each.get("border")) for each in block["elements"]] == [
        ("quote", None),
        ("list", 1),
        ("preformatted", 1),
        ("quote", None),
    ]


@pytest.mark.parametrize(
    ("answer", "has_excerpt"),
    [
        ("> The fee is **20 euros** a month. [1]", False),
        ("> … **20 euros** a month … [1]", False),
        ("The fee is 20 euros a month. [1]", True),
        ("> Lockers are on the second floor. [1]", True),
    ],
)
def test_a_source_leaves_out_only_what_the_answer_quotes(answer, has_excerpt):
    source = cited([citation("The fee is 20 euros a month. Pay at the desk.")], paragraphs(answer))
    assert ("The fee" in plain_text(source)) == has_excerpt


def test_an_excerpt_reads_as_text_and_shows_its_cut():
    address = "https://example.org/" + "long/" * 20
    raw = "Item: Pen | Cost: $2\nItem: Ink | Cost: $5\n"
    raw += f"It is $\\frac{{1}}{{2}}$, see the form ({address}) or {address}"
    assert excerpt_line(citation(raw)) == (
        "Item: Pen · Cost: $2; Item: Ink · Cost: $5; It is 1/2, see the form or example.org"
    )
    assert excerpt_line(citation("word " * 200)).endswith("word…")


def test_a_passage_in_full_keeps_its_lists_and_code():
    shown = in_full("Steps:\n- One\n  - Inner\nThen *this*:\n```\nps | grep x\n\nexit\n```\nDone.")
    assert [(each.kind, each.depth, each.text) for each in shown] == [
        ("text", 0, "Steps:"),
        ("item", 0, "One"),
        ("item", 1, "Inner"),
        ("text", 0, "Then *this*:"),
        ("code", 0, "ps | grep x\n\nexit"),
        ("text", 0, "Done."),
    ]


def test_emphasis_too_deep_to_follow_stays_text():
    starry = f"{'*' * 3000}deep{'*' * 3000}"
    assert plain_text(paragraphs(starry)) == starry


def test_many_sources_take_a_line_for_each_file():
    on_pages = [
        citation("Text.").model_copy(update={"source_document": "a.pdf", "page": n}) for n in (2, 2, 5)
    ]
    laid_out = cited([*[citation("Text.")] * 3, *on_pages], [])
    assert plain_text(laid_out) == "Sources\n[1–3] notes.md\na.pdf: [4][5] page 2, [6] page 5"
