"""A cell's text as its fonts show it, in any spreadsheet format."""

from collections.abc import Iterable
from dataclasses import dataclass

from kb.readers.colours import blends
from kb.readers.scripts import lowered, raised

# In these fonts a letter is a picture, and people use them for ticks.
_TICKS = {
    "wingdings": str.maketrans("þýxo¨qüû", "☑☒☒☐☐☐✓✗"),
    "wingdings 2": str.maketrans("RSTQ£*PO", "☑☒☒☒☐☐✓✗"),
    "webdings": str.maketrans("acr", "✓☐✗"),
    "marlett": str.maketrans("abr", "✓✓✗"),
}


@dataclass(frozen=True, slots=True)
class Font:
    name: str = ""
    bold: bool = False
    struck: bool = False
    shift: int = 0  # 1 for a superscript, -1 for a subscript
    hidden: bool = False
    ink: str = ""
    fill: str | None = None  # of its cell, if that has one

    @property
    def unseen(self) -> bool:
        return self.hidden or blends(self.ink, self.fill or "")


Run = tuple[str, Font]


def seen_text(runs: Iterable[Run]) -> str:
    return "".join(_written(text, font) for text, font in runs if not (font.struck or font.unseen))


def _written(text: str, font: Font) -> str:
    if ticks := _TICKS.get(font.name.lower()):
        return text.translate(ticks)
    if font.shift:
        return raised(text) if font.shift > 0 else lowered(text)
    return text
