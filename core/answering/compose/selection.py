"""Choosing how much of a section to quote: whole units, as far as there is room."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

from core.answering.compose.quotation import Quotation
from core.answering.compose.section import PiecePlace, Section, Unit
from core.answering.judge.reading import CloseReading
from core.answering.understand.query import Query
from core.language.clauses import extent
from core.language.days import calendar_day, relative_day
from core.language.pieces import is_unpunctuated
from core.language.rows import matching_rows
from core.passages import with_row_names

# What an answer aims at: for a short fact, for anything else, and for a list that is asked for whole.
BRIEF_CHARS, ANSWER_CHARS, LIST_CHARS = 500, 1000, 2000
SHORT_SECTION_CHARS = 700
LONG_PROSE_CHARS = 400
# A shorter quotation is given what follows it too.
THIN_CHARS = 200
# In the reranker's log-odds: how near the best sentence another has to be for it, or its unit, to be added;
SENTENCE_MARGIN, UNIT_MARGIN = 2.0, 4.0
# and how far the best has to lead to be made bold, and to be the one step that is asked about.
BOLD_LEAD, STEP_LEAD = 3.0, 4.0
# The span reader's margin from which a few words are the whole answer: in long prose, and in any paragraph.
BRIEF_MARGIN, SURE_MARGIN = 2.0, 4.0

_POINTS_BACK = re.compile(r"\b(?:these|those|above)\b", re.IGNORECASE)
# The longest markers that a quotation may get.
_MARKERS = "[1][2]"


def is_brief(section: Section, reading: CloseReading, query: Query) -> bool:
    """Whether it is a short fact in prose."""
    anchor = section.place_of(reading.hit.chunk, reading.anchor)
    if anchor is None or section.unit_at(anchor.line).kind != "paragraph":
        return False
    is_long = len(section.lines[anchor.line].text) > LONG_PROSE_CHARS
    if reading.span is None:
        return is_long or is_unpunctuated(anchor.piece.text)
    if is_long:
        return query.intent == "fact" or reading.span.margin > BRIEF_MARGIN
    return query.intent != "several" and reading.span.margin > SURE_MARGIN


def size(quotation: Quotation) -> int:
    return len(quotation.markdown(_MARKERS))


def select(section: Section, reading: CloseReading, query: Query, question: str, room: int) -> Quotation:
    """`room` may be passed by a list that is wanted whole, and by one long row or block of code."""
    chunk = reading.hit.chunk
    own = (place for line in section.lines if line.chunk.id == chunk.id for place in line.places)
    scores = {place: reading.scores[place.piece] for place in own if place.piece in reading.scores}
    anchor = next(place for place in scores if place.piece == reading.anchor)
    heading = _heading(reading, query)
    start = Quotation(
        section, anchor, frozenset([anchor]), heading, reading.answer or calendar_day(heading) or ""
    )
    unit = section.unit_at(anchor.line)
    wants_all = (
        query.intent == "several" and unit.kind == "paragraph" and not is_brief(section, reading, query)
    )
    chooser = _Chooser(replace(start, all_asked=wants_all), scores, room)
    if is_brief(section, reading, query):
        chooser.paragraph(unit)
    elif unit.kind == "table" and anchor.line in unit.body:
        chooser.rows(unit, question, query)
    else:
        chooser.whole(
            unit, LIST_CHARS * room // ANSWER_CHARS if _wanted_whole(section, unit, scores, query) else room
        )
        chooser.surroundings(unit, everything=query.intent == "several")
    chooser.antecedent(unit)
    quotation = chooser.quotation
    if (
        not quotation.bold
        and len(quotation.chosen) > 2
        and unit.kind != "table"
        and _stands_out(anchor, scores)
    ):
        return replace(quotation, bold=anchor.piece.text)
    return quotation


def select_clause(section: Section, reading: CloseReading, heading: str, room: int) -> Quotation:
    """From its number to the next one, or the whole section if it is a heading's."""
    anchor = section.place_of(reading.hit.chunk, reading.anchor) or section.lines[0].places[0]
    anchor = section.lines[0].places[0] if heading else anchor
    rest = [line.text for line in section.lines[anchor.line :]]
    lines = range(anchor.line, anchor.line + (len(rest) if heading else extent(rest)))
    chooser = _Chooser(
        Quotation(section, anchor, frozenset([anchor]), heading * (heading != rest[0])), {}, room
    )
    is_whole = all(chooser.take([place]) for place in section.places(lines))
    return replace(chooser.quotation, all_asked=not is_whole)


def _stands_out(anchor: PiecePlace, scores: Mapping[PiecePlace, float]) -> bool:
    """Whether one sentence is worth marking. A wrong one in bold would mislead."""
    others = [score for place, score in scores.items() if place != anchor]
    # Nor is it sure to be a whole sentence in Thai, or where it stops at the "3." of "am 3. März".
    is_whole = not (is_unpunctuated(anchor.piece.text) or re.search(r" \d\d?\.$", anchor.piece.text))
    return is_whole and scores[anchor] - max(others, default=0) >= BOLD_LEAD


def _heading(reading: CloseReading, query: Query) -> str:
    """One that holds the answer, as "Due Saturday, October 21" does."""
    passage = reading.hit.chunk.passage
    for heading in reversed(passage.headings):
        has_span = reading.answer and reading.answer in heading and reading.answer not in passage.content
        has_date = (
            query.asks_when
            and (calendar_day(heading) or relative_day(heading))
            and not calendar_day(reading.anchor.text)
        )
        if (has_span or has_date) and heading not in passage.content:
            return heading
    return ""


def _wanted_whole(section: Section, unit: Unit, scores: Mapping[PiecePlace, float], query: Query) -> bool:
    """A procedure with a step missing is a wrong answer, and so is a part of a list that was asked for."""
    if unit.kind == "paragraph" or query.intent == "several":
        return unit.kind != "paragraph"
    # Where one step answers far better than the others, the question is about that step.
    steps = sorted(score for place, score in scores.items() if place.line in unit.body)
    one_stands_out = bool(steps) and steps[-1] - median(steps) > STEP_LEAD
    return any(map(section.number_of, unit.body)) and not one_stands_out


class _Chooser:
    def __init__(self, quotation: Quotation, scores: Mapping[PiecePlace, float], room: int) -> None:
        self.quotation = quotation
        self._section = quotation.section
        self._anchor = quotation.anchor
        self._scores = scores
        self._room = room

    def take(self, places: Sequence[PiecePlace], room: int | None = None) -> bool:
        """Add them if they fit. Links go before words do."""
        # Four for the stars of a sentence that is made bold afterwards.
        room = (room or self._room) - 4 * (not self.quotation.bold)
        if len(places) > room:
            return False
        larger = self.quotation.plus(places)
        for candidate in (larger, replace(larger, links=False)):
            if size(candidate) <= room:
                self.quotation = candidate
                return True
        return False

    def paragraph(self, unit: Unit) -> None:
        """The unit, else the sentence and its close seconds. A short one gets its neighbours too."""
        if self.take(self._section.places(unit.lines)):
            return
        line = self._section.lines[self._anchor.line].places
        at = line.index(self._anchor)
        best, *others = self._by_score(unit)
        if not is_unpunctuated(self._anchor.piece.text):
            self.take([best])
            for place in others[:2]:
                if self._scores[place] >= self._scores[best] - SENTENCE_MARGIN:
                    self.take([place])
            if (
                self._room <= BRIEF_CHARS
                and self.quotation.bold
                and len(self._anchor.piece.text) > THIN_CHARS // 2
            ):
                return
        self._outwards([[place] for place in line], at)

    def whole(self, unit: Unit, room: int) -> None:
        section = self._section
        if self.take(section.places(unit.lines), room):
            return
        if unit.kind == "paragraph":
            self.paragraph(unit)
            self._outwards(
                [section.places([line]) for line in unit.lines], unit.lines.index(self._anchor.line)
            )
            return
        self.take(section.places(range(unit.lines.start, unit.body.start))[-1:], room)
        self.take(section.places([self._anchor.line]), room)
        # An item of an inner list means little without "Staff may not use:" above it.
        above = [n for n in range(unit.body.start, self._anchor.line) if section.lines[n].text.endswith(":")]
        if not self.take(section.places(above[-1:]), room):
            self.take(section.places(above[-1:])[-1:], room)
        if room > self._room or self._anchor.line not in unit.body:
            for line in unit.body:
                if not self.take(section.places([line]), room):
                    break
            return
        for place in self._by_score(unit):
            if self._is_near(place):
                self.take(section.places([place.line]))
        self._outwards([section.places([line]) for line in unit.body], unit.body.index(self._anchor.line))

    def rows(self, unit: Unit, question: str, query: Query) -> None:
        section = self._section
        lines = [section.lines[line] for line in unit.body]
        texts = [with_row_names(line.chunk.passage, line.text) for line in lines]
        matching = [unit.body[position] for position in matching_rows(question, texts)]
        room = LIST_CHARS * self._room // ANSWER_CHARS if query.intent == "several" else self._room
        if matching and self._anchor.line not in matching:
            # The words pick out rows more surely than the models do.
            self._anchor = section.lines[matching[0]].places[0]
            self.quotation = Quotation(
                section, self._anchor, frozenset([self._anchor]), self.quotation.heading
            )
        self.quotation = replace(
            self.quotation, matching=matching, bold=self.quotation.bold * (len(matching) < 2)
        )
        if not matching and self.take(section.places(unit.lines), room):
            return
        near = [place.line for place in self._by_score(unit) if self._is_near(place)]
        for line in matching or (unit.body if query.intent == "several" else near):
            if not self.take(section.places([line]), room):
                break
        self.take(section.places(range(unit.lines.start, unit.body.start))[-1:], room)

    def antecedent(self, unit: Unit) -> None:
        """The list that "each of these" means."""
        section, at = self._section, self._section.units.index(unit)
        opens = self._anchor == section.lines[unit.lines.start].places[0]
        if (
            opens
            and at
            and section.units[at - 1].kind != "paragraph"
            and _POINTS_BACK.search(self._anchor.piece.text)
        ):
            self.take(section.places(section.units[at - 1].lines))

    def surroundings(self, unit: Unit, *, everything: bool) -> None:
        """A short section whole, else its other units that bear on the question."""
        section = self._section
        most = self._room if everything else min(self._room, SHORT_SECTION_CHARS)
        if not section.goes_on and self.take(section.places(range(len(section.lines))), most):
            return
        for place in sorted(self._scores, key=lambda place: -self._scores[place]):
            if place not in self.quotation.chosen and (everything or self._is_near(place)):
                for lines in (section.unit_at(place.line).lines, [place.line]):
                    if self.take(section.places(lines)):
                        break
        # Code or an error message is explained by the words after it, and a label by what it stands over.
        if section.lines[self._anchor.line].kind == "code" or size(self.quotation) < THIN_CHARS:
            for following in section.units[section.units.index(unit) + 1 :]:
                if not self.take(section.places(following.lines)):
                    break

    def _is_near(self, place: PiecePlace) -> bool:
        return self._scores[place] >= self._scores.get(self._anchor, 0) - UNIT_MARGIN

    def _by_score(self, unit: Unit) -> list[PiecePlace]:
        inside = (place for place in self._scores if place.line in unit.lines)
        return sorted(inside, key=lambda place: -self._scores[place])

    def _outwards(self, groups: Sequence[Sequence[PiecePlace]], at: int) -> None:
        """What follows and what precedes, in turns, until each side meets something that does not fit."""
        sides: list[Iterator[Sequence[PiecePlace]]] = [iter(groups[at + 1 :]), reversed(groups[:at])]
        while sides:
            sides = [side for side in sides if (group := next(side, None)) and self.take(group)]
