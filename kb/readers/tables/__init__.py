"""Turns a grid of cells, from any format, into rows that each carry their headers."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest

from core.language.text import CELL_SEPARATOR
from kb.readers.blocks import Block
from kb.readers.limits import check_cell_count, check_text_length
from kb.readers.tables.headers import Table, divided, labels_run_down
from kb.readers.tables.regions import separate_tables
from kb.readers.tables.rows import Grid, MergedCell, Row, rows_of
from kb.readers.tables.sections import in_sections, is_name


def table_blocks(
    grid: Grid,
    page: int | None = None,
    header_rows: int | None = None,
    *,
    bold_rows: Collection[int] = (),
    spans: Sequence[MergedCell] | None = None,
) -> list[Block]:
    """A merged cell's text is in each place that it covers.

    `header_rows` is how many rows the format marks as headers. It and `spans` are None where the
    format does not say.
    """
    bold = {index: range(len(grid[index])) for index in bold_rows if index < len(grid)}
    rows = rows_of(grid, header_rows or 0, bold, spans)
    # Markdown has to have a header, so its authors leave it empty to have none.
    has_header = header_rows is None or any(row.marked or (header_rows and row.is_bold) for row in rows[:1])
    return _blocks(rows, page, has_header=has_header)


def sheet_blocks(
    grid: Grid, bold: Mapping[int, Collection[int]] | None = None, spans: Sequence[MergedCell] | None = None
) -> list[Block]:
    """`bold` has the columns, in each row, of the cells that stand out."""
    return _blocks(rows_of(grid, 0, bold or {}, spans), None, has_header=True)


def unmarked_header_rows(grid: Grid) -> int | None:
    """For a table in a document whose first row looks like the others.

    With two columns it is usually labels and values, and "Instructor | Dr Lee" heads nothing.
    """
    if any(len(row) != 2 for row in grid) or len(grid) < 2:
        return None
    has_digits = [[any(map(str.isdigit, cell)) for cell in column] for column in zip(*grid, strict=True)]
    return None if any(not column[0] and all(column[1:]) for column in has_digits) else 0


def _blocks(rows: list[Row], page: int | None, *, has_header: bool) -> list[Block]:
    if not rows:
        return []
    tables = [_upright(divided(part, has_header=has_header)) for part in separate_tables(rows)]
    names = [_name(table) for table in tables]
    if sum(map(bool, names)) < 2:  # A title is repeated only to tell one table's rows from another's.
        names = [[] for _ in tables]
    blocks, length = [], 0
    for table, name in zip(tables, names, strict=True):
        for block in _table_blocks(table, name, page):
            blocks.append(block)
            length += len(block.text)
            check_text_length(length)
    return blocks


def _name(table: Table) -> list[str]:
    return [text for row in table.titles[-1:] if row.is_lone and is_name(text := row.texts[0])]


def _upright(table: Table) -> Table:
    """With a record in each row, if it had one in each column."""
    rows = [*table.header, *table.body]
    if len(table.header) > 1 or not labels_run_down(rows):
        return table
    width = max(len(row.cells) for row in rows)
    if width == 2:
        return Table(table.titles, [], [], rows)
    if any(row.is_lone for row in rows):
        return table
    check_cell_count(width * len(rows))
    header, *body = rows_of(list(zip_longest(*(row.cells for row in rows), fillvalue="")), 0, {}, ())
    return Table(table.titles, [header], header.cells, body)


def _table_blocks(table: Table, name: list[str], page: int | None) -> Iterator[Block]:
    for title in table.titles[: len(table.titles) - len(name)]:
        yield Block("text", " ".join(dict.fromkeys(title.texts)), page)
    # Long tables repeat their header for each printed page.
    repeats = {tuple(row.cells) for row in table.header}
    body = [row for row in table.body if tuple(row.cells) not in repeats]
    width = max((len(row.starts) for row in body), default=0)
    filled: set[int] = set()
    placed = list(in_sections(body))
    # The first section's name is often put above the header.
    leading = _name(table) if not name and any(sections for sections, _ in placed) else []
    for sections, row in placed:
        leading = [] if sections else leading
        if isinstance(row, str):
            yield Block("row", row, page)
            continue
        filled.update(index for index, cell in enumerate(row.cells) if cell)
        path = [text.removesuffix(":") for text in (*name, *leading, *sections)]
        cells = _labelled(table.labels, row) if table.labels else _unlabelled(row, width)
        yield Block("row", CELL_SEPARATOR.join([*path, *cells]), page)
    # A column that nobody has filled in yet still says something.
    unused = [label for index, label in enumerate(table.labels) if label and index not in filled]
    if unused := [*([] if filled else name), *dict.fromkeys(unused)]:
        yield Block("row", CELL_SEPARATOR.join(unused), page)


def _labelled(labels: list[str], row: Row) -> Iterator[str]:
    previous = ""
    for index, cell in enumerate(row.cells):
        label = labels[index] if index < len(labels) else ""
        if cell and not (index in row.across and label in ("", previous)):
            yield f"{label.removesuffix(':')}: {cell}" if label else cell
        previous = label


def _unlabelled(row: Row, width: int) -> list[str]:
    """With no header, a cell may still be the label of the next."""
    texts = row.texts
    if len(texts) == 2 == width and any(map(str.isalpha, texts[0])):
        return [f"{texts[0].removesuffix(':')}: {texts[1]}"]
    cells: list[str] = []
    for text in texts:
        if cells and cells[-1].endswith(":") and not text.endswith(":"):
            cells[-1] += f" {text}"
        else:
            cells.append(text)
    return cells
