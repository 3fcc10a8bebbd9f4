"""The smallest pieces of a passage that can be quoted: sentences, table rows, list items and code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from core.language.markdown import split_code
from core.language.text import cut_point, sentences

# With its marks, the longest piece still fits an answer.
PIECE_CHARS = 480
# Thai ends a sentence with a space and no stop, but also sets names and numbers off with spaces.
CLAUSE_CHARS = 150
_SLACK = 40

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

    def repeats(self, other: "Piece") -> bool:
        overlaps = self.hit == other.hit and self.start < other.end and other.start < self.end
        return overlaps or self.text == other.text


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


def widened(clause: Piece, content: str) -> Piece:
    """The clause with as much of its paragraph on both sides as an answer has room for."""
    first = content.rfind("\n", 0, clause.start) + 1
    last = clause.end + len(content[clause.end :].partition("\n")[0])
    centred = clause.start - (PIECE_CHARS - len(clause.text)) // 2
    start = max(first, _word_boundary(content, min(centred, last - PIECE_CHARS) + _SLACK // 2))
    end = min(last, _word_boundary(content, start + PIECE_CHARS))
    start, end = min(start, clause.start), max(end, clause.end)
    text = content[start:end].strip()
    start = content.index(text, start)
    return replace(clause, start=start, end=start + len(text), text=text)


def _word_boundary(content: str, place: int) -> int:
    """At the place, or a little before it."""
    if not _SLACK < place < len(content):
        return place if place > _SLACK else 0
    return place - _SLACK + cut_point(content[place - _SLACK :], _SLACK)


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
