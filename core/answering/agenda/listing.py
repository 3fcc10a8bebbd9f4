"""A list of dated items as an answer, short enough for one Discord message with its sources."""

from collections.abc import Sequence
from datetime import date

from core.answering.agenda.spans import DateRange
from core.answers import SOURCES_IN_FULL, Answer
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
MOST_LINES = 25
# What a chat shows of an excerpt, and sets around a source.
_EXCERPT_CHARS, _SOURCE_MARKS, _LINE_MARKS = 140, 28, 4
_MORE_CHARS = 70
# The log-odds of a passage that was not found by likeness, but picked by its date.
_CERTAIN = 20.0


def span_in_words(span: DateRange) -> str:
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
    fitting = (
        count
        for count in range(min(len(items), MOST_LINES), 1, -1)
        if _size(by_rank[:count], today) <= room - _MORE_CHARS * (count < len(items))
    )
    count = next(fitting, 1)
    lines, citations = _lines(sorted(by_rank[:count], key=lambda item: item.order), today)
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


def _lines(items: Sequence[Item], today: date) -> tuple[list[str], list[Citation]]:
    lines: list[str] = []
    citations: list[Citation] = []
    for item in items:
        citation = _citation(item.chunk, item.text)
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


def _size(items: Sequence[Item], today: date) -> int:
    lines, citations = _lines(items, today)
    shown = [f"{each.source_document}{each.url or ''}" for each in citations]
    if len(citations) > SOURCES_IN_FULL:
        # Each file is named once, with its numbers and pages.
        shown = [*{each.source_document: text for each, text in zip(citations, shown, strict=True)}.values()]
        marks = sum(len("[10] page 100, " if each.page else "[10]") for each in citations)
    else:
        shown += [f"{each.section_heading or ''}{each.excerpt[:_EXCERPT_CHARS]}" for each in citations]
        marks = _SOURCE_MARKS * len(citations)
    # Discord wants a backslash before every underscore.
    texts = [*lines, *map(literal, shown)]
    return marks + sum(len(text) + text.count("_") + _LINE_MARKS for text in texts)


def _citation(chunk: Chunk, text: str) -> Citation:
    return Hit(chunk, _CERTAIN).citation(text)
