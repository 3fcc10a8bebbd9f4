"""Files for tests, made in code."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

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


def draw_pdf(*pages) -> bytes:
    """Each page is a function that draws on a ReportLab canvas, set to 11-point Helvetica."""
    output = BytesIO()
    canvas = Canvas(output, pagesize=A4, invariant=True)
    for draw in pages:
        canvas.setFont("Helvetica", 11)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def make_zip(files: dict[str, bytes | str]) -> bytes:
    output = BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def make_epub(chapters: list[str], extra_files: dict[str, str] | None = None) -> bytes:
    """Each chapter is the HTML of its body. The manifest lists them backwards; the spine has the order."""
    numbers = range(len(chapters))
    items = "".join(
        f'<item id="c{n}" href="part%20{n}.xhtml" media-type="application/xhtml+xml"/>'
        for n in reversed(numbers)
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    return make_zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/content.opf"/></container>',
            "book/content.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{
                f"book/part {n}.xhtml": f"<html><head><title/></head><body>{body}</body></html>"
                for n, body in enumerate(chapters)
            },
            **(extra_files or {}),
        }
    )


def saved(document) -> bytes:
    """The bytes of a python-docx, python-pptx or openpyxl document."""
    output = BytesIO()
    document.save(output)
    return output.getvalue()
