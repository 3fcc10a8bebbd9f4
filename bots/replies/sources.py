"""Where a reply's words come from, and where to look when it has none."""

import re
from collections.abc import Sequence

from bots.replies.excerpts import excerpt_line
from bots.replies.paragraphs import Paragraph, TextRun, bold, line, note, web_address
from core.answers import SOURCES_IN_FULL
from core.human_answers import TAUGHT_CHAPTER
from core.language.text import one_line, shorten
from core.schemas import Citation

NAME_CHARS = 120
CITED_CHARS = 140
# The likeliest suggestion has its whole excerpt. Three of those would not fit a Discord message.
RUNNER_UP_CHARS = 280
# A quotation may set the same words out otherwise, as it does a table's row.
_REPEATED_SHARE = 0.7


def cited(citations: Sequence[Citation], answer: Sequence[Paragraph]) -> list[Paragraph]:
    if not citations:
        return []
    quoted = _words(" ".join(paragraph.text for paragraph in answer if paragraph.quoted))
    laid_out = [line(bold("Sources" if citations[1:] else "Source"))]
    if len(citations) > SOURCES_IN_FULL:
        return laid_out + _by_file(citations)
    for number, citation in enumerate(citations, 1):
        laid_out.append(heading(f"[{number}] ", citation, attached=True))
        excerpt = excerpt_line(citation, CITED_CHARS)
        # A taught answer is given word for word.
        if excerpt and citation.chapter_id != TAUGHT_CHAPTER and not _repeats(excerpt, quoted):
            laid_out.append(note(f"“{excerpt}”", attached=True))
    return laid_out


def places_to_look(suggestions: Sequence[Citation]) -> list[Paragraph]:
    """In small type and with no quote bar, so that nobody takes them for an answer."""
    if not suggestions:
        return []
    title = "Places to look" if suggestions[1:] else "A place to look"
    laid_out = [line(bold(title), " (not an answer, only the closest I found)")]
    for number, suggestion in enumerate(suggestions, 1):
        excerpt = excerpt_line(suggestion) if number == 1 else excerpt_line(suggestion, RUNNER_UP_CHARS)
        laid_out += [heading(f"[{number}] ", suggestion, attached=True), note(excerpt, attached=True)]
    return [paragraph for paragraph in laid_out if paragraph.text]


def heading(mark: str, citation: Citation, *, attached: bool = False) -> Paragraph:
    name = TextRun(shorten(citation.source_document, NAME_CHARS), url=web_address(citation.url))
    return line(mark, name, whereabouts(citation), attached=attached)


def whereabouts(citation: Citation) -> str:
    """What follows a document's name: " › Late work, page 3"."""
    return section_mark(citation.section_heading) + (f", page {citation.page}" if citation.page else "")


def section_mark(section_heading: str | None) -> str:
    return f" › {shorten(one_line(section_heading), NAME_CHARS)}" if section_heading else ""


def _by_file(citations: Sequence[Citation]) -> list[Paragraph]:
    """A line for each: "[1–6] notes.md", or "notes.pdf: [1] page 2, [2] page 5"."""
    files: dict[str, dict[int, Citation]] = {}
    for number, citation in enumerate(citations, 1):
        files.setdefault(citation.source_document, {})[number] = citation
    laid_out = []
    for filename, own in files.items():
        first, *others = own.values()
        url = first.url.partition("#")[0] if first.url and others else first.url
        name = TextRun(shorten(filename, NAME_CHARS), url=web_address(url))
        pages: dict[int | None, list[int]] = {}
        for number, citation in own.items():
            pages.setdefault(citation.page, []).append(number)
        if len(pages) == 1:
            page = f", page {first.page}" if first.page else ""
            laid_out.append(line(f"{_marks([*own])} ", name, page, attached=True))
        else:
            places = (_marks(numbers) + (f" page {page}" if page else "") for page, numbers in pages.items())
            laid_out.append(line(name, f": {', '.join(places)}", attached=True))
    return laid_out


def _marks(numbers: Sequence[int]) -> str:
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"[{numbers[0]}–{numbers[-1]}]"
    return "".join(f"[{number}]" for number in numbers)


def _repeats(excerpt: str, quoted: set[str]) -> bool:
    """Whether the answer quotes the excerpt, or a part of it."""
    own = _words(excerpt)
    return bool(quoted) and len(own & quoted) >= _REPEATED_SHARE * min(len(own), len(quoted))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
