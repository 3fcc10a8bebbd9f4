"""A list or a procedure whose items are subsections: "Step 1", "Step 2", or a heading for each concert."""

from collections.abc import Sequence
from itertools import groupby

from sqlalchemy import Connection

from core.answering.compose.quotation import CUT, Quotation, block_quote
from core.answering.compose.section import section_from
from core.answering.compose.selection import LIST_CHARS
from core.answers import Answer
from core.language.display import shown
from core.language.keywords import keywords
from core.language.question_shape import subject_of
from core.passages import Chunk, Hit
from core.store import chunks

# Passages on each side. More subsections than these make a chapter, not a list.
REACH = 30


def outline(connection: Connection, question: str, hit: Hit, room: int = LIST_CHARS) -> Answer | None:
    """None unless the question asks for what the heading above the hit's own stands for."""
    *above, own = hit.chunk.passage.headings or ("",)
    asked = set(keywords(subject_of(question)))
    # The outermost heading is the document's title.
    if len(above) < 2 or not (named := asked.intersection(keywords(above[-1]))):
        return None
    if len(named) < len(asked) / 2 or asked.intersection(keywords(own)) - named:
        return None
    return subsections(connection, hit, len(above), room)


def subsections(connection: Connection, hit: Hit, depth: int, room: int) -> Answer | None:
    """What stands under the hit's heading at that depth. None unless it has several parts."""
    found = chunks.section_of(connection, hit.chunk, REACH, depth=depth)
    parts = [list(run) for _, run in groupby(found, lambda chunk: chunk.passage.headings)]
    if len(parts) < 2 or max(abs(chunk.position - hit.chunk.position) for chunk in found) == REACH:
        return None
    texts = [_part(part, depth, whole=True) for part in parts]
    if len(_quoted(texts)) > room:
        texts = [_part(part, depth, whole=False) for part in parts]
    count = max((n for n in range(len(texts) + 1) if len(_quoted(texts[:n])) <= room - 30), default=0)
    if count < 2:
        return None
    text = _quoted(texts[:count]) + (f"\n\n*{count} of {len(parts)} sections*" if count < len(parts) else "")
    return Answer(text, [hit.citation()])


def _part(part: Sequence[Chunk], depth: int, *, whole: bool) -> str:
    """Its heading, and all of it or its first sentence."""
    section, headings = section_from(part), part[0].passage.headings
    places = section.places(range(len(section.lines)))
    text = Quotation(section, places[0], frozenset(places if whole else places[:1])).text()
    if not whole and len(places) > 1 and not text.endswith(CUT):
        text += f"\n{CUT}" if text.endswith("```") else f" {CUT}"
    if len(headings) == depth:
        return text
    heading = f"**{shown(headings[-1])}**"
    return heading if part[0].passage.content == headings[-1] else f"{heading}\n\n{text}"


def _quoted(texts: Sequence[str]) -> str:
    return block_quote("\n\n".join(texts), "[1]")
