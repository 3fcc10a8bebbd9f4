"""Excel workbooks: a section for each sheet, with values as the sheet shows them."""

import warnings
from collections.abc import Callable
from contextlib import closing
from datetime import date, time, timedelta
from functools import cache
from io import BytesIO
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from kb.readers.blocks import Block, Reading
from kb.readers.colours import WHITE, hex_colour
from kb.readers.omissions import Omissions
from kb.readers.sheets.cell_text import Font
from kb.readers.sheets.number_formats import BUILT_IN, shown
from kb.readers.sheets.sheet import MAX_COLUMNS, Sheet
from kb.readers.sheets.workbook_parts import add_parts
from kb.readers.tables.rows import MergedCell

_TRUE = ("1", "true")
_SHIFTS = {"superscript": 1, "subscript": -1}
_WHITES = ("theme 0 0", "indexed 1 0", "indexed 9 0")
# In points and in characters. Anything smaller is a line on the screen.
_MIN_HEIGHT, _MIN_WIDTH = 2, 0.5


class _Parser(WorkSheetParser):
    """openpyxl's streaming mode, which keeps memory low, has no public way to hidden or merged cells."""

    has_uncalculated = has_extensions = False

    def parse_extensions(self, element: Any) -> None:
        self.has_extensions = True  # among which are the newer conditional formats

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        if cell["value"] is None and cell["data_type"] != "str" and element.find(FORMULA_TAG) is not None:
            self.has_uncalculated = True
        return cell


def read_xlsx(data: bytes) -> Reading:
    blocks: list[Block] = []
    omissions, notes = Omissions(), []
    with warnings.catch_warnings():
        # It warns about each feature that it would not save again, and nothing is saved here.
        warnings.filterwarnings("ignore", module="openpyxl")
        book = load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True)
        with closing(book):
            for source in book.worksheets:
                if source.sheet_state != "visible":
                    omissions.add("hidden sheet")
                    continue
                sheet = Sheet(source.title, omissions)
                if _fill(sheet, source).has_uncalculated:
                    notes.append(
                        f"Formulas in “{sheet.name}” have no saved results; open the file and save it again."
                    )
                blocks += sheet.blocks()
            omissions.add("chart", len(book.chartsheets))
    return Reading(blocks, warnings=(*notes, *omissions.warnings()))


def _fill(sheet: Sheet, source: Any) -> _Parser:
    style_of = cache(lambda style_id: _style(source, style_id))
    from_1904 = source.parent.epoch == MAC_EPOCH
    with source._get_source() as file:
        parser: Any = _Parser(file, source._shared_strings, data_only=True, rich_text=True)
        for number, cells in parser.parse():
            row = parser.row_dimensions.pop(str(number), {})
            if row.get("hidden") in _TRUE or float(row.get("ht", _MIN_HEIGHT)) < _MIN_HEIGHT:
                sheet.hidden_rows.add(number - 1)
            for cell in cells:
                if cell["value"] is not None:
                    _put(sheet, cell, style_of, from_1904=from_1904)
    for columns in parser.column_dimensions.values():
        if columns.get("hidden") in _TRUE or float(columns.get("width", _MIN_WIDTH)) < _MIN_WIDTH:
            last = min(int(columns.get("max", columns["min"])), MAX_COLUMNS)
            sheet.hidden_columns.update(range(int(columns["min"]) - 1, last))
    if parser.merged_cells:
        sheet.merged = [_span(merged.ref) for merged in parser.merged_cells.mergeCell]
    if (buttons := getattr(parser, "auto_filter", None)) and buttons.ref and buttons.filterColumn:
        area = _span(buttons.ref)
        sheet.filtered_rows = range(area.top, area.top + area.height)
    sheet.is_decorated = bool(parser.formatting) or parser.has_extensions
    add_parts(sheet, source.parent._archive, source._worksheet_path)
    return parser  # type: ignore[no-any-return]


def _put(
    sheet: Sheet, cell: dict[str, Any], style_of: Callable[[int], tuple[str, Font]], *, from_1904: bool
) -> None:
    row, column, value = cell["row"] - 1, cell["column"] - 1, cell["value"]
    code, font = style_of(cell["style_id"] or 0)
    if isinstance(value, list) and shown("text", code):
        # A run with a font of its own takes nothing from the cell's.
        runs = [
            (unescape(str(run)), font if isinstance(run, str) else _font(run.font, run.font.rFont, font))
            for run in value
        ]
        sheet.put(row, column, runs)
        return
    if isinstance(value, date | time | timedelta):
        value, from_1904 = to_excel(value), False  # type: ignore[no-untyped-call]
    elif not isinstance(value, int | float):
        value = unescape(str(value))
    sheet.put_value(row, column, value, code, font, from_1904=from_1904)


def _style(source: Any, style_id: int) -> tuple[str, Font]:
    if style_id >= len(source.parent._cell_styles):
        return "General", Font()
    cell: Any = ReadOnlyCell(source, 1, 1, None, style_id=style_id)
    pattern = getattr(cell.fill, "patternType", "gradient")
    fill = pattern and (_colour(cell.fill.fgColor) if pattern == "solid" else "")
    code = BUILT_IN.get(cell.style_array.numFmtId, cell.number_format)
    return code, _font(cell.font, cell.font.name, Font(fill=fill))


def _font(font: Any, name: str | None, cell: Font) -> Font:
    ink = cell.ink if font.color is None else _colour(font.color)
    shift = _SHIFTS.get(font.vertAlign, 0)
    return Font(name or "", bool(font.b), bool(font.strike), shift, ink=ink, fill=cell.fill)


def _colour(colour: Any) -> str:
    if colour is None or colour.type == "auto":
        return ""
    if colour.type == "rgb" and not colour.tint:
        return hex_colour(colour.value[-6:])  # without the two digits of opacity, which Excel ignores
    name = f"{colour.type} {colour.value} {colour.tint:g}"
    return WHITE if name in _WHITES else name


def _span(reference: str) -> MergedCell:
    left, top, right, bottom = (bound or 1 for bound in range_boundaries(reference))
    return MergedCell(top - 1, left - 1, bottom - top + 1, right - left + 1)
