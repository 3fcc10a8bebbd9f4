"""RTF has no tables, only rows, each of which says where its cells end."""

from bisect import bisect_left
from dataclasses import dataclass, field

from kb.readers.office.flow import Cell, Item, Table, is_top_shaded

ROW_WORDS = frozenset({"trowd", "trhdr", "cellx", "clmrg", "clvmrg", "clcbpat"})
# In twentieths of a point. The edges of one column differ by this much from row to row.
_SLACK = 60


@dataclass
class RowFormat:
    """It holds for the following rows too, until another is given."""

    cells: list[tuple[int, dict[str, str]]] = field(
        default_factory=list
    )  # the right edge, and its control words
    is_header: bool = False
    _pending: dict[str, str] = field(default_factory=dict)

    def note(self, word: str, number: int | None) -> None:
        if word == "cellx":
            self.cells.append((number or 0, self._pending))
            self._pending = {}
        elif word == "trhdr":
            self.is_header = True
        elif number != 0:
            self._pending[word] = str(number)


@dataclass
class OpenTable:
    row_format: RowFormat = field(default_factory=RowFormat)
    items: list[Item] = field(default_factory=list)  # of the cell that is being read
    cells: list[list[Item]] = field(default_factory=list)
    rows: list[tuple[RowFormat, list[list[Item]]]] = field(default_factory=list)

    def note(self, word: str, number: int | None) -> None:
        if word == "trowd":
            self.row_format = RowFormat()
        else:
            self.row_format.note(word, number)

    def end_cell(self) -> None:
        self.cells.append(self.items)
        self.items = []

    def end_row(self) -> None:
        if self.cells:
            self.rows.append((self.row_format, self.cells))
            self.cells = []

    def close(self) -> list[Item]:
        self.end_row()
        found = [self._table(), *self.items] if self.rows else self.items
        self.rows, self.items = [], []
        return found

    def _table(self) -> Table:
        edges: list[int] = []
        formats = {id(row_format): row_format for row_format, _ in self.rows}.values()
        for edge in sorted({edge for row_format in formats for edge, _ in row_format.cells}):
            if not edges or edge - edges[-1] > _SLACK:
                edges.append(edge)
        table = Table([])
        above: dict[int, Cell] = {}
        for row_format, contents in self.rows:
            table.header_rows += row_format.is_header and table.header_rows == len(table.rows)
            row: list[Cell] = []
            column = 0
            for index, items in enumerate(contents):
                edge, words = row_format.cells[index] if index < len(row_format.cells) else (0, {})
                width = max(bisect_left(edges, edge - _SLACK) + 1 - column, 1)
                if "clvmrg" in words and column in above:
                    above[column].height += 1
                elif "clmrg" in words and row:
                    row[-1].width += width
                else:
                    above[column] = Cell(column, items, width)
                    row.append(above[column])
                column += width
            table.rows.append(row)
        fills = [{words.get("clcbpat", "") for _, words in stated.cells} for stated, _ in self.rows[:3]]
        table.has_styled_top = is_top_shaded(fills)
        return table
