"""Drops what is printed on every page: running headers and footers, page numbers and stamps."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kb.readers.pdf.layout import Line, Style

_EDGE_ROWS = 3
_NUMBER = re.compile(r"\d{1,9}")
_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(?:(?:page|p\.|seite|página|หน้า) ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of) ?\d{1,4})?[-–—\]) ]*",
    re.IGNORECASE,
)


def without_running_text(pages: list[list[Line]], body: Style) -> list[list[Line]]:
    edges = [list(_edge_lines(lines, body)) for lines in pages]
    alike: dict[tuple[object, ...], list[Line]] = defaultdict(list)
    for line in (line for lines in edges for line in lines):
        # Sorted, because left and right pages mirror each other.
        alike[(round(line.style.size), *sorted(_NUMBER.sub("0", line.text).split()))].append(line)
    running: set[Line] = set()
    for lines in alike.values():
        running.update(_running(lines, len(pages), body))
    for lines, edge in zip(pages, edges, strict=True):
        running.update(line for line in edge if _is_page_number(line, lines))
    kept = [[line for line in lines if line not in running] for lines in pages]
    # Pages that are alike throughout are content, not margins.
    return (
        [after or before if len(before) > 1 else after for before, after in zip(pages, kept, strict=True)]
        if any(kept)
        else pages
    )


def _edge_lines(lines: list[Line], body: Style) -> Iterator[Line]:
    """Lines in the few rows at the top and bottom that a gap sets apart from the rest."""
    yield from (line for line in lines if line.sideways)
    upright = [line for line in lines if not line.sideways]
    rows = sorted({round(line.baseline) for line in upright})
    apart: set[int] = set()
    for ordered in (rows, rows[::-1]):
        for count in range(1, min(_EDGE_ROWS + 1, len(rows))):
            if abs(ordered[count] - ordered[count - 1]) > 1.5 * body.size:
                apart.update(ordered[:count])
    yield from (line for line in upright if round(line.baseline) in apart)


def _running(alike: list[Line], page_count: int, body: Style) -> Iterator[Line]:
    by_height: dict[int, list[Line]] = defaultdict(list)
    for line in alike:
        by_height[round(line.baseline / 4)].append(line)
    for lines in by_height.values():
        # A title that several slides share is still their heading.
        is_title = lines[0].style.size > 1.15 * body.size and not lines[0].sideways
        pages = {line.page for line in lines}
        is_regular = len(pages) >= 0.4 * (max(pages) - min(pages) + 1)
        if not is_title and is_regular and len(pages) >= max(2, min(3, page_count)) and _counts_pages(lines):
            # What never changes may be the only place that names the document, so it is not numbered away.
            yield from lines


def _counts_pages(lines: list[Line]) -> bool:
    """Whether the lines differ by a page number at most. Other figures that change are content."""
    numbers = [set(map(int, _NUMBER.findall(line.text))) for line in lines]
    constant = set.intersection(*numbers)
    offsets = [{n - line.page for n in found - constant} for line, found in zip(lines, numbers, strict=True)]
    changing = [found for found in offsets if found]
    return not changing or bool(set.intersection(*changing))


def _is_page_number(line: Line, page: list[Line]) -> bool:
    if not _PAGE_NUMBER.fullmatch(line.text):
        return False
    others = [other.baseline for other in page if other is not line and not other.sideways]
    is_outermost = not others or not min(others) + 2 < line.baseline < max(others) - 2
    digits = _NUMBER.search(line.text)
    # A year or a total alone at the foot of a page is far from the page's own number.
    return is_outermost and (not digits or int(digits[0]) <= line.page + 2 or not line.text.isdecimal())
