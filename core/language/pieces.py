"""A passage's lines, and the smallest pieces of them that can be quoted."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from core.language.clauses import MARK
from core.language.markdown import split_code
from core.language.text import CELL_SEPARATOR, cut_point, sentences

Kind = Literal["text", "item", "row", "code"]

# With its marks, the longest sentence still fits a short answer.
PIECE_CHARS = 460
# Thai ends a sentence with a space and no stop, but also sets names and numbers off with spaces.
CLAUSE_CHARS = 150

# Word and PDF files bring bullets of their own, some of them letters of a symbol font.
ITEM_MARK = re.compile(r"(?:(?P<number>\d{1,3})[.)]|[-–•◦▪■●○‣➢§Øo\uf000-\uf0ff]) (?=\S)")
_BOX = re.compile("[☐☑☒]")
_LETTERED = re.compile(r"(?:[a-z]|[ivxIVX]{1,5})\. ")
_THAI = re.compile("[\u0e01-\u0e5b]")


class Piece(NamedTuple):
    """A sentence, a table row or a block of code, by its place in the passage."""

    start: int
    end: int
    text: str


class Line(NamedTuple):
    """A paragraph, a list item, a table row or a block of code."""

    kind: Kind
    pieces: tuple[Piece, ...]


@lru_cache(maxsize=32)
def lines_of(content: str) -> tuple[Line, ...]:
    """Remembered, since one question looks at the same few passages many times."""
    lines, position = [], 0
    for kind, text in _lines(content):
        pieces = []
        for piece in filter(None, map(str.strip, _pieces(kind, text))):
            start = content.index(piece, position)
            position = start + len(piece)
            pieces.append(Piece(start, position, piece))
        if pieces:
            lines.append(Line(kind, tuple(pieces)))
    return tuple(lines)


def pieces_of(content: str) -> list[Piece]:
    return [piece for line in lines_of(content) for piece in line.pieces]


def is_row(line: str) -> bool:
    """A sentence with a shell's pipe in it is none: it ends with a full stop, and its cells have no names."""
    if CELL_SEPARATOR not in line or not any(
        CELL_SEPARATOR in part for part, code in split_code(line) if not code
    ):
        return False
    return ": " in line or not line.rstrip().endswith(".")


def is_unpunctuated(text: str) -> bool:
    """Whether it is in a script whose sentences have no visible end."""
    return len(_THAI.findall(text)) > len(text) / 3


def _lines(content: str) -> Iterator[tuple[Kind, str]]:
    prose = ""
    for piece, is_code in [*split_code(content), ("\n", True)]:
        if not (is_code and "\n" in piece):
            prose += piece
            continue
        for line in prose.split("\n"):
            is_item = ITEM_MARK.match(line) or (_BOX.match(line) and not is_row(line))
            yield "item" if is_item else "row" if is_row(line) else "text", line
        prose = ""
        yield "code", piece


def _pieces(kind: Kind, text: str) -> Iterator[str]:
    # Parted from its box, a sentence would read as a fact.
    if kind in ("row", "code") or not text or (_BOX.search(text) and len(text) <= PIECE_CHARS):
        yield text
        return
    mark = ITEM_MARK.match(text) or MARK.match(text) or _LETTERED.match(text)
    lead = mark[0] if mark and mark.end() < len(text) else ""
    first, *rest = sentences(text[len(lead) :])
    for sentence in (lead + first, *rest):
        limit = CLAUSE_CHARS if is_unpunctuated(sentence) else PIECE_CHARS
        while sentence:
            cut = len(sentence) if len(sentence) <= limit else cut_point(sentence, limit)
            yield sentence[:cut]
            sentence = sentence[cut:]
