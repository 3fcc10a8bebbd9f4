"""The rows of a table that a question picks out by their values: "the Kitchen team", "quiz dates"."""

import re
from collections import Counter
from collections.abc import Sequence

from core.language.keywords import fold, keywords
from core.language.labels import MISMATCH_PENALTY, agreement, identifiers, loose_labels
from core.language.lexicon import DENIAL_WORDS, SHORT_FORMS
from core.language.question_shape import asks_when, subject_of
from core.language.text import CELL_SEPARATOR

# A stem begins as its word does, so this much of it rules most rows out without splitting them into words.
_STEM_START = 3
_EITHER = re.compile(r"\b(?:and|or)\b|,")


def matching_rows(question: str, rows: Sequence[str]) -> list[int]:
    """The positions of those that match best. Empty if it tells no row from the others."""
    asked = terms(question)
    starts = {term[:_STEM_START] for term in asked} | {s for s, full in SHORT_FORMS.items() if full in asked}
    found = [
        asked & _row_terms(row) if any(start in fold(row) for start in starts) else set() for row in rows
    ]
    counts = Counter(term for each in found for term in each)
    telling = [
        {term for term in each if counts[term] < len(rows)}
        if each and agreement(question, row) > -MISMATCH_PENALTY
        else set()
        for row, each in zip(rows, found, strict=True)
    ]
    matching = _with_most(telling)
    used = set().union(*(telling[position] for position in matching))
    if _EITHER.search(question):  # "Ana Ruiz and Ben" wants Ben too, who has a word less.
        matching |= _with_most([set() if each & used else each for each in telling])
    denied = re.split(DENIAL_WORDS, fold(question), maxsplit=1)[1:]
    if (
        used
        and denied
        and used <= terms(denied[0])
        and not any(re.search(DENIAL_WORDS, fold(rows[n])) for n in matching)
    ):
        matching = set(range(len(rows))) - matching
    return sorted(matching)


def covers(question: str, row: str) -> bool:
    """Whether the row has every word that says what the question is about, and a number if it asks when."""
    if asks_when(question) and not any(map(str.isdigit, row)):
        return False
    held = terms(row)
    # The stemmer leaves the "s" of "SKUs".
    return all(term in held or term.removesuffix("s") in held for term in terms(subject_of(question)))


def values(row: str) -> list[str]:
    """Its cells without their columns' names."""
    return [cell.partition(": ")[2] or cell for cell in row.split(CELL_SEPARATOR)]


def terms(text: str) -> set[str]:
    """Its keywords, identifiers and numbered things."""
    return (
        {SHORT_FORMS.get(stem, stem) for stem in keywords(_unjoined(text))}
        | identifiers(text)
        | _labels(text)
    )


def _unjoined(text: str) -> str:
    return re.sub(rf"(?i)\b({'|'.join(SHORT_FORMS)})(?=\d)", r"\1 ", text)


def _with_most(telling: Sequence[set[str]]) -> set[int]:
    most = max(map(len, telling), default=0)
    return {position for position, each in enumerate(telling) if len(each) == most > 0}


def _row_terms(row: str) -> set[str]:
    """A column's name counts only with its value, as in "Homework: 3"."""
    return terms(" ".join(values(row))) | _labels(row)


def _labels(text: str) -> set[str]:
    return {f"{name} {number}" for name, numbers in loose_labels(text).items() for number in numbers}
