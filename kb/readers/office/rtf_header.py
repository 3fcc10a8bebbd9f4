"""The tables at the start of an RTF file: its fonts, which decide how bytes are read, and its styles."""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

from kb.readers.office.rtf_groups import Group, Word, destination, settings
from kb.readers.office.symbols import is_symbol_font

_CODE_PAGES: dict[int | None, int] = {
    0: 1252,
    77: 10000,
    128: 932,
    129: 949,
    130: 1361,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
    254: 437,
    255: 850,
}
_CHARACTER_SETS = {"mac": 10000, "pc": 437, "pca": 850}


class Font(NamedTuple):
    name: str
    encoding: str


class Header:
    def __init__(self, document: Group) -> None:
        stated = settings(document)
        page = stated.get("ansicpg") or next(
            (p for name, p in _CHARACTER_SETS.items() if name in stated), 1252
        )
        self.encoding = _encoding(page)
        self.usual_font = stated.get("deff") or 0
        self._groups = [token for token in document if isinstance(token, list)]
        self._fonts: dict[int, Font] = {}
        for entry, name in (found for table in self.groups("fonttbl") for found in _entries(table)):
            own = entry.get("cpg") or _CODE_PAGES.get(entry.get("fcharset"), page)
            self._fonts[entry.get("f") or 0] = Font(
                name, "latin-1" if is_symbol_font(name) else _encoding(own)
            )
        self.colours = dict(enumerate(c for table in self.groups("colortbl") for c in _colours(table)))
        self._styles = {
            entry["s"]: (name, entry.get("sbasedon"))
            for table in self.groups("stylesheet")
            for entry, name in _entries(table)
            if entry.get("s")
        }

    def groups(self, name: str) -> list[Group]:
        return [group for group in self._groups if destination(group) == name]

    def style_names(self, number: int) -> tuple[str, str]:
        """The style's own, and that of the one that it is based on."""
        name, base = self._styles.get(number, ("", None))
        return name, self._styles.get(base, ("", None))[0]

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


def _colours(table: Group) -> Iterator[str]:
    """Each ends with a semicolon. One that states nothing is the automatic colour."""
    shades: list[int] = []
    for token in table:
        if isinstance(token, Word) and token.name in ("red", "green", "blue"):
            shades.append((token.number or 0) % 256)
        elif isinstance(token, bytes):
            for _ in range(token.count(b";")):
                yield bytes(shades).hex() if len(shades) == 3 else ""
                shades = []


def _encoding(code_page: int) -> str:
    try:
        return codecs.lookup("mac-roman" if code_page == 10000 else f"cp{code_page}").name
    except LookupError:
        return "cp1252"
