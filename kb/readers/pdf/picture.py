"""The drawing of a page, which kb/readers/page_picture.py has a child process do."""

from base64 import b64encode
from io import BytesIO

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageDraw

from core.errors import UnreadableFileError
from kb.readers.blocks import Block, Reading
from kb.readers.pdf.marking import boxes_of

# Enough to read small print after zooming in on a phone.
LONGER_SIDE_PIXELS = 1800
_YELLOW = (255, 235, 110)
_MARGIN = 4


def draw(page_and_passage: str, pdf: bytes) -> Reading:
    """Shaped like a reader, which is what the child runs: the picture travels as one block of text."""
    png, (page_number, _, marked) = BytesIO(), page_and_passage.partition(" ")
    try:
        with pdfium.PdfDocument(pdf) as document:
            document.init_forms()
            page = document[int(page_number) - 1]
            bitmap = page.render(scale=LONGER_SIDE_PIXELS / max(*page.get_size(), 1))
            picture, to_pixel = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
            marker = Image.new("RGB", picture.size, "white")
            for left, bottom, right, top in boxes_of(page, marked) if marked else ():
                xs, ys = zip(to_pixel(left, top), to_pixel(right, bottom), strict=True)
                box = (min(xs) - _MARGIN, min(ys) - _MARGIN, max(xs) + _MARGIN, max(ys) + _MARGIN)
                ImageDraw.Draw(marker).rectangle(box, _YELLOW)
            ImageChops.multiply(picture, marker).save(png, "PNG")
    except pdfium.PdfiumError as error:
        raise UnreadableFileError("That page can't be drawn; open the PDF instead.") from error
    return Reading([Block("text", b64encode(png.getvalue()).decode())])
