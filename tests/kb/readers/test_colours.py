"""Text in the colour of its background is left out, and its innocent twin, white on dark, is kept."""

import pytest
from openpyxl import Workbook
from openpyxl.chart import BarChart
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Color, Font, PatternFill
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Inches

from tests.kb.readers.helpers import read, texts
from tests.kb.readers.office_files import docx, one_slide, para, row, run, style, table, tags, text_box
from tests.kb.readers.test_open_document import p, package, span
from tests.kb.readers.test_open_document import style as open_style
from tests.samples import saved

WHITE = run("Pale", color="FFFFFF")
NAVY = '<w:shd w:val="clear" w:fill="003366"/>'
BEHIND = '<w:r><w:pict><v:rect style="position:absolute;z-index:-2"/></w:pict></w:r>'
TEX = r"\documentclass{article}\begin{document}Seen\par %s\end{document}"
RTF = r"{\rtf1{\colortbl;\red255\green255\blue255;\red0\green0\blue90;}Seen\par %s Pale\par}"


def word(*body, **parts):
    return "a.docx", docx(para("Seen"), *body, **parts)


def in_cell(settings="", table_style="Plain"):
    cell = f"<w:tc><w:tcPr>{settings}</w:tcPr>{para(WHITE)}</w:tc>"
    look = f"<w:tbl><w:tblPr>{tags(tblStyle=table_style)}</w:tblPr>"
    return table(1, row(cell)).replace("<w:tbl>", look)


def slide(*, band=None, background=None):
    deck, page = one_slide("Seen")
    if band:
        page.shapes.add_shape(1, *map(Inches, band))
    if background:
        page.background.fill.solid()
        page.background.fill.fore_color.rgb = RGBColor.from_string(background)
    font = text_box(page.shapes, "Pale", 1, 3).text_frame.paragraphs[0].runs[0].font
    font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1
    return "a.pptx", saved(deck)


def sheet(colour="FFFFFF", fill=None, rule=None):
    book = Workbook()
    book.active.append(["Seen", "Pale"])
    book.active["B1"].font = Font(color=colour)
    if fill:
        book.active["B1"].fill = PatternFill("solid", fgColor=fill)
    if rule:
        book.active.conditional_formatting.add("B1", rule)
    return "a.xlsx", saved(book)


def open_text(settings=""):
    styles = open_style("W", f'fo:color="#ffffff" {settings}')
    return "a.odt", package("text", p("Seen") + p(span("W", "Pale")), styles)


def page(html):
    return "a.html", f"<p>Seen</p>{html}"


UNSEEN = {
    "Word": word(para(WHITE)),
    "Word, in a cell": word(in_cell()),
    "Word, black on black": word(para(run("Pale", color="000000", highlight="black"))),
    "OpenDocument": open_text(),
    "RTF": ("a.rtf", RTF % r"\cf1"),
    "LaTeX": ("a.tex", TEX % r"\textcolor{white}{Pale}"),
    "a slide": slide(band=(6, 5, 2, 1)),
    "a sheet": sheet(),
    "a sheet, by its theme": sheet(Color(theme=0), fill="FFFFFF"),
    "a page": page("<style>.a{color:#fefefe}</style><p class=a>Pale"),
    "an old page": page("<font color=white>Pale</font>"),
    "a page, without opacity": page("<p style='opacity:0'>Pale"),
}
SEEN = {
    "a shaded paragraph": word(para(WHITE, settings=NAVY)),
    "a shaded cell": word(in_cell(NAVY)),
    "a table's style": word(in_cell("", "Dark"), styles=style("Dark", f"<w:tcPr>{NAVY}</w:tcPr>", "table")),
    "a shape behind the text": word(para(BEHIND), para(WHITE)),
    "a highlight": ("a.rtf", RTF % r"\cf1\highlight2"),
    "a highlight in OpenDocument": open_text('fo:background-color="#003366"'),
    "a band on a slide": slide(band=(0, 2, 9, 2)),
    "a coloured box": ("a.tex", TEX % r"\colorbox{blue}{\textcolor{white}{Pale}}"),
    "a dark slide": slide(background="000040"),
    "a filled cell": sheet(fill="003366"),
    "a conditional fill": sheet(rule=CellIsRule("notEqual", ["0"], fill=PatternFill(bgColor="FF0000"))),
    "a dark box": page("<div style='background:#036'><p style='color:#fff'>Pale"),
    "striped rows": page("<style>p:last-child{background:#000}</style><p style='color:#fff'>Pale"),
    "a linked style sheet": page("<link rel=stylesheet href=a.css><p style='color:#fff'>Pale"),
    "a site's own class": ("a.md", '<div class="hero"><p style="color:#fff">Pale</p></div>'),
    "text over a picture": page("<img src=a.png><p style='color:#fff;position:absolute'>Pale"),
    "text that fades in": page("<p style='opacity:0'>Pale<script>fade()</script>"),
}


@pytest.mark.parametrize("name", UNSEEN)
def test_text_that_blends_in_is_left_out_and_reported(name):
    reading = read(*UNSEEN[name])
    assert reading.blocks[-1].text == "Seen"
    assert reading.warnings[0].startswith("Left out: 1 hidden ")


@pytest.mark.parametrize("name", SEEN)
def test_white_text_that_may_be_seen_is_kept(name):
    assert "Pale" in texts(*SEEN[name])[-1]


def test_a_sheets_chart_is_reported():
    book = Workbook()
    book.active.append(["Seen"])
    book.active.add_chart(BarChart())
    assert read("a.xlsx", saved(book)).warnings == ("Left out: 1 chart.",)
