"""One page of a PDF as a picture."""

from base64 import b64decode, b64encode
from io import BytesIO

import pypdfium2 as pdfium

from core.errors import UnreadableFileError
from kb.readers.blocks import Block, Reading
from kb.readers.isolation import IsolatedReader

# Enough to read small print after zooming in on a phone.
LONGER_SIDE_PIXELS = 1800
TIME_LIMIT_SECONDS = 30


def page_png(pdf: bytes, page: int) -> bytes:
    """Drawn in a child process, for the same reasons that files are read in one."""
    with IsolatedReader(TIME_LIMIT_SECONDS, reader=f"{__name__}:{_draw.__name__}") as child:
        return b64decode(child.read(str(page), pdf).blocks[0].text)


def _draw(page_number: str, pdf: bytes) -> Reading:
    """Shaped like a reader, which is what the child runs: the picture travels as one block of text."""
    png = BytesIO()
    try:
        with pdfium.PdfDocument(pdf) as document:
            document.init_forms()
            page = document[int(page_number) - 1]
            page.render(scale=LONGER_SIDE_PIXELS / max(*page.get_size(), 1)).to_pil().save(png, "PNG")
    except pdfium.PdfiumError as error:
        raise UnreadableFileError("That page can't be drawn; open the PDF instead.") from error
    return Reading([Block("text", b64encode(png.getvalue()).decode())])
