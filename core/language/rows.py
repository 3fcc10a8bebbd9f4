"""The rows of a table that a question picks out by their values: "the Kitchen team", "quiz dates"."""

from collections import Counter
from collections.abc import Sequence

from core.language.keywords import fold, keywords
from core.language.labels import MISMATCH_PENALTY, agreement, identifiers, loose_labels
from core.language.lexicon import SHORT_FORMS
from core.language.question_shape import asks_when, subject_of
from core.language.text import CELL_SEPARATOR

# A stem begins as its word does, so this much of it rules most rows out without splitting them into words.
_STEM_START = 3


def matching_rows(question: str, rows: Sequence[str]) -> list[int]:
    """The positions of those that match best. Empty if it tells no row from the others."""
    asked = _terms(question)
    starts = {term[:_STEM_START] for term in asked} | {
        short for short, full in SHORT_FORMS.items() if full in asked
    }
    found = [
        asked & _row_terms(row) if any(start in fold(row) for start in starts) else set() for row in rows
    ]
    counts = Counter(term for terms in found for term in terms)
    telling = [
        sum(counts[term] < len(rows) for term in terms) * (agreement(question, row) > -MISMATCH_PENALTY)
        if terms
        else 0
        for row, terms in zip(rows, found, strict=True)
    ]
    most = max(telling, default=0)
    return [position for position, count in enumerate(telling) if count == most > 0]


def covers(question: str, row: str) -> bool:
    """Whether the row has every word that says what the question is about, and a number if it asks when."""
    if asks_when(question) and not any(map(str.isdigit, row)):
        return False
    return _terms(subject_of(question)) <= _terms(row)


def _row_terms(row: str) -> set[str]:
    """A column's name counts only with its value, as in "Homework: 3"."""
    values = " ".join(cell.partition(": ")[2] or cell for cell in row.split(CELL_SEPARATOR))
    return _terms(values) | _labels(row)


def _terms(text: str) -> set[str]:
    return {SHORT_FORMS.get(stem, stem) for stem in keywords(text)} | identifiers(text) | _labels(text)


def _labels(text: str) -> set[str]:
    return {f"{name} {number}" for name, numbers in loose_labels(text).items() for number in numbers}
