"""Finds the separate tables in one grid: side by side, or one under the other."""

from collections.abc import Iterator
from itertools import pairwise

from kb.readers.tables.cell_kinds import CALENDAR, FIGURES, TEXT, column, kind, usual_kind
from kb.readers.tables.field_names import is_field_name
from kb.readers.tables.headers import evidence, stands_out
from kb.readers.tables.rows import SAMPLE_ROWS, Row


def separate_tables(rows: list[Row]) -> Iterator[list[Row]]:
    for side in _side_by_side(rows):
        stack = list(_stacked(side))
        if len(stack) == 1:
            yield side
        else:
            yield from (table for layer in stack for table in _side_by_side(layer))


def _side_by_side(rows: list[Row]) -> list[list[Row]]:
    wide = [row for row in rows if not row.is_lone] or rows
    used = sorted({index for row in wide for index, cell in enumerate(row.cells) if cell})
    starts = [used[0], *(after for before, after in pairwise(used) if after > before + 1)]
    if len(starts) > 1:
        pieces = _cut(wide, starts)
        starts[1:] = [
            start
            for start, (left, right) in zip(starts[1:], pairwise(pieces), strict=True)
            if _is_apart(left, right)
        ]
    elif period := _period(wide[0].cells[used[0] :]):
        starts = list(range(used[0], len(wide[0].cells), period))
    if starts == [0]:
        return [rows]
    # A title in the margin, or across several tables, goes with the first of them.
    rows = [_moved(row, used[0]) if row.is_lone and row.starts[0] <= used[0] else row for row in rows]
    return [list(piece.values()) for piece in _cut(rows, starts) if piece]


def _moved(row: Row, left: int) -> Row:
    width = 2 if row.across else 1
    bold, across = [left] * row.is_bold, range(left + 1, left + width)
    return Row([""] * left + row.texts * width, bold, across, (), row.marked, row.after_gap)


def _cut(rows: list[Row], starts: list[int]) -> list[dict[int, Row]]:
    """For each range of columns, the rows that have something in it, by their position."""
    pieces: list[dict[int, Row]] = [{} for _ in starts]
    for index, row in enumerate(rows):
        for piece, (left, right) in zip(pieces, pairwise([*starts, len(row.cells)]), strict=True):
            if left >= len(row.cells):
                break
            if (part := row.part(left, right)).cells:
                part.after_gap |= index - 1 not in piece
                piece[index] = part
    return pieces


def _period(header: list[str]) -> int | None:
    """A long, narrow list is often folded to fit a page: Name, Phone, Name, Phone."""
    if len(header) < 4 or header[0] not in header[2:] or any(kind(cell) != TEXT for cell in header):
        return None
    period = header.index(header[0], 2)
    is_folded = len(set(header)) == period and header == header[:period] * (len(header) // period)
    return period if is_folded else None


def _is_apart(left: dict[int, Row], right: dict[int, Row]) -> bool:
    """An empty column may be mere spacing. A table of its own has its own row names, or its own length."""
    ours, theirs = (list(piece.values())[:SAMPLE_ROWS] for piece in (left, right))
    if all(row.is_lone for row in ours):
        return False
    last = max(left)
    if sum(index > last for index in right) > 1:
        return True
    full = [row for row in theirs if not row.is_lone]
    if len(full) < 2:
        return False
    if full[0].cells[0] == next(row for row in ours if not row.is_lone).cells[0] != "":
        return True
    names = column(full[1:], 0)
    if len(names) < len(full) - 1 or len(set(names)) < len(names):
        return False
    own, beside = usual_kind(names), usual_kind(column(full[1:], 1))
    if (
        own == TEXT
        or (own in (*CALENDAR, "code") and beside == TEXT)
        or (own == "year" and names == sorted(names))
    ):
        return True
    return beside not in FIGURES and own != "address" and (min(left), last) != (min(right), max(right))


def _stacked(rows: list[Row]) -> Iterator[list[Row]]:
    start = 0
    above: list[Row] = []  # of the table so far, without its rows of one cell
    lone_from: int | None = None
    for index, row in enumerate(rows):
        if row.is_lone:
            lone_from = index if lone_from is None else lone_from
            continue
        is_set_off = row.after_gap or lone_from is not None
        if above and not row.marked and (is_set_off or (row.is_bold and not above[-1].is_bold)):
            is_titled = lone_from is not None
            if _starts_table(above, _block(rows, index), is_set_off=is_set_off, is_titled=is_titled):
                cut = index if lone_from is None else _first_title(rows, lone_from, index)
                yield rows[start:cut]
                start, above = cut, []
        if len(above) < SAMPLE_ROWS:
            above.append(row)
        lone_from = None
    yield rows[start:]


def _first_title(rows: list[Row], first: int, header: int) -> int:
    """Rows of one cell between two tables belong to the upper until an empty row comes."""
    return next((index for index in range(first, header + 1) if rows[index].after_gap), first)


def _block(rows: list[Row], start: int) -> list[Row]:
    """A row and the few that follow it without a break."""
    block = [rows[start]]
    for row in rows[start + 1 : start + 6]:
        if row.after_gap and (len(block) > 1 or not rows[start].is_bold):
            break
        if not row.is_lone:
            block.append(row)
    return block


def _starts_table(above: list[Row], block: list[Row], *, is_set_off: bool, is_titled: bool) -> bool:
    """An empty row may be mere spacing, and the record after it may have words where others have figures."""
    first, below = block[0], block[1:]
    if not below:
        return False
    if first.cells == above[0].cells:
        return is_titled
    width, old_width = (max(len(row.cells) for row in rows) for rows in (block, above))
    if len(above) < 2:
        return first.after_gap and width > old_width and not is_titled
    support, doubt = evidence(first, below)
    is_named = sum(is_field_name(text) or text in above[0].cells for text in first.texts) * 2 > len(
        first.texts
    )
    if support > doubt and (is_named or (stands_out(first, below) and not doubt)):
        old_support, old_doubt = evidence(first, above[1:])
        return old_support > old_doubt or width != old_width
    if not is_set_off:
        return False
    pairs = [
        (old, new)
        for index in range(min(width, old_width))
        if (old := usual_kind(column(above[1:], index))) and (new := usual_kind(column(below, index)))
        if {old, new} != {TEXT}
    ]
    changed = sum(old != new for old, new in pairs)
    if support > doubt and (changed or width != old_width) and evidence(first, above[1:])[1] == 0:
        return True
    heads, resembles = evidence(above[-1], block)
    if len(above) < 4 and heads and not resembles:
        return False  # All that is above is this block's own header.
    return all(len(row.cells) > old_width for row in block) or (changed > 1 and changed * 2 > len(pairs))
