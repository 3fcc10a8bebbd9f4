"""Pictures of a page, to see what its reader would see."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray
from PIL import Image

from kb.readers.ocr import MAX_OCR_PIXELS
from kb.readers.pdf.drawing import Box, Drawn

Pixels = NDArray[np.uint8]

_OCR_DOTS_PER_POINT = 300 / 72
_MAX_WINDOW_PIXELS = 4_000_000


@contextmanager
def without(objects: Iterable[Drawn]) -> Iterator[None]:
    handles = [drawn.handle for drawn in objects]
    for handle in handles:
        raw.FPDFPageObj_SetIsActive(handle, False)
    try:
        yield
    finally:
        for handle in handles:
            raw.FPDFPageObj_SetIsActive(handle, True)


def ocr_picture(page: pdfium.PdfPage, left_out: list[Drawn]) -> Image.Image:
    scale = min(_OCR_DOTS_PER_POINT, math.sqrt(MAX_OCR_PIXELS / max(page.get_width() * page.get_height(), 1)))
    # Where the page's text is read as text, so are the values in its form.
    with (
        without(left_out),
        closing(page.render(scale, grayscale=True, may_draw_forms=not left_out)) as bitmap,
    ):
        picture: Image.Image = bitmap.to_pil().convert("L")
    return picture


class Window:
    """A part of a page, in the PDF's own space."""

    def __init__(self, page: pdfium.PdfPage, boxes: list[Box], dots_per_point: float) -> None:
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        self._page, self._shown = page, Box(*page.get_bbox())
        self._box = Box(min(lefts) - 2, min(bottoms) - 2, max(rights) + 2, max(tops) + 2).within(self._shown)
        self._scale = min(dots_per_point, math.sqrt(_MAX_WINDOW_PIXELS / max(self._box.area, 1)))

    def pixels(self) -> Pixels:
        """Rows of red, green and blue."""
        box, shown, scale = self._box, self._shown, self._scale
        if not box.area:
            return np.zeros((0, 0, 3), np.uint8)
        width, height = math.ceil((box.right - box.left) * scale), math.ceil((box.top - box.bottom) * scale)
        place = (
            shown.left - box.left,
            box.top - shown.top,
            shown.right - shown.left,
            shown.top - shown.bottom,
        )
        unturn = -raw.FPDFPage_GetRotation(self._page) % 4
        with closing(pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            raw.FPDF_RenderPageBitmap(
                bitmap, self._page, *(round(length * scale) for length in place), unturn, raw.FPDF_ANNOT
            )
            return np.array(bitmap.to_numpy())

    def part(self, pixels: Pixels, box: Box) -> Pixels:
        """Empty where the box is off the page, and otherwise at least a pixel."""
        if not self._box.holds(*box.middle):
            return pixels[:0, :0]
        top, bottom = (max(round((self._box.top - y) * self._scale), 0) for y in (box.top, box.bottom))
        left, right = (max(round((x - self._box.left) * self._scale), 0) for x in (box.left, box.right))
        return pixels[top : max(bottom, top + 1), left : max(right, left + 1)]
