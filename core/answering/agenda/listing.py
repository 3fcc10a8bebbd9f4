"""A list of dated items as an answer, short enough for one Discord message with its sources."""

from collections.abc import Sequence
from datetime import date

from core.answering.agenda.spans import Span
from core.answers import Answer
from core.calendar.schedules import Dated
from core.calendar.timetable import Item
from core.calendar.wording import long_day, short_day
from core.language.markdown import literal
from core.language.text import counted, shorten
from core.passages import Chunk, Hit
from core.schemas import Citation

# Discord's 2,000, less the question that a command repeats and the marks that it escapes.
MESSAGE_CHARS = 1750
NAME_CHARS = 90
# What a chat shows of an excerpt, and sets around a source.
_EXCERPT_CHARS, _SOURCE_MARKS = 140, 28
_MORE_CHARS = 70
# The log-odds of a passage that was not found by likeness, but picked by its date.
_CERTAIN = 20.0


def span_in_words(span: Span) -> str:
    if span.first == span.last:
        return f"on {long_day(span.first)}"
    first = long_day(span.first)
    first = first.rpartition(" ")[0] if span.first.year == span.last.year else first
    return f"from {first} to {long_day(span.last)}"


def listed(
    lead: str, items: Sequence[Item], notes: Sequence[str], today: date, *, has_more: bool = False
) -> Answer:
    """Where not all fit, deadlines stay before other things, and those before what is on every week."""
    by_rank = sorted(items, key=lambda item: (not item.is_deadline, item.repeats))
    room = MESSAGE_CHARS - len(lead) - sum(map(len, notes))
    is_brief = _size(items, today, is_brief=False) > room
    count = len(items)
    if _size(items, today, is_brief=is_brief) > room:
        count = 1
        while _size(by_rank[: count + 1], today, is_brief=True) <= room - _MORE_CHARS:
            count += 1
    lines, citations = _lines(sorted(by_rank[:count], key=lambda item: item.order), today, is_brief=is_brief)
    if count < len(items):
        more = (
            f"{'Over ' * has_more}{len(items) - count:,} more did not fit; ask about fewer days to see them."
        )
        notes = [more, *notes]
    return Answer("\n\n".join([lead, "\n".join(lines), *(f"*{note}*" for note in notes)]), citations)


def left_out(untold: Sequence[Dated]) -> str:
    names = list(dict.fromkeys(line.chunk.filename for line in untold))
    where = literal(shorten(names[0], NAME_CHARS)) + (
        f" and {counted(len(names) - 1, 'other document')}" if names[1:] else ""
    )
    return f"I left out {counted(len(untold), 'date')} in {where}, whose year or month I can't tell."


def only_untold(untold: Sequence[Dated]) -> Answer:
    first = untold[0]
    return Answer(
        f"I have no dates to go by. {left_out(untold)[:-1]} [1]. With the year or the term in the document's"
        " title, such as “Fall 2026”, I can list them.",
        [_citation(first.chunk, first.text)],
    )


def _lines(items: Sequence[Item], today: date, *, is_brief: bool) -> tuple[list[str], list[Citation]]:
    lines: list[str] = []
    citations: list[Citation] = []
    for item in items:
        citation = _citation(item.chunk, _core(item) if is_brief else item.text)
        if citation not in citations:
            citations.append(citation)
        has_year = abs(item.first - today).days > 90
        days = short_day(item.first, year=has_year and item.first == item.last)
        days += f" – {short_day(item.last, year=has_year)}" if item.last > item.first else ""
        when = f"{days}, {literal(item.hours)}" if item.hours else days
        lines.append(
            f"- **{when}**: {literal(shorten(item.name, NAME_CHARS))} [{citations.index(citation) + 1}]"
        )
    return lines, citations


def _core(item: Item) -> str:
    """The start of its words, for a list too long to repeat each in full."""
    return shorten(item.text, 45).rstrip("…")


def _size(items: Sequence[Item], today: date, *, is_brief: bool) -> int:
    if len(items) > MESSAGE_CHARS // 20:
        return MESSAGE_CHARS + 1
    lines, citations = _lines(items, today, is_brief=is_brief)
    return sum(len(line) + 3 for line in lines) + sum(map(_source_size, citations))


def _source_size(citation: Citation) -> int:
    parts = (
        citation.source_document,
        citation.section_heading,
        citation.url,
        citation.excerpt[:_EXCERPT_CHARS],
    )
    return (
        sum(len(literal(part or "")) + (part or "").count("_") for part in parts)
        + _SOURCE_MARKS
        + len(", page 100") * bool(citation.page)
    )


def _citation(chunk: Chunk, text: str) -> Citation:
    return Hit(chunk, _CERTAIN).citation(text)
