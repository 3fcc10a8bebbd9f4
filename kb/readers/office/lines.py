"""Gathers a paragraph's runs of text, and leaves out those that a person doesn't see or sees withdrawn."""

import re
from dataclasses import dataclass, field
from itertools import groupby

from core.language.text import one_line
from kb.readers.colours import blends
from kb.readers.office.flow import Item, Paragraph
from kb.readers.office.symbols import SQUARE, UNTICKED, shown
from kb.readers.omissions import Omissions
from kb.readers.scripts import lowered, raised

STRUCK, HIDDEN, DELETED = "struck-out passage", "hidden passage", "tracked deletion"
_GAP = "\ufffe"  # where struck words stood
_GAP_BEFORE_STOP = re.compile(r"(?<![\s\ufffe])[\s\ufffe]*\ufffe(?=[.,;:!?](?:\s|$))")


@dataclass(frozen=True, slots=True)
class Look:
    bold: bool = False
    struck: bool = False
    hidden: bool = False
    deleted: bool = False
    shift: int = 0  # above the line if positive, below if negative
    size: float = 0  # in points; 0 if unknown
    font: str = ""
    ink: str = ""
    paper: str = ""  # the colour behind it

    @property
    def omission(self) -> str | None:
        is_unseen = self.hidden or blends(self.ink, self.paper)
        return DELETED if self.deleted else HIDDEN if is_unseen else STRUCK if self.struck else None


@dataclass
class Line:
    omissions: Omissions
    # Footnotes and text boxes, which are read after the paragraph that they belong to.
    attached: list[Item] = field(default_factory=list)
    pieces: list[tuple[int, str]] = field(default_factory=list)
    lost_text: bool = False
    _omitting: str | None = None
    _bold: bool = True
    _size: float = 0

    def add(self, text: str, look: Look) -> None:
        if omission := look.omission:
            self._omit(text, omission, look)
            return
        if text.strip():
            self._omitting = None
            self._bold &= look.bold or bool(look.shift)
            self._size = self._size or look.size
        if text:
            self.pieces.append(
                ((look.shift > 0) - (look.shift < 0), shown(text, look.font).replace(SQUARE, UNTICKED))
            )

    def add_mark(self, text: str, look: Look) -> None:
        """For what stands on the line in any font and says nothing of its weight, such as a tick box."""
        if omission := look.omission:
            self._omit(text, omission, look)
        else:
            self.pieces.append((0, text))

    def add_note(self, mark: str, note: list[Item]) -> None:
        """The brackets keep the mark from joining a number."""
        self.pieces.append((0, f"[{mark}]"))
        if note and isinstance(first := note[0], Paragraph):
            first.label = f"[{mark}]"
        self.attached += note

    def end_link(self, start: int, target: str) -> None:
        """`start` is how many pieces there were when the link began."""
        label = "".join(text for _, text in self.pieces[start:]).strip()
        if label and target.lower().startswith(("http://", "https://")) and target.rstrip("/") not in label:
            self.pieces.append((0, f" ({target})"))

    def paragraph(self, label: str = "", level: int = 0, *, is_code: bool = False) -> Paragraph:
        parts = []
        # Editing splits text into runs anywhere, even between an exponent's sign and its digits.
        for shift, pieces in groupby(self.pieces, key=lambda piece: piece[0]):
            text = "".join(text for _, text in pieces)
            parts.append(raised(text) if shift > 0 else lowered(text) if shift < 0 else text)
        text = "".join(parts).replace("\xad", "")
        if self.lost_text:
            text = _GAP_BEFORE_STOP.sub("", text)
        text = text.replace(_GAP, " ")
        if not is_code:
            text = "\n".join(filter(None, map(one_line, text.split("\n"))))
        if self.lost_text and not text.strip(" \n.,;:☐☑☒"):
            text = ""
        return Paragraph(
            text, one_line(label), level, is_code, self._bold, self._size, self.lost_text, self.attached
        )

    def _omit(self, text: str, omission: str, look: Look) -> None:
        if text.strip():
            self.lost_text = True
            if omission != self._omitting:
                self.omissions.add(omission)
            self._omitting = omission
        # Struck and white text still take up room, so the words on their two sides stay apart.
        if not (look.hidden or look.deleted) and text != text.strip():
            self.pieces.append((0, _GAP))
