"""Chosen parts of a section as a Markdown quotation, in which nothing is left out without a sign."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from core.answering.compose.section import PiecePlace, Section, SectionLine, Unit
from core.language.display import BOLD_OFF, BOLD_ON, shown, whole_marks
from core.language.pieces import ITEM_MARK

CUT = "…"


@dataclass(frozen=True, slots=True)
class Quotation:
    section: Section
    anchor: PiecePlace
    chosen: frozenset[PiecePlace]
    heading: str = ""
    bold: str = ""  # the words that answer, in the anchor or the heading
    matching: Sequence[int] = ()  # the lines of the anchor's table that the question picks out
    links: bool = True
    all_asked: bool = False  # so the rest of the section counts as left out

    def plus(self, places: Sequence[PiecePlace]) -> "Quotation":
        return replace(self, chosen=self.chosen.union(places))

    @property
    def lines(self) -> list[int]:
        return sorted({place.line for place in self.chosen})

    @property
    def counts(self) -> str:
        """Of each list and table that is quoted in part."""
        units = dict.fromkeys(self.section.unit_at(line) for line in self.lines)
        return "; ".join(filter(None, map(self._count, units)))

    def markdown(self, markers: str) -> str:
        quoted = block_quote(self.text(), markers)
        return f"{quoted}\n\n*{counts}*" if (counts := self.counts) else quoted

    def text(self) -> str:
        text, after_item = self._heading(), False
        for block, is_item in self._blocks():
            text += ("\n" if is_item and after_item else "\n\n" if text else "") + block
            after_item = is_item
        return text

    def _heading(self) -> str:
        return shown(
            self.heading if self.bold in self.anchor.piece.text else _with_bold(self.heading, self.bold)
        )

    def _blocks(self) -> Iterator[tuple[str, bool]]:
        """Each with whether it is an item of a list."""
        section, previous, closer, indent = self.section, -1, ".", ""
        several_rows = sum(section.lines[number].kind == "row" for number in self.lines) > 1
        for number in self.lines:
            line = section.lines[number]
            text, step = self._text(line), section.number_of(number)
            # Within a table, the count says that rows are left out.
            in_table = line.kind == "row" and previous in section.unit_at(number).lines
            if 0 <= previous < number - 1 and not in_table:
                yield CUT, False
            if step is not None:
                # Markdown would count on from the step before, unless the closing mark changes.
                if previous >= 0 and section.number_of(previous) not in (None, step - 1):
                    closer = ")" if closer == "." else "."
                yield f"{step}{closer} {text}", True
            elif line.kind == "item" or (line.kind == "row" and several_rows):
                # A bullet between two steps belongs to the first of them.
                yield f"{indent}- {text}", True
            else:
                yield text, False
            if step is not None:
                indent = "   "
            elif line.kind != "item":
                indent = ""
            previous = number
        if self.all_asked and previous < len(section.lines) - 1 and not self.counts:
            yield CUT, False

    def _text(self, line: SectionLine) -> str:
        parts = []
        for is_chosen, run in groupby(line.places, self.chosen.__contains__):
            places = list(run)
            parts.append(self._stretch(line, places) if is_chosen else CUT)
        return " ".join(parts)

    def _stretch(self, line: SectionLine, places: list[PiecePlace]) -> str:
        text = line.between(places[0], places[-1])
        if line.kind == "code":
            return text
        start = self.anchor.piece.start - places[0].piece.start
        if line.kind == "item" and places[0] == line.places[0] and (mark := ITEM_MARK.match(text)):
            text, start = text[mark.end() :], max(0, start - mark.end())
        # In bold, the words beside an empty box would pass for the answer.
        if self.bold and self.anchor in places and "☐" not in self.anchor.piece.text:
            text = _with_bold(
                text, ITEM_MARK.sub("", self.bold, 1) if ITEM_MARK.match(self.bold) else self.bold, start
            )
        return shown(text, links=self.links)

    def _count(self, unit: Unit) -> str | None:
        lines = self.section.lines
        members = [n for n in unit.body if lines[n].kind == ("row" if unit.kind == "table" else "item")]
        given = len(set(members).intersection(self.lines)) if unit.kind != "paragraph" else 0
        goes_on = self.section.goes_on and (unit.body.start == 0 or unit.body.stop == len(lines))
        if not given or (given == len(members) and not goes_on):
            return None
        total = "more than " * goes_on
        if unit.kind == "list":
            return f"{given} of {total}{len(members):,} items"
        if self.anchor.line in unit.lines and len(self.matching) > given:
            return f"{given} of {total}{len(self.matching):,} matching rows"
        return f"{given} of {total}{len(members):,} rows"


def block_quote(text: str, markers: str) -> str:
    text += f"\n{markers}" if text.endswith("```") else f" {markers}"
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def _with_bold(text: str, words: str, start: int = 0) -> str:
    first = text.find(words, start)
    if first < 0 or not words.strip():
        return text
    first, last = whole_marks(text, first, first + len(words))
    # Markdown's stars don't work against the inside of a word or a space.
    first -= len(re.findall(r"[A-Za-z\d]*$", text[:first])[0])
    last += len(re.findall(r"^[A-Za-z\d]*", text[last:])[0])
    inner = text[first:last]
    first, last = first + len(inner) - len(inner.lstrip()), last - len(inner) + len(inner.rstrip())
    return f"{text[:first]}{BOLD_ON}{text[first:last]}{BOLD_OFF}{text[last:]}"
