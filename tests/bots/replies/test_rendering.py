from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.discord import content
from bots.replies.layout import lay_out
from bots.replies.markdown import paragraphs
from bots.replies.splitting import split
from bots.replies.uploads import upload_status
from bots.slack import blocks
from core.jobs import FileState
from core.outcomes import Audience, Reply
from core.schemas import Citation, QueryResponse
from tests.standins import slack

FITS = [content.fits, blocks.fits]


def reply(answer, name="notes.pdf", url=None, sources=1):
    citation = Citation(
        source_document=name,
        page=3,
        chunk_id=uuid4(),
        relevance_score=1,
        chapter_id="notes",
        section_heading="Loops",
        excerpt="Loops repeat. " * 30,
        url=url,
    )
    return lay_out(
        Reply(response=QueryResponse(status="answered", answer=answer, citations=[citation] * sources))
    )


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (
            "# Title\n\n**bold**, *slanted*, ~~gone~~ and `a_b`",
            "**Title**\n\n**bold**, *slanted*, ~~gone~~ and `a_b`",
        ),
        ("1. one\n   - inner\n2. two", "1. one\n  - inner\n2. two"),
        ("[the form](https://example.org/a_(b))", "[the form](<https://example.org/a_%28b%29>)"),
        ("See https://example.org/a_b.", "See <https://example.org/a_b>."),
        (
            "[click](ftp://example.org) ![chart](https://example.org/c.png)",
            "click [chart](<https://example.org/c.png>)",
        ),
        ("| a | long |\n|---|---|\n| 10 | x |", "```\na   long\n--  ----\n10  x\n```"),
        ("````md\n```\ninner\n```\n````", "```md\n`\u200b``\ninner\n`\u200b``\n```"),
        ("\\# not a title, ||no spoiler||, <t:1:R>", "\\# not a title, \\|\\|no spoiler\\|\\|, \\<t:1:R>"),
    ],
)
def test_markdown_becomes_what_discord_renders(markdown, expected):
    assert content.content(paragraphs(markdown)) == expected


def test_markdown_becomes_slacks_rich_text():
    [block] = blocks.message(
        paragraphs("**Do** [this](https://example.org):\n\n3. a\n4. b\n\n> `c`\n\n```\nd\n```")
    )["blocks"]
    section, numbered, quote, code = block["elements"]
    assert section["elements"][0] == {"type": "text", "text": "Do", "style": {"bold": True}}
    assert section["elements"][2] == {"type": "link", "url": "https://example.org", "text": "this"}
    assert (numbered["style"], numbered["offset"], len(numbered["elements"])) == ("ordered", 2, 2)
    assert quote == {
        "type": "rich_text_quote",
        "elements": [{"type": "text", "text": "c", "style": {"code": True}}],
    }
    assert code == {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": "d"}]}


def test_a_source_shows_its_name_as_it_is_and_links_where_it_can():
    laid_out = reply("Yes [1].", "notes (v2)_final_*.pdf", "https://example.org/notes#loops")
    assert (
        "[1] [notes (v2)\\_final\\_\\*.pdf](<https://example.org/notes#loops>) › Loops, page 3"
        in content.content(laid_out)
    )
    assert "[1] notes (v2)_final_*.pdf › Loops, page 3" in slack.text_of(blocks.message(laid_out))


def test_a_models_mentions_ping_nobody_in_slack():
    message = blocks.message(reply("<!channel> @here <@U123> `<!here>`\n\n```\n<!everyone>\n```\n[1]"))
    assert (slack.pings(message), slack.previews(message)) == (set(), [])


@pytest.mark.parametrize("fits", FITS)
def test_a_long_answer_keeps_its_code_blocks_and_its_sources_whole(fits):
    short_code = "\n".join(f"x{n} = {n}" for n in range(60))
    long_code = "\n".join(f"    y{n} = {n}" for n in range(400))
    answer = (
        f"{'Some words. ' * 240}\n\n```\n{short_code}\n```\n\n```python\n{long_code}\n```\n\nDone [1][2][3]."
    )
    messages = split(reply(answer, sources=3), fits)
    assert all(map(fits, messages))
    first, *rest = [
        paragraph.text for message in messages for paragraph in message if paragraph.kind == "code"
    ]
    assert (first, "\n".join(rest)) == (short_code, long_code)
    assert all(content.content(message).count("```") % 2 == 0 for message in messages)
    assert [paragraph.text[:4] for paragraph in messages[-1][-7::2]] == ["Sour", "“Loo", "“Loo", "“Loo"]


PIECES = st.sampled_from(
    ["word ", "_*<&", "😀", "ภาษาไทย", "\n", "\n\n", "\n- ", "\n> ", "\n```\n", "**", "https://e.org/x "]
)


@pytest.mark.parametrize("fits", FITS)
@settings(derandomize=True, database=None, deadline=None, max_examples=20)
@given(pieces=st.lists(st.tuples(PIECES, st.integers(1, 400)), min_size=1, max_size=8))
def test_splitting_loses_nothing_and_every_message_fits(fits, pieces):
    whole = reply("a " + "".join(piece * times for piece, times in pieces)[:6000])
    messages = split(whole, fits)
    assert all(map(fits, messages))
    assert "".join("".join(p.text for m in messages for p in m).split()) == "".join(
        "".join(p.text for p in whole).split()
    )


@pytest.mark.parametrize("fits", FITS)
def test_the_status_of_many_files_fits_one_message_and_shows_errors_first(fits):
    files = [FileState(name=f"{'a_b' * 40}{n}.md", status="indexed", passages=1) for n in range(30)]
    files.append(FileState(name="bad.pdf", status="error", remarks=("It is corrupt.",)))
    audience = Audience(
        kb_name="default",
        is_default=True,
        channel_ids=("1" * 19,) * 20,
        platform="discord",
        elsewhere=("slack", "discord"),
    )
    status = upload_status(files, audience)
    assert fits(status)
    assert status[0].text == "⚠️ bad.pdf: error. It is corrupt."
    assert "more: " in status[-2].text


@pytest.mark.parametrize("fits", FITS)
@pytest.mark.parametrize("path", ["แบบฟอร์ม" * 30, "x" * 2100, "Python_(language)"])
def test_an_awkward_address_is_kept_whole(fits, path):
    messages = split(reply(f"See https://example.org/{path}[1]."), fits)
    assert all(map(fits, messages))
    assert len(messages) <= 3
    assert (
        "".join(p.text for m in messages for p in m)
        .replace(" ", "")
        .startswith(f"Seehttps://example.org/{path}[1].")
    )
    assert not any((span.url or "").endswith("]") for m in messages for p in m for span in p.spans)
