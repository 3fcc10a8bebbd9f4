"""Other passages that an answer must not pass over: one that says otherwise, and one with the real date."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from core.answering.judge.reading import Reading, read
from core.answering.retrieve import CONVINCING, FAIR, OFF_TOPIC, Finding
from core.language.days import calendar_day, relative_day
from core.language.figures import figures
from core.language.keywords import keywords
from core.language.labels import labels
from core.language.pieces import pieces_of
from core.language.question_shape import subject_of
from core.language.text import CELL_SEPARATOR
from core.models.shelf import Shelf
from core.passages import Chunk, Hit, title, with_row_names

RIVALS = 4

_YEAR = re.compile(r"\b\d{4}\b")
_EDITION = re.compile(
    r"(?:19|20)\d\d(?:[-/ ]\d\d?\b)*|\b(?:v|version|rev)[ .]?\d[\d.]*|\(\d\)", re.IGNORECASE
)


def with_real_date(shelf: Shelf, finding: Finding, reading: Reading) -> Reading | None:
    """For a question about when: in place of an announcement's "tomorrow", the same thing's date."""
    anchor = reading.anchor.text
    if _YEAR.search(anchor) or calendar_day(" ".join([anchor, *reading.hit.chunk.passage.headings])):
        return None
    numbered, subject = labels(finding.query), set(keywords(subject_of(finding.query)))
    if numbered or relative_day(anchor):
        subject &= set(keywords(anchor))
    timing = set(keywords(finding.query)) & set(keywords(anchor)) - subject

    def dates_it(text: str, hit: Hit) -> bool:
        if not (subject and calendar_day(text)):
            return False
        placed = f"{title(hit.chunk.filename, hit.chunk.passage)}\n{with_row_names(hit.chunk.passage, text)}"
        offered, found = labels(placed), set(keywords(placed))
        names_it = (
            all(numbered[name] & offered.get(name, set()) for name in numbered)
            if numbered
            else subject <= found
        )
        # A schedule's row has no "due". A sentence without it may be about the day that the work is set.
        return names_it and (CELL_SEPARATOR in text or subject | timing <= found)

    for hit in finding.hits:
        if dated := [piece for piece in pieces_of(hit.chunk.passage.content) if dates_it(piece.text, hit)]:
            scores = read(shelf, finding, hit).scores
            return Reading(hit, {piece: scores[piece] for piece in dated})
    return None


def contradicting(shelf: Shelf, finding: Finding, reading: Reading) -> Reading | None:
    """Another document's answer to the same question, if that is a different one."""
    ours, stated = reading.hit.chunk, figures(reading.anchor.text, finding.query)
    for hit in finding.hits[: 1 + RIVALS]:
        theirs = hit.chunk
        if theirs.document_id == ours.document_id or not _same_subject(finding.query, ours, theirs):
            continue
        is_version = _are_versions(ours, theirs)
        # Its figures are looked at first, since that takes no model.
        differs = _differ(stated, figures(theirs.passage.content, finding.query))
        if hit.score < (OFF_TOPIC if is_version else FAIR) or not (differs or is_version):
            continue
        rival = read(shelf, finding, hit)
        text = rival.anchor.text
        differs = differs and _differ(stated, figures(text, finding.query))
        if is_version and (differs or not (stated or _says(theirs, reading.anchor.text))):
            return rival
        if differs and _answers_too(finding.query, reading, rival):
            return rival
    return None


def _answers_too(question: str, ours: Reading, theirs: Reading) -> bool:
    """Of a document that is no version of ours. A like sentence about something else is no disagreement."""
    first, second = ours.hit.chunk, theirs.hit.chunk
    score = theirs.scores[theirs.anchor]
    if score >= CONVINCING or first.passage.section_heading == (second.passage.section_heading or ""):
        return True
    placed = f"{title(second.filename, second.passage)} {theirs.anchor.text}"
    subject = set(keywords(question)) & set(keywords(ours.anchor.text))
    is_same_thing = bool(labels(question).keys() & labels(placed).keys()) or subject <= set(keywords(placed))
    return is_same_thing and score >= FAIR


def newest_first(readings: Sequence[Reading]) -> list[Reading]:
    def age(reading: Reading) -> tuple[str, float]:
        chunk = reading.hit.chunk
        return chunk.day, chunk.uploaded_at.timestamp() if chunk.uploaded_at else 0

    return sorted(readings, key=age, reverse=True)


def _differ(ours: dict[str, set[str]], theirs: dict[str, set[str]]) -> bool:
    """Whether, for some kind of figure that both give, they have none in common."""
    return any(not ours[kind] & theirs[kind] for kind in ours.keys() & theirs.keys())


def _same_subject(question: str, ours: Chunk, theirs: Chunk) -> bool:
    """Not if the question names what sets ours apart, nor for homework 2 and homework 3."""
    first, second = (title(chunk.filename, chunk.passage) for chunk in (ours, theirs))
    singled_out = set(keywords(question)) & set(keywords(first)) - set(keywords(theirs.titled_content))
    numbered, other = (labels(_EDITION.sub("", place)) for place in (first, second))
    return not (singled_out or _differ(numbered, other))


def _are_versions(ours: Chunk, theirs: Chunk) -> bool:
    """The same section of two files that have the same name or title, but for a year or a version."""

    def names(chunk: Chunk) -> set[str]:
        given = (re.sub("[-_]", " ", PurePosixPath(chunk.filename).stem), *chunk.passage.headings[:-1][:1])
        return {" ".join(keywords(_EDITION.sub("", name))) for name in given}

    def is_edition(chunk: Chunk) -> bool:
        return bool(chunk.written_on or _EDITION.search(title(chunk.filename, chunk.passage)))

    same_place = ours.passage.section_heading == theirs.passage.section_heading
    return same_place and (is_edition(ours) or is_edition(theirs)) and bool(names(ours) & names(theirs))


def _says(chunk: Chunk, text: str) -> bool:
    return set(keywords(text)) <= set(keywords(chunk.passage.content))
