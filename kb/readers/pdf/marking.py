"""Where on a PDF's page a passage stands."""

import unicodedata
from difflib import SequenceMatcher

import pypdfium2 as pdfium

Box = tuple[float, float, float, float]  # left, bottom, right and top, in the page's own units

# Shorter runs of letters turn up all over a page.
LEAST_RUN = 12
# Of a page; the comparison takes time by the product of the two lengths.
MOST_CHARS = 20_000


def boxes_of(page: pdfium.PdfPage, passage: str) -> list[Box]:
    """Only letters and digits are compared, since reading has mended hyphens and added labels to rows."""
    text = page.get_textpage()
    letters: list[tuple[str, int]] = [
        (letter, index)
        for index in range(min(text.count_chars(), MOST_CHARS))
        for letter in _letters(chr(pdfium.raw.FPDFText_GetUnicode(text, index)))
    ]
    on_page, wanted = "".join(letter for letter, _ in letters), _letters(passage)
    if (start := on_page.find(wanted)) >= 0 and wanted:
        runs = [(start, len(wanted))]
    else:
        alike = SequenceMatcher(None, on_page, wanted, autojunk=False).get_matching_blocks()
        runs = [(run.a, run.size) for run in alike if run.size >= LEAST_RUN]
    boxes = []
    for start, size in runs:
        first, last = letters[start][1], letters[start + size - 1][1]
        boxes += [text.get_rect(number) for number in range(text.count_rects(first, last - first + 1))]
    return boxes


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
