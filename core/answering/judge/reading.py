"""Reading a passage closely: which of its sentences bear on the question, and which words answer it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from core.answering.retrieve import Finding
from core.language.labels import agreement
from core.language.pieces import Piece, pieces_of
from core.language.question_shape import well_formed
from core.models.pool import ModelPool
from core.models.span_reader import AnswerSpan
from core.passages import Hit, for_models, title, with_row_names

# The span reader's margin from which its words are taken for the answer.
SPAN_MARGIN = 0.0
# Enough of a span to find it by, should it run on into the next sentence.
_SPAN_START = 30


@dataclass(frozen=True, slots=True)
class CloseReading:
    hit: Hit
    scores: Mapping[Piece, float]  # the reranker's log-odds
    span: AnswerSpan | None = None

    @property
    def answer(self) -> str:
        """The words that answer, where the span reader is sure of some."""
        return self.span.text if self.span and self.span.margin > SPAN_MARGIN else ""

    @property
    def best(self) -> Piece:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def anchor(self) -> Piece:
        """What a quotation is built around."""
        holding = [piece for piece in self.scores if self.answer and self.answer[:_SPAN_START] in piece.text]
        return max(holding, key=self.scores.__getitem__, default=self.best)


def read(models: ModelPool, finding: Finding, hit: Hit) -> CloseReading:
    chunk = hit.chunk
    pieces = pieces_of(chunk.passage.content)
    if len(pieces) == 1:
        return CloseReading(hit, {pieces[0]: hit.score})
    texts = [for_models(chunk.filename, chunk.passage, piece.text) for piece in pieces]
    scores = models.reranker(finding.reranker).score(finding.query, texts)
    place = title(chunk.filename, chunk.passage)
    return CloseReading(
        hit,
        {
            p: score + agreement(finding.query, with_row_names(chunk.passage, p.text), place)
            for p, score in zip(pieces, scores, strict=True)
        },
    )


def with_span(models: ModelPool, finding: Finding, reading: CloseReading) -> CloseReading:
    if not models.has_span_reader(finding.reranker):
        return reading
    chunk = reading.hit.chunk
    text = for_models(chunk.filename, chunk.passage)
    return replace(reading, span=models.span_reader().read(well_formed(finding.query), text))
