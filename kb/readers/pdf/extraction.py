"""Makes lines of words from strips, in the order in which they are read."""

from collections.abc import Iterator
from itertools import pairwise

from kb.readers.office.symbols import UNTICKED
from kb.readers.pdf.characters import Characters
from kb.readers.pdf.layout import Line, Phrase, Piece, View
from kb.readers.pdf.right_to_left import logical_words
from kb.readers.pdf.shifts import with_scripts
from kb.readers.pdf.strips import TOUCHING, Strip, are_apart, rounded_size

_EMPTY_BOXES = frozenset("□◻❏❐❑❒")


def page_lines(
    characters: Characters, strips: list[Strip], view: View, number: int, *, is_typeset: bool
) -> Iterator[Line]:
    """With a span to a word. The sizes and baselines that OCR gives are too rough to show a superscript."""
    for strip in strips:
        by_place = strip.right_to_left or view.mirrored
        pieces = sorted(strip.pieces, key=lambda p: p.left + p.right) if by_place else _in_order(strip)
        baseline, style = strip.baseline, strip.style
        if is_typeset and strip.degrees % 90 == 0 and (scripted := with_scripts(pieces)):
            pieces, main = scripted
            baseline, style = main.baseline, style._replace(size=rounded_size(main.size))
        if by_place:
            pieces = logical_words(pieces, view.mirrored)
        spans = _spans(characters, pieces)
        if any(span.text for span in spans):
            sideways = strip.degrees != 90 * view.quarter_turns
            yield Line(spans, baseline, style, number, sideways, strip.font, strip.unmapped)


def _in_order(strip: Strip) -> list[Piece]:
    pieces = strip.pieces
    if strip.degrees % 90 or all(one.left - one.size < other.left for one, other in pairwise(pieces)):
        return pieces
    placed = sorted(pieces, key=lambda piece: piece.left)
    if not are_apart(placed):
        return pieces
    return [
        placed[0],
        *(p._replace(attached=p.left - last.right < TOUCHING * p.size) for last, p in pairwise(placed)),
    ]


def _spans(characters: Characters, pieces: list[Piece]) -> tuple[Phrase, ...]:
    words: list[Phrase] = []
    starts = []
    for text, left, right, _, _, start, attached in pieces:
        if words and attached:
            last = words[-1]
            words[-1] = Phrase(last.text + text, min(last.left, left), max(last.right, right))
        else:
            words.append(Phrase(UNTICKED if text in _EMPTY_BOXES else text, left, right))
            starts.append(start)
    return tuple(
        word if word.text.isprintable() else word._replace(text=characters.mended(word.text, start))
        for word, start in zip(words, starts, strict=True)
    )
