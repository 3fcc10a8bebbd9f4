"""A document's text as a reply shows it: in a line, or in full."""

import re
from itertools import pairwise

from bots.replies.markdown import paragraphs
from bots.replies.paragraphs import Paragraph
from core.human_answers import TAUGHT_CHAPTER
from core.language.display import shown
from core.language.markdown import formatted, split_code
from core.language.text import CELL_SEPARATOR, one_line, shorten
from core.schemas import EXCERPT_CHARS, Citation

# An excerpt is cut at a space, so one that ends this near the limit was most likely cut there.
_CUT_FROM = EXCERPT_CHARS - 60
_SENTENCE_END = re.compile(r"[.!?。…][\"”')]*$")


def excerpt_line(citation: Citation, limit: int = EXCERPT_CHARS) -> str:
    text = in_a_line(citation.excerpt, taught=citation.chapter_id == TAUGHT_CHAPTER)
    was_cut = len(citation.excerpt) >= _CUT_FROM and not _SENTENCE_END.search(text)
    return shorten(text + "…" * was_cut, limit)


def in_a_line(content: str, *, taught: bool = False) -> str:
    """Plain text, in which rows and list items stay apart."""
    markdown = formatted(content) if taught else shown(_spaced(content), links=False)
    text = ""
    for paragraph in paragraphs(markdown):
        number = "" if paragraph.number is None else f"{paragraph.number}. "
        for row in filter(None, map(one_line, (number + paragraph.text).split("\n"))):
            text += (" " if not text or text[-1] in ".!?:;,。…" else "; ") + row
    return text.strip()


def in_full(content: str, *, taught: bool = False) -> list[Paragraph]:
    return paragraphs(formatted(content) if taught else shown(_spaced(content)))


def _spaced(content: str) -> str:
    """Each line of a passage is a paragraph, which Markdown wants a blank line after. Rows stay together."""
    lines = [""]
    for piece, is_code in split_code(content):
        first, *rest = [piece] if is_code else piece.split("\n")
        lines[-1:] = [lines[-1] + first, *rest]
    return lines[0] + "".join(
        ("\n" if CELL_SEPARATOR in before and CELL_SEPARATOR in text else "\n\n") + text
        for before, text in pairwise(lines)
    )
