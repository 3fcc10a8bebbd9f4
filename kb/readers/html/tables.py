"""An HTML table as the grid that `tables` labels."""

from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from kb.readers.blocks import Block
from kb.readers.html.appearance import BOLD, text_length
from kb.readers.limits import check_cell_count
from kb.readers.tables import table_blocks, unmarked_header_rows
from kb.readers.tables.rows import MergedCell

TextOf = Callable[[LexborNode], str]


def is_layout(table: LexborNode) -> bool:
    """Whether the table only arranges a page, so that its cells are to be read as ordinary content."""
    if table.attrs.get("role") == "presentation":
        return True
    rows = list(_rows(table))
    if any(cell.tag == "th" for row in rows[:1] for cell in _cells(row)):
        return False
    holds_a_page = table.css_first("td table, td h1, td h2, td h3") is not None
    return holds_a_page or len(rows) < 2 or all(len(_cells(row)) < 2 for row in rows)


def _rows(table: LexborNode) -> Iterator[LexborNode]:
    for group in table.iter():
        yield from (row for row in group.iter() if row.tag == "tr")


def _cells(row: LexborNode) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def html_table_blocks(table: LexborNode, text_of: TextOf) -> list[Block]:
    captions = [Block("text", text_of(node)) for node in table.iter() if node.tag == "caption"]
    rows = [cells for row in _rows(table) if (cells := _cells(row))]
    grid, spans = _grid(rows, text_of)
    marked = 0
    while marked < len(rows) and all(_is_header(cell) for cell in rows[marked]):
        marked += 1
    bold_rows = {index for index, cells in enumerate(rows) if all(map(_is_bold, cells))}
    header_rows: int | None = marked
    if marked == 0 and not all(cells[0].tag == "th" for cells in rows):
        header_rows = None if 0 in bold_rows else unmarked_header_rows(grid)
    return captions + table_blocks(grid, header_rows=header_rows, bold_rows=bold_rows, spans=spans)


def _is_header(cell: LexborNode) -> bool:
    group = cell.parent.parent if cell.parent else None
    return cell.tag == "th" or (group is not None and group.tag == "thead") or not cell.text().strip()


def _is_bold(cell: LexborNode) -> bool:
    bold = cell.css(f"b, strong, [{BOLD}]")
    return cell.tag == "th" or sum(map(text_length, bold)) >= text_length(cell)


def _grid(rows: list[list[LexborNode]], text_of: TextOf) -> tuple[list[list[str]], list[MergedCell]]:
    """A merged cell is repeated in each place that it covers."""
    places: list[dict[int, str]] = [{} for _ in rows]
    spans, size = [], 0
    for index, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in places[index]:
                column += 1
            across = max(1, min(_number(cell.attrs.get("colspan"), default=1), 1000))
            covered = places[index : index + max(1, _number(cell.attrs.get("rowspan"), default=1))]
            size += across * len(covered)
            check_cell_count(size)
            if across * len(covered) > 1:
                spans.append(MergedCell(index, column, len(covered), across))
            text = text_of(cell)
            for row in covered:
                row.update(dict.fromkeys(range(column, column + across), text))
    return [[row.get(column, "") for column in range(max(row) + 1)] for row in places], spans


def _number(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and attribute.isdecimal() and len(attribute) < 10 else default
