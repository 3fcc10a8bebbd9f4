"""Reads pictures of pages, whichever way up they are, and names those that it could not read."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum
from functools import cached_property
from hashlib import sha256
from statistics import median

from PIL import Image, ImageOps, ImageStat

from core.language.text import CELL_SEPARATOR
from kb.readers.blocks import Block
from kb.readers.ocr.lines import GAP, line_text
from kb.readers.ocr.tesseract import Tesseract, TextLine, Word, find_tesseract
from kb.readers.page_ranges import named_pages
from kb.readers.plain_text import text_blocks

MAX_OCR_PAGES = 200
MAX_OCR_PIXELS = 16_000_000
INSTALL_ADVICE = "install Tesseract (the tesseract-ocr package) where Footnote runs and add the file again"
CLARITY_ADVICE = "use a clearer copy, or install Tesseract's data for its language"

# Short of the time that one file may take, so that the pages read by then are kept.
_FILE_SECONDS = 400
_MAX_SIDE_PIXELS = 32_000  # Tesseract's own limit
# Each language adds to the time, and some packages install more than a hundred.
_MAX_LANGUAGES = 4
_LANGUAGES_OF_SCRIPT = {
    "Arabic": "ara fas urd",
    "Cyrillic": "rus ukr bul",
    "Devanagari": "hin mar nep",
    "Greek": "ell",
    "Han": "chi_sim chi_tra jpn",
    "Hangul": "kor",
    "Hebrew": "heb",
    "Japanese": "jpn",
    "Korean": "kor",
    "Latin": "spa fra deu por ita",
}

# Tesseract's confidence, out of 100.
_SURE = 80  # of a page that needs no other try
_LEGIBLE_PAGE = 74  # one that is upside down or in another alphabet gets up to 70
_LEGIBLE_LINE = 55
_FLAWLESS_LINE = 87
# Specks and logos come out as a few letters, which nobody will miss.
_SPECK_CHARS = 8
# In pixels. Type on a screen is half of what Tesseract needs.
_SMALL_WORD, _GOOD_WORD = 18, 30
_DIRECTION_MARKS = re.compile("[\u200e\u200f]")


class Problem(Enum):
    """Each is the warning for the pages that have it."""

    NOT_INSTALLED = f"There is no text layer on {{}}; for OCR, {INSTALL_ADVICE}."
    BLANK = "OCR found no text on {}."
    UNCLEAR = f"OCR could not make out {{}}; {CLARITY_ADVICE}."
    PARTLY_UNCLEAR = f"OCR could not make out some words on {{}}; {CLARITY_ADVICE}."
    FAILED = "Tesseract failed or ran out of time on {}; add the file again."
    PAST_LIMIT = "OCR reached its limit for one file, which left out {}; split it up."


class Ocr:
    """For the pages of one file."""

    def __init__(self) -> None:
        self.problems: dict[int, Problem] = {}
        self._deadline = time.monotonic() + _FILE_SECONDS
        # Slides share their background.
        self._seen: dict[bytes, tuple[str, Problem | None]] = {}
        self._degrees = 0  # a page most likely lies as the one before it did

    @cached_property
    def _tesseract(self) -> Tesseract | None:
        return find_tesseract()

    def read(self, draw: Callable[[], Image.Image], page: int) -> list[Block]:
        """`draw` gives the page in shades of grey. It is not called for a page that won't be read."""
        text, problem = self._text(draw)
        if problem:
            self.problems[page] = problem
        # The size of type is lost, so a short line is no evidence of a heading.
        return [replace(block, kind="text", level=0, page=page) for block in text_blocks(text)]

    def warnings(self) -> Iterator[str]:
        pages = defaultdict(list)
        for page, problem in sorted(self.problems.items()):
            pages[problem].append(page)
        return (problem.value.format(named_pages(numbers)) for problem, numbers in pages.items())

    def _text(self, draw: Callable[[], Image.Image]) -> tuple[str, Problem | None]:
        if not self._tesseract:
            return "", Problem.NOT_INSTALLED
        if len(self._seen) >= MAX_OCR_PAGES or time.monotonic() > self._deadline:
            return "", Problem.PAST_LIMIT
        picture = _scaled(draw(), 1)
        key = sha256(picture.tobytes()).digest()
        if key not in self._seen:
            is_dark = ImageStat.Stat(picture).median[0] < 100
            lines = self._best_lines(self._tesseract, ImageOps.invert(picture) if is_dark else picture)
            self._seen[key] = ("", Problem.FAILED) if lines is None else _legible_text(lines)
        return self._seen[key]

    def _best_lines(self, tesseract: Tesseract, picture: Image.Image) -> list[TextLine] | None:
        languages = tesseract.languages
        if len(languages) > _MAX_LANGUAGES:
            languages = [name for name in languages if name in ("eng", "tha")] or languages[:1]
        best = tesseract.lines(picture.rotate(self._degrees, expand=True), languages)
        if best is None:
            return None
        if (larger := _scaled(picture, _enlargement(best))).width > 1.2 * picture.width:
            picture = larger
            best = tesseract.lines(picture.rotate(self._degrees, expand=True), languages) or best
        if _confidence(best) >= _SURE:
            return best
        turns = [degrees for degrees in (0, 180, 90, 270) if degrees != self._degrees]
        if guess := tesseract.orientation(picture):
            wanted = _LANGUAGES_OF_SCRIPT.get(guess.script, "").split()
            if added := [name for name in wanted if name in tesseract.languages and name not in languages]:
                languages, turns = [*added[: _MAX_LANGUAGES - 1], languages[0]], [self._degrees, *turns]
            elif guess.degrees == self._degrees and _confidence(best) >= _LEGIBLE_PAGE:
                return best
            turns.sort(key=lambda degrees: degrees != guess.degrees)
        for degrees in turns:
            if _confidence(best) >= _SURE or time.monotonic() > self._deadline:
                break
            lines = tesseract.lines(picture.rotate(degrees, expand=True), languages) or []
            if _worth(lines) > _worth(best):
                best, self._degrees = lines, degrees
        return best


def _scaled(picture: Image.Image, factor: float) -> Image.Image:
    width, height = picture.size
    factor = min(factor, math.sqrt(MAX_OCR_PIXELS / (width * height)), _MAX_SIDE_PIXELS / max(width, height))
    return picture.resize((math.ceil(width * factor), math.ceil(height * factor)), Image.Resampling.LANCZOS)


def _enlargement(lines: list[TextLine]) -> float:
    heights = [min(word.width, word.height) for line in lines for word in line.words if len(word.text) > 2]
    height = median(heights) if heights else _GOOD_WORD / 3
    return min(_GOOD_WORD / max(height, 1), 4) if height < _SMALL_WORD else 1


def _mean_confidence(words: list[Word]) -> float:
    length = sum(len(word.text) for word in words)
    return sum(len(word.text) * word.confidence for word in words) / max(length, 1)


def _confidence(lines: list[TextLine]) -> float:
    """Tesseract reads lines that run down the page, but in the wrong order, so those count for less."""
    words = [word for line in lines for word in line.words]
    upended = [word.height > word.width for word in words if len(word.text) > 3]
    return _mean_confidence(words) * (0.75 if sum(upended) > len(upended) / 2 else 1)


def _worth(lines: list[TextLine]) -> float:
    """A few letters that happen to be clear must not beat a page of text."""
    return math.sqrt(_length(lines)) * _confidence(lines) ** 4


def _length(lines: list[TextLine]) -> int:
    return sum(char.isalnum() for line in lines for char in line.text)


def _legible_text(lines: list[TextLine]) -> tuple[str, Problem | None]:
    # Where most of a page is guesswork, a line that scores passably does so by chance.
    is_legible = _confidence(lines) >= _LEGIBLE_PAGE
    paragraphs: dict[tuple[str, str], list[str]] = defaultdict(list)
    kept, lost, has_gaps = [], [], False
    for line in lines:
        is_long = _length([line]) > _SPECK_CHARS
        confidence = _mean_confidence(line.words)
        if confidence >= _LEGIBLE_LINE if is_legible else is_long and confidence >= _FLAWLESS_LINE:
            kept.append(line)
            text = line_text(line)
            has_gaps = has_gaps or GAP in text
            # A row of a table is no wrapped line.
            paragraphs[line.paragraph].append(f"\n{text}\n" if CELL_SEPARATOR in text else text)
        elif is_long or not is_legible:
            lost.append(line)
    is_partial = _length(lost) > _SPECK_CHARS
    if _length(kept) < 3:
        return "", Problem.UNCLEAR if is_partial else Problem.BLANK
    text = _DIRECTION_MARKS.sub("", "\n\n".join("\n".join(texts) for texts in paragraphs.values()))
    text = re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", text)
    return text, Problem.PARTLY_UNCLEAR if is_partial or has_gaps else None
