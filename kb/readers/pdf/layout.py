"""Text with its place on a page. Lengths are in points, and y grows downwards."""

from dataclasses import dataclass
from typing import NamedTuple


class Style(NamedTuple):
    size: float
    bold: bool = False
    monospaced: bool = False


class View(NamedTuple):
    """How a page is held to be read."""

    quarter_turns: int
    # A right-to-left page is laid out as its mirror image, so that its lines and columns start on the left.
    mirrored: bool = False

    def point(self, x: float, y: float) -> tuple[float, float]:
        """From the PDF's own space."""
        x, y = ((x, -y), (y, x), (-x, y), (-y, -x))[self.quarter_turns]
        return -x if self.mirrored else x, y

    def edges(
        self, left: float, bottom: float, right: float, top: float
    ) -> tuple[float, float, float, float]:
        """A box of the PDF's own space as left, top, right and bottom."""
        (x0, y0), (x1, y1) = self.point(left, bottom), self.point(right, top)
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


class Piece(NamedTuple):
    """A word, or one of its characters where they differ in how they are set."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    start: int  # the index of its first character on the page
    attached: bool = False  # to the piece before it, with no space


class Phrase(NamedTuple):
    """A word, or words that follow each other closely. A struck word has a place but no text."""

    text: str
    left: float
    right: float


@dataclass(frozen=True, slots=True)
class Line:
    spans: tuple[Phrase, ...]
    baseline: float
    style: Style
    page: int
    sideways: bool = False  # set at an angle to the rest of the page, as stamps and watermarks are
    font: str = ""  # of its longest word
    unmapped: bool = False  # the font doesn't say which letters its shapes are, so pdfium guessed

    @property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans)

    @property
    def left(self) -> float:
        return min(span.left for span in self.spans)

    @property
    def right(self) -> float:
        return max(span.right for span in self.spans)


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[list[str]]
    left: float
    right: float
    baseline: float  # of its first row
    page: int
    bold_rows: frozenset[int]

    @property
    def bold_header(self) -> bool:
        return 0 in self.bold_rows


@dataclass(frozen=True, slots=True)
class Paragraph:
    lines: list[Line]
    fills_last_line: bool = False
    heading_level: int = 0

    @property
    def style(self) -> Style:
        return max(self.lines[:3], key=lambda line: len(line.text)).style


def same_size(one: Style, other: Style) -> bool:
    return abs(one.size - other.size) <= 0.06 * max(one.size, other.size)
