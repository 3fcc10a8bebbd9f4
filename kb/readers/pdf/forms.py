"""What was typed or ticked in a form, which is no part of its pages' own text."""

import ctypes
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core.language.text import one_line
from kb.readers.office.symbols import tick_box
from kb.readers.pdf.drawing import Box
from kb.readers.pdf.layout import Line, Phrase, View

_WORDED_FIELDS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_TICKED_FIELDS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_BOXES = "☐☑☒○"


class Field(NamedTuple):
    text: str
    box: Box


def with_fields(lines: list[Line], fields: list[Field], view: View) -> list[Line]:
    """Each joins the nearest line beside it, or else follows the nearest line above it."""
    lines = list(lines)
    for text, box in fields if lines else ():
        left, top, right, bottom = view.edges(*box)
        value, is_box = Phrase(text, left, right), text in _BOXES
        beside = [
            n
            for n, line in enumerate(lines)
            if top < line.baseline <= bottom + (4 if is_box else 2) and (is_box or line.left < left)
        ]
        if beside:
            at = min(beside, key=lambda n: max(lines[n].left - right, left - lines[n].right))
            # A field is often laid over a printed box, which stays empty.
            kept = (s for s in lines[at].spans if not (is_box and _is_box_at(s, value)))
            lines[at] = replace(lines[at], spans=tuple(sorted((*kept, value), key=lambda span: span.left)))
        else:
            at = min(
                range(len(lines)), key=lambda n: abs(lines[n].baseline - top) + abs(lines[n].left - left)
            )
            style = lines[at].style._replace(bold=False)
            baseline = bottom if is_box else top + style.size
            lines.insert(at + 1, Line((value,), baseline, style, lines[at].page))
    return lines


def form_fields(page: pdfium.PdfPage) -> Iterator[Field]:
    if not (form := page.formenv):
        return
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        widget, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        try:
            text = _shown_value(form, widget)
            raw.FPDFAnnot_GetRect(widget, box)
        finally:
            raw.FPDFPage_CloseAnnot(widget)
        if text:
            yield Field(text, Box(box.left, box.bottom, box.right, box.top))


def _is_box_at(span: Phrase, place: Phrase) -> bool:
    return span.text in _BOXES + "✓✔✗✘xX" and span.left < place.right and place.left < span.right


def _shown_value(form: Any, widget: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if raw.FPDFAnnot_GetFlags(widget) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
        return ""
    if kind in _TICKED_FIELDS:
        return tick_box(bool(raw.FPDFAnnot_IsChecked(form, widget)))
    is_password = raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind not in _WORDED_FIELDS or is_password:
        return ""
    size = raw.FPDFAnnot_GetFormFieldValue(form, widget, None, 0)
    value = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetFormFieldValue(form, widget, value, size)
    return one_line(bytes(value).decode("utf-16-le", "replace").rstrip("\0"))
