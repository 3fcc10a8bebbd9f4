"""Cited lines as an answer that fits one chat message together with its sources."""

import re
from collections.abc import Sequence

from core.answers import SOURCES_IN_FULL, Answer
from core.language.display import shown
from core.language.text import one_line, shorten
from core.passages import Chunk, Hit
from core.schemas import Citation

# Discord's 2,000, less room for the question that a command repeats and for a note.
ROOM = 1850
NAME_CHARS = 60
MOST_ITEMS = 40
# Nothing was searched for, so no score says how likely a passage is to be the right one.
_CERTAIN = 10.0
_ESCAPED = re.compile(r"[\\*_~|`<@]")


def cite(chunk: Chunk, excerpt: str | None = None) -> Citation:
    return Hit(chunk, _CERTAIN).citation(excerpt)


def named(text: str, limit: int = NAME_CHARS) -> str:
    """A heading or a file's name as Markdown."""
    return one_line(shown(shorten(one_line(text), limit), links=False))


def spare(answer: Answer) -> int:
    """The characters left in its message, on the low side."""
    used = _size(answer.text.replace("**", "..").replace("\\", "")) + len("\n\n**Sources**")
    if len(answer.citations) <= SOURCES_IN_FULL:
        for citation in answer.citations:
            used += _source_size(citation) + _size((citation.section_heading or "")[:120]) + 15
            used += _size(citation.excerpt[:140]) + 8
        return ROOM - used
    by_file: dict[str, list[Citation]] = {}
    for citation in answer.citations:
        by_file.setdefault(citation.source_document, []).append(citation)
    used += sum(_source_size(first) for first, *_ in by_file.values())
    return ROOM - used - sum(17 if citation.page else 6 for citation in answer.citations)


def listing(
    lead: str, items: Sequence[tuple[str, Citation]], closing: str = "", *, total: int, numbered: bool = False
) -> Answer:
    """As many of the items as fit, and how many more there are."""

    def with_first(count: int) -> Answer:
        lines = [
            f"{f'{n}.' if numbered else '-'} {text} [{n}]" for n, (text, _) in enumerate(items[:count], 1)
        ]
        more = f"And {total - count:,} more. " * (count < total)
        text = "\n\n".join([lead, "\n".join(lines), more + closing]).strip()
        return Answer(text, [citation for _, citation in items[:count]])

    fitting = (with_first(count) for count in range(len(items), 1, -1))
    return next((answer for answer in fitting if spare(answer) >= 0), with_first(1))


def _source_size(citation: Citation) -> int:
    return _size(citation.source_document[:120]) + (len(citation.url) + 6 if citation.url else 0) + 4


def _size(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2 + len(_ESCAPED.findall(text))
