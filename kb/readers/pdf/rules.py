"""The straight lines drawn on a page, from which ruled tables are found."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import pypdfium2.raw as raw

from kb.readers.pdf.drawing import Drawn, draw_mode, path_points
from kb.readers.pdf.layout import View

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


def page_rules(paths: list[Drawn], view: View) -> tuple[list[Rule], list[Rule]]:
    """The horizontal rules and the vertical ones."""
    horizontal, vertical = [], []
    for path in paths[:_MAX_PATHS]:
        for start, end in strokes(path):
            (x0, y0), (x1, y1) = view.point(*start), view.point(*end)
            if abs(y1 - y0) <= TOLERANCE < abs(x1 - x0):
                horizontal.append(Rule((y0 + y1) / 2, min(x0, x1), max(x0, x1)))
            elif abs(x1 - x0) <= TOLERANCE < abs(y1 - y0):
                vertical.append(Rule((x0 + x1) / 2, min(y0, y1), max(y0, y1)))
    return _joined(horizontal), _joined(vertical)


def strokes(path: Drawn) -> Iterator[tuple[_Point, _Point]]:
    left, bottom, right, top = path.box
    if min(right - left, top - bottom) <= TOLERANCE:
        yield (left, bottom), (right, top)  # a line, or a thin filled rectangle
    elif draw_mode(path)[1] and raw.FPDFPath_CountSegments(path.handle) <= _MAX_SEGMENTS:
        for (_, start), (kind, end) in pairwise(path_points(path)):
            if kind == raw.FPDF_SEGMENT_LINETO:
                yield start, end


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
