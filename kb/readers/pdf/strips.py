"""Gathers a page's characters into strips: lines that are still in pieces."""

import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_high

from kb.readers.pdf.characters import Characters
from kb.readers.pdf.layout import Piece, Style, View
from kb.readers.pdf.right_to_left import RIGHT_TO_LEFT, glyphs, is_mostly_right_to_left

_LINE = re.compile(r"[^\r\n\x02]+\x02?")
_WORD = re.compile(r"[^ \t\xa0]+")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx|sfbx", re.IGNORECASE)
_MONOSPACED = re.compile(r"courier|mono(?!type)|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)
# A table cell rarely wraps to more lines than this, and a column of prose rarely has so few.
_MAX_CELL_LINES = 6
# In multiples of the type size.
TOUCHING = 0.1


@dataclass(slots=True)
class Strip:
    pieces: list[Piece]
    baseline: float
    style: Style
    degrees: int
    font: str
    unmapped: bool
    right_to_left: bool
    left: float
    right: float


def page_strips(characters: Characters, struck: Set[int] = frozenset()) -> tuple[list[Strip], View]:
    """In the order they were drawn. A piece that is struck out has no text, but keeps its place."""
    mirrored = is_mostly_right_to_left(characters.text)
    strips = [
        _strip(characters, level, struck)
        for line in _LINE.finditer(characters.text)
        if (words := [word.span() for word in _WORD.finditer(characters.text, *line.span())])
        for level in _by_baseline(characters, words)
    ]
    weights: Counter[int] = Counter()
    for strip in strips:
        weights[strip.degrees] += len(strip.pieces)
    return _rejoined(strips, mirrored), View(max(weights, key=weights.__getitem__, default=0) // 90, mirrored)


def _by_baseline(characters: Characters, words: list[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    """pdfium runs a lone figure on from the line above it."""
    first, last = words[0][0], words[-1][0]
    degrees = characters.degrees(first)
    turns, step = degrees // 90, characters.size(first)
    if degrees % 90 or abs(characters.baseline(last, turns) - characters.baseline(first, turns)) <= step:
        return [words]
    levels = [[words[0]]]
    for before, word in pairwise(words):
        if abs(characters.baseline(word[0], turns) - characters.baseline(before[0], turns)) > step:
            levels.append([])
        levels[-1].append(word)
    return levels


def _strip(characters: Characters, words: list[tuple[int, int]], struck: Set[int]) -> Strip:
    # Asking about a few characters of each line, not all of them, is what makes this quick.
    first, last = words[0][0], words[-1][1]
    longest = max(words, key=lambda word: word[1] - word[0])[0]
    degrees = characters.degrees(longest)
    turns = degrees // 90
    is_even = characters.is_one_object(first, last)
    fonts = {n: characters.font(n) for n in ((longest,) if is_even else (first, longest, words[-1][0]))}
    baseline, size = characters.baseline(longest, turns), median_high(map(characters.size, fonts))
    right_to_left = bool(RIGHT_TO_LEFT.search(characters.text, first, last))
    pieces = list(glyphs(characters, first, last, turns)) if right_to_left else []
    for start, end in () if right_to_left else words:
        is_whole = not struck or struck.isdisjoint(range(start, end))
        if is_whole and is_even:
            pieces.append(characters.piece(start, end, turns, baseline, size))
        elif is_whole and characters.is_one_object(start, end):
            own = characters.baseline(start, turns), characters.size(start)
            pieces.append(characters.piece(start, end, turns, *own))
        else:
            pieces += characters.each(start, end, turns)
    if struck:
        pieces = [piece._replace(text="") if piece.start in struck else piece for piece in pieces]
    names = fonts.values()
    style = Style(rounded_size(size), all(map(_BOLD.search, names)), all(map(_MONOSPACED.search, names)))
    left, right = min(piece.left for piece in pieces), max(piece.right for piece in pieces)
    unmapped = characters.is_unmapped(longest)
    return Strip(pieces, baseline, style, degrees, fonts[longest], unmapped, right_to_left, left, right)


def rounded_size(size: float) -> float:
    return max(round(size, 1), 1.0)


def _rejoined(parts: list[Strip], mirrored: bool) -> list[Strip]:
    """pdfium starts a new line after a superscript, at some changes of font, and after a wrapped cell."""
    strips: list[Strip] = []
    for part in parts:
        index = _strip_carried_on(strips, part, mirrored)
        if index is None:
            strips.append(part)
            continue
        strip = strips[index]
        end, start = strip.pieces[-1], part.pieces[0]
        touches = (
            start.start <= end.start + len(end.text) + 2 and abs(start.left - end.right) < TOUCHING * end.size
        )
        strip.pieces += [start._replace(attached=touches), *part.pieces[1:]]
        main = strip if strip.right - strip.left >= part.right - part.left else part
        strips[index] = replace(
            main,
            pieces=strip.pieces,
            style=main.style._replace(bold=strip.style.bold and part.style.bold),
            right_to_left=strip.right_to_left or part.right_to_left,
            left=min(strip.left, part.left),
            right=max(strip.right, part.right),
        )
    return strips


def _strip_carried_on(strips: list[Strip], part: Strip, mirrored: bool) -> int | None:
    for index in reversed(range(max(0, len(strips) - _MAX_CELL_LINES), len(strips))):
        strip = strips[index]
        size = max(strip.style.size, part.style.size)
        drop = strip.baseline - part.baseline
        if strip.degrees != part.degrees or drop < -0.55 * size:
            return None
        if drop < 0.55 * size:
            # Programs draw the parts of a right-to-left line in any order.
            in_any_order = mirrored or strip.right_to_left or part.right_to_left
            follows = part.pieces[0].left > strip.pieces[-1].right - size
            return index if in_any_order or follows or _fills_gaps(part, strip) else None
    return None


def _fills_gaps(part: Strip, strip: Strip) -> bool:
    """LibreOffice draws the characters that a line's font lacks, such as tick boxes, apart from the rest."""
    size = strip.style.size
    is_among = part.left < strip.right and strip.left < part.right + size
    return is_among and are_apart(sorted(strip.pieces + part.pieces, key=lambda piece: piece.left))


def are_apart(pieces: list[Piece]) -> bool:
    return all(one.right - 0.3 * one.size < other.left for one, other in pairwise(pieces))
