"""Finds what is printed on every page: running headers and footers, page numbers and stamps."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kb.readers.pdf.layout import Line, Style

_EDGE_ROWS = 3
_NUMBER = re.compile(r"\d{1,9}")
_CONTACT = re.compile(r"@\w+\.\w|(?:\b(?:tel|phone|call)\b\D{0,8}|\+)\d[\d ()-]{6}", re.IGNORECASE)
_PAGE_WORD = r"(?:page|p\.|seite|página|หน้า)"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[( ]*(?:{_PAGE_WORD} ?)?(?:\d{{1,4}}|[ivx]{{1,5}})(?: ?(?:/|of) ?\d{{1,4}})?[-–—\]) ]*",
    re.IGNORECASE,
)


def running_lines(pages: list[list[Line]], body: Style) -> set[Line]:
    alike: dict[tuple[object, ...], list[Line]] = defaultdict(list)
    running: set[Line] = set()
    for page in pages:
        for line in _edge_lines(page, body):
            if _is_page_number(line, page) or _is_numbered_header(line, page, body):
                running.add(line)
            if _could_be_running(line, page, body):
                # Sorted, because left and right pages mirror each other.
                words = sorted(_NUMBER.sub("0", line.text).split())
                alike[round(line.style.size), *words].append(line)
    for lines in alike.values():
        for level in _by_height(lines):
            numbers = {line.page for line in level}
            is_regular = len(numbers) >= 0.4 * (max(numbers) - min(numbers) + 1)
            is_repeated = is_regular and len(numbers) >= max(2, min(3, len(pages)))
            if is_repeated and (_is_small_print(level[0], body) or _counts_pages(level)):
                running.update(level)
    # Pages that are alike throughout are content, not margins.
    return running if len(running) < sum(map(len, pages)) else set()


def contact_lines(running: set[Line]) -> list[Line]:
    """The first to give each e-mail address or phone number, which may be given nowhere else."""
    first: dict[str, Line] = {}
    for line in sorted(running, key=lambda line: (line.page, line.baseline)):
        if contact := _CONTACT.search(line.text):
            first.setdefault(contact[0], line)
    return list(first.values())


def _edge_lines(page: list[Line], body: Style) -> Iterator[Line]:
    """Lines in the few rows at the top and bottom that a gap sets apart from the rest."""
    rows = sorted({round(line.baseline) for line in page if not line.sideways})
    apart = set(rows) if len(rows) == 1 else set()
    for ordered in (rows, rows[::-1]):
        for count in range(1, min(_EDGE_ROWS + 1, len(rows))):
            if abs(ordered[count] - ordered[count - 1]) > 1.5 * body.size:
                apart.update(ordered[:count])
    return (line for line in page if line.sideways or round(line.baseline) in apart)


def _could_be_running(line: Line, page: list[Line], body: Style) -> bool:
    if line.sideways or line.style.size < 0.94 * body.size:
        return True
    # A title that several slides share is still their heading, and a sentence in body type is still content.
    is_title = line.style.size > 1.15 * body.size or (
        line.style.bold and not body.bold and len(line.text) < 20
    )
    return not is_title and not line.text.endswith((".", "?", "!")) and len(page) > 1


def _is_small_print(line: Line, body: Style) -> bool:
    """Such as a printer's job line, in which any figure may change. A footnote ends in a full stop."""
    return line.style.size < 0.8 * body.size and line.text.count(" ") > 5 and not line.text.endswith(".")


def _by_height(lines: list[Line]) -> list[list[Line]]:
    groups: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if groups and line.baseline - groups[-1][0].baseline < 4:
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _counts_pages(lines: list[Line]) -> bool:
    """Whether the lines differ by a page number at most. Other figures that change are content."""
    numbers = [[int(number) for number in _NUMBER.findall(line.text)] for line in lines]
    constant = set(numbers[0]).intersection(*numbers)
    changing = [
        [number - line.page for number in found if number not in constant]
        for line, found in zip(lines, numbers, strict=True)
    ]
    return all(len(offsets) <= 1 for offsets in changing) and len({o for each in changing for o in each}) <= 1


def _is_page_number(line: Line, page: list[Line]) -> bool:
    if not _PAGE_NUMBER.fullmatch(line.text):
        return False
    others = [other.baseline for other in page if other is not line and not other.sideways]
    is_outermost = not others or not min(others) + 2 < line.baseline < max(others) - 2
    # A year or a total alone at the foot of a page is far from the page's own number.
    digits = _NUMBER.search(line.text)
    return is_outermost and (not digits or int(digits[0]) <= line.page + 2)


def _is_numbered_header(line: Line, page: list[Line], body: Style) -> bool:
    """Books head each page with its number and the current section, which may never repeat."""
    has_number = len(line.spans) > 1 and str(line.page) in (line.spans[0].text, line.spans[-1].text)
    is_top = all(other.baseline > line.baseline for other in page if other is not line and not other.sideways)
    return has_number and is_top and line.page > 1 and line.style.size <= body.size and not line.style.bold
