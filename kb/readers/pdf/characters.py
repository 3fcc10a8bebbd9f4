"""Asks pdfium for a page's characters, how they are set and where they stand."""

import ctypes
import math
import re
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kb.readers.office.symbols import shown
from kb.readers.pdf.drawing import Box, address
from kb.readers.pdf.layout import Piece

# pdfium leaves out the line end after a hyphen, and puts this in place of the hyphen.
_PDFIUM_HYPHEN = "\x02"
# TeX fonts without a Unicode map keep their ligatures where control codes would be, in two layouts.
_TEX_LIGATURES = {
    first + offset: letters
    for first in (0x0B, 0x1B)
    for offset, letters in enumerate(("ff", "fi", "fl", "ffi", "ffl"))
}
_TEX_LIGATURE = re.compile(r"(?<=[A-Za-z])[\x0b-\x0f\x1b-\x1f]|[\x0b-\x0f\x1b-\x1f](?=[a-z])")
_UNNAMED_GLYPH = re.compile(r"(?<=[A-Za-z])\x00(?=[a-z])")
_SYMBOL_FONT = re.compile(r"(wingdings|webdings|opensymbol|symbol)[ -]?([23]?)", re.IGNORECASE)


class Characters:
    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._page, self._handle = text_page, text_page.raw
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._name = ctypes.create_string_buffer(128)
        self.text = _text(text_page)

    def by_object(self) -> dict[int, list[int]]:
        """The indexes of all but spaces, by the address of the object that draws them."""
        owned: dict[int, list[int]] = {}
        for index, char in enumerate(self.text):
            if not char.isspace():
                owned.setdefault(address(raw.FPDFText_GetTextObject(self._handle, index)), []).append(index)
        return owned

    def box(self, index: int) -> Box:
        """Around its ink."""
        return Box(*self._page.get_charbox(index))

    def is_embedded(self, index: int) -> bool:
        font = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(self._handle, index))
        return bool(raw.FPDFFont_GetIsEmbedded(font))

    def is_one_object(self, start: int, end: int) -> bool:
        """What was drawn in one go has one font, size and baseline."""
        return end - start == 1 or bool(raw.FPDFText_CountRects(self._handle, start, end - start) <= 1)

    def is_unmapped(self, index: int) -> bool:
        return bool(raw.FPDFText_HasUnicodeMapError(self._handle, index) == 1)

    def is_mirrored(self, index: int) -> bool:
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
        return bool(self._matrix.a < 0 < self._matrix.d)

    def degrees(self, index: int) -> int:
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
        return round(math.degrees(math.atan2(self._matrix.b, self._matrix.a)) / 15) * 15 % 360

    def size(self, index: int) -> float:
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        return float(abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d))

    def font(self, index: int) -> str:
        self._name.value = b""
        raw.FPDFText_GetFontInfo(self._handle, index, self._name, len(self._name), None)
        return self._name.value.decode("latin-1")

    def origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._x.value, self._y.value

    def baseline(self, index: int, turns: int) -> float:
        x, y = self.origin(index)
        return (-y, x, y, -x)[turns]

    def extent(self, index: int, turns: int) -> tuple[float, float]:
        """Its left and its right, on a page that is turned so."""
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        low, high = (box.bottom, box.top) if turns % 2 else (box.left, box.right)
        return (low, high) if turns < 2 else (-high, -low)

    def piece(self, start: int, end: int, turns: int, baseline: float, size: float) -> Piece:
        edges = (*self.extent(start, turns), *self.extent(end - 1, turns))
        return Piece(self.spelling(start, end), min(edges), max(edges), baseline, size, start)

    def each(self, start: int, end: int, turns: int) -> Iterator[Piece]:
        """A piece for each character of a word."""
        for index in range(start, end):
            text = self.text[index]
            if index in (start, end - 1) or not text.isascii():
                text = self._as_symbols(text, index)
            left, right = self.extent(index, turns)
            yield Piece(
                text, left, right, self.baseline(index, turns), self.size(index), index, index > start
            )

    def spelling(self, start: int, end: int) -> str:
        word = self.text[start:end]
        if end - start == 1 or not word.isprintable():
            word = self._as_symbols(word, start)
        return word if word.isprintable() else self.mended(word, start)

    def mended(self, word: str, start: int) -> str:
        """With the codes that are no characters put right."""

        def unnamed_ligature(glyph: re.Match[str]) -> str:
            index = min(start + glyph.start(), len(self.text) - 1)
            left, _, right, _ = self._page.get_charbox(index, loose=True)
            # Of the ligatures, only those of three letters are this wide, and "ffl" is rare.
            return "ffi" if right - left > 0.78 * self.size(index) else "\ufffd"

        word = _UNNAMED_GLYPH.sub(unnamed_ligature, word).replace(_PDFIUM_HYPHEN, "-")
        word = _TEX_LIGATURE.sub(lambda code: code[0].translate(_TEX_LIGATURES), word)
        # Characters beyond the basic plane arrive as two halves.
        return word.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")

    def _as_symbols(self, text: str, index: int) -> str:
        """An ornament keeps its code, by which it is known for a bullet."""
        if not (font := _SYMBOL_FONT.search(self.font(index))):
            return text
        family = font[1].lower()
        # These two have their letters mapped already. LibreOffice sets Wingdings in its own font.
        if family.endswith("symbol") and not "\uf000" <= text[0] <= "\uf0ff":
            return text
        name = "wingdings" if family == "opensymbol" else f"{family} {font[2]}".strip()
        return "".join(shown(char, name).strip() or char for char in text)


def _text(text_page: pdfium.PdfTextPage) -> str:
    """The page's text, with each character at the index that pdfium knows it by."""
    count = text_page.count_chars()
    text: str = text_page.get_text_range() if count > 0 else ""
    if len(text) != count:
        codes = (raw.FPDFText_GetUnicode(text_page.raw, index) for index in range(count))
        return "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    return re.sub("\ufffe", lambda mark: chr(raw.FPDFText_GetUnicode(text_page.raw, mark.start())), text)
