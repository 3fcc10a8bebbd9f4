from datetime import date, datetime, time, timedelta
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import Workbook
from openpyxl.packaging.relationship import Relationship, RelationshipList
from openpyxl.xml.functions import tostring

from tests.kb.readers.helpers import read, refusal, texts
from tests.kb.readers.sample_workbook import sample_workbook
from tests.samples import saved

SAMPLES = Path(__file__).parent / "samples"


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book, book.active


def open_sheet(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Stock">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def open_row(cells, times=1):
    written = "".join(
        f'<table:table-cell table:number-columns-repeated="{count}">'
        f"<text:p>{text}</text:p></table:table-cell>"
        for text, count in cells
    )
    return f'<table:table-row table:number-rows-repeated="{times}">{written}</table:table-row>'


@pytest.mark.parametrize("name", ["club.xlsx", "club.xls", "club.ods"])
def test_a_workbook_reads_as_it_is_seen_and_the_rest_is_counted(name):
    reading = read(name, sample_workbook() if name == "club.xlsx" else (SAMPLES / name).read_bytes())
    assert [block.text for block in reading.blocks] == [
        "Fees",
        "Class: Yoga | Fee: 1,250.50 zł | Note: Starts 10:00",
        "Class: Judo | Fee: $45¹",
        "Class: Swim | Note: ☑",
        "Class: Chess | Fee: 5",
        *([] if name == "club.xls" else ["Pay at the desk."]),
        "Hours",
        "Indoors | Pool: Main | Season From: Mar 2027 | Season Until: 2027-11-02 (2 November)",
        "Outdoors | Pool: Main | Season From: May 2027 | Season Until: 2027-11-04 (4 November)",
    ]
    (warning,) = reading.warnings
    assert set(warning.removeprefix("Left out: ").removesuffix(".").split(", ")) == {
        *("1 hidden sheet", "2 hidden rows", "3 hidden columns", "3 hidden cells", "1 comment"),
        *("2 struck-out cells", "1 struck-out passage"),
        *(["1 text shape"] if name == "club.xls" else []),
    }


def test_values_read_as_their_formats_show_them():
    cases = [
        (0.2, "0%", "20%"),
        (7, "000", "007"),
        (0.1 + 0.2, "General", "0.3"),
        (30, '0" days"', "30 days"),
        (1, '[=1]0" day";0" days"', "1 day"),
        (0, '#,##0;(#,##0);"Free"', "Free"),
        (-1200, '#,##0;(#,##0);"Free"', "(1,200)"),
        (12.5, "#,##0.00\\ [$zł-415]", "12.50 zł"),
        (12.5, "0.00 EUR", "12.50 EUR"),
        (12, "[$-409]0", "12"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (1.75, "# ?/?", "1 3/4"),
        (timedelta(hours=37, minutes=30), "[h]:mm", "37:30"),
        (-0.0625, "[h]:mm", "-1:30"),
        (time(14, 5), "h:mm AM/PM", "2:05 PM"),
        (time(9, 30), "h.mm", "9.30"),
        (date(2027, 3, 1), "mmm yyyy", "Mar 2027"),
        (date(2027, 3, 1), "mmm-yy", "Mar-27 (March 2027)"),
        (date(2027, 3, 1), "dddd", "Monday"),
        (date(2025, 10, 14), "d mmmm yyyy", "14 October 2025"),
        (date(2025, 10, 14), "ddd d/m", "Tue 14/10 (Tuesday 14 October)"),
        (datetime.fromisoformat("2025-10-14 09:30"), "m/d/yy h:mm", "2025-10-14 09:30 (14 October)"),
        (datetime.fromisoformat("2025-10-14 09:30"), "dd.mm.yyyy", "2025-10-14 (14 October)"),
        (5551234567890, "d/m/yy", "5551234567890"),
    ]
    book, sheet = workbook(["Case", "Value"], *(["x", value] for value, _, _ in cases))
    for cell, (_, code, _) in zip(sheet["B"][1:], cases, strict=True):
        cell.number_format = code
    assert texts("a.xlsx", saved(book))[1:] == [f"Case: x | Value: {shown}" for _, _, shown in cases]


def test_filtered_rows_a_column_of_no_width_and_formulas_without_results_are_reported():
    book, sheet = workbook(
        ["Name", "Team", "Pay"], ["Ann", "Red", 1], ["Raj", "Blue", 2], ["Li", "Red", "=1+1"]
    )
    sheet.auto_filter.ref = "A1:C4"
    sheet.auto_filter.add_filter_column(1, ["Red"])
    sheet.row_dimensions[3].hidden = True
    sheet.column_dimensions["C"].width = 0.1
    reading = read("a.xlsx", saved(book))
    assert [block.text for block in reading.blocks[1:]] == ["Name: Ann | Team: Red", "Name: Li | Team: Red"]
    assert "no saved results" in reading.warnings[0]
    assert reading.warnings[1] == "Left out: 1 filtered-out row, 1 hidden column."


def test_a_merged_cell_reaches_its_rows_though_its_first_is_hidden():
    book, sheet = workbook(["Autumn"], ["Week", "Topic"], [1, "Old"], [None, "Lists"], [None, "Trees"])
    sheet.merge_cells("A1:B1")
    sheet.merge_cells("A3:A5")
    sheet.row_dimensions[3].hidden = True
    assert texts("a.xlsx", saved(book))[1:] == ["Autumn", "Week: 1 | Topic: Lists", "Week: 1 | Topic: Trees"]


@pytest.mark.parametrize("state", ["<x:Checked>1</x:Checked>", ""], ids=["Excel", "LibreOffice"])
def test_tick_boxes_keep_their_state_in_the_row_that_they_lie_over(state):
    book, _ = workbook(["Name", "Status"], ["Ann"], ["Raj"])
    box = (
        "<v:shape><v:textbox><div>Paid</div></v:textbox><x:ClientData ObjectType='Checkbox'>"
        "<x:Anchor>1, 4, {}, 17, 2, 0, {}, 2</x:Anchor>{}</x:ClientData></v:shape>"
    )
    parts = [
        (
            "vmlDrawing",
            f"<xml xmlns:v='urn:v' xmlns:x='urn:x'>{box.format(0, 2, state)}{box.format(1, 3, '')}</xml>",
        ),
        ("ctrlProp", "<formControlPr objectType='CheckBox' checked='Checked'/>"),
        ("ctrlProp", "<formControlPr objectType='CheckBox'/>"),
    ]
    with ZipFile(file := BytesIO(saved(book)), "a") as archive:
        links = RelationshipList()
        for number, (kind, xml) in enumerate(parts[:1] if state else parts):
            archive.writestr(f"xl/part{number}.xml", xml)
            links.append(Relationship(type=kind, Target=f"../part{number}.xml"))
        archive.writestr("xl/worksheets/_rels/sheet1.xml.rels", tostring(links.to_tree()))
    assert texts("a.xlsx", file.getvalue())[1:] == [
        "Name: Ann | Status: ☑ Paid",
        "Name: Raj | Status: ☐ Paid",
    ]


def test_repeats_to_the_edge_of_an_open_sheet_cost_nothing_unless_they_have_text():
    rows = open_row([("Item", 1), ("Left", 2), ("", 16_000)]) + open_row([("Tape", 1), ("3", 2)], times=2)
    assert texts("a.ods", open_sheet(rows + open_row([("", 16_384)], times=1_048_000))) == [
        "Stock",
        *["Item: Tape | Left: 3 | Left: 3"] * 2,
    ]
    assert "cells" in refusal("a.ods", open_sheet(open_row([("x", 16_384)], times=1_048_000)))
