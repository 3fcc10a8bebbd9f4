"""Excel workbooks: a section for each sheet, with values as the sheet shows them."""

import re
import warnings
from contextlib import closing
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from io import BytesIO
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.cell import range_boundaries

from kb.readers.blocks import Block, Reading
from kb.readers.limits import check_cell_count
from kb.readers.tables import sheet_blocks

_MERGED_RANGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_CURRENCY = re.compile(r"\[\$([^\]-]+)|(?<!\[)([$€£¥฿₹])")
_DIGITS = re.compile(r"([#,0]*0)(?:\.(0+))?")


def read_xlsx(data: bytes) -> Reading:
    blocks: list[Block] = []
    notes = []
    with warnings.catch_warnings():
        # It warns about each feature that it would not save again, and nothing is saved here.
        warnings.filterwarnings("ignore", module="openpyxl")
        with closing(load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)) as book:
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    notes.append(f"The hidden sheet “{sheet.title}” was left out; unhide it to include it.")
                    continue
                source = _source(sheet)
                if rows := sheet_blocks(_with_merged_cells(_grid(sheet), source)):
                    blocks += [Block("heading", sheet.title, level=1), *rows]
                if _UNCALCULATED.search(source):
                    notes.append(
                        f"Formulas in “{sheet.title}” have no saved results; open the file and save it again."
                    )
    return Reading(blocks, warnings=tuple(notes))


def _source(sheet: Any) -> bytes:
    """openpyxl's streaming mode, which keeps memory low, has no public way to merged ranges."""
    with sheet._get_source() as file:
        return bytes(file.read())


def _grid(sheet: Any) -> list[list[str]]:
    # The size that a sheet declares is often wrong, in either direction.
    sheet.reset_dimensions()
    grid, size = [], 0
    for cells in sheet.iter_rows():
        row = ["" if cell.value is None else _shown(cell.value, cell.number_format or "") for cell in cells]
        while row and not row[-1]:
            row.pop()
        size += len(row)
        check_cell_count(size)
        grid.append(row)
    return grid


def _with_merged_cells(grid: list[list[str]], source: bytes) -> list[list[str]]:
    width, size = max(map(len, grid), default=0), 0
    for merged in _MERGED_RANGE.finditer(source):
        left, top, right, bottom = (bound or 1 for bound in range_boundaries(merged[1].decode()))
        rows, right = grid[top - 1 : bottom], min(right, width)
        if not rows or len(rows[0]) < left:
            continue
        size += len(rows) * right
        check_cell_count(size)
        value = rows[0][left - 1]
        for row in filter(None, rows):
            row.extend([""] * (right - len(row)))
            row[left - 1 : right] = [value] * (right - left + 1)
    return grid


def _shown(value: object, number_format: str) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, number_format.partition(";")[0])
        case datetime():
            return _date(value, number_format)
        case time():
            return _clock(value)
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case _:
            return str(value)


def _date(value: datetime, number_format: str) -> str:
    """Also in words, which is how people ask: "What is due in November?"."""
    exact = f"{value.date()} {_clock(value.time())}".removesuffix(" 00:00")
    weekday = f"{value:%A} " if "ddd" in number_format.lower() else ""
    return f"{exact} ({weekday}{value.day} {value:%B})"


def _clock(value: time) -> str:
    return value.isoformat("seconds" if value.second else "minutes")


def _number(value: float, number_format: str) -> str:
    """A weight stored as 0.2 reads "20%", and a room stored as 7 reads "007"."""
    pattern = re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].', "", number_format)
    unit = "%" if "%" in pattern else ""
    # Excel keeps 15 digits, so it never shows 0.30000000000000004.
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}") * (100 if unit else 1)
    digits = _DIGITS.search(pattern)
    if not digits or "E" in pattern.upper() or "0#" in pattern or ".#" in pattern:
        return f"{number.normalize():f}{unit}"
    rounded = number.quantize(Decimal(10) ** -len(digits[2] or ""), ROUND_HALF_UP, Context(prec=400))
    text = f"{rounded:,f}" if "," in digits[1] else f"{rounded:f}".zfill(digits[1].count("0"))
    currency = _CURRENCY.search(number_format)
    return f"{currency[1] or currency[2] if currency else ''}{text}{unit}"
