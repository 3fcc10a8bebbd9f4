"""OpenDocument spreadsheets (ODS), in which each cell also holds its text as it is shown."""

from collections.abc import Iterator
from datetime import datetime
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from lxml import etree

from kb.readers.blocks import Block, Reading
from kb.readers.limits import check_cell_count
from kb.readers.omissions import Omissions
from kb.readers.sheets.cell_text import Font, Run
from kb.readers.sheets.number_formats import with_date_in_words
from kb.readers.sheets.open_sheet_styles import DRAW, FORM, OFFICE, TABLE, TEXT, Styles
from kb.readers.sheets.sheet import MAX_COLUMNS, Sheet
from kb.readers.tables.rows import MergedCell

_MAX_ROWS = 2**20
_SHEET, _COLUMN, _ROW = f"{TABLE}table", f"{TABLE}table-column", f"{TABLE}table-row"
_STYLES = (f"{OFFICE}styles", f"{OFFICE}automatic-styles")
_PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")
_SPACES = {f"{TEXT}s": " ", f"{TEXT}tab": " ", f"{TEXT}line-break": "\n"}


def read_ods(data: bytes) -> Reading:
    blocks: list[Block] = []
    omissions, styles = Omissions(), Styles()
    with ZipFile(BytesIO(data)) as archive:
        if "styles.xml" in archive.namelist():
            with archive.open("styles.xml") as file:
                for _, node in etree.iterparse(file, tag=_STYLES[0], resolve_entities=False):
                    styles.add(node)
        with archive.open("content.xml") as file:
            # Row by row: as a tree, a large sheet takes many times the memory of its text.
            tags = (*_STYLES, _SHEET, _COLUMN, _ROW)
            reader = None
            for _, node in etree.iterparse(file, tag=tags, resolve_entities=False):
                if node.tag in _STYLES:
                    styles.add(node)
                    continue
                table = node if node.tag == _SHEET else next(node.iterancestors(_SHEET))
                if table.getparent().tag != f"{OFFICE}spreadsheet":
                    continue  # the cached copy of a linked file
                reader = reader or _SheetReader(table, styles, omissions)
                if node.tag == _COLUMN:
                    reader.add_columns(node)
                elif node.tag == _ROW:
                    reader.add_rows(node)
                else:
                    blocks += reader.finish()
                    reader = None
                node.clear()
    return Reading(blocks, warnings=omissions.warnings())


class _SheetReader:
    def __init__(self, table: Any, styles: Styles, omissions: Omissions) -> None:
        self._table, self._styles = table, styles
        self._sheet = Sheet(table.get(f"{TABLE}name", ""), omissions)
        self._is_hidden = styles.hides(table.get(f"{TABLE}style-name"))
        self._column_styles: list[str | None] = []
        self._row = self._size = 0
        self._controls = {
            node.get(f"{FORM}id"): (node.get(f"{FORM}label", ""), _is_ticked(node))
            for forms in table.iterchildren(f"{OFFICE}forms")
            for node in forms.iter(f"{FORM}checkbox", f"{FORM}radio")
        }

    def add_columns(self, node: Any) -> None:
        first = len(self._column_styles)
        count = min(_count(node, "columns-repeated"), MAX_COLUMNS - first)
        self._column_styles += [node.get(f"{TABLE}default-cell-style-name")] * count
        if self._hides(node):
            self._sheet.hidden_columns.update(range(first, first + count))

    def add_rows(self, node: Any) -> None:
        """Empty rows and cells are repeated to the edge of the sheet, and are only counted."""
        rows = range(self._row, self._row + _count(node, "rows-repeated"))
        self._row, column, is_filled = rows.stop, 0, False
        if self._is_hidden:
            return
        for cell in node.iterchildren(f"{TABLE}table-cell", f"{TABLE}covered-table-cell"):
            columns = range(column, column + _count(cell, "columns-repeated"))
            column = columns.stop
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height * width > 1:
                self._sheet.merged.append(MergedCell(rows.start, columns.start, height, width))
            if _has_content(cell):
                check_cell_count(size := self._size + len(rows) * len(columns))
                self._size, is_filled = size, True
                self._add_cells(cell, rows, columns, node.get(f"{TABLE}default-cell-style-name"))
        if self._hides(node) and (is_filled or len(rows) == 1):
            self._sheet.hidden_rows.update(rows)
            if node.get(f"{TABLE}visibility") == "filter":
                self._sheet.filtered_rows = range(self._sheet.filtered_rows.start or rows.start, rows.stop)

    def finish(self) -> list[Block]:
        if self._is_hidden:
            self._sheet.omissions.add("hidden sheet")
            return []
        for shapes in self._table.iterchildren(f"{TABLE}shapes"):
            self._add_shapes(shapes, None)
        self._sheet.is_decorated = self._table.find("{*}conditional-formats") is not None
        return self._sheet.blocks()

    def _hides(self, node: Any) -> bool:
        is_collapsed = node.get(f"{TABLE}visibility", "visible") != "visible"
        return is_collapsed or self._styles.hides(node.get(f"{TABLE}style-name"))

    def _add_cells(self, cell: Any, rows: range, columns: range, row_style: str | None) -> None:
        sheet, own_style = self._sheet, cell.get(f"{TABLE}style-name") or row_style
        paragraphs = list(cell.iterchildren(*_PARAGRAPHS))
        for column in columns:
            style = own_style or next(iter(self._column_styles[column : column + 1]), None)
            font = self._styles.font(style, "table-cell", Font())
            runs = [run for paragraph in paragraphs for run in self._runs(paragraph, font)]
            text = "".join(text for text, _ in runs).strip()
            if text and (day := cell.get(f"{OFFICE}date-value")):
                runs = [(_dated(text, self._styles.date_units(style), day), font)]
            elif not text and (value := _stored_value(cell)):
                if paragraphs or self._styles.has_format(style):
                    sheet.omissions.add("hidden cell", len(rows) * (value != "0"))
                else:  # Programs that write sheets may store the value alone.
                    runs = [(value, font)]
            for row in rows:
                sheet.put(row, column, runs)
        if len(cell) > len(paragraphs):
            sheet.omissions.add("comment", len(cell.findall(f"{OFFICE}annotation")))
            is_shown = not self._hides(cell.getparent()) and columns.start not in sheet.hidden_columns
            self._add_shapes(cell, (rows.start, columns.start), is_shown=is_shown)

    def _add_shapes(self, parent: Any, place: tuple[int, int] | None, *, is_shown: bool = True) -> None:
        for shape in parent.iterchildren(f"{DRAW}*"):
            if shape.find(f"{DRAW}object") is not None:
                self._sheet.omissions.add("chart")
                continue
            self._sheet.omissions.add("picture", shape.find(f"{DRAW}image") is not None)
            paragraphs = list(shape.iter(*_PARAGRAPHS))
            control = self._controls.get(shape.get(f"{DRAW}control"))
            if not (control or any(text.strip() for each in paragraphs for text in each.itertext())):
                continue
            if not is_shown or shape.get(f"{DRAW}display") in ("none", "printer"):
                self._sheet.omissions.add("hidden shape")
            elif control and place:
                self._sheet.add_tick_box(*place, control[0], ticked=control[1])
            elif control:
                self._sheet.add_text_box([(f"{'☑' if control[1] else '☐'} {control[0]}", Font())])
            else:
                self._sheet.add_text_box([run for each in paragraphs for run in self._runs(each, Font())])

    def _runs(self, node: Any, font: Font) -> Iterator[Run]:
        is_paragraph = node.tag in _PARAGRAPHS
        font = self._styles.font(node.get(f"{TEXT}style-name"), "paragraph" if is_paragraph else "text", font)
        yield _SPACES.get(node.tag) or node.text or "", font
        for child in node:
            if isinstance(child.tag, str) and child.tag.startswith(TEXT):
                yield from self._runs(child, font)
            yield child.tail or "", font
        if is_paragraph:
            yield "\n", Font()


def _has_content(cell: Any) -> bool:
    return any(child.text or len(child) or child.tag not in _PARAGRAPHS for child in cell) or bool(
        _stored_value(cell)
    )


def _dated(text: str, units: frozenset[str], stored: str) -> str:
    try:
        return with_date_in_words(text, units, datetime.fromisoformat(stored))
    except ValueError:  # a year that Python's calendar lacks
        return text


def _count(node: Any, name: str) -> int:
    return max(1, min(int(node.get(f"{TABLE}number-{name}", 1)), _MAX_ROWS))


def _stored_value(cell: Any) -> str:
    names = ("value", "date-value", "time-value", "boolean-value", "string-value")
    return next((value for name in names if (value := cell.get(OFFICE + name))), "")


def _is_ticked(control: Any) -> bool:
    return control.get(f"{FORM}current-state", control.get(f"{FORM}current-selected")) in ("checked", "true")
