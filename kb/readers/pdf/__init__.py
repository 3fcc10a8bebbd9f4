"""PDF: pdfium gives words and their places, and the modules here rebuild the document from them."""

from collections.abc import Iterator

from core.errors import ShortageError, UnreadableFileError
from kb.readers.blocks import Block, Reading, with_margins
from kb.readers.errors import corrupt, empty_of_text
from kb.readers.ocr import CLARITY_ADVICE, INSTALL_ADVICE, Problem
from kb.readers.office.symbols import with_crosses_as_ticks
from kb.readers.page_ranges import named_pages
from kb.readers.pdf.aligned_tables import with_aligned_tables
from kb.readers.pdf.columns import reading_order
from kb.readers.pdf.document import Contents, load
from kb.readers.pdf.flow import flow_blocks
from kb.readers.pdf.headings import Bookmark, with_headings
from kb.readers.pdf.layout import Line, Paragraph, Table
from kb.readers.pdf.margins import contact_lines, running_lines
from kb.readers.pdf.paragraphs import body_style, line_spacing, paragraphs
from kb.readers.pdf.spelling import Joiner, repaired


def read_pdf(data: bytes) -> Reading:
    contents = load(data)
    pages, recognised = contents.pages, contents.recognised
    if not any(pages) and not recognised:
        raise _no_text(contents)
    blocks = sorted(_typeset_blocks(pages, contents.outline) + recognised, key=lambda block: block.page or 0)
    if len(contents.scanned) == len(pages) and not recognised and len({b.text for b in blocks}) < len(pages):
        raise _no_text(contents)  # all it has is the scanner's stamp
    return Reading(with_crosses_as_ticks(blocks), page_count=len(pages), warnings=tuple(_warnings(contents)))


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
    blocks = flow_blocks(with_headings(items, outline, body), body, joiner)
    return with_margins(blocks, [Block("text", repaired(n.text), n.page) for n in contact_lines(running)])


def _no_text(contents: Contents) -> UnreadableFileError:
    if contents.damaged:
        return corrupt("PDF")
    if contents.garbled:
        return ShortageError(_garbled(contents.garbled))
    if not contents.scanned:
        left_out = contents.omissions.warnings()
        return UnreadableFileError(f"The PDF shows no text. {left_out[0]}") if left_out else empty_of_text()
    problems = set(contents.ocr.problems.values())
    if Problem.NOT_INSTALLED in problems:
        return ShortageError(
            f"The PDF has no text layer on {named_pages(contents.scanned)}; for OCR, {INSTALL_ADVICE}."
        )
    if Problem.FAILED in problems:
        return ShortageError(Problem.FAILED.value.format(named_pages(contents.scanned)))
    if Problem.UNCLEAR in problems:
        return ShortageError(f"The PDF has no text layer and OCR could not make it out; {CLARITY_ADVICE}.")
    return UnreadableFileError("The PDF has no text layer and OCR found no text in it; scan it more clearly.")


def _warnings(contents: Contents) -> Iterator[str]:
    if contents.damaged:
        yield f"Damage kept {named_pages(contents.damaged)} from being read; export the file again."
    if contents.garbled:
        yield _garbled(contents.garbled)
    yield from contents.ocr.warnings()
    yield from contents.omissions.warnings()


def _garbled(pages: list[int]) -> str:
    return (
        f"A broken font kept text on {named_pages(pages)} from being read; export the file again, "
        "or for OCR install Tesseract with the data for its language."
    )
