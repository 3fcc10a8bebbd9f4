"""Tables that only alignment marks out, and columns of prose that were drawn line by line across the page."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from kb.readers.pdf.layout import Line, Phrase, Table
from kb.readers.pdf.spelling import CONTENTS_ENTRY
from kb.readers.pdf.stacked_rows import are_like_figures
from kb.readers.wrapping import BULLET, NUMBERED

# In multiples of the type size.
_CELL_GAP = 0.9
_GUTTER = 0.6
_ROW_STEP = 3.2

_Column = tuple[float, float]


def with_words_joined(line: Line) -> Line:
    """A span for each stretch of the line between wide gaps. A struck word is no gap."""
    groups = [[line.spans[0]]]
    gap = (1.5 if line.style.monospaced else 1) * _CELL_GAP * line.style.size
    for span in line.spans[1:]:
        last = groups[-1][-1]
        follows_marker = last is line.spans[0] and _is_marker(last.text)
        if follows_marker or max(span.left - last.right, last.left - span.right) < gap:
            groups[-1].append(span)
        else:
            groups.append([span])
    spans = (
        Phrase(
            " ".join(s.text for s in group if s.text), min(s.left for s in group), max(s.right for s in group)
        )
        for group in groups
    )
    return replace(line, spans=tuple(span for span in spans if span.text))


def with_aligned_tables(items: list[Line | Table]) -> Iterator[Line | Table]:
    index = 0
    while index < len(items):
        lines, columns = _aligned_run(items, index)
        split = sum(len(line.spans) > 1 for line in lines)
        if split < (2 if len(columns) > 2 or (lines[:1] and lines[0].style.bold) else 3):
            yield items[index]
            index += 1
            continue
        by_column = [_column_lines(lines, column) for column in columns]
        if _are_prose(by_column):
            yield from (line for column in by_column for line in column)
        elif _is_header_offset(lines):
            yield from _under_offset_header(lines[0], lines[1:])
        else:
            first = lines[0]
            rows, bold_rows = _rows(lines, columns)
            yield Table(rows, columns[0][0], columns[-1][1], first.baseline, first.page, bold_rows)
        index += len(lines)


def _is_header_offset(lines: list[Line]) -> bool:
    """A printed sheet sets its headers at the left of their cells and its figures at the right."""
    header, body = lines[0], lines[1:]
    return len(body) > 1 and all(
        header.spans[0].right < b.left and header.right < b.spans[-1].left for b in body
    )


def _under_offset_header(header: Line, body: list[Line]) -> Iterator[Line | Table]:
    columns = _merged([(span.left, span.right) for line in body for span in line.spans], header.style.size)
    rows, _ = _rows(body, columns)
    ways = [span.text for span in header.spans], header.text.split()
    labels = [names for names in ways if len(names) == len(columns)][:1]
    if not labels:
        yield header
    bold_rows = frozenset([0] if labels and header.style.bold else [])
    yield Table(labels + rows, header.left, columns[-1][1], header.baseline, header.page, bold_rows)


def _is_marker(word: str) -> bool:
    marker = BULLET.match(word + " x") or NUMBERED.match(word + " x")
    return marker is not None and marker.end() > len(word)


def _aligned_run(items: list[Line | Table], start: int) -> tuple[list[Line], list[_Column]]:
    """The lines from `start` on that leave the same gutters clear."""
    lines: list[Line] = []
    columns: list[_Column] = []
    for index in range(start, len(items)):
        line = items[index]
        if isinstance(line, Table) or line.sideways or line.style.monospaced:
            break
        if CONTENTS_ENTRY.search(line.text) and len(line.spans) < 3:
            break
        if lines and not -line.style.size < line.baseline - lines[-1].baseline < _ROW_STEP * line.style.size:
            break
        widened = _merged([*columns, *((span.left, span.right) for span in line.spans)], line.style.size)
        if len(widened) < max(2, len(columns)):
            break
        if lines and len(line.spans) == 1 and not _is_wrapped_cell(line, lines[-1], columns):
            break
        lines.append(line)
        columns = widened
    return lines, columns


def _is_wrapped_cell(line: Line, above: Line, columns: list[_Column]) -> bool:
    is_close = line.baseline - above.baseline < 1.6 * line.style.size
    return is_close and (line.left > columns[0][1] or not line.text[0].isupper())


def _merged(extents: list[_Column], size: float) -> list[_Column]:
    columns: list[_Column] = []
    for left, right in sorted(extents):
        if columns and left - columns[-1][1] < _GUTTER * size:
            columns[-1] = (columns[-1][0], max(columns[-1][1], right))
        else:
            columns.append((left, right))
    return columns


def _column_lines(lines: list[Line], column: _Column) -> list[Line]:
    parts = ((line, tuple(s for s in line.spans if column[0] <= s.left <= column[1])) for line in lines)
    return [replace(line, spans=spans) for line, spans in parts if spans]


def _are_prose(columns: list[list[Line]]) -> bool:
    """Every column has lines of several words, and many of them start in mid-sentence."""
    runs_on = [line.text[0].islower() for column in columns for line in column]
    is_wordy = all(median(line.text.count(" ") for line in column) >= 3 for column in columns)
    return is_wordy and sum(runs_on) >= 0.4 * len(runs_on)


def _rows(lines: list[Line], columns: list[_Column]) -> tuple[list[list[str]], frozenset[int]]:
    """With the indexes of the bold ones."""
    bold_rows = set()
    lefts = [left for left, _ in columns]
    rows: list[list[str]] = []
    for above, line in zip([None, *lines], lines, strict=False):
        cells = ["" for _ in columns]
        for span in line.spans:
            column = bisect(lefts, span.left) - 1
            cells[column] = f"{cells[column]} {span.text}".strip()
        is_close = above is not None and line.baseline - above.baseline < 1.6 * line.style.size
        if len(rows) > 1 and not cells[0] and _is_next_of_group(rows[-1], cells):
            rows.append([rows[-1][0], *cells[1:]])
        elif is_close and (
            not cells[0]
            or _runs_on(rows[-1], cells)
            or (not all(cells) and cells[0][0].islower() and rows[-1][0][:1].isupper())
        ):
            rows[-1] = ["\n".join(filter(None, pair)) for pair in zip(rows[-1], cells, strict=True)]
        else:
            if line.style.bold:
                bold_rows.add(len(rows))
            rows.append(cells)
    return rows, frozenset(bold_rows)


def _runs_on(above: list[str], cells: list[str]) -> bool:
    """Whether each column goes on in mid-sentence, as the cards of a slide do."""
    return all(
        cell[:1].islower() and start.count(" ") > 2 and not start[0].islower()
        for start, cell in zip(above, cells, strict=True)
    )


def _is_next_of_group(above: list[str], cells: list[str]) -> bool:
    """A row that leaves its group's name to the row above still has figures of its own."""
    is_whole = len(cells) > 2 and all(
        cell or not other for other, cell in zip(above[1:], cells[1:], strict=True)
    )
    return is_whole and sum(map(bool, cells)) > 1 and any(map(are_like_figures, above, cells))
