"""Answering without a chat model: the few best sentences of the sources, as a quotation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.answering.interface import Answer, Evidence, Inquiry
from core.answering.markdown import literal, split_code
from core.labels import agreement
from core.models.shelf import Shelf
from core.passages import Hit, for_models, title
from core.text import cut_point, sentences

# Short enough to read at a glance in a chat, and with its marks still under 500 characters.
QUOTE_CHARS = 460
PASSAGES = 2
# In log-odds: a second passage, or a further sentence, is used only if it is this close to the best.
PASSAGE_MARGIN = 1.5
SENTENCE_MARGIN = 2.0

_LEANS_BACK = re.compile(r"(It|Its|They|Their|He|She|His|Her|This|These|That|Those)\b")
_LIST_ITEM = re.compile(r"(- |\d+\. )")


@dataclass(frozen=True, slots=True, order=True)
class _Sentence:
    """A sentence, table row, list item or piece of code, as a place in its passage."""

    hit: int
    start: int
    end: int
    text: str


class Quoter:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def answer(self, inquiry: Inquiry, evidence: Evidence) -> Answer | None:
        best = evidence.hits[0].score
        hits = [hit for hit in evidence.hits[:PASSAGES] if hit.score >= best - PASSAGE_MARGIN]
        candidates = [s for number, hit in enumerate(hits) for s in _split(number, hit.chunk.passage.content)]
        scores = self._shelf.reranker(inquiry.kb.reranker_model).score(
            evidence.query,
            [for_models(hits[s.hit].chunk.filename, hits[s.hit].chunk.passage, s.text) for s in candidates],
        )
        for position, sentence in enumerate(candidates):
            chunk = hits[sentence.hit].chunk
            scores[position] += agreement(evidence.query, sentence.text, title(chunk.filename, chunk.passage))
        return _quotation(hits, _choose(candidates, scores))


def _split(hit: int, content: str) -> Iterator[_Sentence]:
    position = 0
    for piece in _pieces(content):
        while piece:
            cut = len(piece) if len(piece) <= QUOTE_CHARS else cut_point(piece, QUOTE_CHARS)
            if text := piece[:cut].strip():
                start = content.index(text, position)
                position = start + len(text)
                yield _Sentence(hit, start, position, text)
            piece = piece[cut:]


def _pieces(content: str) -> Iterator[str]:
    prose = ""
    for piece, is_code in [*split_code(content), ("\n", True)]:
        if not (is_code and "\n" in piece):
            prose += piece
            continue
        for line in prose.split("\n"):
            marker = _LIST_ITEM.match(line)
            lead = marker[0] if marker else ""
            first, *rest = (
                [line[len(lead) :]] if " | " in line or not line else [*sentences(line[len(lead) :])]
            )
            yield from (lead + first, *rest)
        prose = ""
        yield piece


def _choose(candidates: list[_Sentence], scores: list[float]) -> list[_Sentence]:
    """The best sentence, then what it needs to be understood, then close seconds, as far as they fit."""
    ranked = sorted(range(len(candidates)), key=lambda position: -scores[position])
    top = ranked[0]
    close = [position for position in ranked[1:] if scores[position] >= scores[top] - SENTENCE_MARGIN]
    chosen = [candidates[top]]
    for position in [*_context(candidates, top), *close[:2]]:
        sentence = candidates[position]
        fits = sum(len(s.text) + 8 for s in chosen) + len(sentence.text) <= QUOTE_CHARS
        if fits and sentence.text not in [s.text for s in chosen]:
            chosen.append(sentence)
    return chosen


def _context(candidates: list[_Sentence], top: int) -> Iterator[int]:
    sentence = candidates[top]
    if top and candidates[top - 1].hit == sentence.hit and _LEANS_BACK.match(sentence.text):
        yield top - 1
    # "Bring the following:" is no answer without what follows.
    for position in range(top + 1, len(candidates)):
        following = candidates[position]
        introduced = sentence.text.endswith((":", "?")) and (
            position == top + 1 or _LIST_ITEM.match(following.text)
        )
        if following.hit != sentence.hit or not introduced:
            break
        yield position


def _quotation(hits: list[Hit], chosen: list[_Sentence]) -> Answer:
    paragraphs, citations = [], []
    for number, source in enumerate(dict.fromkeys(sentence.hit for sentence in chosen), 1):
        content = hits[source].chunk.passage.content
        runs = _runs(content, sorted(sentence for sentence in chosen if sentence.hit == source))
        paragraphs.append(_quote([content[start:end] for start, end in runs], number))
        best = next(sentence for sentence in chosen if sentence.hit == source)
        start, end = next(run for run in runs if run[0] <= best.start < run[1])
        citations.append(hits[source].citation(content[start:end]))
    return Answer("\n\n".join(paragraphs), citations)


def _runs(content: str, chosen: list[_Sentence]) -> list[tuple[int, int]]:
    """The stretches of a passage that neighbouring sentences make."""
    runs: list[tuple[int, int]] = []
    for sentence in chosen:
        if runs and not content[runs[-1][1] : sentence.start].strip():
            runs[-1] = (runs[-1][0], sentence.end)
        else:
            runs.append((sentence.start, sentence.end))
    return runs


def _quote(stretches: list[str], number: int) -> str:
    lines = "\n".join(map(literal, stretches)).split("\n")
    if lines[-1].startswith("```"):
        lines.append(f"[{number}]")
    else:
        lines[-1] += f" [{number}]"
    return "\n".join(f"> {line}" for line in lines)
