"""The text layer that Tesseract gives a right-to-left scan.

It draws each word by itself, in the order of reading, and mirrors the letters so that they run leftwards.
pdfium, which expects what a page looks like, shuffles them.
"""

from collections.abc import Iterator
from statistics import median

from kb.readers.pdf.characters import Characters
from kb.readers.pdf.drawing import Drawing, address
from kb.readers.pdf.layout import Line, Phrase, Piece, Style
from kb.readers.pdf.right_to_left import RIGHT_TO_LEFT, with_brackets_facing


def is_mirrored_layer(characters: Characters) -> bool:
    return any(characters.is_mirrored(letter.start()) for letter in RIGHT_TO_LEFT.finditer(characters.text))


def mirrored_lines(characters: Characters, drawing: Drawing, number: int) -> Iterator[Line]:
    """Placed as on a mirrored view."""
    lines: list[list[Piece]] = []
    for word in _words(characters, drawing):
        if not lines or abs(word.baseline - lines[-1][-1].baseline) > word.size / 2:
            lines.append([])
        lines[-1].append(word)
    # OCR's sizes differ from line to line by chance.
    style = Style(max(median([word.size for line in lines for word in line]), 1))
    for words in lines:
        text = with_brackets_facing(" ".join(word.text for word in words))
        span = Phrase(text, -max(word.right for word in words), -min(word.left for word in words))
        yield Line((span,), words[0].baseline, style, number)


def _words(characters: Characters, drawing: Drawing) -> Iterator[Piece]:
    owned = characters.by_object()
    for drawn in drawing.texts:
        if indexes := owned.get(address(drawn.handle)):
            first = indexes[0]
            indexes.sort(key=lambda n: characters.origin(n)[0], reverse=characters.is_mirrored(first))
            text = "".join(filter(str.isprintable, (characters.text[index] for index in indexes)))
            baseline, size = characters.baseline(first, 0), characters.size(first)
            yield Piece(text, drawn.box.left, drawn.box.right, baseline, size, first)
