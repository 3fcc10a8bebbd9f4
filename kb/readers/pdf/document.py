"""Takes everything that is needed out of pdfium, a page at a time."""

import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core.language.text import one_line
from kb.readers.blocks import Block
from kb.readers.errors import password_protected
from kb.readers.limits import MAX_PAGES, check_page_count, check_text_length
from kb.readers.pdf import ocr
from kb.readers.pdf.aligned_tables import with_words_joined
from kb.readers.pdf.extraction import page_lines
from kb.readers.pdf.forms import with_field_values
from kb.readers.pdf.headings import Bookmark
from kb.readers.pdf.layout import Line, Table
from kb.readers.pdf.ruled_tables import with_ruled_tables
from kb.readers.pdf.rules import page_rules

# pdfium is not thread-safe, not even across different documents.
_PDFIUM = threading.Lock()


@dataclass
class Contents:
    outline: list[Bookmark]
    pages: list[list[Line | Table]] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)  # pages without a text layer
    damaged: list[int] = field(default_factory=list)
    recognised: dict[int, list[Block]] = field(default_factory=dict)  # the scanned pages that OCR was run on


def load(data: bytes) -> Contents:
    with _PDFIUM, _open(data) as document:
        check_page_count(len(document))
        if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            document.init_forms()
        contents = Contents(list(_outline(document)))
        length = 0
        for number in range(1, len(document) + 1):
            try:
                with closing(document[number - 1]) as page:
                    items, is_scanned = _read_page(page, number)
            except pdfium.PdfiumError:
                items, is_scanned = [], False
                contents.damaged.append(number)
            contents.pages.append(items)
            if is_scanned:
                contents.scanned.append(number)
            length += sum(len(item.text) for item in items if isinstance(item, Line))
            check_text_length(length)
        if contents.scanned and (command := ocr.tesseract_command()):
            for number in contents.scanned[: ocr.MAX_OCR_PAGES]:
                with closing(document[number - 1]) as page:
                    contents.recognised[number] = ocr.recognise(command, ocr.page_image(page), number)
    return contents


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise password_protected() from error
        raise


def _read_page(page: pdfium.PdfPage, number: int) -> tuple[list[Line | Table], bool]:
    lines, quarter_turns = page_lines(page, number)
    if not lines or not ocr.is_legible(lines):
        return [], ocr.needs_ocr(page, [])
    lines = with_field_values(lines, page, quarter_turns)
    items = with_ruled_tables(lines, *page_rules(page, quarter_turns))
    joined = [with_words_joined(item) if isinstance(item, Line) else item for item in items]
    return joined, ocr.needs_ocr(page, lines)


def _outline(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for entry in islice(document.get_toc(), 4 * MAX_PAGES):
        try:
            destination, title = entry.get_dest(), one_line(entry.get_title())
        except UnicodeDecodeError:
            continue
        if destination is None or not title or (index := destination.get_index()) is None:
            continue
        mode, view = destination.get_view()
        y = -view[1] if mode == raw.PDFDEST_VIEW_XYZ and len(view) > 1 and view[1] else None
        if index < len(document):
            yield Bookmark(title, entry.level + 1, index + 1, y)
