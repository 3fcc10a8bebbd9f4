from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.platypus import SimpleDocTemplate, Table

from kb.readers.pdf.spelling import repaired
from tests.kb.readers.helpers import outline, read, refusal, texts
from tests.samples import draw_pdf, make_pdf

LEFT = [
    "The first column begins here and it",
    "goes on for some lines until it has",
    "no room left, so that this sentence",
]
RIGHT = [
    "carries on in the second column of",
    "the page and comes to a close near",
    "the foot of that second column.",
]


def column(canvas, lines, x=72, y=700):
    for index, line in enumerate(lines):
        canvas.drawString(x, y - 13 * index, line)


def by_page(pdf):
    return [(block.page, block.text) for block in read("a.pdf", pdf).blocks]


def test_paragraphs_and_headings_keep_their_page():
    paragraph = " ".join(["Homework is due on Fridays at noon."] * 8)
    pdf = make_pdf([f"# Syllabus\n{paragraph}\nAsk early.", "## Exams\nThe exam is in June."])
    assert by_page(pdf) == [
        (1, "Syllabus"),
        (1, paragraph),
        (1, "Ask early."),
        (2, "Exams"),
        (2, "The exam is in June."),
    ]
    assert outline("a.pdf", pdf) == [(1, "Syllabus"), (2, "Exams")]


def test_the_outline_gives_sections_that_type_does_not():
    def draw(canvas):
        column(canvas, ["Grading", "Work counts for half."])
        canvas.bookmarkPage("start")
        canvas.addOutlineEntry("Rules", "start", level=0)
        canvas.bookmarkPage("grading")
        canvas.addOutlineEntry("2.1 Grading", "grading", level=1)

    assert texts("a.pdf", draw_pdf(draw)) == ["Rules", "Grading", "Work counts for half."]
    assert outline("a.pdf", draw_pdf(draw)) == [(1, "Rules"), (2, "Grading")]


@pytest.mark.parametrize("order", ["left first", "right first", "line by line"])
def test_columns_are_read_in_order_however_they_were_drawn(order):
    placed = [
        (x, 700 - 13 * n, line) for x, lines in ((72, LEFT), (300, RIGHT)) for n, line in enumerate(lines)
    ]
    key = {
        "left first": lambda at: at[0],
        "right first": lambda at: -at[0],
        "line by line": lambda at: -at[1],
    }[order]
    pdf = draw_pdf(lambda canvas: [canvas.drawString(*at) for at in sorted(placed, key=key)])
    assert texts("a.pdf", pdf) == [" ".join(LEFT + RIGHT)]


def test_a_page_turned_sideways_is_read_upright():
    def draw(canvas):
        canvas.rotate(90)
        column(canvas, LEFT + RIGHT, y=-100)

    assert texts("a.pdf", draw_pdf(draw)) == [" ".join(LEFT + RIGHT)]


def test_a_sentence_over_a_page_break_goes_whole_to_the_page_with_most_of_it():
    pdf = make_pdf(["Labs start in May. The final", "exam takes place in the main hall. Bring a pen."])
    assert by_page(pdf) == [
        (1, "Labs start in May."),
        (2, "The final exam takes place in the main hall. Bring a pen."),
    ]


def test_hyphenation_is_undone_but_real_hyphens_stay():
    lines = [
        "A well-known rule says that each assign-",
        "ment has to be handed in at the well-",
        "known desk.",
    ]
    assert texts("a.pdf", draw_pdf(lambda canvas: column(canvas, lines))) == [
        "A well-known rule says that each assignment has to be handed in at the well-known desk."
    ]


def test_running_headers_and_page_numbers_go_but_similar_content_stays():
    def page(number):
        def draw(canvas):
            canvas.drawString(72, 800, f"Course reader, sheet {number + 40}")
            canvas.drawString(72, 700, f"Homework {number} is due soon.")
            canvas.drawString(290, 40, f"- {number} -")

        return draw

    assert by_page(draw_pdf(*map(page, (1, 2, 3)))) == [(n, f"Homework {n} is due soon.") for n in (1, 2, 3)]


@pytest.mark.parametrize("ruled", [True, False])
def test_table_rows_carry_their_headers_over_wrapped_cells_and_pages(ruled):
    rows = [
        ["Homework", "Topic", "Due"],
        *([str(n), "Lists and\nother things", f"{n} May"] for n in range(1, 31)),
    ]
    style = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("FONT", (0, 0), (-1, 0), "Helvetica-Bold")]
    style += [("GRID", (0, 0), (-1, -1), 0.5, "black")] * ruled
    output = BytesIO()
    SimpleDocTemplate(output).build([Table(rows, style=style)])
    blocks = read("a.pdf", output.getvalue()).blocks
    assert [b.text for b in blocks] == [
        f"Homework: {n} | Topic: Lists and other things | Due: {n} May" for n in range(1, 31)
    ]
    assert (blocks[0].page, blocks[-1].page) == (1, 2)


def test_rows_are_told_apart_when_only_the_header_is_ruled_off():
    def draw(canvas):
        canvas.grid([70, 170, 270], [735, 715, 670])
        for x, header, cells in ((75, "Exam", ["Midterm", "Final"]), (175, "Room", ["12", "34"])):
            canvas.drawString(x, 720, header)
            column(canvas, cells, x)

    assert texts("a.pdf", draw_pdf(draw)) == ["Exam: Midterm | Room: 12", "Exam: Final | Room: 34"]


def banded_table(rows, ruled_under, widths=None):
    style = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("FONT", (0, 0), (-1, 0), "Helvetica-Bold")]
    if ruled_under:
        style += [("BOX", (0, 0), (-1, -1), 0.5, "black"), ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black")]
        style += [("LINEBELOW", (0, row), (-1, row), 0.5, "black") for row in ruled_under]
    output = BytesIO()
    SimpleDocTemplate(output).build([Table(rows, colWidths=widths, style=style)])
    return texts("a.pdf", output.getvalue())


@pytest.mark.parametrize("ruled_under", [(0, 2), ()])
def test_rows_that_share_a_band_are_parted_and_keep_their_group(ruled_under):
    rows = [["Hall", "Day", "Rent"], ["East", "Friday", "€90"], ["", "Sunday", "€120"]]
    rows += [["West", "Friday", "€70"], ["", "Sunday", "€1,100"]]
    assert banded_table(rows, ruled_under, 90) == [
        "Hall: East | Day: Friday | Rent: €90",
        "Hall: East | Day: Sunday | Rent: €120",
        "Hall: West | Day: Friday | Rent: €70",
        "Hall: West | Day: Sunday | Rent: €1,100",
    ]


def test_headers_set_left_keep_the_figures_set_right():
    def draw(canvas):
        for x, header in ((72, "Desks"), (172, "Chairs")):
            canvas.setFont("Helvetica-Bold", 11)
            canvas.drawString(x, 700, header)
        canvas.setFont("Helvetica", 11)
        for y, row in ((686, ("4", "9")), (672, ("12", "30"))):
            for x, figure in zip((168, 268), row, strict=True):
                canvas.drawRightString(x, y, figure)

    assert texts("a.pdf", draw_pdf(draw)) == ["Desks: 4 | Chairs: 9", "Desks: 12 | Chairs: 30"]


def test_cells_that_wrap_side_by_side_stay_one_row():
    rows = [["Topic", "Reading", "Hours"], ["Roman\nBritain", "Ann Lee\nChapter 2", "9:00 –\n11:00"]]
    assert banded_table([*rows, ["Vikings", "None", "9:00"]], (0, 1), 90)[0] == (
        "Topic: Roman Britain | Reading: Ann Lee Chapter 2 | Hours: 9:00 – 11:00"
    )


@pytest.mark.parametrize(
    ("extracted", "word"),
    [
        ("oﬃce", "office"),
        ("ก าหนด", "กำหนด"),
        ("น้ า", "น้ำ"),
        ("น\u0e4d\u0e49า", "น้ำ"),
        ("ท ี่", "ที่"),
        ("ป\uf701", "ปิ"),
        ("มา ทำงาน", "มา ทำงาน"),
    ],
)
def test_ligatures_and_split_thai_vowels_are_repaired(extracted, word):
    assert repaired(extracted) == word


def test_only_a_password_to_open_stops_reading():
    assert "password-protected" in refusal("a.pdf", make_pdf(["Hello."], encrypt="secret"))
    assert texts("a.pdf", make_pdf(["Hello."], encrypt=StandardEncryption("", "owner", canCopy=0))) == [
        "Hello."
    ]


def test_what_was_typed_into_a_form_is_read_beside_its_label():
    def form(canvas):
        column(canvas, ["Contact:", "", "", "Room:", "", "", "Notes:"])
        canvas.acroForm.textfield(value="Ann Lee", x=122, y=696, height=18)
        canvas.acroForm.textfield(value="B12", x=122, y=657, height=18)
        canvas.acroForm.textfield(value="None", x=72, y=570, height=45)
        canvas.acroForm.textfield(value="hidden", x=300, y=657, fieldFlags="password")

    assert " ".join(texts("a.pdf", draw_pdf(form))) == "Contact: Ann Lee Room: B12 Notes: None"


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr("kb.readers.limits.MAX_PAGES", 3)
    assert texts("a.pdf", make_pdf(["Text.", "", ""])) == ["Text."]
    assert "3 pages" in refusal("a.pdf", make_pdf(["Text.", "", "", ""]))


def test_threads_can_read_at_once():
    sentences = [f"This is document {n}." for n in range(20)]
    pdfs = [make_pdf([sentence]) for sentence in sentences]
    with ThreadPoolExecutor(4) as pool:
        assert [found for (found,) in pool.map(lambda pdf: texts("a.pdf", pdf), pdfs)] == sentences


def test_cards_side_by_side_keep_their_wrapped_lines():
    def draw(canvas):
        for x, name, price in ((72, "Basic", 5), (240, "Plus", 9), (400, "Max", 20)):
            canvas.setFont("Helvetica-Bold", 12)
            canvas.drawString(x, 720, name)
            canvas.setFont("Helvetica", 12)
            column(canvas, [f"${price} for a month with", "towels"], x)

    [row] = texts("a.pdf", draw_pdf(draw))
    assert "Plus: $9 for a month with towels" in row
