"""PDF: pdfium gives words and their places, and the modules here rebuild the document from them."""

import threading
from collections.abc import Iterator
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core.errors import UnreadableFileError
from core.text import one_line
from kb.readers.blocks import Reading
from kb.readers.limits import MAX_PAGES
from kb.readers.pdf.columns import reading_order
from kb.readers.pdf.extraction import page_lines
from kb.readers.pdf.flow import flow_blocks
from kb.readers.pdf.headings import Bookmark, with_headings
from kb.readers.pdf.layout import Line, Paragraph, Table
from kb.readers.pdf.margins import without_running_text
from kb.readers.pdf.paragraphs import body_style, line_spacing, paragraphs
from kb.readers.pdf.spelling import Joiner, repaired

# pdfium is not thread-safe, not even across different documents.
_PDFIUM = threading.Lock()


def read_pdf(data: bytes) -> Reading:
    with _PDFIUM, _open(data) as document:
        if len(document) > MAX_PAGES:
            raise UnreadableFileError(f"The PDF has more than {MAX_PAGES:,} pages; split it up.")
        pages = []
        for index in range(len(document)):
            page = document[index]
            pages.append(page_lines(page, index + 1)[0])
            page.close()
        outline = list(_outline(document))
    if not any(pages):
        raise UnreadableFileError("The PDF has no text layer; run OCR on it and add it again.")
    body, spacing = body_style(pages), line_spacing(pages)
    pages = without_running_text(pages, body)
    items: list[Paragraph | Table] = []
    for lines in pages:
        for run in reading_order(list(lines)):
            items += paragraphs([line for line in run if isinstance(line, Line)], spacing, body)
    joiner = Joiner(repaired(line.text) for lines in pages for line in lines)
    return Reading(flow_blocks(with_headings(items, outline, body), body, joiner), page_count=len(pages))


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableFileError(
                "The file is password-protected; save a copy without the password."
            ) from error
        raise


def _outline(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for entry in islice(document.get_toc(), 4 * MAX_PAGES):
        destination, title = entry.get_dest(), one_line(entry.get_title())
        if destination is None or not title or (index := destination.get_index()) is None:
            continue
        mode, view = destination.get_view()
        y = -view[1] if mode == raw.PDFDEST_VIEW_XYZ and len(view) > 1 and view[1] else None
        if index < len(document):
            yield Bookmark(title, entry.level + 1, index + 1, y)
