"""A summary: a cited line for each main section, in order, in one message."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from core.answering.compose.degrading import in_place_of_writing
from core.answering.inquiry import Inquiry
from core.answering.overview.choosing import Slot, by_meaning, slots_for
from core.answering.overview.lines import Line, quoted_line, set_out
from core.answering.overview.message import spare
from core.answering.overview.sections import Section, aims_of, as_one, main_sections, spread
from core.answering.overview.statements import statements_of
from core.answering.overview.targets import Target, chunks_of
from core.answers import Outcome
from core.errors import GuidanceError, UnavailableError
from core.models.shelf import Shelf
from core.passages import Chunk, Hit
from core.store import chunks
from core.store.database import Database

if TYPE_CHECKING:
    from core.answering.compose.writing import Writer

MOST_LINES = 10
SURELY_PROSE = 500
# A line's length, from what is comfortable to the least that still says something.
LINE_CHARS = (320, 260, 220, 190, 165, 145)
_TASK = (
    "Give one claim for each passage, in their order: its main point, as one sentence of at most 20 words "
    "that can be understood alone. State the point itself, not that the passage discusses it."
)


class Summariser:
    def __init__(self, database: Database, shelf: Shelf, writer: Writer | None) -> None:
        self._database = database
        self._shelf = shelf
        self._writer = writer

    def summarise(self, inquiry: Inquiry, target: Target) -> Outcome:
        with self._database.read() as connection:
            found = [chunks_of(connection, Target((part,))) for part in target.parts]
        sections, aims = _sections(target, found), aims_of([chunk for own in found for chunk in own])
        slots = slots_for(spread(sections, MOST_LINES, aims), aims)
        if not slots:
            raise GuidanceError(
                f"{target.name} has no sentences to summarise; ask a question about it instead."
            )
        slots, is_whole = self._weighed(inquiry, slots)
        lines = _fitting(target, slots, sections)
        quoted = Outcome(set_out(target, lines, sections), 1, reusable=is_whole)
        if self._writer is None or inquiry.quote_only:
            return quoted
        try:
            written = _written(self._writer, inquiry, lines)
        except UnavailableError as error:
            return in_place_of_writing(inquiry, quoted, error)
        # Where the model's sentence failed its checks, or has no room, the quoted one stays.
        for number in sorted(written, key=lambda n: len(written[n].text) - len(lines[n].text)):
            tried = [*lines[:number], written[number], *lines[number + 1 :]]
            lines = tried if spare(set_out(target, tried, sections)) >= 0 else lines
        is_whole &= inquiry.meter.status == "healthy"
        return Outcome(set_out(target, lines, sections), 1, reusable=is_whole)

    def _weighed(self, inquiry: Inquiry, slots: list[Slot]) -> tuple[list[Slot], bool]:
        """Also whether that could be done. Without the embedding server, the words alone decide."""
        model = inquiry.kb.embedding_model
        with self._database.read() as connection:
            stored = chunks.vectors(connection, {s.chunk.id for slot in slots for _, s in slot.scored}, model)
        try:
            return by_meaning(slots, stored, self._shelf.embedder(model)), True
        except UnavailableError:
            return slots, False


def _sections(target: Target, found: Sequence[Sequence[Chunk]]) -> list[Section]:
    """Those that say anything. Of many files, each is one section."""
    sections = []
    for part, own in zip(target.parts, found, strict=True):
        has_siblings = bool(part.headings and target.parts[1:])
        main = main_sections(own, len(part.headings) - has_siblings, part.title)
        is_one = target.parts[2:] and not part.headings
        sections += [as_one(part.title or part.filename, main)] if is_one else main
    # One of any size does, and reading them all would take long.
    return [s for s in sections if s.weight > SURELY_PROSE or any(map(statements_of, s.chunks))]


def _fitting(target: Target, slots: Sequence[Slot], sections: Sequence[Section]) -> list[Line]:
    """A section's further lines go first. Then shorter sentences are tried, and then fewer sections."""
    counts = [sum(other.section is slot.section for other in slots) for slot in slots]
    for room in LINE_CHARS[:2] if max(counts) > 1 else LINE_CHARS:
        lines = _unrepeated([quoted_line(slot.section, slot.best(room), room) for slot in slots])
        if spare(set_out(target, lines, sections)) >= 0:
            return lines
    if not slots[1:]:
        return lines
    least = min(
        reversed(range(len(slots))), key=lambda n: (counts[n] == 1, slots[n].section.weight / counts[n])
    )
    return _fitting(target, [*slots[:least], *slots[least + 1 :]], sections)


def _unrepeated(lines: Sequence[Line]) -> list[Line]:
    """A list may hold the sentence that was chosen after it, and slides may repeat one."""
    kept: list[Line] = []
    for line in lines:
        if not any(line.excerpt in other.excerpt for other in kept):
            kept.append(line)
    return kept


def _written(writer: Writer, inquiry: Inquiry, lines: Sequence[Line]) -> dict[int, Line]:
    """By their places, the lines for which the chat model wrote a sentence that passed the checks."""
    hits = list({line.chunk.id: Hit(line.chunk, 0) for line in lines}.values())
    task = Inquiry(inquiry.kb, f"{inquiry.question}\n\n{_TASK}", meter=inquiry.meter)
    written: dict[int, Line] = {}
    for checked in writer.claims(task, hits):
        if checked.fault or "\n" in checked.claim.text or len({s.passage for s in checked.support}) != 1:
            continue
        chunk = hits[checked.support[0].passage - 1].chunk
        start, end = min(s.start for s in checked.support), max(s.end for s in checked.support)
        places = [n for n, line in enumerate(lines) if line.chunk.id == chunk.id]
        # A passage with several lines has more to say than one claim does.
        if not places[1:] and places[0] not in written:
            excerpt = chunk.passage.content[start:end].strip()
            written[places[0]] = replace(
                lines[places[0]], text=checked.claim.text, excerpt=excerpt, is_quoted=False
            )
    return written
