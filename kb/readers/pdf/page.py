"""Reads what one page shows as text."""

import re
from collections.abc import Set
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kb.readers.omissions import Omissions
from kb.readers.pdf.aligned_tables import with_words_joined
from kb.readers.pdf.characters import Characters
from kb.readers.pdf.drawing import Box, Drawing, page_drawing
from kb.readers.pdf.drawn_boxes import drawn_boxes
from kb.readers.pdf.extraction import page_lines
from kb.readers.pdf.forms import form_fields, with_fields
from kb.readers.pdf.hidden import unseen_text
from kb.readers.pdf.layout import Line, Table, View
from kb.readers.pdf.mirrored_layer import is_mirrored_layer, mirrored_lines
from kb.readers.pdf.ruled_tables import with_ruled_tables
from kb.readers.pdf.rules import Rule, page_rules
from kb.readers.pdf.strikes import struck_text
from kb.readers.pdf.strips import page_strips

# A scanner's stamp, a header or a page number is no text layer.
_STAMP_CHARS = 80
_MARGIN = 0.12
# Of the page, for a picture with a stamp on it and for one with nothing but margins beside it.
_SCAN_SHARE, _LONE_PICTURE_SHARE = 0.5, 0.2
# Letters that were turned into outlines take a path each.
_OUTLINED_LETTERS = 200
_COMMENTS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT)


@dataclass(frozen=True, slots=True)
class Page:
    lines: list[Line]
    rules: tuple[list[Rule], list[Rule]]
    drawing: Drawing
    is_scan: bool  # whatever it says is in a picture

    def items(self, unread_fonts: Set[str] = frozenset()) -> list[Line | Table]:
        items = with_ruled_tables([line for line in self.lines if line.font not in unread_fonts], *self.rules)
        return [with_words_joined(item) if isinstance(item, Line) else item for item in items]


def read_page(page: pdfium.PdfPage, number: int, omissions: Omissions) -> Page:
    drawing = page_drawing(page)
    with closing(page.get_textpage()) as text_page:
        characters = Characters(text_page)
        text = characters.text
        hidden, has_ocr_layer = unseen_text(page, characters, drawing)
        if hidden:
            omissions.add("hidden passage", _passage_count(text, hidden))
            characters.text = "".join(" " if index in hidden else char for index, char in enumerate(text))
        if has_ocr_layer and is_mirrored_layer(characters):
            return Page(list(mirrored_lines(characters, drawing, number)), ([], []), drawing, is_scan=False)
        strips, view = page_strips(characters)
        struck = struck_text(characters, strips, view, drawing)
        if struck.characters:
            omissions.add("struck-out passage", _passage_count(text, struck.characters))
            strips, view = page_strips(characters, struck.characters)
        lines = list(page_lines(characters, strips, view, number, is_typeset=not has_ocr_layer))
    is_scan = not has_ocr_layer and _is_scan(drawing, lines, view)
    if not is_scan and not has_ocr_layer:
        omissions.add("large picture", sum(_is_figure(image.box, drawing) for image in drawing.images))
    omissions.add("comment", sum(mark.subtype in _COMMENTS for mark in drawing.annotations))
    fields = list(form_fields(page))
    fields += drawn_boxes(page, drawing, lines, view, fields)
    # The lines of a form, in the sense of a placed drawing, are most often a chart's.
    paths = [path for path in drawing.paths if not path.matrix and path.order not in struck.paths]
    return Page(with_fields(lines, fields, view), page_rules(paths, view), drawing, is_scan)


def _passage_count(text: str, indexes: Set[int]) -> int:
    kinds = ("x" if n in indexes else "-" for n, char in enumerate(text) if char.isalnum())
    return len(re.findall("x+", "".join(kinds)))


def _is_figure(box: Box, drawing: Drawing) -> bool:
    """Large enough to hold text of its own, and not the page's background."""
    is_large = box.within(drawing.box).area > _LONE_PICTURE_SHARE * drawing.box.area
    return is_large and not any(box.holds(*text.box.middle) for text in drawing.texts)


def _is_scan(drawing: Drawing, lines: list[Line], view: View) -> bool:
    is_outlined = len(drawing.paths) > _OUTLINED_LETTERS
    if not lines:
        return bool(
            drawing.images or drawing.shadings or (drawing.paths and not drawing.texts) or is_outlined
        )
    share = drawing.pictured_share
    if share < _LONE_PICTURE_SHARE and not is_outlined:
        return False
    _, top, _, bottom = view.edges(*drawing.box)
    margin = _MARGIN * (bottom - top)
    length = sum(len(s.text) for s in lines if not s.sideways and top + margin < s.baseline < bottom - margin)
    if length == 0 or share <= _SCAN_SHARE:
        return length == 0
    return length <= _STAMP_CHARS or any(
        image.box.area > _SCAN_SHARE * drawing.box.area and _is_figure(image.box, drawing)
        for image in drawing.images
    )
