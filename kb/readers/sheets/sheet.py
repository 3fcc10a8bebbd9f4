"""One sheet, as a reader of any spreadsheet format fills it in, and the blocks that it shows."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kb.readers.blocks import Block
from kb.readers.colours import WHITE, blends
from kb.readers.limits import check_cell_count, check_text_length
from kb.readers.omissions import Omissions
from kb.readers.sheets.cell_text import Font, Run, seen_text
from kb.readers.sheets.number_formats import shown
from kb.readers.tables import sheet_blocks
from kb.readers.tables.rows import MergedCell

MAX_COLUMNS = 16_384
# A cell merged further than this decorates the sheet.
_MAX_SPAN = 50
# A number format that has a colour of its own.
_COLOURED = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|yellow|color)", re.IGNORECASE)


@dataclass
class Sheet:
    """Rows and columns count from 0. Only cells with text are held, however far apart they are."""

    name: str
    omissions: Omissions
    cells: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    bold: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    merged: list[MergedCell] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    filtered_rows: range = range(0)
    text_boxes: list[str] = field(default_factory=list)
    # A table's style, a conditional format or a picture may colour cells that have no fill of their own.
    is_decorated: bool = False
    _white: list[tuple[int, int, Sequence[Run]]] = field(default_factory=list)
    _emptied_rows: set[int] = field(default_factory=set)
    _size: int = 0

    def put(self, row: int, column: int, runs: Sequence[Run]) -> None:
        if not any(text.strip() for text, _ in runs):
            return
        self._size += 1
        check_cell_count(self._size)
        if any(font.fill is None and blends(font.ink, WHITE) for _, font in runs):
            self._white.append((row, column, runs))  # Files say only after their cells what decorates them.
        else:
            self._write(row, column, runs)

    def _write(self, row: int, column: int, runs: Sequence[Run]) -> None:
        fonts = [font for text, font in runs if text.strip()]
        text = seen_text(runs).strip()
        if any(font.unseen for font in fonts):
            self.omissions.add("hidden cell")
        elif any(font.struck for font in fonts):
            self.omissions.add("struck-out passage" if text else "struck-out cell")
        if not text:
            self._emptied_rows.add(row)
            return
        self.cells[row].setdefault(column, text)
        if all(font.bold for font in fonts):
            self.bold[row].add(column)

    def put_value(
        self, row: int, column: int, value: str | float, code: str, font: Font, *, from_1904: bool = False
    ) -> None:
        text = str(value).upper() if isinstance(value, bool) else shown(value, code, from_1904=from_1904)
        if value and not text.strip() and str(value).strip():
            self.omissions.add("hidden cell")  # by a format such as ;;;
        self.put(row, column, [(text, replace(font, ink="") if _COLOURED.search(code) else font)])

    def add_tick_box(self, row: int, column: int, label: str, *, ticked: bool) -> None:
        # A box is often linked to the cell under it, which then says the same.
        under = self.cells[row].get(column, "").removeprefix("TRUE").removeprefix("FALSE")
        box = f"{'☑' if ticked else '☐'} {label}".strip()
        self.cells[row][column] = f"{under} {box}".strip() if label else f"{box} {under}".strip()

    def add_text_box(self, runs: Sequence[Run]) -> None:
        if any(font.struck and text.strip() for text, font in runs):
            self.omissions.add("struck-out passage")
        self.text_boxes += filter(str.strip, seen_text(runs).split("\n"))

    def blocks(self) -> list[Block]:
        fill = None if self.is_decorated else WHITE
        for number, column, runs in self._white:
            self._write(number, column, [(text, replace(font, fill=fill)) for text, font in runs])
        used = {column for row in self.cells.values() for column in row}
        self._count_hidden(used)
        filled = self.cells.keys() - self.hidden_rows
        # A row that is hidden or struck out leaves no gap between its neighbours.
        tall, wide = self._inside_merged_cells()
        rows = _places(filled, self.hidden_rows | self._emptied_rows | tall)
        columns = _places(used - self.hidden_columns, self.hidden_columns | wide)
        grid: list[list[str]] = [[] for _ in range(max(rows.values(), default=-1) + 1)]
        bold, size = {}, 0
        for number, place in rows.items():
            cells = {columns[n]: text for n, text in self.cells[number].items() if n in columns}
            width = max(cells, default=-1) + 1
            check_cell_count(size := size + width)
            grid[place] = [cells.get(n, "") for n in range(width)]
            if number in self.bold:
                bold[place] = {columns[n] for n in self.bold[number] if n in columns}
        spans = self._spread(grid, rows, columns)
        check_text_length(sum(len(cell) for row in grid for cell in row))
        blocks = sheet_blocks(grid, bold, spans) + [Block("text", text) for text in self.text_boxes]
        return [Block("heading", self.name, level=1), *blocks] if blocks else []

    def _count_hidden(self, used_columns: set[int]) -> None:
        for row in self.hidden_rows & self.cells.keys():
            self.omissions.add("filtered-out row" if row in self.filtered_rows else "hidden row")
        self.omissions.add("hidden column", len(self.hidden_columns & used_columns))

    def _inside_merged_cells(self) -> tuple[set[int], set[int]]:
        """Rows and columns that may look empty, and are part of a table. A title across them is not."""
        rows: set[int] = set()
        columns: set[int] = set()
        for top, left, height, width in self.merged:
            if left in (cells := self.cells.get(top, {})):
                rows.update(range(top + 1, top + min(height, _MAX_SPAN)))
                if len(cells) > 1:
                    columns.update(range(left + 1, left + min(width, _MAX_SPAN)))
        return rows, columns

    def _spread(
        self, grid: list[list[str]], rows: dict[int, int], columns: dict[int, int]
    ) -> list[MergedCell]:
        """Writes each merged cell in all its places. It shows as long as any of them does."""
        spans, size = [], 0
        row_numbers, column_numbers = list(rows), list(columns)
        for top, left, height, width in self.merged:
            down = [rows[n] for n in _between(row_numbers, top, top + height)]
            across = [columns[n] for n in _between(column_numbers, left, left + width)]
            if not (down and across):
                continue
            first, end = across[0], across[-1] + 1
            check_cell_count(size := size + len(down) * (end - first))
            text = self.cells.get(top, {}).get(left, "")
            # Cells can keep what they held before they were merged.
            covered = sum(cell not in ("", text) for place in down for cell in grid[place][first:end])
            self.omissions.add("hidden cell", covered)
            for place in down:
                check_cell_count(size := size + max(first - len(grid[place]), 0))
                grid[place] += [""] * (end - len(grid[place]))
                grid[place][first:end] = [text] * (end - first)
            spans.append(MergedCell(down[0], first, down[-1] - down[0] + 1, end - first))
        return spans


def _between(numbers: list[int], start: int, stop: int) -> list[int]:
    return numbers[bisect_left(numbers, start) : bisect_left(numbers, stop)]


def _places(filled: set[int], removed: set[int]) -> dict[int, int]:
    """Where each row or column goes once a run of empty ones has shrunk to one."""
    places: dict[int, int] = {}
    place, last = 0, None
    for number in sorted(filled):
        if last is not None:
            place += 1 + any(between not in removed for between in range(last + 1, number))
        places[number], last = place, number
    return places
