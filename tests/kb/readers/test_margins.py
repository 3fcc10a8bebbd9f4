"""Headers, footers and the text of a slide's master are read once, without their page numbers."""

from io import BytesIO

from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches
from PIL import Image

from tests.kb.readers.helpers import read, texts
from tests.kb.readers.office_files import one_slide, text_box
from tests.kb.readers.test_open_document import p, package
from tests.samples import draw_pdf, saved

CONTACT = "Write to desk@club.example"


def test_a_word_files_footer_is_read_under_its_title():
    document = Document()
    document.add_heading("Rules", 0)
    document.add_heading("Boats", 1)
    section = document.sections[0]
    section.header.paragraphs[0].text = "Draft"
    section.first_page_header.paragraphs[0].text = "This one is switched off"
    [footer] = section.footer.paragraphs
    footer.text = f"{CONTACT}\tPage "
    footer._p.append(
        parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>7</w:t></w:r></w:fldSimple>')
    )
    assert texts("a.docx", saved(document)) == ["Rules", CONTACT, "Boats"]


def test_a_large_picture_in_a_word_file_is_reported_and_a_logo_is_not():
    document = Document()
    document.add_paragraph("The timetable:")
    Image.new("L", (3, 2)).save(picture := BytesIO(), "PNG")
    for inches in (1, 6):
        document.add_picture(picture, Inches(inches))
    assert read("a.docx", saved(document)).warnings == ("Left out: 1 large picture.",)


def test_an_rtf_files_footer_is_read():
    footer = rf"{{\footer {CONTACT} {{\field{{\*\fldinst PAGE}}{{\fldrslt 7}}}}\par}}"
    assert texts("a.rtf", rf"{{\rtf1{footer}{{\headerf Not in use here\par}}Row.\par}}") == [CONTACT, "Row."]


def test_the_masters_text_is_read_with_the_first_slide():
    deck, slide = one_slide("Plans")
    deck.slide_master.shapes._spTree.append(text_box(slide.shapes, CONTACT, 1, 7)._element)
    deck.slides.add_slide(slide.slide_layout).shapes.title.text = "Dates"
    assert texts("a.pptx", saved(deck)) == ["Plans", CONTACT, "Dates"]


def test_an_opendocument_footer_is_read_if_its_kind_of_page_is_used():
    shared = "".join(
        f'<style:master-page style:name="{name}"><style:footer>{p(text)}</style:footer></style:master-page>'
        for name, text in [
            ("Standard", f"{CONTACT} <text:page-number>7</text:page-number>"),
            ("Envelope", "Not in use here"),
        ]
    )
    assert texts("a.odt", package("text", p("Row."), shared=shared)) == [CONTACT, "Row."]


def test_a_pdfs_running_footer_is_read_once_if_it_says_whom_to_contact():
    def draw(canvas):
        canvas.drawString(72, 700, "Row with care.")
        canvas.drawString(72, 40, CONTACT)

    assert texts("a.pdf", draw_pdf(draw, draw, draw)).count(CONTACT) == 1
