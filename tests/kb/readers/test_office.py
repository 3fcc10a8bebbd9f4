from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.kb.readers.helpers import outline, read, texts
from tests.samples import make_zip, saved

GRID = [["Homework", "Topic", "Due"], ["3", "Recursion", "14 October"]]
ROW = "Homework: 3 | Topic: Recursion | Due: 14 October"


def new_document():
    """Without the template's hundred table styles, which take most of the time to read it."""
    document = Document()
    for style in list(document.styles):
        if style.type == WD_STYLE_TYPE.TABLE:
            style.delete()
    return document


def fill(table):
    for row, cells in enumerate(GRID):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text


def test_a_word_file_keeps_headings_lists_and_tables_whatever_its_name():
    document = new_document()
    document.add_heading("Handbook", 0)
    document.add_heading("Work", 1)
    document.add_paragraph("Start early", "List Bullet")
    fill(document.add_table(2, 3))
    assert outline("a.docx", saved(document)) == [(1, "Handbook"), (2, "Work")]
    assert texts("a.pdf", saved(document)) == ["Handbook", "Work", "- Start early", ROW]


def test_a_footnote_follows_the_paragraph_that_refers_to_it():
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    body = '<w:p><w:r><w:t>Due Friday.</w:t><w:footnoteReference w:id="2"/></w:r></w:p>'
    body += "<w:p><w:r><w:t>Later.</w:t></w:r></w:p>"
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>At noon.</w:t></w:r></w:p></w:footnote>'
    parts = {
        "[Content_Types].xml": "<Types/>",
        "word/document.xml": f"<w:document {namespace}><w:body>{body}</w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes {namespace}>{note}</w:footnotes>",
    }
    assert texts("a.docx", make_zip(parts)) == ["Due Friday.[1]", "[1] At noon.", "Later."]


def test_bold_lines_are_the_headings_of_a_word_file_without_styles():
    document = new_document()
    document.add_paragraph().add_run("Late work").bold = True
    document.add_paragraph("It loses marks.")
    assert outline("a.docx", saved(document)) == [(2, "Late work")]


def test_a_slide_is_a_page_with_its_notes_tables_and_charts():
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Algorithms"
    second = deck.slides.add_slide(deck.slide_layouts[1])
    second.shapes.title.text = "Trees"
    second.placeholders[1].text = "Roots\nLeaves"
    second.notes_slide.notes_text_frame.text = "Mention the quiz."
    third = deck.slides.add_slide(deck.slide_layouts[6])
    third.shapes.add_group_shape().shapes.add_textbox(0, 900, 100, 100).text = "Lowest"
    fill(third.shapes.add_table(2, 3, 0, 0, 900, 200).table)
    marks = CategoryChartData()
    marks.categories = ["Quiz"]
    marks.add_series("Mean", [7.5])
    third.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 400, 100, 100, marks)
    hidden = deck.slides.add_slide(deck.slide_layouts[1])
    hidden.shapes.title.text = "Answers"
    hidden.element.set("show", "0")

    reading = read("a.pptx", saved(deck))

    assert [(block.page, block.text) for block in reading.blocks] == [
        (1, "Algorithms"),
        *((2, text) for text in ("Trees", "- Roots", "- Leaves", "Mention the quiz.")),
        *((3, text) for text in ("Slide 3", ROW, "Quiz | Mean: 7.5", "Lowest")),
    ]
    assert reading.warnings == ("Hidden slides were left out (4); unhide them to include them.",)
