"""Other documents that answer the same question differently."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from core.answering.judge.reading import CloseReading, read, with_span
from core.answering.retrieve import CONVINCING, FAIR, OFF_TOPIC, Finding
from core.language.figures import figures
from core.language.keywords import fold, keywords
from core.language.labels import labels
from core.language.lexicon import NEGATIONS
from core.language.pieces import pieces_of
from core.models.pool import ModelPool
from core.passages import Chunk, title

MOST_SIDES = 3
# The share of their words that two sentences have in common if one rewrites the other, or only denies it.
REWRITTEN, DENIED = 0.5, 0.7
# In the span reader's log-odds: how much less sure of the other answer it may be.
READER_GAP = 6.0

_EDITION = re.compile(
    r"(?:19|20)\d\d(?:[-/ ]\d\d?\b)*|\b(?:v|version|rev)[ .]?\d[\d.]*|\(\d\)", re.IGNORECASE
)
_NEGATION = re.compile(NEGATIONS["en"])


def disagreeing(models: ModelPool, finding: Finding, reading: CloseReading) -> list[CloseReading]:
    """The sides, the newest first. Empty if there is only this one."""
    rivals = {rival.hit.chunk.document_id: rival for rival in reversed([*_rivals(models, finding, reading)])}
    return newest_first([reading, *rivals.values()])[:MOST_SIDES] if rivals else []


def _rivals(models: ModelPool, finding: Finding, reading: CloseReading) -> Iterator[CloseReading]:
    ours, anchor = reading.hit.chunk, reading.anchor.text
    stated = figures(anchor, finding.query)
    for hit in finding.hits:
        theirs, content = hit.chunk, hit.chunk.passage.content
        if theirs.document_id == ours.document_id or not same_subject(finding.query, ours, theirs):
            continue
        is_version = are_versions(ours, theirs)
        if hit.score < (OFF_TOPIC if is_version else FAIR) or fold(anchor) in fold(content):
            continue
        # Its words and figures are looked at first, since that takes no model.
        changed = [
            piece for piece in pieces_of(content) if _rewrites(anchor, piece.text, is_version and not stated)
        ]
        if changed:
            yield CloseReading(hit, {changed[0]: hit.score})
        elif _differ(stated, figures(content, finding.query)):
            rival = read(models, finding, hit)
            if _differ(stated, figures(rival.anchor.text, finding.query)) and (
                is_version or _answers_too(models, finding, reading, rival)
            ):
                yield rival


def _rewrites(ours: str, theirs: str, is_version: bool) -> bool:
    """Whether it is the same sentence with a "not" more or less or, in another edition, with other words."""
    first, second = (set(keywords(text)) for text in (ours, theirs))
    common = len(first & second) / max(len(first | second), 1)
    if bool(_NEGATION.search(fold(ours))) != bool(_NEGATION.search(fold(theirs))):
        return common >= (REWRITTEN if is_version else DENIED)
    return is_version and common >= REWRITTEN and bool(first - second and second - first)


def _answers_too(models: ModelPool, finding: Finding, ours: CloseReading, theirs: CloseReading) -> bool:
    """Of a document that is no version of ours. A like sentence about something else is no disagreement."""
    first, second = ours.hit.chunk, theirs.hit.chunk
    placed = f"{title(second.filename, second.passage)} {theirs.anchor.text}"
    subject = set(keywords(finding.query)) & set(keywords(ours.anchor.text))
    if labels(finding.query).keys() & labels(placed).keys():
        return True
    is_same_thing = (
        theirs.scores[theirs.anchor] >= CONVINCING
        or first.passage.section_heading == (second.passage.section_heading or "")
        or subject <= set(keywords(placed))
    )
    if not (is_same_thing and ours.answer and ours.span):
        return is_same_thing
    span = with_span(models, finding, theirs).span
    return span is not None and span.margin > max(0, ours.span.margin - READER_GAP)


def newest_first(readings: Sequence[CloseReading]) -> list[CloseReading]:
    # Beside a message, a file with no date of its own counts as the older, whenever it was uploaded.
    has_post = any(reading.hit.chunk.posted_at for reading in readings)

    def age(reading: CloseReading) -> tuple[str, float]:
        chunk = reading.hit.chunk
        day = chunk.posted_at or ((chunk.written_on or "") if has_post and not chunk.taught else chunk.day)
        return day, chunk.uploaded_at.timestamp() if chunk.uploaded_at else 0

    return sorted(readings, key=age, reverse=True)


def _differ(ours: dict[str, set[str]], theirs: dict[str, set[str]]) -> bool:
    """Whether, for some kind of figure that both give, they have none in common."""
    return any(not ours[kind] & theirs[kind] for kind in ours.keys() & theirs.keys())


def same_subject(question: str, ours: Chunk, theirs: Chunk) -> bool:
    """Not if the question names what sets ours apart, nor for homework 2 and homework 3."""
    first, second = (title(chunk.filename, chunk.passage) for chunk in (ours, theirs))
    singled_out = set(keywords(question)) & set(keywords(first)) - set(keywords(theirs.titled_content))
    numbered, other = (labels(_EDITION.sub("", place)) for place in (first, second))
    return not (singled_out or _differ(numbered, other))


def are_versions(ours: Chunk, theirs: Chunk) -> bool:
    """The same section of two files that have the same name or title, but for a year or a version."""

    def names(chunk: Chunk) -> set[str]:
        given = (re.sub("[-_]", " ", PurePosixPath(chunk.filename).stem), *chunk.passage.headings[:-1][:1])
        return {_bare(name) for name in given}

    def is_edition(chunk: Chunk) -> bool:
        return bool(chunk.written_on or _EDITION.search(title(chunk.filename, chunk.passage)))

    if ours.posted_at or theirs.posted_at:
        return False
    same_place = _bare(ours.passage.section_heading or "") == _bare(theirs.passage.section_heading or "")
    return same_place and (is_edition(ours) or is_edition(theirs)) and bool(names(ours) & names(theirs))


def _bare(name: str) -> str:
    return " ".join(keywords(_EDITION.sub("", name)))
