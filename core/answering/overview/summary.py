"""A summary: a cited line for each main section, in order, in one message."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from core.answering.compose.degrading import in_place_of_writing
from core.answering.inquiry import Inquiry
from core.answering.overview.choosing import Slot, by_meaning, slots_for
from core.answering.overview.fitting import fitted
from core.answering.overview.lines import SummaryLine, set_out
from core.answering.overview.message import spare
from core.answering.overview.rewriting import rewritten
from core.answering.overview.sections import MainSection, aims_of, as_one, main_sections, spread
from core.answering.overview.statements import statements_of
from core.answering.overview.targets import Target, chunks_of
from core.answers import AnswerResult
from core.errors import GuidanceError, UnavailableError
from core.models.pool import ModelPool
from core.passages import Chunk
from core.store import chunks
from core.store.database import Database

if TYPE_CHECKING:
    from core.answering.compose.writing import Writer

MOST_LINES = 10
SURELY_PROSE = 500


class Summariser:
    def __init__(self, database: Database, models: ModelPool, writer: Writer | None) -> None:
        self._database = database
        self._models = models
        self._writer = writer

    def summarise(self, inquiry: Inquiry, target: Target) -> AnswerResult:
        with self._database.read() as connection:
            found = [chunks_of(connection, Target((part,))) for part in target.parts]
        sections, aims = _sections(target, found), aims_of([chunk for own in found for chunk in own])
        slots = slots_for(spread(sections, MOST_LINES, aims), aims)
        if not slots:
            raise GuidanceError(
                f"{target.name} has no sentences to summarise; ask a question about it instead."
            )
        slots, is_whole = self._weighed(inquiry, slots)

        def fits(lines: Sequence[SummaryLine]) -> bool:
            return spare(set_out(target, lines, sections)) >= 0

        lines = fitted(slots, fits)
        quoted = AnswerResult(set_out(target, lines, sections), 1, reusable=is_whole)
        if self._writer is None or inquiry.quote_only:
            return quoted
        try:
            lines = rewritten(self._writer, inquiry, lines, fits)
        except UnavailableError as error:
            return in_place_of_writing(inquiry, quoted, error)
        is_whole &= inquiry.meter.status == "healthy"
        return AnswerResult(set_out(target, lines, sections), 1, reusable=is_whole)

    def _weighed(self, inquiry: Inquiry, slots: list[Slot]) -> tuple[list[Slot], bool]:
        """Also whether that could be done. Without the embedding server, the words alone decide."""
        model = inquiry.kb.embedding_model
        with self._database.read() as connection:
            stored = chunks.vectors(connection, {s.chunk.id for slot in slots for _, s in slot.scored}, model)
        try:
            return by_meaning(slots, stored, self._models.embedder(model)), True
        except UnavailableError:
            return slots, False


def _sections(target: Target, found: Sequence[Sequence[Chunk]]) -> list[MainSection]:
    """Those that say anything. Of many files, each is one section."""
    sections = []
    for part, own in zip(target.parts, found, strict=True):
        has_siblings = bool(part.headings and target.parts[1:])
        main = main_sections(own, len(part.headings) - has_siblings, part.title)
        is_one = target.parts[2:] and not part.headings
        sections += [as_one(part.title or part.filename, main)] if is_one else main
    # A large one surely does, and reading them all would take long.
    kept = [s for s in sections if s.weight > SURELY_PROSE or any(map(statements_of, s.chunks))]
    return kept if kept[1:] else [as_one("", [section]) for section in kept]
