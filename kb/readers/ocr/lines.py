"""Writes out a line that OCR recognised, with its cells apart and its smudges marked."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import reduce
from itertools import groupby, pairwise
from statistics import median

from core.language.text import CELL_SEPARATOR
from kb.readers.ocr.tesseract import TextLine, Word
from kb.readers.wrapping import joint

GAP = "[…]"

_LEGIBLE_WORD = 35  # Tesseract's confidence, out of 100
_SPLIT_SARA_AM = re.compile("\u0e4d([\u0e48-\u0e4b]?)\u0e32")
_CELL_GAP = 3  # in heights of a word


def line_text(line: TextLine) -> str:
    words = line.words
    # In Thai and Chinese, Tesseract's words are single letters.
    if sum(not joint(char, char) for char in line.text) > 0.4 * len(line.text):
        return _SPLIT_SARA_AM.sub("\\1ำ", line.text)
    height = median(word.height for word in words)
    placed = sorted(words, key=lambda word: word.left)
    starts = [b.left for a, b in pairwise(placed) if b.left - a.left - a.width > _CELL_GAP * height]
    cells = (_legible_words(list(cell)) for _, cell in groupby(words, lambda word: bisect(starts, word.left)))
    return CELL_SEPARATOR.join(reduce(lambda text, word: text + joint(text, word) + word, c) for c in cells)


def _legible_words(words: list[Word]) -> Iterator[str]:
    """One word may score low and be right, as an address does. Several in a row are a smudge."""
    for is_legible, run in groupby(words, lambda word: word.confidence >= _LEGIBLE_WORD):
        texts = [word.text for word in run]
        yield from texts if is_legible or len(texts) == 1 else [GAP]
