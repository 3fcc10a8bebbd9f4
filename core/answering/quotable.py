"""The smallest pieces of a passage that can be quoted: sentences, table rows, list items and code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.answering.markdown import split_code
from core.text import cut_point, sentences

# With its marks, the longest piece still fits an answer.
PIECE_CHARS = 460
# Thai ends a sentence with a space and no stop, but also sets names and numbers off with spaces.
CLAUSE_CHARS = 150

LIST_ITEM = re.compile(r"(- |\d+\. )")
NOT_PROSE = re.compile(r"^(?:- |\d+\. |```)| \| ", re.MULTILINE)
_THAI = re.compile("[\u0e01-\u0e5b]")


@dataclass(frozen=True, slots=True, order=True)
class Piece:
    hit: int  # which of the passages it is from
    start: int
    end: int
    text: str
    clause: bool  # its ends are a guess, so it needs its neighbours


def split(hit: int, content: str) -> Iterator[Piece]:
    position = 0
    for whole in _sentences(content):
        clause = len(_THAI.findall(whole)) > len(whole) / 3 and " | " not in whole
        limit = CLAUSE_CHARS if clause else PIECE_CHARS
        while whole:
            cut = len(whole) if len(whole) <= limit else cut_point(whole, limit)
            if text := whole[:cut].strip():
                start = content.index(text, position)
                position = start + len(text)
                yield Piece(hit, start, position, text, clause)
            whole = whole[cut:]


def _sentences(content: str) -> Iterator[str]:
    prose = ""
    for piece, is_code in [*split_code(content), ("\n", True)]:
        if not (is_code and "\n" in piece):
            prose += piece
            continue
        for line in prose.split("\n"):
            marker = LIST_ITEM.match(line)
            lead = marker[0] if marker else ""
            first, *rest = (
                [line[len(lead) :]] if " | " in line or not line else [*sentences(line[len(lead) :])]
            )
            yield from (lead + first, *rest)
        prose = ""
        yield piece
