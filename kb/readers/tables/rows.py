"""A table's rows, with what their format says about how they look."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.language.text import one_line

Grid = Sequence[Sequence[str]]

# How many rows are looked at to judge a table, however long it is.
SAMPLE_ROWS = 30


class MergedCell(NamedTuple):
    """A merged cell. Rows and columns count from 0."""

    top: int
    left: int
    height: int
    width: int


@dataclass(slots=True)
class Row:
    cells: list[str]  # the last is never empty
    bold: Collection[int] = ()  # columns, as are the next two
    across: Collection[int] = ()  # where the cell on the left goes on
    down: Collection[int] = ()  # where the cell above goes on
    marked: bool = False  # as a header, by the format
    after_gap: bool = False

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def starts(self) -> list[int]:
        """The columns where a cell with text begins."""
        return [column for column, cell in enumerate(self.cells) if cell and column not in self.across]

    @property
    def texts(self) -> list[str]:
        return [self.cells[column] for column in self.starts]

    @property
    def is_lone(self) -> bool:
        return len(self.starts) == 1

    @property
    def is_bold(self) -> bool:
        return bool(self.bold) and all(column in self.bold for column in self.starts)

    def part(self, left: int, right: int) -> "Row":
        def moved(columns: Collection[int], first: int = left) -> Collection[int]:
            return columns and {n - left for n in range(first, left + len(cells)) if n in columns}

        cells = _trimmed(self.cells[left:right])
        across = moved(self.across, left + 1)
        return Row(cells, moved(self.bold), across, moved(self.down), self.marked, self.after_gap)


def rows_of(
    grid: Grid, marked: int, bold: Mapping[int, Collection[int]], spans: Sequence[MergedCell] | None
) -> list[Row]:
    """Those with text in them."""
    across: dict[int, set[int]] = defaultdict(set)
    down: dict[int, set[int]] = defaultdict(set)
    for top, left, height, width in spans or ():
        for index in range(top, min(top + height, len(grid))):
            right = min(left + width, len(grid[index]))
            across[index].update(range(left + 1, right))
            if index > top:
                down[index].update(range(left, right))
    rows: list[Row] = []
    last = -1
    for index, raw in enumerate(grid):
        if cells := _trimmed([one_line(cell) for cell in raw]):
            joined = _evidently_merged(cells, is_top=not rows) if spans is None else across.get(index, ())
            rows.append(Row(cells, bold.get(index, ()), joined, down.get(index, ()), index < marked))
            rows[-1].after_gap, last = index > last + 1, index
    return rows


def _evidently_merged(cells: list[str], *, is_top: bool) -> Collection[int]:
    """Where the format doesn't say, the same words from edge to edge are taken for one cell."""
    is_repeated = len(set(cells)) == 1 and any(map(str.isalpha, cells[0]))
    return range(1, len(cells)) if is_repeated and (is_top or len(cells) > 2 or len(cells[0]) > 12) else ()


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells
