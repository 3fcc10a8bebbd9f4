"""A table as one line of a summary."""

from collections.abc import Sequence

from core.language.text import CELL_SEPARATOR

# Rows no longer than this on average are given whole.
SHORT_ROW_CHARS = 50
MOST_COLUMNS = 4
# An earlier column is the likelier to name its rows, so it need only say this share of the most.
NEARLY = 0.6


def table_in_a_line(rows: Sequence[str]) -> str:
    """Short rows in full, under their columns' names. Of longer ones, the column that says most."""
    named = [[cell.partition(": ") for cell in row.split(CELL_SEPARATOR)] for row in rows]
    cells = [
        {name if colon else str(n): value or name for n, (name, colon, value) in enumerate(row)}
        for row in named
    ]
    columns = list(dict.fromkeys(name for row in cells for name in row))

    def said(column: str) -> int:
        values = {row.get(column, "") for row in cells}
        return sum(min(sum(map(str.isalpha, value)), 40) for value in values)

    if (
        sum(len(value) for row in cells for value in row.values()) > SHORT_ROW_CHARS * len(rows)
        or columns[MOST_COLUMNS:]
    ):
        most = max(map(said, columns))
        columns = [next(column for column in columns if said(column) >= NEARLY * most)]
    lead = " · ".join(column for column in columns if not column.isdecimal())
    values = (" · ".join(row[column] for column in columns if column in row) for row in cells)
    return f"{lead}{': ' * bool(lead)}{'; '.join(dict.fromkeys(filter(None, values)))}"
