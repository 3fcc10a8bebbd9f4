"""The straight lines drawn on a page, from which ruled tables are found."""

import ctypes
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kb.readers.pdf.extraction import turned

TOLERANCE = 3.0
# A page with more than this is a drawing.
_MAX_PATHS = 4000
_MAX_SEGMENTS = 600

_Point = tuple[float, float]


class Rule(NamedTuple):
    position: float  # y of a horizontal rule, x of a vertical one
    start: float
    end: float

    def covers(self, point: float) -> bool:
        return self.start - TOLERANCE <= point <= self.end + TOLERANCE


def page_rules(page: pdfium.PdfPage, quarter_turns: int) -> tuple[list[Rule], list[Rule]]:
    """The horizontal rules and the vertical ones."""
    horizontal, vertical = [], []
    for path in islice(_paths(page), _MAX_PATHS):
        for start, end in _strokes(path):
            (x0, y0), (x1, y1) = turned(*start, quarter_turns), turned(*end, quarter_turns)
            if abs(y1 - y0) <= TOLERANCE < abs(x1 - x0):
                horizontal.append(Rule((y0 + y1) / 2, min(x0, x1), max(x0, x1)))
            elif abs(x1 - x0) <= TOLERANCE < abs(y1 - y0):
                vertical.append(Rule((x0 + x1) / 2, min(y0, y1), max(y0, y1)))
    return _joined(horizontal), _joined(vertical)


def _paths(page: pdfium.PdfPage) -> Iterator[pdfium.PdfObject]:
    # page.get_objects() wraps each piece of text too, which takes as long as reading it.
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        handle = raw.FPDFPage_GetObject(page.raw, index)
        if raw.FPDFPageObj_GetType(handle) == raw.FPDF_PAGEOBJ_PATH:
            yield pdfium.PdfObject(handle, page=page, pdf=page.pdf)


def _strokes(path: pdfium.PdfObject) -> Iterator[tuple[_Point, _Point]]:
    left, bottom, right, top = path.get_bounds()
    if min(right - left, top - bottom) <= TOLERANCE:
        yield (left, bottom), (right, top)  # a line, or a thin filled rectangle
        return
    fill, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path.raw, fill, stroked)
    count = raw.FPDFPath_CountSegments(path.raw)
    if not stroked.value or count > _MAX_SEGMENTS:
        return
    matrix, x, y = path.get_matrix(), ctypes.c_float(), ctypes.c_float()
    last = None
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path.raw, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = matrix.on_point(x.value, y.value)
        if last and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
            yield last, point
        last = point


def _joined(pieces: list[Rule]) -> list[Rule]:
    """Word draws each side of each cell by itself."""
    in_line: list[list[Rule]] = []
    for piece in sorted(pieces):
        if in_line and piece.position - in_line[-1][0].position <= TOLERANCE:
            in_line[-1].append(piece)
        else:
            in_line.append([piece])
    rules: list[Rule] = []
    for group in in_line:
        position = group[0].position
        for piece in sorted(group, key=lambda rule: rule.start):
            if rules and rules[-1].position == position and rules[-1].covers(piece.start):
                rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
            else:
                rules.append(piece._replace(position=position))
    return rules
