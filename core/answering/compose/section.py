"""A section as its author laid it out, across the passages that it was cut into."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from core.language.pieces import ITEM_MARK, Kind, Piece, lines_of
from core.passages import Chunk


class PiecePlace(NamedTuple):
    """Where a piece stands in its section. Places sort in reading order."""

    line: int
    piece: Piece


class SectionLine(NamedTuple):
    chunk: Chunk
    kind: Kind
    places: tuple[PiecePlace, ...]

    @property
    def text(self) -> str:
        return self.between(self.places[0], self.places[-1])

    def between(self, first: PiecePlace, last: PiecePlace) -> str:
        return self.chunk.passage.content[first.piece.start : last.piece.end]


class Unit(NamedTuple):
    """What is quoted whole: a paragraph with its code, or a list or a table with its lead-in."""

    kind: Literal["paragraph", "list", "table"]
    lines: range
    body: range  # without the lead-in


@dataclass(frozen=True, slots=True)
class Section:
    lines: Sequence[SectionLine]
    units: Sequence[Unit]
    goes_on: bool  # it is longer than what was loaded

    def unit_at(self, line: int) -> Unit:
        return next(unit for unit in self.units if line in unit.lines)

    def places(self, lines: Sequence[int]) -> list[PiecePlace]:
        return [place for line in lines for place in self.lines[line].places]

    def place_of(self, chunk: Chunk, piece: Piece) -> PiecePlace | None:
        own = (line for line in self.lines if line.chunk.id == chunk.id)
        return next((place for line in own for place in line.places if place.piece == piece), None)

    def number_of(self, line: int) -> int | None:
        return _number(self.lines[line])


def section_from(chunks: Sequence[Chunk], *, goes_on: bool = False) -> Section:
    lines: list[SectionLine] = []
    for chunk in chunks:
        for kind, pieces in lines_of(chunk.passage.content):
            lines.append(SectionLine(chunk, kind, tuple(PiecePlace(len(lines), piece) for piece in pieces)))
    return Section(lines, _units(lines), goes_on)


def _units(lines: Sequence[SectionLine]) -> list[Unit]:
    units: list[Unit] = []
    start = 0
    for kind, run in groupby(_kinds(lines)):
        span = range(start, start + len(list(run)))
        start = span.stop
        if kind == "paragraph":
            for line in span:
                before = lines[line - 1].text if line > span.start else ""
                # "Run this:" and "What if I am late?" say nothing without what follows.
                if before and (lines[line].kind == "code" or before.endswith((":", "?"))):
                    whole = range(units.pop().lines.start, line + 1)
                else:
                    whole = range(line, line + 1)
                units.append(Unit("paragraph", whole, whole))
        elif units and _introduces(lines, units[-1], kind):
            units.append(Unit(kind, range(units.pop().lines.start, span.stop), span))
        else:
            units.append(Unit(kind, span, span))
    return units


def _introduces(lines: Sequence[SectionLine], before: Unit, kind: str) -> bool:
    last = lines[before.lines[-1]]
    return before.kind == "paragraph" and last.kind == "text" and (kind == "list" or last.text.endswith(":"))


def _kinds(lines: Sequence[SectionLine]) -> list[Literal["paragraph", "list", "table"]]:
    """A step's code, and whatever stands between one step and the next, belong to the list."""
    kinds: list[Literal["paragraph", "list", "table"]] = []
    last_step: tuple[int, int] | None = None
    for position, line in enumerate(lines):
        in_list = line.kind == "item" or (line.kind == "code" and kinds[-1:] == ["list"])
        kinds.append("list" if in_list else "table" if line.kind == "row" else "paragraph")
        if (number := _number(line)) is not None:
            if last_step and number == last_step[1] + 1:
                kinds[last_step[0] :] = ["list"] * (position + 1 - last_step[0])
            last_step = position, number
    return kinds


def _number(line: SectionLine) -> int | None:
    mark = ITEM_MARK.match(line.places[0].piece.text) if line.kind == "item" else None
    return int(mark["number"]) if mark and mark["number"] else None
