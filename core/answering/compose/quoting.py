"""Answering without a chat model: the sources' own words, as a quotation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from core.answering.compose.markers import renumbered
from core.answering.compose.outline import outline, subsections
from core.answering.compose.quotation import Quotation, block_quote
from core.answering.compose.section import Section, section_from
from core.answering.compose.selection import (
    ANSWER_CHARS,
    BRIEF_CHARS,
    LIST_CHARS,
    is_brief,
    select,
    select_clause,
    size,
)
from core.answering.judge import Verdict
from core.answering.judge.reading import CloseReading
from core.answering.understand.query import Query
from core.answers import Answer
from core.chats import posted_by
from core.language.clauses import asked_clause, opening
from core.language.days import calendar_day, in_words, relative_day
from core.language.display import shown
from core.language.markdown import formatted, literal
from core.language.pieces import lines_of
from core.passages import Chunk, Hit
from core.schemas import EXCERPT_CHARS, Citation
from core.store import chunks

# How many passages on each side of the one that was found are loaded: of prose, and of a table or a list.
REACH, TABLE_REACH = 5, 200
# What the first of two passages may take of the room.
FIRST_SHARE = 0.6
EMPTY_BOX = "*☐ is a box that is not ticked.*"
DISAGREEMENT = "The sources differ. The newer comes first."


def quote(connection: Connection, verdict: Verdict, room: int = ANSWER_CHARS) -> Answer:
    query = verdict.query
    if verdict.whole:
        return joined([_entry(hit) for hit in verdict.hits])
    first, *others = verdict.readings
    if first.hit.chunk.taught and not verdict.disagree:
        return _entry(first.hit)
    if verdict.is_clause:
        return _clause(connection, verdict, room * LIST_CHARS // ANSWER_CHARS)
    is_one_list = query.intent == "several" and not verdict.disagree
    if is_one_list and (
        listed := outline(connection, verdict.wording, first.hit, room * LIST_CHARS // ANSWER_CHARS)
    ):
        return listed
    sections = [_section(connection, reading.hit.chunk) for reading in verdict.readings]
    if verdict.disagree:
        return _both_sides(query, verdict, sections)

    room = min(room, BRIEF_CHARS) if is_brief(sections[0], first, query) else room
    alone = select(sections[0], first, query, verdict.wording, room)
    answer = _cited(alone, first.hit, query)
    for second, section in zip(others, sections[1:], strict=True):
        leading = alone
        if sections[0].place_of(second.hit.chunk, second.anchor) in alone.chosen:
            continue
        if room > BRIEF_CHARS and room * FIRST_SHARE < size(alone) <= room and query.intent != "several":
            leading = select(sections[0], first, query, verdict.wording, int(room * FIRST_SHARE))
        if second.anchor.text in (place.piece.text for place in leading.chosen):
            continue
        extra = select(section, second, query, verdict.wording, max(1, room - size(leading)))
        both = joined([_cited(leading, first.hit, query), _cited(extra, second.hit, query)])
        if len(both.text) <= room and (query.intent != "several" or not extra.counts):
            answer = both
    return answer


def quote_parts(connection: Connection, verdicts: Sequence[Verdict]) -> Answer:
    """Each part's answer in turn, and a word on any part that has none."""
    sure = [v if v.disagree else replace(v, readings=v.readings[:1]) for v in verdicts if v.outcome == "sure"]
    answer = joined([quote(connection, verdict, ANSWER_CHARS // len(sure) - 2) for verdict in sure])
    return saying_so(answer, [verdict for verdict in verdicts if verdict.outcome != "sure"])


def saying_so(answer: Answer, unanswered: Sequence[Verdict]) -> Answer:
    notes = [f"*I found no answer to “{literal(part.query.text)}”*" for part in unanswered]
    return replace(answer, text="\n\n".join([answer.text, *notes]))


def joined(answers: Sequence[Answer]) -> Answer:
    """One after the other, under one numbering."""
    texts: list[str] = []
    citations: list[Citation] = []
    for answer in answers:
        if not all(_is_among(citation, citations) for citation in answer.citations):
            texts.append(renumbered(answer.text, len(citations).__add__))
            citations += answer.citations
    return Answer("\n\n".join(texts), citations)


def as_of(chunk: Chunk, words: str) -> str:
    """For a document's "tomorrow", which is not the reader's."""
    if chunk.posted_at:
        return f"*“{words}” was written on {in_words(chunk.day)}.*"
    if chunk.written_on:
        return f"*“{words}” was written in a document dated {in_words(chunk.written_on)}.*"
    return f"*“{words}” counts from when this was written, on or before {in_words(chunk.day)}.*"


def _section(connection: Connection, chunk: Chunk) -> Section:
    kinds = [line.kind for line in lines_of(chunk.passage.content)]
    reach = TABLE_REACH if "row" in kinds or set(kinds) == {"item"} else REACH
    # It may have been removed a moment ago.
    found = chunks.section_of(connection, chunk, reach + 1) or [chunk]
    near = [other for other in found if abs(other.position - chunk.position) <= reach]
    return section_from(near, goes_on=len(near) < len(found))


def _clause(connection: Connection, verdict: Verdict, room: int) -> Answer:
    [reading], asked = verdict.readings, asked_clause(verdict.wording)
    hit, heading = reading.hit, ""
    for depth, text in enumerate(hit.chunk.passage.headings, 1):
        if asked and asked.is_opened_by(opening(text, is_heading=True)):
            heading = text
            if listed := subsections(connection, hit, depth, room):
                return listed
    return _cited(select_clause(_section(connection, hit.chunk), reading, heading, room), hit, verdict.query)


def _entry(hit: Hit) -> Answer:
    """A taught answer or a glossary's entry, which is given whole."""
    text = (formatted if hit.chunk.taught else shown)(hit.chunk.passage.content)
    return Answer(block_quote(text, "[1]"), [hit.citation()])


def _both_sides(query: Query, verdict: Verdict, sections: Sequence[Section]) -> Answer:
    def side(reading: CloseReading, section: Section) -> Answer:
        chunk = reading.hit.chunk
        named = f"{literal(chunk.filename)}, {'dated' if chunk.written_on else 'added'}"
        if author := posted_by(chunk.filename):
            named = f"{literal(author)},"
        label = f"{named} {in_words(chunk.day)}:"
        room = (ANSWER_CHARS - len(DISAGREEMENT)) // len(sections) - len(label) - 4
        quoted = _cited(select(section, reading, query, verdict.wording, max(1, room)), reading.hit, query)
        return Answer(f"{label}\n{quoted.text}", quoted.citations)

    both = joined(list(map(side, verdict.readings, sections)))
    return Answer(f"{DISAGREEMENT}\n\n{both.text}", both.citations)


def _cited(quotation: Quotation, hit: Hit, query: Query) -> Answer:
    citations = list(_citations(quotation, hit))
    text = quotation.markdown("".join(f"[{number}]" for number in range(1, len(citations) + 1)))
    others = [place.piece.text for place in sorted(quotation.chosen)] if query.asks_when else []
    said = (
        [] if calendar_day(quotation.heading) else [quotation.heading, quotation.anchor.piece.text, *others]
    )
    if words := next(filter(None, map(relative_day, said)), None):
        text += f"\n\n{as_of(hit.chunk, words)}"
    if "☐" in quotation.anchor.piece.text:
        text += f"\n\n{EMPTY_BOX}"
    return Answer(text, citations, rows=len(quotation.matching))


def _citations(quotation: Quotation, hit: Hit) -> Iterator[Citation]:
    """One for each page, the anchor's first. Its excerpt is the stretch around the first place on it."""
    lines, pages = quotation.section.lines, set()
    for place in (quotation.anchor, *sorted(quotation.chosen)):
        chunk = lines[place.line].chunk
        if chunk.passage.page in pages:
            continue
        pages.add(chunk.passage.page)
        content, (start, end, _) = chunk.passage.content, place.piece
        own = sorted(other.piece for other in quotation.chosen if lines[other.line].chunk is chunk)
        for piece in own:
            if (
                piece.start >= end
                and not content[end : piece.start].strip()
                and piece.end - start <= EXCERPT_CHARS
            ):
                end = piece.end
        for piece in reversed(own):
            if (
                piece.end <= start
                and not content[piece.end : start].strip()
                and end - piece.start <= EXCERPT_CHARS
            ):
                start = piece.start
        yield Hit(chunk, hit.score).citation(content[start:end])


def _is_among(citation: Citation, cited: list[Citation]) -> bool:
    return any(citation.chunk_id == other.chunk_id and citation.excerpt in other.excerpt for other in cited)
