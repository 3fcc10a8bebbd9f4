"""Puts Arabic and Hebrew lines in the order in which they are read.

A PDF keeps only where each shape stands, and the order that pdfium makes of that depends on the program that
wrote the file. So the shapes are taken from left to right, and Unicode's rules for display are undone.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from operator import sub

from kb.readers.pdf.characters import Characters
from kb.readers.pdf.layout import Piece

RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u06fa-\u08c9\ufb1d-\ufdfb\ufe70-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")
_PRESENTATION_FORM = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")
# Word can put the space on the wrong side of a Latin word.
_RUN_TOGETHER = re.compile(f"(?<=[A-Za-z])(?={RIGHT_TO_LEFT.pattern})")
_LAM_ALEF = re.compile("ل[اأإآ]|ا?لله")

# In multiples of the type size. Of Arabic letters some files give only the ink, which leaves wider gaps.
_SPACE, _ARABIC_SPACE, _CELL_GAP = 0.15, 0.2, 0.7

# These match a letter for each shape: see _kind. Beside Arabic, a range or a date runs from right to left.
_WORDS = r"\$?L(?:[^R]*[LN])?[%^+]*"
_ISLAND_IN_HEBREW = re.compile(rf"(?:N+[-.]?)?{_WORDS}|[$+]?N+(?:[-.+]N+)*[%$^]*")
_ISLAND_IN_ARABIC = re.compile(rf"N*{_WORDS}|\$?N+(?:\.N+)*[%^]*")
_ISLAND_IN_LATIN = re.compile(r"R(?:[^L]*R)?")
_BRACKET = re.compile(r"[()\[\]]")
_OPENING, _CLOSING = str.maketrans(")]", "(["), str.maketrans("([", ")]")


def is_mostly_right_to_left(text: str) -> bool:
    count = len(RIGHT_TO_LEFT.findall(text))
    return count > 0 and count > len(_LETTER.findall(text)) / 2


def glyphs(characters: Characters, start: int, end: int, turns: int) -> Iterator[Piece]:
    """A piece for each shape, such as a ligature, and for each space that was drawn."""
    # A space that pdfium supposed has no width, and may stand in the midst of a word.
    indexes = (n for n in range(start, end) if characters.text[n] != " " or sub(*characters.extent(n, turns)))
    shapes = [
        [piece for index in run for piece in characters.each(index, index + 1, turns)]
        for _, run in groupby(indexes, lambda n: (characters.origin(n), characters.text[n].isspace()))
    ]
    for number, shape in enumerate(shapes):
        text = "".join(piece.text for piece in shape)
        if len(shape) > 1 and RIGHT_TO_LEFT.search(text):
            text = _ligature(shape, shapes[number - 1][-1] if number else None)
        text = _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
        left, right = min(piece.left for piece in shape), max(piece.right for piece in shape)
        yield shape[0]._replace(text=text, left=left, right=right)


def _ligature(shape: list[Piece], before: Piece | None) -> str:
    text = "".join(piece.text for piece in shape)
    if _LAM_ALEF.fullmatch(text):
        return text
    if _LAM_ALEF.fullmatch(text[::-1]):
        return text[::-1]
    if shape[0].left != shape[-1].left:
        # The file spells the shape out, and pdfium has given each letter a slice of it.
        ordered = sorted(shape, key=lambda piece: -piece.left)
        return "".join(piece.text for piece in sorted(ordered, key=lambda piece: _is_mark(piece.text)))
    # Where pdfium turned the word round, it turned the ligature's letters round too.
    was_turned = not (before and RIGHT_TO_LEFT.match(before.text) and before.left < shape[0].left)
    return "".join(sorted(text[::-1] if was_turned else text, key=_is_mark))


def logical_words(pieces: list[Piece], mirrored: bool) -> list[Piece]:
    """From pieces in order of place. The words of a cell take each other's places, to be in order too."""
    cells: list[list[Piece]] = []
    for piece in _with_marks_placed(pieces):
        last = next((p for p in reversed(cells[-1]) if not p.text.isspace()), None) if cells else None
        if last and piece.left - last.right < _CELL_GAP * max(piece.size, last.size):
            cells[-1].append(piece)
        elif not piece.text.isspace():
            cells.append([piece])
    text = "".join(piece.text for piece in pieces)
    letters = _LETTER.findall(text)
    # A Latin sentence that quotes a word has Latin letters at both ends.
    has_such_end = bool(RIGHT_TO_LEFT.search("".join(letters[:1] + letters[-1:])))
    backwards = is_mostly_right_to_left(text) or (mirrored and has_such_end)
    words = []
    for cell in cells[::-1] if mirrored else cells:
        shapes = list(_spaced(cell))
        places = [list(run) for is_space, run in groupby(shapes, lambda p: p.text == " ") if not is_space]
        own = "".join(piece.text for piece in shapes)
        # A cell of figures or of Latin words reads from the left, wherever it stands.
        is_backwards = bool(RIGHT_TO_LEFT.search(own)) and (backwards or is_mostly_right_to_left(own))
        spellings = _logical([shape.text for shape in shapes], is_backwards).split(" ")
        spellings = [_RUN_TOGETHER.sub(" ", spelling) for spelling in spellings]
        for spelling, place in zip(spellings, places[::-1] if mirrored else places, strict=True):
            left, right = place[0].left, place[-1].right
            left, right = (-right, -left) if mirrored else (left, right)
            words.append(place[0]._replace(text=spelling, left=left, right=right, attached=False))
    return words


def _is_mark(text: str) -> bool:
    return bool(text) and all(unicodedata.category(char) == "Mn" for char in text)


def _with_marks_placed(pieces: list[Piece]) -> list[Piece]:
    """A vowel sign follows the letter that it stands over or under."""
    placed = list(pieces)
    for index, mark in enumerate(pieces):
        if _is_mark(mark.text):
            near = range(max(index - 3, 0), min(index + 4, len(pieces)))
            middle = (mark.left + mark.right) / 2
            if letters := [n for n in near if pieces[n].text[:1].isalpha()]:
                at = min(letters, key=lambda n: max(pieces[n].left - middle, middle - pieces[n].right))
                letter = placed[at]
                left, right = min(letter.left, mark.left), max(letter.right, mark.right)
                placed[at] = letter._replace(text=letter.text + mark.text, left=left, right=right)
    return [piece for piece in placed if not _is_mark(piece.text)]


def _spaced(cell: list[Piece]) -> Iterator[Piece]:
    """With one space between words, whether it was drawn or is only a gap, and none elsewhere."""
    last, has_space = None, False
    for piece in cell:
        if piece.text.isspace():
            has_space = True
            continue
        if last and (has_space or _are_apart(last, piece)):
            yield piece._replace(text=" ")
        yield piece._replace(text=piece.text.replace(" ", ""))
        last, has_space = piece, False


def _are_apart(one: Piece, other: Piece) -> bool:
    are_arabic = all("\u0600" <= piece.text[:1] <= "\u08ff" for piece in (one, other))
    return other.left - one.right > (_ARABIC_SPACE if are_arabic else _SPACE) * max(one.size, other.size)


def _kind(shape: str) -> str:
    """Right to left, Left to right, a Number, a superscript, or the part that a sign plays in a number."""
    if RIGHT_TO_LEFT.search(shape):
        return "R"
    if shape.startswith(("^", "_")) or (shape.isdigit() and not shape.isdecimal()):
        return "^"
    if _LETTER.search(shape):
        return "L"
    if any(map(str.isdecimal, shape)):
        return "N"
    signs = {".": ".,:/٫٬", "-": "-", "+": "+#", "%": "%٪°", "$": "$€£₪"}
    return next((kind for kind, chars in signs.items() if shape and shape in chars), " ")


def _logical(shapes: list[str], backwards: bool) -> str:
    text, kinds = "".join(shapes), "".join(map(_kind, shapes))
    if "R" not in kinds:
        return text
    is_hebrew = any("\u05d0" <= char <= "\u05f2" for char in text)
    islands = (_ISLAND_IN_HEBREW if is_hebrew else _ISLAND_IN_ARABIC) if backwards else _ISLAND_IN_LATIN
    parts, end = [], 0
    for island in islands.finditer(kinds):
        inside = shapes[island.start() : island.end()]
        parts += [*shapes[end : island.start()], "".join(inside) if backwards else _logical(inside, True)]
        end = island.end()
    parts += shapes[end:]
    return with_brackets_facing("".join(reversed(parts))) if backwards else "".join(parts)


def with_brackets_facing(text: str) -> str:
    """Files disagree on whether a mirrored bracket is stored as it looks, so its neighbours have to tell."""
    is_open = False

    def facing(bracket: re.Match[str]) -> str:
        nonlocal is_open
        before, after = text[max(bracket.start() - 1, 0) : bracket.start()], text[bracket.end() :][:1]
        starts, ends = not before.strip(), not after.isalnum()
        is_open = starts if starts != ends else not is_open
        return bracket[0].translate(_OPENING if is_open else _CLOSING)

    return _BRACKET.sub(facing, text)
