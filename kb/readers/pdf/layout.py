"""Text with its place on a page. Lengths are in points, and y grows downwards."""

from dataclasses import dataclass
from typing import NamedTuple


class Style(NamedTuple):
    size: float
    bold: bool = False
    monospaced: bool = False


class Span(NamedTuple):
    """A word, or words that follow each other closely."""

    text: str
    left: float
    right: float


@dataclass(frozen=True, slots=True)
class Line:
    spans: tuple[Span, ...]
    baseline: float
    style: Style
    page: int
    sideways: bool = False  # set at an angle to the rest of the page, as stamps and watermarks are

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
    bold_header: bool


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
