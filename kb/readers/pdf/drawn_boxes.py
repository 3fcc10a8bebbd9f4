"""Tick boxes that are mere drawings, as in a printed web page or a flattened form."""

from collections.abc import Iterator

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kb.readers.office.symbols import tick_box
from kb.readers.pdf.drawing import Box, Drawing, Drawn, path_points
from kb.readers.pdf.forms import Field
from kb.readers.pdf.layout import Line, View
from kb.readers.pdf.rendering import Pixels, Window

# In points.
_SMALLEST, _LARGEST = 6, 18
# A page with more squares than this is a chart.
_MAX_SQUARES = 300
_DOTS_PER_POINT = 4
# Out of 255.
_CONTRAST = 60


def drawn_boxes(
    page: pdfium.PdfPage, drawing: Drawing, lines: list[Line], view: View, fields: list[Field]
) -> Iterator[Field]:
    """The squares that stand beside a word and are either empty or marked. A chart's key is neither."""
    squares = [path.box for path in drawing.paths if _is_square(path)]
    if len(squares) > _MAX_SQUARES:
        return
    boxes: list[Box] = []
    for box in sorted(squares, key=lambda box: -box.area):
        is_new = not any(other.holds(*box.middle) for other in (*boxes, *(field.box for field in fields)))
        if is_new and _has_label(view.edges(*box), lines):
            boxes.append(box)
    if boxes:
        window = Window(page, boxes, _DOTS_PER_POINT)
        pixels = window.pixels()
        for box in boxes:
            if (state := _state(window, pixels, box)) is not None:
                yield Field(tick_box(state), box)


def _is_square(path: Drawn) -> bool:
    left, bottom, right, top = path.box
    side = right - left
    if not _SMALLEST <= side <= _LARGEST or abs(top - bottom - side) > 0.1 * side:
        return False
    if not 4 <= raw.FPDFPath_CountSegments(path.handle) <= 100:
        return False
    # Its corners may be rounded, but unlike a circle it has no point near the middle of a side.
    x, y = path.box.middle
    return all(min(abs(px - x), abs(py - y)) > 0.2 * side for _, (px, py) in path_points(path))


def _has_label(edges: tuple[float, float, float, float], lines: list[Line]) -> bool:
    left, top, right, bottom = edges
    spans = [span for line in lines if top < line.baseline <= bottom + 4 for span in line.spans]
    # A letter or a figure in a square is a badge or a key of a keyboard.
    if any(s.left < right - 2 and left + 2 < s.right and s.text not in "✓✔✗✘xX" for s in spans):
        return False
    return any(-1 < max(span.left - right, left - span.right) < 1.5 * (right - left) for span in spans)


def _state(window: Window, pixels: Pixels, box: Box) -> bool | None:
    rim = (box.right - box.left) / 4
    inside = window.part(pixels, Box(box.left + rim, box.bottom + rim, box.right - rim, box.top - rim))
    if not inside.size:
        return None
    if np.ptp(inside.min(axis=2)) > _CONTRAST:
        return True
    is_empty = inside.min() > 255 - _CONTRAST / 3
    return False if is_empty and window.part(pixels, box).min() < 255 - _CONTRAST else None
