"""The tables at the start of an RTF file: its fonts, which decide how bytes are read, and its styles."""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

from kb.readers.office.rtf_groups import Group, Word, destination, settings
from kb.readers.office.symbols import is_symbol_font

_CODE_PAGES = {
    **{0: 1252, 77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254},
    **{163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850},
}
_CHARACTER_SETS = {"mac": 10000, "pc": 437, "pca": 850}


class Font(NamedTuple):
    name: str
    encoding: str


class Header:
    def __init__(self, document: Group) -> None:
        stated = settings(document)
        page = stated.get("ansicpg") or next((p for name, p in _CHARACTER_SETS.items() if name in stated), 1252)
        self.encoding = _encoding(page)
        self.usual_font = stated.get("deff") or 0
        self._fonts: dict[int, Font] = {}
        self.style_names: dict[int, str] = {}
        for group in (token for token in document if isinstance(token, list)):
            if destination(group) == "fonttbl":
                for entry, name in _entries(group):
                    own = entry.get("cpg") or _CODE_PAGES.get(entry.get("fcharset") or -1, page)
                    encoding = "latin-1" if is_symbol_font(name) else _encoding(own)
                    self._fonts[entry.get("f") or 0] = Font(name, encoding)
            elif destination(group) == "stylesheet":
                self.style_names = {number: name for entry, name in _entries(group) if (number := entry.get("s"))}

    def font(self, number: int) -> Font:
        return self._fonts.get(number) or Font("", self.encoding)


def _entries(table: Group) -> Iterator[tuple[dict[str, int | None], str]]:
    """Each ends with its name and a semicolon, and may have braces of its own."""
    stated: dict[str, int | None] = {}
    name = bytearray()
    for token in (inner for outer in table for inner in (outer if isinstance(outer, list) else [outer])):
        if isinstance(token, Word):
            stated[token.name] = token.number
        elif isinstance(token, bytes):
            name += token
            if b";" in token:
                yield stated, name.partition(b";")[0].decode("latin-1").strip()
                stated, name = {}, bytearray()


def _encoding(code_page: int) -> str:
    try:
        return codecs.lookup("mac-roman" if code_page == 10000 else f"cp{code_page}").name
    except LookupError:
        return "cp1252"
