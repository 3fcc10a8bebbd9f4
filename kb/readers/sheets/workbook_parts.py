"""What an XLSX file keeps beside a sheet's cells: tables, comments, text boxes and tick boxes."""

from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from lxml import etree
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import range_boundaries

from core.language.text import one_line
from kb.readers.sheets.cell_text import Font, Run
from kb.readers.sheets.sheet import MAX_COLUMNS, Sheet

# Excel's own VML is not always well formed.
_XML = etree.XMLParser(resolve_entities=False, recover=True)
_ROW_PIXELS = 20


def add_parts(sheet: Sheet, archive: ZipFile, sheet_path: str) -> None:
    path = get_rels_path(sheet_path)  # type: ignore[no-untyped-call]
    if path not in archive.NameToInfo:
        return
    links = sorted(get_dependents(archive, path), key=lambda link: (len(link.Id or ""), link.Id))
    sheet.is_decorated |= any(link.Type.endswith(("/table", "/image", "/pivotTable")) for link in links)

    def parts(kind: str) -> Iterator[Any]:
        for link in links:
            is_wanted = link.Type.endswith(f"/{kind}") and link.target in archive.NameToInfo
            data = archive.read(link.target) if is_wanted else None
            if data and (root := etree.fromstring(data, _XML)) is not None:
                yield root

    for kind, read in (("table", _table), ("comments", _comments), ("drawing", _drawing)):
        for root in parts(kind):
            read(sheet, root)
    boxes = [each for root in parts("vmlDrawing") for each in root.iter("{*}ClientData")]
    boxes = [each for each in boxes if each.get("ObjectType") in ("Checkbox", "Radio")]
    settings = [root for root in parts("ctrlProp") if root.get("objectType") in ("CheckBox", "Radio")]
    # Excel writes a box's state in both places, LibreOffice only in the second.
    states = [box.findtext("{*}Checked", "0").strip() == "1" for box in boxes]
    if not any(states) and len(settings) == len(boxes):
        states = [root.get("checked") == "Checked" for root in settings]
    for box, ticked in zip(boxes, states, strict=True):
        _tick_box(sheet, box, ticked=ticked)


def _table(sheet: Sheet, root: Any) -> None:
    """A range formatted as a table has a bold header by the table's style, and not by its cells'."""
    left, top, right, bottom = (bound or 1 for bound in range_boundaries(root.get("ref", "A1")))
    if root.get("headerRowCount") != "0":
        sheet.bold[top - 1].update(range(left - 1, min(right, MAX_COLUMNS)))
    if root.find(".//{*}filterColumn") is not None:
        sheet.filtered_rows = range(top, bottom)


def _comments(sheet: Sheet, root: Any) -> None:
    sheet.omissions.add("comment", len(root.findall(".//{*}comment")))


def _drawing(sheet: Sheet, root: Any) -> None:
    sheet.omissions.add("chart", len(root.findall(".//{*}graphicData/{*}chart")))
    sheet.omissions.add("picture", len(root.findall(".//{*}pic")))
    for shape in root.iter("{*}sp"):
        runs = [run for paragraph in shape.iterfind("{*}txBody/{*}p") for run in _runs(paragraph)]
        outer = list(shape.iterancestors())
        wrappers = {etree.QName(node).localname for node in outer}
        # A form control is here again, with no size, for programs that lack VML.
        is_control = "Choice" in wrappers and shape.find("{*}spPr/{*}xfrm/{*}ext[@cx='0']") is not None
        if is_control or "Fallback" in wrappers or not any(text.strip() for text, _ in runs):
            continue
        if any(_is_hidden(sheet, node) for node in (shape, *outer[:-1])):
            sheet.omissions.add("hidden shape")
        else:
            sheet.add_text_box(runs)


def _runs(paragraph: Any) -> list[Run]:
    runs = []
    for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
        style: Any = next((node.attrib for node in run.iterchildren("{*}rPr")), {})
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


def _tick_box(sheet: Sheet, box: Any, *, ticked: bool) -> None:
    """It goes into the cell that it lies over."""
    shape = box.getparent()
    if "visibility:hidden" in shape.get("style", "").replace(" ", ""):
        sheet.omissions.add("hidden shape")
        return
    label = one_line(" ".join(text for part in shape.iterfind("{*}textbox") for text in part.itertext()))
    if not (anchor := box.findtext("{*}Anchor")):
        sheet.omissions.add("form control")
        return
    column, _, first_row, top, _, _, last_row, bottom = map(int, anchor.split(","))
    # Dragged into place by hand, it often starts a little above its row, so its middle decides.
    middle = ((first_row + last_row) * _ROW_PIXELS + min(top, _ROW_PIXELS) + min(bottom, _ROW_PIXELS)) // 2
    sheet.add_tick_box(min(middle // _ROW_PIXELS, last_row), column, label, ticked=ticked)
