"""Takes everything that is needed out of pdfium, a page at a time."""

import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core.language.text import one_line
from kb.readers.blocks import Block
from kb.readers.errors import password_protected
from kb.readers.limits import MAX_PAGES, check_page_count, check_text_length
from kb.readers.ocr import Ocr, Problem
from kb.readers.omissions import Omissions
from kb.readers.pdf.headings import Bookmark
from kb.readers.pdf.layout import Line, Table
from kb.readers.pdf.legibility import agrees_with, garbled_fonts
from kb.readers.pdf.page import read_page
from kb.readers.pdf.rendering import ocr_picture

# pdfium is not thread-safe, not even across different documents.
_PDFIUM = threading.Lock()


@dataclass
class Contents:
    outline: list[Bookmark]
    pages: list[list[Line | Table]] = field(default_factory=list)
    recognised: list[Block] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)  # pages without a text layer
    garbled: list[int] = field(default_factory=list)  # pages with text that neither its font nor OCR gives
    damaged: list[int] = field(default_factory=list)
    omissions: Omissions = field(default_factory=Omissions)
    ocr: Ocr = field(default_factory=Ocr)
    sound_fonts: set[str] = field(default_factory=set)  # their words are odd, but OCR has borne them out


def load(data: bytes) -> Contents:
    with _PDFIUM, _open(data) as document:
        check_page_count(len(document))
        if document.get_formtype() in (raw.FORMTYPE_ACRO_FORM, raw.FORMTYPE_XFA_FOREGROUND):
            document.init_forms()
        contents = Contents(list(_outline(document)))
        length = 0
        for number in range(1, len(document) + 1):
            try:
                with closing(document[number - 1]) as page:
                    items = _page_items(page, number, contents)
            except pdfium.PdfiumError:
                items = []
                contents.damaged.append(number)
            contents.pages.append(items)
            length += sum(len(item.text) for item in items if isinstance(item, Line))
            check_text_length(length)
    return contents


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise password_protected() from error
        raise


def _page_items(source: pdfium.PdfPage, number: int, contents: Contents) -> list[Line | Table]:
    """What is read as text. What OCR reads, and what is not read, goes into the contents."""
    page, ocr = read_page(source, number, contents.omissions), contents.ocr
    if fonts := garbled_fonts(page.lines) - contents.sound_fonts:
        blocks = ocr.read(partial(ocr_picture, source, []), number)
        if agrees_with([line for line in page.lines if line.font in fonts], " ".join(b.text for b in blocks)):
            contents.sound_fonts |= fonts
            ocr.problems.pop(number, None)
            return page.items()
        if blocks:
            contents.recognised += blocks
            return []
        ocr.problems.pop(number, None)
        contents.garbled.append(number)
    elif page.is_scan:
        contents.scanned.append(number)
        # A stamp or a title is read as the text that it is.
        typed = page.drawing.texts if page.lines else []
        contents.recognised += ocr.read(partial(ocr_picture, source, typed), number)
        if typed and ocr.problems.get(number) is Problem.BLANK:
            del ocr.problems[number]  # the picture is only a picture
    return page.items(fonts)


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
