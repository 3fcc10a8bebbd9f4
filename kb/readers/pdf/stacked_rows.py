"""Parts the rows that share one band of a ruled table, without parting a cell that merely wraps."""

import re
from bisect import bisect
from itertools import pairwise
from typing import NamedTuple

_FIGURES = re.compile(r"\d(?:[\d.,:]*\d)?")
_UNFINISHED = re.compile(r"(?:[-–,;:/&+(]|\b(?:and|or|to|of|the|for))$")
# In multiples of the type size. Rows are padded, and the lines of one cell are not.
_PADDED_STEP = 1.42
_LEVEL = 0.3


class CellLine(NamedTuple):
    text: str
    baseline: float
    size: float
    bold: bool
    room: float  # how much of the cell's width it leaves free
    first_word: float  # its width


def are_like_figures(one: str, other: str) -> bool:
    """Such as "$12" and "$120", or "Room 4" and "Room 17": two values, not one that wraps."""
    shape = _FIGURES.sub("0", one)
    return "0" in shape and shape == _FIGURES.sub("0", other) and not _UNFINISHED.search(one)


def band_rows(cells: list[list[CellLine]], is_first: bool) -> list[list[str]]:
    """A cell's lines are parted by line ends."""
    for anchor in cells:
        if len(anchor) > 1 and (rows := _rows_by(anchor, cells, is_first)):
            return rows
    return [[_text(cell) for cell in cells]]


def _rows_by(anchor: list[CellLine], cells: list[list[CellLine]], is_first: bool) -> list[list[str]] | None:
    """A row for each of the anchor's lines, if the other cells bear that out."""
    size, steps = anchor[0].size, list(pairwise(anchor))
    # Where no rule is drawn under the header, the first band holds it too.
    has_header = is_first and len(steps) > 1 and not are_like_figures(anchor[0].text, anchor[1].text)
    are_figures = all(are_like_figures(above.text, line.text) for above, line in steps[has_header:])
    are_padded = not is_first and all(b.baseline - a.baseline > _PADDED_STEP * size for a, b in steps)
    if not are_figures and not are_padded:
        return None
    cuts = [line.baseline - _LEVEL * size for line in anchor[1:]]
    parted = [
        [[line for line in cell if bisect(cuts, line.baseline) == n] for n in range(len(anchor))]
        for cell in cells
    ]
    in_step = [
        all(
            part and abs(part[0].baseline - line.baseline) < _LEVEL * size
            for part, line in zip(parts, anchor, strict=True)
        )
        and not any(_wraps(above[-1], below[0], are_figures) for above, below in pairwise(parts))
        for parts in parted
    ]
    if sum(in_step) < 2:
        return None
    first = in_step.index(True)
    columns = []
    for column, (cell, parts) in enumerate(zip(cells, parted, strict=True)):
        filled = [part for part in parts if part]
        runs_on = any(_wraps(above[-1], below[0], are_figures) for above, below in pairwise(filled))
        if not in_step[column] and (runs_on or len(filled) > 1) and not are_figures:
            return None
        is_level = all(any(abs(p[0].baseline - a.baseline) < _LEVEL * size for a in anchor) for p in filled)
        # The name of a group, and a cell that is set across the rows, hold for each of them.
        is_shared = runs_on or not is_level or (column < first and len(filled) == 1 and not has_header)
        columns.append([_text(cell if is_shared else part) for part in parts])
    return [list(row) for row in zip(*columns, strict=True)]


def _wraps(above: CellLine, line: CellLine, beside_figures: bool) -> bool:
    if are_like_figures(above.text, line.text):
        return False
    starts_lower = line.text[0].islower() and not above.text[0].islower()
    if starts_lower or line.text[0] == "(" or _UNFINISHED.search(above.text):
        return True
    # A column is made as wide as its widest value, so one word that fills it tells nothing.
    return above.room < line.first_word + above.size and not (beside_figures and " " not in above.text)


def _text(lines: list[CellLine]) -> str:
    return "\n".join(line.text for line in lines)
