"""Tables whose cells are drawn with lines."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, product

from kb.readers.pdf.layout import Line, Phrase, Table
from kb.readers.pdf.rules import TOLERANCE, Rule
from kb.readers.pdf.stacked_rows import CellLine, band_rows

# More than this in one cell is a page with a frame around its columns.
_MAX_CELL_LINES = 30
_MAX_RULES = 400

_Cell = tuple[range, range]  # the rows and the columns that it covers


def with_ruled_tables(lines: list[Line], horizontal: list[Rule], vertical: list[Rule]) -> list[Line | Table]:
    """Each table takes the place of the words inside it."""
    items: list[Line | Table] = list(lines)
    if len(horizontal) + len(vertical) <= _MAX_RULES:
        for across, down in _grids(horizontal, vertical):
            items = _with_table(items, across + _undrawn_rules(lines, across, down), down)
    return items


def _grids(horizontal: list[Rule], vertical: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    groups: list[tuple[set[Rule], set[Rule]]] = []
    for rule in vertical:
        across = {
            other for other in horizontal if rule.covers(other.position) and other.covers(rule.position)
        }
        down = {rule}
        for group in [group for group in groups if group[0] & across]:
            groups.remove(group)
            across, down = across | group[0], down | group[1]
        groups.append((across, down))
    for across, down in groups:
        if across:
            yield _with_borders(across, down), _with_borders(down, across)


def _with_borders(rules: set[Rule], crossing: set[Rule]) -> list[Rule]:
    """Some tables are left open at the sides."""
    positions = [rule.position for rule in rules]
    first, last = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    edges = [edge for edge in (first, last) if all(abs(edge - other) > 2 * TOLERANCE for other in positions)]
    return [*rules, *(Rule(edge, float("-inf"), float("inf")) for edge in edges)]


def _undrawn_rules(lines: list[Line], across: list[Rule], down: list[Rule]) -> list[Rule]:
    """Where only the header is ruled off, a row begins at each line that starts anew in every column."""
    ys, xs = sorted({rule.position for rule in across}), sorted({rule.position for rule in down})
    if len(ys) != 3:
        return []
    rules = []
    for line in lines:
        spans = [span for span in line.spans if xs[0] < (span.left + span.right) / 2 < xs[-1]]
        columns = {bisect(xs, (span.left + span.right) / 2) for span in spans}
        is_whole_row = bool(spans) and len(columns) == len(xs) - 1 and not spans[0].text[:1].islower()
        if is_whole_row and ys[1] < line.baseline - line.style.size and line.baseline < ys[2]:
            rules.append(Rule(line.baseline - line.style.size, xs[0], xs[-1]))
    return rules


def _with_table(items: list[Line | Table], across: list[Rule], down: list[Rule]) -> list[Line | Table]:
    ys, xs = sorted({rule.position for rule in across}), sorted({rule.position for rule in down})
    if len(ys) < 3 or len(xs) < 3:
        return items
    cells: dict[_Cell, list[tuple[Line, Phrase]]] = defaultdict(list)
    rest: list[Line | Table] = []
    place = None
    for item in items:
        if isinstance(item, Table) or item.sideways or not ys[0] < _middle(item) < ys[-1]:
            rest.append(item)
            continue
        y, outside = _middle(item), []
        for span in item.spans:
            x = (span.left + span.right) / 2
            if not xs[0] < x < xs[-1]:
                outside.append(span)
            elif span.text:
                cells[_extent(y, ys, across, x), _extent(x, xs, down, y)].append((item, span))
                place = len(rest) if place is None else place
        if any(span.text for span in outside):
            rest.append(replace(item, spans=tuple(outside)))
    if place is None or not (table := _table(cells, xs, ys)):
        return items
    return [*rest[:place], table, *rest[place:]]


def _middle(line: Line) -> float:
    return line.baseline - 0.3 * line.style.size


def _extent(point: float, positions: list[float], rules: list[Rule], along: float) -> range:
    """The rows or columns between the nearest rules on each side. A merged cell has several."""
    present = {rule.position for rule in rules if rule.covers(along)}
    end = bisect(positions, point)
    start = end - 1
    while start > 0 and positions[start] not in present:
        start -= 1
    while end < len(positions) - 1 and positions[end] not in present:
        end += 1
    return range(start, end)


def _table(cells: dict[_Cell, list[tuple[Line, Phrase]]], xs: list[float], ys: list[float]) -> Table | None:
    bands: list[list[list[CellLine]]] = [[[] for _ in xs[1:]] for _ in ys[1:]]
    for (covered_rows, covered_columns), words in cells.items():
        width = xs[covered_columns.stop] - xs[covered_columns.start]
        lines = [_cell_line(line, [s for _, s in run], width) for line, run in groupby(words, lambda w: w[0])]
        if len(lines) > _MAX_CELL_LINES:
            return None
        if len(covered_rows) > 1:
            # It stands across the rows, level with none of them.
            lines = [lines[0]._replace(text="\n".join(line.text for line in lines), baseline=float("-inf"))]
        for row, column in product(covered_rows, covered_columns):
            bands[row][column] += lines
    rows: list[list[str]] = []
    bold_rows = set()
    for band in filter(any, bands):
        if all(line.bold for cell in band for line in cell):
            bold_rows.add(len(rows))
        rows += band_rows(band, is_first=not rows)
    if sum(len(set(filter(None, row))) > 1 for row in rows) < 2:
        return None
    top = min(covered.start for covered, _ in cells)
    first_row = [line for (covered, _), words in cells.items() if covered.start == top for line, _ in words]
    return Table(rows, xs[0], xs[-1], first_row[0].baseline, first_row[0].page, frozenset(bold_rows))


def _cell_line(line: Line, spans: list[Phrase], width: float) -> CellLine:
    room = width - (spans[-1].right - spans[0].left)
    text = " ".join(span.text for span in spans)
    return CellLine(
        text, line.baseline, line.style.size, line.style.bold, room, spans[0].right - spans[0].left
    )
