"""What was typed into a form, which is no part of its pages' own text."""

import ctypes
from collections.abc import Iterator
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core.language.text import one_line
from kb.readers.pdf.extraction import turned
from kb.readers.pdf.layout import Line, Span

_WORDED_FIELDS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def with_field_values(lines: list[Line], page: pdfium.PdfPage, quarter_turns: int) -> list[Line]:
    """Each value joins the line to its left, or else follows the nearest line above it."""
    lines = list(lines)
    for text, box in _filled_fields(page):
        corners = turned(box.left, box.top, quarter_turns), turned(box.right, box.bottom, quarter_turns)
        (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
        value = Span(text, left, right)
        beside = [n for n, line in enumerate(lines) if top < line.baseline <= bottom + 2 and line.left < left]
        if beside:
            at = max(beside, key=lambda n: lines[n].left)
            spans = sorted((*lines[at].spans, value), key=lambda span: span.left)
            lines[at] = replace(lines[at], spans=tuple(spans))
        else:
            at = min(
                range(len(lines)), key=lambda n: abs(lines[n].baseline - top) + abs(lines[n].left - left)
            )
            style = lines[at].style._replace(bold=False)
            lines.insert(at + 1, Line((value,), top + style.size, style, lines[at].page))
    return lines


def _filled_fields(page: pdfium.PdfPage) -> Iterator[tuple[str, raw.FS_RECTF]]:
    if not (form := page.formenv):
        return
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        widget, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        try:
            if (
                raw.FPDFAnnot_GetFormFieldType(form, widget) not in _WORDED_FIELDS
                or raw.FPDFAnnot_GetFlags(widget) & raw.FPDF_ANNOT_FLAG_HIDDEN
                or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
            ):
                continue
            size = raw.FPDFAnnot_GetFormFieldValue(form, widget, None, 0)
            value = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetFormFieldValue(form, widget, value, size)
            raw.FPDFAnnot_GetRect(widget, box)
        finally:
            raw.FPDFPage_CloseAnnot(widget)
        if text := one_line(bytes(value).decode("utf-16-le", "replace").rstrip("\0")):
            yield text, box
