"""Finds the superscripts and subscripts of a line, by their size and their height beside a neighbour."""

from collections.abc import Callable

from kb.readers.pdf.layout import Piece
from kb.readers.scripts import lowered, raised

# Anything longer is small print, or the line beside a large initial.
_MAX_CHARS = 20
_MAX_LEADING_CHARS = 4
# In multiples of the neighbour's type size.
_SMALLEST, _SMALLER = 0.4, 0.92
_RISE, _FULL_SIZE_RISE, _DROP, _FARTHEST = 0.17, 0.25, 0.07, 0.7
_TOUCHING, _SPACE = 0.18, 0.45

_Writer = Callable[[str], str]


def with_scripts(pieces: list[Piece]) -> tuple[list[Piece], Piece] | None:
    """The pieces as they are to be written, and the longest of those on the line. None if all are."""
    baselines = [piece.baseline for piece in pieces]
    if max(baselines) - min(baselines) < _DROP * pieces[0].size:
        return None
    runs = _runs(pieces)
    written: list[Piece] = []
    plain: list[list[Piece]] = []
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        first = run[0]
        text = "".join(
            p.text if p is first or _touches(before, p) else f" {p.text}"
            for before, p in zip([first, *run], run, strict=False)
        )
        gap = first.left - written[-1].right if written else 0
        write = _shift(first, plain[-1][-1], gap) if plain and len(text) <= _MAX_CHARS else None
        attached = write is not None and gap < _TOUCHING * plain[-1][-1].size
        if not write and following and len(text) <= _MAX_LEADING_CHARS and _leads(run[-1], following[0]):
            write = raised
        # The sign of a grade or an ion means the same on the line.
        if write and any(map(str.isalnum, text)):
            written.append(first._replace(text=write(text), right=run[-1].right, attached=attached))
        else:
            written += run
            plain.append(run)
    if len(plain) == len(runs):
        return None
    return written, max(plain, key=lambda run: sum(len(piece.text) for piece in run))[0]


def _runs(pieces: list[Piece]) -> list[list[Piece]]:
    """Of neighbours that are set alike."""
    runs = [[pieces[0]]]
    for piece in pieces[1:]:
        last = runs[-1][-1]
        is_alike = max(abs(piece.size - last.size), abs(piece.baseline - last.baseline)) < 0.05 * last.size
        if is_alike and piece.left - last.right < last.size:
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def _touches(before: Piece, piece: Piece) -> bool:
    return piece.attached or piece.left - before.right < _TOUCHING * piece.size


def _shift(piece: Piece, base: Piece, gap: float) -> _Writer | None:
    if not base.size or not -1.5 * base.size < gap < _SPACE * base.size:
        return None
    scale, rise = piece.size / base.size, (base.baseline - piece.baseline) / base.size
    touches = gap < _TOUCHING * base.size
    if _SMALLEST < scale < _SMALLER:
        if _RISE < rise < _FARTHEST:
            return raised
        return lowered if touches and _DROP < -rise < _FARTHEST else None
    # Some programs raise or lower a figure without making it smaller.
    if touches and _SMALLER <= scale < 1.02 and piece.text.lstrip("-−").isdigit():
        return raised if _FULL_SIZE_RISE < rise < _FARTHEST else None
    return None


def _leads(piece: Piece, base: Piece) -> bool:
    """As the mark at the start of a footnote does, or the 14 of carbon-14."""
    gap = base.left - piece.right
    return piece.size < _SMALLER * base.size and gap < base.size and _shift(piece, base, 0) is raised
