"""A message in a followed channel that changes what a document, or an earlier message, says."""

import re

from core.answering.judge import rivals
from core.answering.judge.reading import CloseReading, read
from core.answering.retrieve import FAIR, OFF_TOPIC, Finding
from core.language.days import calendar_day
from core.language.figures import figures
from core.language.keywords import fold
from core.language.labels import agreement, labels
from core.language.lexicon import CHANGES, NEW_FACTS, RELATIVE_DAYS, WEEKDAYS
from core.language.pieces import pieces_of
from core.language.question_shape import asks_when, subject_of
from core.language.rows import terms
from core.models.pool import ModelPool
from core.passages import Hit

_CHANGE = re.compile(rf"\b(?:{CHANGES})\b", re.IGNORECASE)
_NEW_FACT = re.compile(rf"\b(?:{CHANGES}|{NEW_FACTS})\b", re.IGNORECASE)
_DAY = re.compile(rf"\b(?:{RELATIVE_DAYS}|{WEEKDAYS})\b", re.IGNORECASE)


def with_changes(models: ModelPool, finding: Finding, best: CloseReading) -> list[CloseReading]:
    """The sides, the newest first. Empty unless a message changes the answer.

    "Homework 2 is extended to Friday" shares neither a figure nor its wording with the syllabus.
    """
    ours = best.hit.chunk
    others = [hit for hit in finding.hits if hit.chunk.document_id != ours.document_id]
    changes = [
        CloseReading(hit, {piece: hit.score})
        for hit in others
        if hit.chunk.posted_at and _may_bear(finding, hit, OFF_TOPIC) and _is_later(hit, best.hit)
        for piece in pieces_of(hit.chunk.passage.content)
        if _changes(finding.query, piece.text, best.anchor.text)
    ]
    sides = {side.hit.chunk.document_id: side for side in (*reversed(changes), best)}
    if ours.posted_at:
        # The message may well be the best match, and what it changes is still to be shown.
        earlier = [hit for hit in others if _may_bear(finding, hit, FAIR) and _is_later(best.hit, hit)]
        for hit in sorted(earlier, key=lambda hit: bool(hit.chunk.posted_at))[:1]:
            changed = read(models, finding, hit)
            is_about_it = _is_about(
                finding.query, f"{' '.join(hit.chunk.passage.headings)} {changed.anchor.text}"
            )
            if is_about_it and _changes(finding.query, best.anchor.text, changed.anchor.text):
                sides[hit.chunk.document_id] = changed
    ordered = rivals.newest_first([*sides.values()])
    return [*ordered[:-1][: rivals.MOST_SIDES - 1], ordered[-1]] if ordered[1:] else []


def _may_bear(finding: Finding, hit: Hit, least_score: float) -> bool:
    """The models hardly know "HW2" for "homework 2", which the code does."""
    return hit.score >= least_score or agreement(finding.query, hit.chunk.titled_content) > 0


def _is_later(post: Hit, other: Hit) -> bool:
    """The day of an upload says nothing of when the file was written."""
    return (post.chunk.posted_at or "") >= (other.chunk.posted_at or other.chunk.written_on or "")


def _changes(question: str, news: str, before: str) -> bool:
    """Whether it says that the thing asked about has changed, and gives the same kind of fact anew."""
    if not (_NEW_FACT.search(news) and _is_about(question, news)) or fold(news) in fold(before):
        return False
    if not (given := _kinds(news, question)):
        return bool(_CHANGE.search(news))  # "The midterm is cancelled."
    return "when" in given if asks_when(question) else bool(given & _kinds(before, question))


def _is_about(question: str, text: str) -> bool:
    if labels(question):
        return agreement(question, text) > 0
    subject = terms(subject_of(question))
    return bool(subject) and 2 * len(subject & terms(text)) > len(subject)


def _kinds(text: str, question: str) -> set[str]:
    """Of fact: a day or an hour, or another figure such as a room's number."""
    stated = figures(text, question)
    is_time = _DAY.search(text) or calendar_day(text) or stated.keys() & {"time", "day", "hour"}
    numbered = labels(text).keys() - labels(question).keys()
    return {*(["when"] if is_time else []), *stated, *numbered}
