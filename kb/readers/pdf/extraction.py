"""Asks pdfium for a page's words and where they stand."""

import ctypes
import math
import re
from collections import Counter
from dataclasses import replace
from statistics import median_high

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kb.readers.pdf.layout import Line, Span, Style

# pdfium leaves out the line end after a hyphen, and puts this in place of the hyphen.
_PDFIUM_HYPHEN = "\x02"
_LINE = re.compile(r"[^\r\n\x02]+\x02?")
_WORD = re.compile(r"[^ \t\xa0]+")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi|cmbx|sfbx", re.IGNORECASE)
_MONOSPACED = re.compile(rb"courier|mono(?!type)|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)
# TeX fonts without a Unicode map keep their ligatures where control codes would be, in two layouts.
_TEX_LIGATURES = {
    first + offset: letters
    for first in (0x0B, 0x1B)
    for offset, letters in enumerate(("ff", "fi", "fl", "ffi", "ffl"))
}
_TEX_LIGATURE = re.compile(r"(?<=[A-Za-z])[\x0b-\x0f\x1b-\x1f]|[\x0b-\x0f\x1b-\x1f](?=[a-z])")


_UNNAMED_GLYPH = re.compile(r"(?<=[A-Za-z])\x00(?=[a-z])")
# A table cell rarely wraps to more lines than this, and a column of prose rarely has so few.
_MAX_CELL_LINES = 6


def page_lines(page: pdfium.PdfPage, number: int) -> tuple[list[Line], int]:
    """Lines in the order they were drawn, a span to a word; and the quarter turns that set them upright."""
    text_page = page.get_textpage()
    try:
        found = _read_lines(text_page, number)
    finally:
        text_page.close()
    weights: Counter[int] = Counter()
    for degrees, line in found:
        weights[degrees] += len(line.spans)
    upright = max(weights, key=weights.__getitem__, default=0)
    lines = [line if degrees == upright else replace(line, sideways=True) for degrees, line in found]
    return _rejoin(lines), upright // 90


def turned(x: float, y: float, quarter_turns: int) -> tuple[float, float]:
    """A point of the PDF's own space, as a reader who holds the page upright sees it."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[quarter_turns]


def _read_lines(text_page: pdfium.PdfTextPage, number: int) -> list[tuple[int, Line]]:
    handle = text_page.raw
    box, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()

    def extent(index: int, turns: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        return turned(box.left, box.top, turns)[0], turned(box.right, box.bottom, turns)[0]

    text = _characters(text_page)
    lines = []
    for match in _LINE.finditer(text):
        words = list(_WORD.finditer(text, *match.span()))
        if not words:
            continue
        # Asking about a few characters of each line, not all of them, is what makes this quick.
        longest = max(words, key=lambda word: len(word[0])).start()
        raw.FPDFText_GetMatrix(handle, longest, matrix)
        degrees = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360
        turns = degrees // 90
        spans = []
        for word in words:
            edges = (*extent(word.start(), turns), *extent(word.end() - 1, turns))
            spelling = word[0] if word[0].isprintable() else _spelled(text_page, word)
            spans.append(Span(spelling, min(edges), max(edges)))
        raw.FPDFText_GetCharOrigin(handle, longest, x, y)
        samples = {words[0].start(), longest, words[-1].start()}
        fonts = [_font_name(handle, index) for index in samples]
        size = median_high(_size(handle, index) for index in samples)
        style = Style(
            max(round(size, 1), 1.0), all(map(_BOLD.search, fonts)), all(map(_MONOSPACED.search, fonts))
        )
        lines.append((degrees, Line(tuple(spans), turned(x.value, y.value, turns)[1], style, number)))
    return lines


def _characters(text_page: pdfium.PdfTextPage) -> str:
    """The page's text, with each character at the index that pdfium knows it by."""
    count = text_page.count_chars()
    text: str = text_page.get_text_range() if count > 0 else ""
    if len(text) != count:
        codes = (raw.FPDFText_GetUnicode(text_page.raw, index) for index in range(count))
        return "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    return re.sub("\ufffe", lambda mark: chr(raw.FPDFText_GetUnicode(text_page.raw, mark.start())), text)


def _spelled(text_page: pdfium.PdfTextPage, match: re.Match[str]) -> str:
    def unnamed_ligature(glyph: re.Match[str]) -> str:
        index = match.start() + glyph.start()
        left, _, right, _ = text_page.get_charbox(index, loose=True)
        # Of the ligatures, only those of three letters are this wide, and "ffl" is rare.
        return "ffi" if right - left > 0.78 * _size(text_page.raw, index) else "\ufffd"

    word = _UNNAMED_GLYPH.sub(unnamed_ligature, match[0])
    word = _TEX_LIGATURE.sub(
        lambda code: code[0].translate(_TEX_LIGATURES), word.replace(_PDFIUM_HYPHEN, "-")
    )
    # Characters beyond the basic plane arrive as two halves.
    return word.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _size(handle: object, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    return float(abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d))


def _font_name(handle: object, index: int) -> bytes:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    return name.value


def _rejoin(pieces: list[Line]) -> list[Line]:
    """pdfium starts a new line after a superscript, at some changes of font, and after a wrapped cell."""
    lines: list[Line] = []
    for piece in pieces:
        index = _line_carried_on(lines, piece)
        if index is None:
            lines.append(piece)
            continue
        line = lines[index]
        main = line if line.right - line.left >= piece.right - piece.left else piece
        style = main.style._replace(bold=line.style.bold and piece.style.bold)
        lines[index] = replace(main, spans=line.spans + piece.spans, style=style)
    return lines


def _line_carried_on(lines: list[Line], piece: Line) -> int | None:
    for index in reversed(range(max(0, len(lines) - _MAX_CELL_LINES), len(lines))):
        line = lines[index]
        size = max(line.style.size, piece.style.size)
        drop = line.baseline - piece.baseline
        if line.sideways != piece.sideways or drop < -0.55 * size:
            return None
        if drop < 0.55 * size:
            return index if piece.spans[0].left > line.spans[-1].right - size else None
    return None
