"""Files for tests, made in code."""

from io import BytesIO

from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

MARGIN = 72


def make_pdf(pages: list[str], **canvas_options) -> bytes:
    """Each line is a paragraph, wrapped to the page. One that starts with "# " or "## " is a heading."""
    width, height = A4
    output = BytesIO()
    canvas = Canvas(output, pagesize=A4, invariant=True, **canvas_options)
    for page in pages:
        y = height - MARGIN
        for paragraph in filter(None, page.split("\n")):
            marker, _, title = paragraph.partition(" ")
            size = {"#": 18, "##": 14}.get(marker, 11)
            font, text = ("Helvetica", paragraph) if size == 11 else ("Helvetica-Bold", title)
            canvas.setFont(font, size)
            for line in simpleSplit(text, font, size, width - 2 * MARGIN):
                canvas.drawString(MARGIN, y, line)
                y -= size * 1.25
            y -= 9
        canvas.showPage()
    canvas.save()
    return output.getvalue()
