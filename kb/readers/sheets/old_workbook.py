"""Excel 97 to 2003 workbooks (XLS)."""

from io import StringIO
from itertools import pairwise
from struct import unpack_from
from typing import Any

import xlrd

from kb.readers.blocks import Block, Reading
from kb.readers.errors import password_protected
from kb.readers.omissions import Omissions
from kb.readers.sheets.cell_text import Font
from kb.readers.sheets.number_formats import BUILT_IN, shown
from kb.readers.sheets.sheet import Sheet
from kb.readers.tables.rows import MergedCell

# In twentieths of a point and 256ths of a character. Anything smaller is a line on the screen.
_MIN_HEIGHT, _MIN_WIDTH = 40, 128
_SHIFTS = {1: 1, 2: -1}
_NO_FILL, _SOLID = 0, 1
# Record types, and the kinds of object that have text or a state.
_BEGIN, _END, _OBJECT, _TEXT = 0x809, 0x0A, 0x5D, 0x1B6
_CONTROLS, _NOTE = (0x0B, 0x0C), 0x19
_OBJECTS = {0x05: "chart", 0x08: "picture", **dict.fromkeys(_CONTROLS, "form control")}
# Conditional formats, old and new, a picture behind the sheet, and a table.
_DECORATIONS = (0x1B0, 0x879, 0xE9, 0x872)


def read_xls(data: bytes) -> Reading:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise password_protected() from error
        raise
    blocks: list[Block] = []
    omissions = Omissions()
    with book:
        for index in range(book.nsheets):
            source = book.sheet_by_index(index)
            if source.visibility:
                omissions.add("hidden sheet")
            else:
                sheet = _sheet(book, source, omissions)
                _note_unread(sheet, book, index)
                blocks += sheet.blocks()
            book.unload_sheet(index)
    return Reading(blocks, warnings=omissions.warnings())


def _sheet(book: Any, source: Any, omissions: Omissions) -> Sheet:
    sheet = Sheet(source.name, omissions)
    sheet.hidden_rows = {
        number
        for number, row in source.rowinfo_map.items()
        if row.hidden or (row.height < _MIN_HEIGHT and not row.has_default_height)
    }
    sheet.hidden_columns = {
        n for n, each in source.colinfo_map.items() if each.hidden or each.width < _MIN_WIDTH
    }
    sheet.merged = [
        MergedCell(top, left, end - top, right - left) for top, end, left, right in source.merged_cells
    ]
    omissions.add("comment", len(source.cell_note_map))
    styles: dict[int, tuple[str, Font]] = {}
    for row in range(source.nrows):
        for column, cell in enumerate(source.row(row)):
            if cell.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            if cell.xf_index not in styles:
                styles[cell.xf_index] = _style(book, book.xf_list[cell.xf_index])
            code, font = styles[cell.xf_index]
            if (changes := source.rich_text_runlist_map.get((row, column))) and shown("text", code):
                background = book.xf_list[cell.xf_index].background
                fonts = [
                    (0, font),
                    *((start, _font(book, n, background)) for start, n in changes),
                    (None, font),
                ]
                runs = [(cell.value[start:end], each) for (start, each), (end, _) in pairwise(fonts)]
                sheet.put(row, column, runs)
            else:
                sheet.put_value(row, column, _value(cell), code, font, from_1904=bool(book.datemode))
    return sheet


def _value(cell: Any) -> Any:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#N/A")
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value


def _style(book: Any, style: Any) -> tuple[str, Font]:
    code = book.format_map[style.format_key].format_str or BUILT_IN.get(style.format_key, "General")
    return code, _font(book, style.font_index, style.background)


def _font(book: Any, index: int, background: Any) -> Font:
    if index >= len(book.font_list):
        return Font()
    font = book.font_list[index]
    ink, fill = (
        bytes(book.colour_map.get(n) or ()).hex()
        for n in (font.colour_index, background.pattern_colour_index)
    )
    return Font(
        font.name,
        font.weight >= 600,
        bool(font.struck_out),
        _SHIFTS.get(font.escapement, 0),
        ink=ink,
        fill={_NO_FILL: None, _SOLID: fill}.get(background.fill_pattern, ""),
    )


def _note_unread(sheet: Sheet, book: Any, index: int) -> None:
    """xlrd passes over drawings and conditional formats, so they are found in the sheet's own records."""
    position, depth, kind = book._sh_abs_posn[index], 0, _NOTE
    while position + 4 <= len(book.mem):
        record, size = unpack_from("<HH", book.mem, position)
        depth += (record == _BEGIN) - (record == _END)
        if depth == 0:
            return
        sheet.is_decorated |= record in _DECORATIONS
        if record == _OBJECT and size >= 6:
            (kind,) = unpack_from("<H", book.mem, position + 8)
            if kind in _OBJECTS:
                sheet.omissions.add(_OBJECTS[kind])
        elif record == _TEXT and size >= 12 and kind not in (_NOTE, *_CONTROLS):
            (length,) = unpack_from("<H", book.mem, position + 14)
            if length:
                sheet.omissions.add("text shape")
        position += 4 + size
