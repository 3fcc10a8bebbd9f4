"""What an XLSX file keeps beside a sheet's cells: tables, comments, text boxes and tick boxes."""

from typing import Any
from zipfile import ZipFile

from lxml import etree
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import range_boundaries

from core.language.text import one_line
from kb.readers.cell_text import Font, Run
from kb.readers.sheet import MAX_COLUMNS, Sheet

# Excel's own VML is not always well formed.
_XML = etree.XMLParser(resolve_entities=False, recover=True)
_ROW_PIXELS = 20


def add_parts(sheet: Sheet, archive: ZipFile, sheet_path: str) -> None:
    readers = {"table": _table, "comments": _comments, "drawing": _text_boxes, "vmlDrawing": _tick_boxes}
    names = archive.NameToInfo
    if (path := get_rels_path(sheet_path)) not in names:
        return
    for link in get_dependents(archive, path):
        read = readers.get(link.Type.rpartition("/")[2])
        data = archive.read(link.target) if read and link.target in names else None
        if read and data and (root := etree.fromstring(data, _XML)) is not None:
            read(sheet, root)


def _table(sheet: Sheet, root: Any) -> None:
    """A range formatted as a table has a bold header by the table's style, and not by its cells'."""
    left, top, right, bottom = (bound or 1 for bound in range_boundaries(root.get("ref", "A1")))
    if root.get("headerRowCount") != "0":
        sheet.bold[top - 1].update(range(left - 1, min(right, MAX_COLUMNS)))
    if root.find(".//{*}filterColumn") is not None:
        sheet.filtered_rows = range(top, bottom)


def _comments(sheet: Sheet, root: Any) -> None:
    sheet.omissions.add("comment", len(root.findall(".//{*}comment")))


def _text_boxes(sheet: Sheet, root: Any) -> None:
    for shape in root.iter("{*}sp"):
        runs = [run for paragraph in shape.iterfind("{*}txBody/{*}p") for run in _runs(paragraph)]
        outer = list(shape.iterancestors())
        # A form control is drawn here again, for programs that lack VML.
        if not any(text.strip() for text, _ in runs) or shape.find(".//{*}compatExt") is not None:
            continue
        if any(etree.QName(node).localname == "Fallback" for node in outer):
            continue
        if any(_is_hidden(sheet, node) for node in (shape, *outer[:-1])):
            sheet.omissions.add("hidden shape")
        else:
            sheet.add_text_box(runs)


def _runs(paragraph: Any) -> list[Run]:
    runs = []
    for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
        style = next((node.attrib for node in run.iterchildren("{*}rPr")), {})
        baseline = float(style.get("baseline", "0").rstrip("%"))
        font = Font(
            struck=style.get("strike", "noStrike") != "noStrike", shift=(baseline > 0) - (baseline < 0)
        )
        runs.append((run.findtext("{*}t", "\n"), font))
    return [*runs, ("\n", Font())]


def _is_hidden(sheet: Sheet, node: Any) -> bool:
    if any(mark.get("hidden") in ("1", "true") for mark in node.iterfind("*/{*}cNvPr")):
        return True
    if node.find("{*}to") is None or node.get("editAs", "twoCell") != "twoCell":
        return False
    # It shrinks with the rows and columns that it lies over.
    for axis, hidden in (("row", sheet.hidden_rows), ("col", sheet.hidden_columns)):
        first, last = (int(node.findtext(f"{{*}}{end}/{{*}}{axis}", "0")) for end in ("from", "to"))
        if all(number in hidden for number in range(first, max(last, first + 1))):
            return True
    return False


def _tick_boxes(sheet: Sheet, root: Any) -> None:
    """Each goes into the cell that it lies over."""
    for control in root.iter("{*}ClientData"):
        shape, anchor = control.getparent(), control.findtext("{*}Anchor")
        if control.get("ObjectType") not in ("Checkbox", "Radio") or not anchor:
            continue
        if "visibility:hidden" in shape.get("style", "").replace(" ", ""):
            sheet.omissions.add("hidden shape")
            continue
        column, _, row, below_top, _, _, last_row, above_bottom = map(int, anchor.split(","))
        # Dragged into place by hand, it often starts a little above its row.
        middle = (
            (row + last_row) * _ROW_PIXELS + min(below_top, _ROW_PIXELS) + min(above_bottom, _ROW_PIXELS)
        ) // 2
        row = min(middle // _ROW_PIXELS, last_row)
        label = one_line(" ".join(text for box in shape.iterfind("{*}textbox") for text in box.itertext()))
        sheet.add_tick_box(row, column, label, ticked=control.findtext("{*}Checked", "0").strip() == "1")
