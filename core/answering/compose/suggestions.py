"""The closest sections, for a question that is not answered."""

from collections import Counter
from collections.abc import Mapping

from core.answering.judge import Verdict
from core.language.keywords import keywords
from core.language.labels import agreement
from core.language.pieces import Piece, pieces_of
from core.language.text import cut_point
from core.passages import Hit, with_row_names
from core.schemas import EXCERPT_CHARS, MOST_SUGGESTIONS, Citation

SCRAP_CHARS = 40
# A passage states its rule first. If the best sentence ends this early, the excerpt starts with that.
OPENING_CHARS = 300


def suggest(verdict: Verdict) -> tuple[Citation, ...]:
    if verdict.outcome == "nothing":
        return ()
    read = {reading.hit.chunk.id: reading.scores for reading in verdict.readings}
    hits = _worth_a_look(verdict)[:MOST_SUGGESTIONS]
    return tuple(
        hit.citation(_excerpt(hit, read.get(hit.chunk.id) or _by_words(verdict.wording, hit))) for hit in hits
    )


def _worth_a_look(verdict: Verdict) -> list[Hit]:
    """No text twice, and no scrap that was found by its headings alone."""
    asked, kept = set(keywords(verdict.wording)), dict[str, Hit]()
    for hit in verdict.hits:
        content = hit.chunk.passage.content
        own = f"{hit.chunk.passage.section_heading or ''} {content}"
        if len(content) >= SCRAP_CHARS or hit.chunk.taught or not asked.isdisjoint(keywords(own)):
            kept.setdefault(content, hit)
    return list(kept.values())


def _by_words(question: str, hit: Hit) -> dict[Piece, float]:
    """Each sentence's share of the question's words. A word that most of them have tells little."""
    asked = set(keywords(question))
    held = {piece: asked.intersection(keywords(piece.text)) for piece in pieces_of(hit.chunk.passage.content)}
    counts = Counter(word for words in held.values() for word in words)
    return {
        p: sum(1 / counts[word] for word in words)
        + agreement(question, with_row_names(hit.chunk.passage, p.text))
        for p, words in held.items()
    }


def _excerpt(hit: Hit, scores: Mapping[Piece, float]) -> str:
    """The best sentence, and on whichever side is better as much as fits."""
    content, pieces = hit.chunk.passage.content, sorted(scores)
    first = last = pieces.index(max(pieces, key=scores.__getitem__))
    if pieces[first].end <= OPENING_CHARS:
        first = 0
    while sides := [
        n
        for n in (last + 1, first - 1)
        if 0 <= n < len(pieces) and pieces[max(n, last)].end - pieces[min(n, first)].start <= EXCERPT_CHARS
    ]:
        better = max(sides, key=lambda n: scores[pieces[n]])
        first, last = min(first, better), max(last, better)
    rest = content[pieces[first].start :]
    return rest if len(rest) <= EXCERPT_CHARS else rest[: cut_point(rest, EXCERPT_CHARS)]
