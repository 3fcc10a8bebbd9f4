"""For a question about when: the real date, in place of an announcement's "tomorrow"."""

import re

from core.answering.judge.reading import CloseReading, read
from core.answering.retrieve import Finding
from core.language.days import calendar_day, relative_day
from core.language.keywords import keywords
from core.language.labels import labels
from core.language.pieces import is_row, pieces_of
from core.language.question_shape import subject_of
from core.language.rows import terms, values
from core.models.pool import ModelPool
from core.passages import Hit, title, with_row_names

_YEAR = re.compile(r"\b\d{4}\b")


def with_real_date(models: ModelPool, finding: Finding, reading: CloseReading) -> CloseReading | None:
    anchor = reading.anchor.text
    if _YEAR.search(anchor) or calendar_day(" ".join([anchor, *reading.hit.chunk.passage.headings])):
        return None
    for hit in finding.hits:
        pieces = pieces_of(hit.chunk.passage.content)
        if dated := [piece for piece in pieces if _dates_it(finding.query, anchor, piece.text, hit)]:
            scores = read(models, finding, hit).scores
            return CloseReading(hit, {piece: scores[piece] for piece in dated})
    return None


def _dates_it(question: str, anchor: str, text: str, hit: Hit) -> bool:
    if not calendar_day(text):
        return False
    place, text = title(hit.chunk.filename, hit.chunk.passage), with_row_names(hit.chunk.passage, text)
    asked, subject, said, found = map(terms, (question, subject_of(question), anchor, f"{place}\n{text}"))
    is_relative = bool(relative_day(anchor))
    if is_relative:
        subject &= said
    if not (subject and subject <= found):
        return False
    if is_row(text) and any(_names_only(cell, subject, asked | terms(place)) for cell in values(text)):
        return True
    # Any other date of the same thing, such as the day that it was set, lacks the question's "due".
    return (
        asked & said <= found
        if is_relative
        else asked <= found and not asked <= said and bool(labels(question))
    )


def _names_only(cell: str, subject: set[str], known: set[str]) -> bool:
    """Whether a schedule's cell is the thing itself, and not its "template released"."""
    own = terms(cell)
    return bool(own & subject) and all(term in known for term in own if term.isalpha() and keywords(term))
