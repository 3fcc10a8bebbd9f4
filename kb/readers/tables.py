"""Turns a grid of cells, from any format, into rows that each carry their headers."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from core.language.text import CELL_SEPARATOR, one_line
from kb.readers.blocks import Block
from kb.readers.limits import check_text_length

Row = Sequence[str]
Grid = Sequence[Row]

# A longer cell is content, and would crowd out the rows if each repeated it.
_MAX_HEADER_CHARS = 200
_SAMPLE_ROWS = 30
_FIGURE = re.compile(r"[-+$€£฿]?\d[\d.,:/ -]*%?")
_ADDRESS = re.compile(r"\w@\w|://")
_YEAR_OR_DATE = re.compile(r"(?:19|20|25)\d\d(?:[-/]\d\d){0,2}")


def table_blocks(grid: Grid, page: int | None = None, header_rows: int | None = None) -> list[Block]:
    """`header_rows` is how many rows the format marks as headers; None where it does not say."""
    rows: Grid = [cells for row in grid if any(cells := [one_line(cell) for cell in row])]
    titles: Grid = []
    if header_rows is None:
        start = _title_row_count(rows)
        titles, rows = rows[:start], rows[start:]
        header_rows = _header_row_count(rows)
    if header_rows >= len(rows):
        header_rows = 0
    headers = [" ".join(_distinct(column)) for column in zip_longest(*rows[:header_rows], fillvalue="")]
    # Long tables repeat their header for each printed page.
    body = [row for row in rows[header_rows:] if row not in rows[:header_rows]]
    blocks = [Block("text", " ".join(_distinct(title)), page) for title in titles]
    length = 0
    for row in body:
        blocks.append(Block("row", _row_text(headers, row), page))
        length += len(blocks[-1].text)
        check_text_length(length)
    # A column that nobody has filled in yet still says something.
    filled = {column for row in body for column, cell in enumerate(row) if cell}
    if unused := _distinct([header for column, header in enumerate(headers) if column not in filled]):
        blocks.append(Block("row", CELL_SEPARATOR.join(unused), page))
    return blocks


def sheet_blocks(grid: Grid) -> list[Block]:
    """A sheet may hold several tables, one under the other."""
    return [block for table in _stacked_tables(grid) for block in table_blocks(table)]


def unmarked_header_rows(grid: Grid) -> int | None:
    """For a table in a document whose first row looks like the others.

    With two columns it is usually labels and values, and "Instructor | Dr Lee" heads nothing.
    """
    if any(len(row) != 2 for row in grid) or len(grid) < 2:
        return None
    has_digits = [[any(map(str.isdigit, cell)) for cell in column] for column in zip(*grid, strict=True)]
    return None if any(not column[0] and all(column[1:]) for column in has_digits) else 0


def _row_text(headers: Row, row: Row) -> str:
    if len(row) > 1 and len(set(row)) == 1 and len(row[0]) > 12 and not _FIGURE.fullmatch(row[0]):
        return row[0]  # one cell merged across the table
    if not any(headers) and len(row) == 2 and all(row) and not _FIGURE.fullmatch(row[0]):
        return f"{row[0].removesuffix(':')}: {row[1]}"
    pairs = zip_longest(headers[: len(row)], row, fillvalue="")
    return CELL_SEPARATOR.join(
        f"{header.removesuffix(':')}: {cell}" if header else cell for header, cell in pairs if cell
    )


def _distinct(cells: Row) -> list[str]:
    return list(dict.fromkeys(filter(None, cells)))


def _stacked_tables(grid: Grid) -> Iterator[Grid]:
    start = 0
    for index in range(1, len(grid)):
        if any(grid[index]) and not any(grid[index - 1]):
            above = [row for row in grid[max(start, index - _SAMPLE_ROWS) : index] if len(_distinct(row)) > 1]
            if len(above) > 1 and _starts_table(grid[index : index + 4], above[-1]):
                yield grid[start:index]
                start = index
    yield grid[start:]


def _starts_table(rows: Grid, last_row: Row) -> bool:
    """An empty row may be mere spacing. A new header has words where the rows on both sides have figures."""
    wide = [row for row in rows if len(_distinct(row)) > 1]
    if len(wide) < 2 or _has_digits(wide[0]) or not _could_be_header(wide[0]):
        return False
    return (
        _has_digits(last_row) and _has_digits(wide[1]) and len(_distinct(wide[0])) >= len(_distinct(wide[1]))
    )


def _has_digits(row: Row) -> bool:
    return any(char.isdigit() for cell in row for char in cell)


def _title_row_count(rows: Grid) -> int:
    """Titles and notes above a table fill far fewer cells than its header does."""
    widths = [len(_distinct(row)) for row in rows[:_SAMPLE_ROWS]]
    widest = max(widths, default=0)
    for index, (row, width) in enumerate(zip(rows, widths, strict=False)):
        spans_columns = width > 1 and sum(map(bool, row)) > widest / 2
        # The corner above a column of row names is often left empty.
        lacks_only_corner = len(row) == widest == 2 and not row[0]
        is_note = width == 2 < widest and _distinct(row)[0].endswith(":")
        if (spans_columns and not is_note) or lacks_only_corner:
            return index
    return 0


def _header_row_count(rows: Grid) -> int:
    if len(rows) < 2 or not _could_be_header(rows[0]):
        return 0
    first = rows[0]
    # "Office:" beside "12" is a form, whose labels run down the side.
    if all(row[0].endswith(":") for row in rows[:3]) or _is_label_and_value(first):
        return 0
    # A merged cell that spans several columns has their own names under it.
    spans = [index for index in range(1, len(first)) if first[index] and first[index] == first[index - 1]]
    if spans and len(rows) > 2 and _could_be_header(below := rows[1]):
        return 1 + all(index < len(below) and below[index] != below[index - 1] for index in spans)
    return 1


def _is_label_and_value(row: Row) -> bool:
    """The names of two columns are written alike, and neither is an address."""
    if len(row) != 2:
        return False
    label, value = row
    return bool(_ADDRESS.search(value)) or (label[:2].istitle() and value.islower())


def _could_be_header(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    if any(len(cell) > _MAX_HEADER_CHARS for cell in cells):
        return False
    figures = [cell for cell in cells if _FIGURE.fullmatch(cell)]
    # Years, dates and 1, 2, 3 do name columns; other figures are data.
    is_series = len(figures) > 1 and (
        all(map(_YEAR_OR_DATE.fullmatch, figures)) or figures == [str(n + 1) for n in range(len(figures))]
    )
    return is_series or len(figures) < len(cells) / 3
