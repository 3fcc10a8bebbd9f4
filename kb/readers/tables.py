"""Turns a grid of cells, from any format, into rows that each carry their headers."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from core.errors import UnreadableFileError
from core.text import one_line
from kb.readers.blocks import CELL_SEPARATOR, Block
from kb.readers.limits import MAX_TABLE_CELLS

Grid = Sequence[Sequence[str]]

# A longer cell is content, and would crowd out the rows if each repeated it.
_MAX_HEADER_CHARS = 200
_FIGURE = re.compile(r"[-+$€£฿]?\d[\d.,:/ -]*%?")
_YEAR = re.compile(r"(?:19|20|25)\d\d(?:[-/]\d\d){0,2}")


def check_cell_count(count: int) -> None:
    if count > MAX_TABLE_CELLS:
        raise UnreadableFileError(f"A table has more than {MAX_TABLE_CELLS:,} cells; split it up.")


def table_blocks(grid: Grid, page: int | None = None, header_rows: int | None = None) -> list[Block]:
    """`header_rows` is how many rows the format marks as headers; None where it does not say."""
    rows = [cells for row in grid if any(cells := [one_line(cell) for cell in row])]
    titles: Grid = []
    if header_rows is None:
        start = _title_row_count(rows)
        titles, rows = rows[:start], rows[start:]
        header_rows = _header_row_count(rows)
    if header_rows >= len(rows):
        header_rows = 0
    headers = [" ".join(_distinct(column)) for column in zip_longest(*rows[:header_rows], fillvalue="")]
    body = rows[header_rows:]
    blocks = [Block("text", " ".join(_distinct(title)), page) for title in titles]
    blocks += [Block("row", CELL_SEPARATOR.join(_labelled(headers, row)), page) for row in body]
    # A column that nobody has filled in yet still says something.
    filled = {column for row in body for column, cell in enumerate(row) if cell}
    if unused := _distinct([header for column, header in enumerate(headers) if column not in filled]):
        blocks.append(Block("row", CELL_SEPARATOR.join(unused), page))
    return blocks


def _labelled(headers: Sequence[str], row: Sequence[str]) -> Iterator[str]:
    if len(row) > 2 and len(set(row)) == 1 and not _FIGURE.fullmatch(row[0]):
        yield row[0]  # one cell merged across the table
        return
    for header, cell in zip_longest(headers[: len(row)], row, fillvalue=""):
        if cell:
            yield f"{header.removesuffix(':')}: {cell}" if header else cell


def _distinct(cells: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, cells)))


def _title_row_count(rows: Grid) -> int:
    """Titles and notes above a table fill far fewer cells than its header does."""
    widths = [len(_distinct(row)) for row in rows[:30]]
    widest = max(widths, default=0)
    return (
        next((index for index, width in enumerate(widths) if width > widest / 2), 0)
        if widest > 2
        else (_title_rows_of_narrow_table(rows, widths))
    )


def _title_rows_of_narrow_table(rows: Grid, widths: list[int]) -> int:
    if 2 not in widths or (not rows[0][0] and len(rows[0]) == 2):
        return 0
    return widths.index(2)


def _header_row_count(rows: Grid) -> int:
    if len(rows) < 2 or not _could_be_header(rows[0]):
        return 0
    first = rows[0]
    # "Office:" beside "12" is a form, whose labels run down the side.
    if all(row[0].endswith(":") for row in rows[:3]):
        return 0
    # A merged cell that spans several columns has their own names under it.
    spans = [index for index in range(1, len(first)) if first[index] and first[index] == first[index - 1]]
    if spans and len(rows) > 2 and _could_be_header(rows[1]):
        below = rows[1]
        if all(index < len(below) and below[index] != below[index - 1] for index in spans):
            return 2
    return 1


def _could_be_header(row: Sequence[str]) -> bool:
    cells = [cell for cell in row if cell]
    if any(len(cell) > _MAX_HEADER_CHARS for cell in cells):
        return False
    figures = [cell for cell in cells if _FIGURE.fullmatch(cell)]
    # Years, dates and 1, 2, 3 do name columns; other figures are data.
    is_series = len(figures) > 1 and (
        all(map(_YEAR.fullmatch, figures)) or figures == [str(n + 1) for n in range(len(figures))]
    )
    return is_series or len(figures) < len(cells) / 3
