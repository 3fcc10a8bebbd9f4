"""The order in which a person reads the shapes on a slide, so that each heading stays with its own text."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, pairwise
from statistics import fmean
from typing import TypeAlias

from core.language.text import CELL_SEPARATOR
from kb.readers.office.cards import Part, headed
from kb.readers.office.flow import Cell, Paragraph, Table
from kb.readers.office.shapes import SLACK, Box, Shape, around

# Comparing each shape with each other one is slow, and a slide with more is a drawing, not a set of cards.
_MAX_SHAPES = 300
# Of `_contrast`, where a change of weight or of type size counts 1.
_SLIGHT = 0.25


Row: TypeAlias = list[list[Shape]]


def arranged(shapes: list[Shape]) -> Iterator[Part]:
    yield from _parts(_units(shapes), is_card=False)
    # A picture behind or between the text would hide the gaps that show its columns.
    yield Part([line for picture in _pictures(shapes) for line in picture.lines])


def evident_title(shapes: list[Shape]) -> Shape | None:
    """Where the title is an ordinary text box: one short line above all else, in the largest type."""
    top, *rest = _split(filter(_has_content, shapes), Box.down) or [[]]
    if len(top) != 1 or len(top[0].lines) != 1 or not rest or not top[0].lines[0].could_be_heading:
        return None
    sizes = (line.size for band in rest for shape in band for line in shape.lines)
    return top[0] if top[0].lines[0].size > max(sizes, default=18) and not top[0].is_picture else None


def _pictures(shapes: list[Shape]) -> Iterator[Shape]:
    for shape in shapes:
        yield from [shape] if shape.is_picture else _pictures(shape.members)


def _has_content(shape: Shape) -> bool:
    return bool(shape.members or shape.cards or shape.lines or any(isinstance(i, Table) for i in shape.items))


def _units(shapes: list[Shape]) -> list[Shape]:
    """The shapes that say something, with those that are grouped or drawn on one panel made into one."""
    loose: list[Shape] = []
    for shape in shapes:
        members = _units(shape.members) if shape.members else []
        if _belong_together(members):
            loose.append(Shape(around(members), members=members))
        else:
            loose += members if shape.members else [shape]
    units = [shape for shape in loose if _has_content(shape) and not shape.is_picture]
    if len(loose) > _MAX_SHAPES:
        return units
    panels = (shape for shape in loose if shape.is_picture or not _has_content(shape))
    for panel in sorted(panels, key=lambda shape: shape.box.width * shape.box.height):
        held = [shape for shape in units if panel.box.holds(shape.box)]
        if len(held) < len(units) and _belong_together(held):
            units = [*(shape for shape in units if shape not in held), Shape(panel.box, members=held)]
    return units


def _belong_together(shapes: list[Shape]) -> bool:
    """A row of headings, or a column of labels, may be grouped too, but belongs with the text next to it."""
    if len(shapes) < 2:
        return False
    if len(_split(shapes, Box.down)) == 1:
        return any(_change_of_type(one, other) for one, other in pairwise(shapes))
    return len(shapes) == 2 or any(_contrast([one], [other]) > 1 for one, other in pairwise(shapes))


def _split(shapes: Iterable[Shape], extent: Callable[[Box], tuple[float, float]]) -> list[list[Shape]]:
    """Into columns or bands, at each gap that runs all the way through."""
    groups: list[list[Shape]] = []
    reach = -math.inf
    for shape in sorted(shapes, key=lambda shape: extent(shape.box)):
        start, end = extent(shape.box)
        if start > reach:
            groups.append([])
        groups[-1].append(shape)
        reach = max(reach, end)
    return groups


def _parts(shapes: list[Shape], *, is_card: bool) -> Iterator[Part]:
    stack: list[Shape] = []
    for rows in _grids(shapes):
        if len(rows[0]) == 1:
            stack += _top_down(rows[0][0])
            continue
        yield from _stack_parts(stack, is_card=is_card)
        stack = []
        yield from _grid_parts(rows)
    yield from _stack_parts(stack, is_card=is_card)


def _top_down(shapes: list[Shape]) -> list[Shape]:
    """By their middles, so that a heading laid over the top of a card comes before the card's own text."""
    return sorted(shapes, key=lambda shape: (shape.box.top + shape.box.bottom, shape.box.left))


def _grids(shapes: list[Shape]) -> Iterator[list[Row]]:
    """Each run of bands that share their columns, as rows of cells."""
    bands = _split(shapes, Box.down)
    start = 0
    while start < len(bands):
        end = _grid_end(bands, start) if len(shapes) <= _MAX_SHAPES else start + 1
        columns = _split(chain(*bands[start:end]), Box.across)
        yield [
            [[s for s in column if s in band] for column in columns] for band in map(set, bands[start:end])
        ]
        start = end


def _grid_end(bands: list[list[Shape]], start: int) -> int:
    def columns(first: int, last: int) -> int:
        return len(_split(chain(*bands[first : last + 1]), Box.across))

    def gap(above: int) -> float:
        return around(bands[above + 1]).top - around(bands[above]).bottom

    count = columns(start, start)
    for end in range(start + 1, len(bands)):
        if count == 1 or _is_footer(bands[start:end], bands[end:]):
            return end
        before, count = count, columns(start, end)
        if count < max(before, columns(end, end)):
            # Short headings may fit the columns above them, though their texts don't.
            heads_next = end - start > 2 and columns(end - 1, end) == columns(end - 1, end - 1)
            return end - (heads_next and gap(end - 1) < gap(end - 2))
    return len(bands)


def _is_footer(above: list[list[Shape]], rest: list[list[Shape]]) -> bool:
    """A line set apart under the columns is about them all, even if it is as short as one is wide."""
    *gaps, last = (around(below).top - around(band).bottom for band, below in pairwise([*above, rest[0]]))
    is_list = bool(gaps) and all(len(shape.lines) == 1 for shape in above[-1])
    spacing = max(gaps[-1], 0) if is_list else 0
    return all(len(band) == 1 for band in rest) and last > 1.5 * spacing + 2 * SLACK


def _grid_parts(rows: list[Row]) -> Iterator[Part]:
    if len(rows) > 1 and _is_table(rows):
        cells = [[Cell(place, cell[0].items) for place, cell in enumerate(row) if cell] for row in rows]
        yield Part([Table(cells, header_rows=1)])
    elif period := _period(rows):
        for left in range(0, len(rows[0]), period):
            yield from _parts(
                [s for row in rows for cell in row[left : left + period] for s in cell], is_card=True
            )
    elif len(rows) > 1 and _reads_across(rows):
        labelled: list[list[Row]] = []
        for row in rows:
            if row[0] or not labelled:
                labelled.append([])
            labelled[-1].append(row)
        for group in labelled:
            yield from _row_parts([_top_down([*chain(*column)]) for column in zip(*group, strict=True)])
    else:
        for tier in _tiers(rows):
            for column in zip(*tier, strict=True):
                yield from _parts([*chain(*column)], is_card=True)


def _period(rows: list[Row]) -> int | None:
    """How many columns each card takes, where that is several: a number, say, and the text beside it."""
    tops = rows[0]

    def unlikeness(step: int) -> float:
        return fmean(_contrast(*pair) for pair in zip(tops, tops[step:], strict=False))

    steps = [step for step in (2, 3) if all(tops) and len(tops) > step and len(tops) % step == 0]
    return next((step for step in steps if unlikeness(step) + 2 * _SLIGHT < unlikeness(1) / 2), None)


def _row_parts(row: Row) -> Iterator[Part]:
    shapes = [*chain(*row)]
    if len(shapes) > 1 and all(len(cell) < 2 for cell in row) and all(len(s.lines) == 1 for s in shapes):
        separator = ": " if len(shapes) == 2 else CELL_SEPARATOR
        yield Part([Paragraph(separator.join(shape.lines[0].shown.removesuffix(":") for shape in shapes))])
    else:
        yield from _stack_parts(shapes, is_card=True)


def _is_table(rows: list[Row]) -> bool:
    """Text boxes laid out as one: a first row that stands out, over rows that are alike."""
    cells = [cell for row in rows for cell in row]
    if len(rows) < 3 or not all(len(cell) == 1 and len(cell[0].lines) == 1 for cell in cells[1:]):
        return False
    if len(cells[0]) > 1 or any(cell[0].lines[0].label for cell in cells[1:]):
        return False
    changes = [
        [_change_of_type(above[0], below[0]) for above, below in zip(*pair, strict=True) if above]
        for pair in pairwise(rows)
    ]
    return all(changes[0][1:]) and bool(changes[0][-1]) and not any(map(any, changes[1:]))


def _reads_across(rows: list[Row]) -> bool:
    """Parallel things look alike, and a heading differs from its text. Failing that, the gaps tell."""
    beside = [pair for row in rows for pair in pairwise(row) if all(pair)]
    under = [pair for column in zip(*rows, strict=True) for pair in pairwise(column) if all(pair)]
    if not beside or not under:
        return False
    lead = fmean(_contrast(*pair) for pair in beside) - fmean(_contrast(*pair) for pair in under)
    if abs(lead) > _SLIGHT:
        return lead > 0
    gap_beside = min(around(right).left - around(left).right for left, right in beside)
    return gap_beside < min(around(below).top - around(above).bottom for above, below in under) - SLACK


def _tiers(rows: list[Row]) -> Iterator[list[Row]]:
    """A grid of cards starts again wherever a row looks like the first."""

    def from_first(row: Row) -> float:
        pairs = [pair for pair in zip(rows[0], row, strict=True) if all(pair)]
        return fmean(_contrast(*pair) for pair in pairs) if pairs else math.inf

    start = 0
    for index in range(1, len(rows)):
        are_whole_cards = all(
            len(cell) == 1 and (cell[0].members or len(cell[0].lines) > 1)
            for cell in (*rows[index - 1], *rows[index])
            if cell
        )
        if (are_whole_cards and from_first(rows[index]) < 1) or (
            index - start > 1 and from_first(rows[index]) < from_first(rows[index - 1]) / 2 < math.inf
        ):
            yield rows[start:index]
            start = index
    yield rows[start:]


def _change_of_type(one: Shape, other: Shape) -> int:
    if not one.lines or not other.lines:
        return 0
    first, second = one.lines[0], other.lines[0]
    return (
        (first.bold != second.bold) + (first.size != second.size) + (bool(first.label) != bool(second.label))
    )


def _contrast(one: list[Shape], other: list[Shape]) -> float:
    """How unlike two cells look, in their type, the length of their text and their size."""

    def apart(first: float, second: float) -> float:
        return min(abs(math.log2(max(first, 1) / max(second, 1))), 2) / 2

    lengths = (sum(len(line.text) for shape in cell for line in shape.lines) for cell in (one, other))
    first, second = around(one), around(other)
    sizes = apart(first.width, second.width) + apart(first.height, second.height)
    return _change_of_type(one[0], other[0]) + apart(*lengths) + sizes


def _stack_parts(shapes: list[Shape], *, is_card: bool) -> Iterator[Part]:
    for is_compound, run in groupby(shapes, key=lambda shape: bool(shape.members or shape.cards)):
        if is_compound:
            for shape in run:
                yield from _parts(shape.members, is_card=True)
                for first, *rest in shape.cards:
                    yield Part([*rest], first) if rest and first.text else Part([first, *rest])
        elif is_card:
            for cluster in _clusters(list(run)):
                yield from headed(cluster)
        else:
            yield Part([item for shape in run for item in shape.items])


def _clusters(shapes: list[Shape]) -> Iterator[list[Shape]]:
    """Cards in one column stand further apart than the lines of each."""
    gaps = [below.box.top - above.box.bottom for above, below in pairwise(shapes)]
    start = 0
    for index in range(1, len(gaps) - 1):
        is_apart = gaps[index] > 1.5 * max(gaps[index - 1], gaps[index + 1], 0) + SLACK
        if is_apart and not _change_of_type(shapes[start], shapes[index + 1]):
            yield shapes[start : index + 1]
            start = index + 1
    yield shapes[start:]
