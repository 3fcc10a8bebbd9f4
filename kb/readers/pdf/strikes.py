"""Finds the characters that are struck out, by a drawn line or by a reviewer's annotation."""

from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2.raw as raw

from kb.readers.pdf.characters import Characters
from kb.readers.pdf.drawing import Drawing, Drawn, draw_mode, fill_colour, stroke_colour
from kb.readers.pdf.layout import Piece, View
from kb.readers.pdf.rules import TOLERANCE, Rule, strokes
from kb.readers.pdf.strips import Strip

# In multiples of the type size: the height above the baseline, which an underline and a table's rule miss,
# and how far past its words a line may run.
_LOWEST, _HIGHEST = 0.16, 0.52
_OVERHANG = 1.0
# A line across a row of a table has the cells' margins to cross, but is longer.
_ROW_OVERHANG, _ROW_SHARE = 3.0, 0.5
_MAX_SIZE = 100
_MAX_PATHS = 4000


class Strikes(NamedTuple):
    characters: set[int]
    paths: set[int]  # by their order; they are no table's rules


def struck_text(characters: Characters, strips: list[Strip], view: View, drawing: Drawing) -> Strikes:
    view, found = View(view.quarter_turns), Strikes(set(), set())
    marks = [view.edges(*box) for subtype, box in drawing.annotations if subtype == raw.FPDF_ANNOT_STRIKEOUT]
    lines, uprights = _lines(drawing, view)
    if not marks and not lines:
        return found
    level = (strip for strip in strips if strip.degrees == 90 * view.quarter_turns)
    pieces = sorted((p for strip in level for p in strip.pieces if p.text.strip()), key=lambda p: p.baseline)
    baselines = [piece.baseline for piece in pieces]
    largest = min(max((piece.size for piece in pieces), default=0), _MAX_SIZE)

    def under(piece: Piece, left: float, right: float) -> Iterator[tuple[int, float, float]]:
        if piece.left < right and left < piece.right:
            for index in range(piece.start, min(piece.start + len(piece.text), len(characters.text))):
                start, end = characters.extent(index, view.quarter_turns)
                if left <= (start + end) / 2 <= right:
                    yield index, start, end

    for left, top, right, bottom in marks:
        for piece in pieces[bisect(baselines, top) : bisect(baselines, bottom + largest)]:
            if top < piece.baseline - 0.3 * piece.size < bottom:
                found.characters.update(index for index, _, _ in under(piece, left, right))
    for line, path in lines:
        near = pieces[
            bisect(baselines, line.position) : bisect(baselines, line.position + _HIGHEST * largest)
        ]
        crossed = [p for p in near if _LOWEST * p.size < p.baseline - line.position < _HIGHEST * p.size]
        hit = [(char, piece.size) for piece in crossed for char in under(piece, line.start, line.end)]
        if not any(characters.text[index].isalnum() for (index, _, _), _ in hit):
            continue
        extents, size = [char[1:] for char, _ in hit], max(size for _, size in hit)
        if _fits(line, extents, size) and not _is_border(line, uprights) and _shows(path):
            found.characters.update(char[0] for char, _ in hit)
            found.paths.update([path.order] if path else [])
    return found


def _lines(drawing: Drawing, view: View) -> tuple[list[tuple[Rule, Drawn | None]], list[Rule]]:
    """The level lines, each with its path unless it is an annotation; and the upright ones."""
    level: list[tuple[Rule, Drawn | None]] = []
    upright = []
    for path in drawing.paths[:_MAX_PATHS]:
        for start, end in strokes(path):
            left, top, right, bottom = view.edges(*start, *end)
            if bottom - top <= TOLERANCE and right - left > 1.5 * (bottom - top):
                level.append((Rule((top + bottom) / 2, left, right), path))
            elif right - left <= TOLERANCE < bottom - top:
                upright.append(Rule((left + right) / 2, top, bottom))
    for subtype, box in drawing.annotations:
        left, top, right, bottom = view.edges(*box)
        if subtype in (raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_INK) and bottom - top < min(
            12, (right - left) / 3
        ):
            level.append((Rule((top + bottom) / 2, left, right), None))
    return level, upright


def _fits(line: Rule, extents: list[tuple[float, float]], size: float) -> bool:
    """A line that merely passes behind a label, as in a chart, runs on."""
    overhang = max(min(left for left, _ in extents) - line.start, line.end - max(r for _, r in extents))
    share = sum(right - left for left, right in extents) / (line.end - line.start)
    return overhang < _OVERHANG * size or (overhang < _ROW_OVERHANG * size and share > _ROW_SHARE)


def _is_border(line: Rule, uprights: list[Rule]) -> bool:
    """The side of a box or of a cell meets another at each end, whatever text runs over it."""
    return all(
        any(abs(rule.position - end) < 1.5 and rule.covers(line.position) for rule in uprights)
        for end in (line.start, line.end)
    )


def _shows(path: Drawn | None) -> bool:
    if path is None:
        return True
    filled, outlined = draw_mode(path)
    colour = stroke_colour(path.handle) if outlined else fill_colour(path.handle) if filled else None
    return colour is not None and colour[3] > 0
