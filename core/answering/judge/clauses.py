"""The answer to "what does clause 3.2 say?", which has no word in common with it for the models to go by."""

from core.answering.judge.reading import CloseReading
from core.answering.retrieve import CONVINCING, Finding
from core.language.clauses import Clause, asked_besides, asked_clause, opening
from core.language.keywords import keywords
from core.language.pieces import Piece, lines_of
from core.passages import Chunk, Hit, title


def clause_reading(finding: Finding) -> CloseReading | None:
    """None unless the question asks only what a clause says, and one place fits it better than any other."""
    if not (asked := asked_clause(finding.query)):
        return None
    besides = asked_besides(finding.query)
    places = [
        (*place, hit) for hit in finding.hits if besides <= _names(hit.chunk) for place in _places(asked, hit)
    ]
    most = max((fit for fit, *_ in places), default=None)
    best = [place for place in places if place[0] == most]
    if len({(hit.chunk.document_id, where) for _, where, _, hit in best}) != 1:
        return None
    _, _, piece, hit = min(best, key=lambda place: place[-1].chunk.position)
    score = max(hit.score, CONVINCING)
    return CloseReading(Hit(hit.chunk, score, hit.similarity), {piece: score})


def _names(chunk: Chunk) -> set[str]:
    """What "clause 3.2 of the lease" may call the document or the section."""
    return set(keywords(f"{chunk.filename.replace('.', ' ')} {title(chunk.filename, chunk.passage)}"))


def _places(asked: Clause, hit: Hit) -> list[tuple[tuple[bool, bool], object, Piece]]:
    """Each with how well it fits: "Article 2" better than "2.", and a heading better than an item."""
    headings, lines = hit.chunk.passage.headings, lines_of(hit.chunk.passage.content)
    places: list[tuple[tuple[bool, bool], object, Piece]] = []
    for depth, heading in enumerate(headings, 1):
        if (found := opening(heading, is_heading=True)) and asked.is_opened_by(found) and lines:
            places.append(((bool(found.name), True), headings[:depth], lines[0].pieces[0]))
    for kind, (first, *_) in lines:
        # With a 2.1 under it, "2." is more than an item of a list.
        has_parts = f"\n{asked.number}.1" in hit.chunk.passage.content
        if (
            kind != "code"
            and (found := opening(first.text, is_heading=has_parts))
            and asked.is_opened_by(found)
        ):
            places.append(((bool(found.name), False), (hit.chunk.id, first.start), first))
    return places
