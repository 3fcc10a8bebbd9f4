"""Finds a PDF's headings: those in its outline, and those that their type marks out."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from kb.readers.pdf.layout import Line, Paragraph, Phrase, Style, Table
from kb.readers.pdf.spelling import CONTENTS_ENTRY, repaired
from kb.readers.wrapping import BULLET, LABELLED

_MAX_CHARS = 200
_MAX_BOLD_CHARS = 100
_NUMBERING = re.compile(r"^(?:(?:chapter|section|part|appendix) )?(?:[\d.]+|[a-z][\d.]*|[ivx]+\.?) ")
_SECTION_NUMBER = re.compile(r"\d+((?:\.\d+)*)\.? ")
_CAPTION = re.compile(r"(?:Figure|Fig\.|Table) \d")


@dataclass(frozen=True, slots=True)
class Bookmark:
    title: str
    level: int
    page: int
    y: float | None  # where it leads, if it says


def with_headings(
    items: list[Paragraph | Table], outline: list[Bookmark], body: Style
) -> list[Paragraph | Table]:
    by_page: dict[int, list[Paragraph | Table]] = defaultdict(list)
    for item in items:
        by_page[_first(item).page].append(item)
    # "Slide 3" and "Page 3" are bookmarks that programs make up.
    for bookmark in outline:
        if not re.fullmatch(r"(?:slide|page) \d+", bookmark.title, re.IGNORECASE):
            _place(bookmark, by_page[bookmark.page], body)
    return _with_typographic_headings([item for page in sorted(by_page) for item in by_page[page]], body)


def _first(item: Paragraph | Table) -> Line | Table:
    return item.lines[0] if isinstance(item, Paragraph) else item


def _key(text: str) -> str:
    text = re.sub(r"^slide \d+: ", "", repaired(text).casefold())
    return "".join(filter(str.isalnum, _NUMBERING.sub("", text))) or text


def _place(bookmark: Bookmark, page: list[Paragraph | Table], body: Style) -> None:
    """Mark the lines that spell the bookmark's title, or else add the title where the bookmark leads."""
    wanted = _key(bookmark.title)
    for index, item in enumerate(page):
        if isinstance(item, Table) or item.heading_level:
            continue
        for count in range(1, min(4, len(item.lines)) + 1):
            if _key(" ".join(line.text for line in item.lines[:count])) == wanted:
                rest = [replace(item, lines=item.lines[count:])] if item.lines[count:] else []
                page[index : index + 1] = [Paragraph(item.lines[:count], False, bookmark.level), *rest]
                return
    y = bookmark.y if bookmark.y is not None else float("-inf")
    index = next(
        (i for i, item in enumerate(page) if _first(item).baseline > y and not _level(item)), len(page)
    )
    line = Line((Phrase(bookmark.title, 0, 0),), y, body, bookmark.page)
    page.insert(index, Paragraph([line], False, bookmark.level))


def _level(item: Paragraph | Table) -> int:
    return item.heading_level if isinstance(item, Paragraph) else 0


def _with_typographic_headings(items: list[Paragraph | Table], body: Style) -> list[Paragraph | Table]:
    """Type ranks them; where there is an outline, they go below its section unless styled like one."""
    ranks = {
        index: _rank(item)
        for index, item in enumerate(items)
        if isinstance(item, Paragraph) and not item.heading_level and _looks_like_heading(item, body)
    }
    levels = {rank: level for level, rank in enumerate(sorted(set(ranks.values())), start=1)}
    outlined = {
        _rank(item): item.heading_level
        for item in items
        if isinstance(item, Paragraph) and item.heading_level and item.style != body
    }
    deepest = max(map(_level, items), default=0)
    return [
        replace(item, heading_level=outlined.get(ranks[index], deepest + levels[ranks[index]]))
        if index in ranks and isinstance(item, Paragraph)
        else item
        for index, item in enumerate(items)
    ]


def _rank(paragraph: Paragraph) -> tuple[int, bool, int]:
    number = _SECTION_NUMBER.match(paragraph.lines[0].text)
    return -round(paragraph.style.size), not paragraph.style.bold, number[1].count(".") if number else 0


def _looks_like_heading(paragraph: Paragraph, body: Style) -> bool:
    if len(paragraph.lines) > 3 or paragraph.lines[0].sideways:
        return False
    text, style = " ".join(line.text for line in paragraph.lines), paragraph.style
    if (
        len(text) > _MAX_CHARS
        or sum(map(str.isalpha, text)) < 2
        or BULLET.match(text)
        or _CAPTION.match(text)
    ):
        return False
    if (
        CONTENTS_ENTRY.search(text)
        or text.endswith((",", ";"))
        or (text.endswith(".") and text.count(" ") > 3)
    ):
        return False
    if style.size > 1.15 * body.size:
        return True
    stands_out = style.bold and not body.bold and style.size > 0.94 * body.size
    is_statement = LABELLED.match(text) or text.endswith(".") or text[0].islower()
    return stands_out and len(text) <= _MAX_BOLD_CHARS and not is_statement
