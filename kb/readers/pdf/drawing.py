"""What is drawn on a page. Places are in the PDF's own space, where y grows upwards."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

Colour = tuple[int, int, int, int]  # red, green, blue and opacity

_MAX_FORM_DEPTH = 15


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def area(self) -> float:
        return max(self.right - self.left, 0) * max(self.top - self.bottom, 0)

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def within(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


class Drawn(NamedTuple):
    handle: Any
    box: Box
    order: int
    matrix: pdfium.PdfMatrix | None  # of the form that it is part of: a drawing placed on the page as a whole


class Annotation(NamedTuple):
    subtype: int
    box: Box


@dataclass
class Drawing:
    box: Box  # the part of the page that is shown
    texts: list[Drawn] = field(default_factory=list)
    paths: list[Drawn] = field(default_factory=list)
    images: list[Drawn] = field(default_factory=list)
    shadings: list[Drawn] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)

    @property
    def pictured_share(self) -> float:
        return sum(image.box.within(self.box).area for image in self.images) / max(self.box.area, 1)


def page_drawing(page: pdfium.PdfPage) -> Drawing:
    drawing = Drawing(Box(*page.get_bbox()), annotations=list(_annotations(page)))
    kinds = {
        raw.FPDF_PAGEOBJ_TEXT: drawing.texts,
        raw.FPDF_PAGEOBJ_PATH: drawing.paths,
        raw.FPDF_PAGEOBJ_IMAGE: drawing.images,
        raw.FPDF_PAGEOBJ_SHADING: drawing.shadings,
    }
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    # page.get_objects() wraps each piece of text in an object, which takes as long as reading it.
    handles = (raw.FPDFPage_GetObject(page.raw, n) for n in range(raw.FPDFPage_CountObjects(page.raw)))
    for order, (kind, handle, matrix) in enumerate(_flattened(handles, None, 0)):
        if kind in kinds and raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top):
            edges = left.value, bottom.value, right.value, top.value
            kinds[kind].append(
                Drawn(handle, Box(*(matrix.on_rect(*edges) if matrix else edges)), order, matrix)
            )
    return drawing


def address(handle: Any) -> int:
    """The same for every handle to one object."""
    return ctypes.addressof(handle.contents) if handle else 0


def fill_colour(handle: Any) -> Colour | None:
    return _colour(raw.FPDFPageObj_GetFillColor, handle)


def stroke_colour(handle: Any) -> Colour | None:
    return _colour(raw.FPDFPageObj_GetStrokeColor, handle)


def draw_mode(path: Drawn) -> tuple[bool, bool]:
    """Whether it is filled, and whether it is outlined."""
    filled, outlined = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path.handle, filled, outlined)
    return bool(filled.value), bool(outlined.value)


def path_points(path: Drawn) -> Iterator[tuple[int, tuple[float, float]]]:
    """Each with the type of the segment that leads to it."""
    matrix, x, y = _matrix(path.handle, path.matrix), ctypes.c_float(), ctypes.c_float()
    for index in range(raw.FPDFPath_CountSegments(path.handle)):
        segment = raw.FPDFPath_GetPathSegment(path.handle, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        yield raw.FPDFPathSegment_GetType(segment), matrix.on_point(x.value, y.value)


def _colour(ask: Any, handle: Any) -> Colour | None:
    red, green, blue, opacity = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    is_known = ask(handle, red, green, blue, opacity)
    return (red.value, green.value, blue.value, opacity.value) if is_known else None


def _matrix(handle: Any, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, own)
    matrix = pdfium.PdfMatrix.from_raw(own)
    return matrix.multiply(outer) if outer else matrix


def _flattened(
    handles: Iterator[Any], matrix: pdfium.PdfMatrix | None, depth: int
) -> Iterator[tuple[int, Any, pdfium.PdfMatrix | None]]:
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind != raw.FPDF_PAGEOBJ_FORM:
            yield kind, handle, matrix
        elif depth < _MAX_FORM_DEPTH:
            parts = (
                raw.FPDFFormObj_GetObject(handle, n) for n in range(raw.FPDFFormObj_CountObjects(handle))
            )
            yield from _flattened(parts, _matrix(handle, matrix), depth + 1)


def _annotations(page: pdfium.PdfPage) -> Iterator[Annotation]:
    """One that marks text comes once for each line that it marks."""
    box, quad = raw.FS_RECTF(), raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        handle = raw.FPDFPage_GetAnnot(page, index)
        try:
            if raw.FPDFAnnot_GetFlags(handle) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
                continue
            subtype = raw.FPDFAnnot_GetSubtype(handle)
            corners = [
                ((quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4))
                for n in range(raw.FPDFAnnot_CountAttachmentPoints(handle))
                if raw.FPDFAnnot_GetAttachmentPoints(handle, n, quad)
            ]
            if corners:
                yield from (
                    Annotation(subtype, Box(min(xs), min(ys), max(xs), max(ys))) for xs, ys in corners
                )
            elif raw.FPDFAnnot_GetRect(handle, box):
                (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
                yield Annotation(subtype, Box(left, bottom, right, top))
        finally:
            raw.FPDFPage_CloseAnnot(handle)
