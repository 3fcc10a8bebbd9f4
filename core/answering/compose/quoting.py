"""Answering without a chat model: the few best sentences of the sources, as a quotation."""

import re
from collections.abc import Iterator, Sequence

from core.answering.compose.quotable import LIST_ITEM, NOT_PROSE, PIECE_CHARS, Piece, split, widened
from core.answering.interface import Answer, Evidence, Inquiry
from core.answering.judge import BARS
from core.language.labels import agreement
from core.language.markdown import formatted, literal
from core.models.shelf import Shelf
from core.passages import Hit, for_models, title

# Short enough to read at a glance in a chat.
ANSWER_CHARS = 500
PASSAGES = 2
# In log-odds: a second passage, or a further sentence, is used only if it is this close to the best.
PASSAGE_MARGIN = 1.5
SENTENCE_MARGIN = 2.0

_LEANS_BACK = re.compile(r"(It|Its|They|Their|He|She|His|Her|This|These|That|Those)\b")


class Quoter:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def answer(self, inquiry: Inquiry, evidence: Evidence) -> Answer | None:
        if evidence.taught or inquiry.glossary.defined:
            return _whole(evidence.hits)
        if evidence.confidence < BARS[inquiry.kb.refusal]:
            return None
        best = evidence.hits[0].score
        hits = [hit for hit in evidence.hits[:PASSAGES] if hit.score >= best - PASSAGE_MARGIN]
        candidates = [s for number, hit in enumerate(hits) for s in split(number, hit.chunk.passage.content)]
        scores = self._shelf.reranker(inquiry.kb.reranker_model).score(
            evidence.query,
            [for_models(hits[s.hit].chunk.filename, hits[s.hit].chunk.passage, s.text) for s in candidates],
        )
        for position, sentence in enumerate(candidates):
            hit = hits[sentence.hit]
            scores[position] += agreement(
                evidence.query, sentence.text, title(hit.chunk.filename, hit.chunk.passage)
            )
            scores[position] -= PASSAGE_MARGIN if sentence.hit else 0
        return _quotation(hits, _choose(hits, candidates, scores))


def _whole(entries: Sequence[Hit]) -> Answer:
    quotes = [_quote(hit, [hit.chunk.passage.content], number) for number, hit in enumerate(entries, 1)]
    return Answer("\n\n".join(quotes), [hit.citation() for hit in entries])


def _choose(hits: list[Hit], candidates: list[Piece], scores: list[float]) -> list[Piece]:
    """The best sentence, the span reader's, what the best needs to be understood, and close seconds."""
    top, *rest = sorted(range(len(candidates)), key=lambda position: -scores[position])
    close = [position for position in rest if scores[position] >= scores[top] - SENTENCE_MARGIN]
    span = hits[0].span
    read = [p for p in (top, *rest) if span and candidates[p].hit == 0 and span in candidates[p].text]
    if read and len(candidates[top].text) + len(candidates[read[0]].text) > PIECE_CHARS:
        top = read[0]
    best = candidates[top]
    chosen = [widened(best, hits[best.hit].chunk.passage.content) if best.clause else best]
    for position in [
        *read[:1],
        *_context(candidates, top),
        *close[:2],
        *([] if read else _sequel(candidates, top)),
    ]:
        sentence = candidates[position]
        is_new = not any(sentence.repeats(other) for other in chosen)
        if is_new and len(_quotation(hits, [*chosen, sentence]).text) <= ANSWER_CHARS:
            chosen.append(sentence)
    return chosen


def _context(candidates: list[Piece], top: int) -> Iterator[int]:
    sentence = candidates[top]
    if top and candidates[top - 1].hit == sentence.hit and _LEANS_BACK.match(sentence.text):
        yield top - 1
    # "Bring the following:" is no answer without what follows.
    for position in range(top + 1, len(candidates)):
        following = candidates[position]
        introduced = sentence.text.endswith((":", "?")) and (
            position == top + 1 or LIST_ITEM.match(following.text)
        )
        if following.hit != sentence.hit or not introduced:
            break
        yield position


def _sequel(candidates: list[Piece], top: int) -> list[int]:
    """An explanation, unlike a fact, seldom ends with the sentence that is most like the question."""
    pair = candidates[top : top + 2]
    is_prose = not any(NOT_PROSE.search(piece.text) for piece in pair)
    return [top + 1] if len(pair) == 2 and pair[0].hit == pair[1].hit and is_prose else []


def _quotation(hits: list[Hit], chosen: list[Piece]) -> Answer:
    paragraphs, citations = [], []
    for number, source in enumerate(dict.fromkeys(sentence.hit for sentence in chosen), 1):
        content = hits[source].chunk.passage.content
        runs = _runs(content, sorted(sentence for sentence in chosen if sentence.hit == source))
        paragraphs.append(_quote(hits[source], [content[start:end] for start, end in runs], number))
        best = next(sentence for sentence in chosen if sentence.hit == source)
        start, end = next(run for run in runs if run[0] <= best.start < run[1])
        citations.append(hits[source].citation(content[start:end]))
    return Answer("\n\n".join(paragraphs), citations)


def _runs(content: str, chosen: list[Piece]) -> list[tuple[int, int]]:
    """The stretches of a passage that neighbouring sentences make."""
    runs: list[tuple[int, int]] = []
    for sentence in chosen:
        if runs and not content[runs[-1][1] : sentence.start].strip():
            runs[-1] = (runs[-1][0], sentence.end)
        else:
            runs.append((sentence.start, sentence.end))
    return runs


def _quote(hit: Hit, stretches: list[str], number: int) -> str:
    lines = "\n".join(map(formatted if hit.chunk.taught else literal, stretches)).split("\n")
    if lines[-1].startswith("```"):
        lines.append(f"[{number}]")
    else:
        lines[-1] += f" [{number}]"
    return "\n".join(f"> {line}" for line in lines)
