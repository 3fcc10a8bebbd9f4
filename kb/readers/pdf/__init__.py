"""PDF: pdfium gives words and their places, and the modules here rebuild the document from them."""

from collections.abc import Iterator

from core.errors import UnreadableFileError
from kb.readers.blocks import Block, Reading
from kb.readers.errors import corrupt, empty_of_text
from kb.readers.page_ranges import page_ranges
from kb.readers.pdf.aligned_tables import with_aligned_tables
from kb.readers.pdf.columns import reading_order
from kb.readers.pdf.document import Contents, load
from kb.readers.pdf.flow import flow_blocks
from kb.readers.pdf.headings import Bookmark, with_headings
from kb.readers.pdf.layout import Line, Paragraph, Table
from kb.readers.pdf.margins import running_lines
from kb.readers.pdf.ocr import INSTALL_ADVICE, MAX_OCR_PAGES
from kb.readers.pdf.paragraphs import body_style, line_spacing, paragraphs
from kb.readers.pdf.spelling import Joiner, repaired


def read_pdf(data: bytes) -> Reading:
    contents = load(data)
    pages = [[] if contents.recognised.get(n) else page for n, page in enumerate(contents.pages, start=1)]
    recognised = [block for blocks in contents.recognised.values() for block in blocks]
    if not any(pages) and not recognised:
        raise _no_text(contents)
    blocks = sorted(_typeset_blocks(pages, contents.outline) + recognised, key=lambda block: block.page or 0)
    if len(contents.scanned) == len(pages) and not recognised and len({b.text for b in blocks}) < len(pages):
        raise _no_text(contents)  # all it has is the scanner's stamp
    return Reading(blocks, page_count=len(pages), warnings=tuple(_warnings(contents)))


def _typeset_blocks(pages: list[list[Line | Table]], outline: list[Bookmark]) -> list[Block]:
    lines = [[item for item in page if isinstance(item, Line)] for page in pages]
    body, spacing = body_style(lines), line_spacing(lines)
    running = running_lines(lines, body)
    items: list[Paragraph | Table] = []
    for page in pages:
        content = [item for item in page if isinstance(item, Table) or item not in running]
        for run in reading_order(list(with_aligned_tables(content))):
            items += [run] if isinstance(run, Table) else paragraphs(run, spacing, body)
    joiner = Joiner(repaired(line.text) for page in lines for line in page)
    return flow_blocks(with_headings(items, outline, body), body, joiner)


def _no_text(contents: Contents) -> UnreadableFileError:
    if contents.damaged:
        return corrupt("PDF")
    if not contents.scanned:
        return empty_of_text()
    if contents.recognised:
        return UnreadableFileError(
            "The PDF has no text layer and OCR found no text in it; scan it more clearly."
        )
    return UnreadableFileError(
        f"The PDF has no text layer on {_pages(contents.scanned)}; for OCR, {INSTALL_ADVICE}."
    )


def _warnings(contents: Contents) -> Iterator[str]:
    if contents.damaged:
        yield f"Damage kept {_pages(contents.damaged)} from being read; export the file again."
    if blank := [
        page for page, blocks in contents.recognised.items() if not blocks and not contents.pages[page - 1]
    ]:
        yield f"OCR found no text on {_pages(blank)}."
    if unread := [page for page in contents.scanned if page not in contents.recognised]:
        if contents.recognised:
            yield f"OCR reads {MAX_OCR_PAGES} pages of a file, which left out {_pages(unread)}; split it up."
        else:
            yield f"There is no text layer on {_pages(unread)}; for OCR, {INSTALL_ADVICE}."


def _pages(numbers: list[int]) -> str:
    return f"{'page' if len(numbers) == 1 else 'pages'} {page_ranges(numbers)}"
