"""Differences that make another question, however alike the two look to a model.

benchmarks/paraphrases.py switches off each rule and each line of rivals in turn, to show what it earns.
"""

import re
from collections.abc import Callable
from functools import cache

from core.language.keywords import fold, keywords
from core.language.labels import MISMATCH_PENALTY, agreement, identifiers
from core.language.lexicon import (
    ASKS_FOR,
    DENIAL_WORDS,
    DIRECTION_WORDS,
    HOW_TO_WORDS,
    OPPOSING_PREFIXES,
    RIVAL_WORDS,
    YES_OR_NO_WORDS,
)
from core.language.wording import other_case

_EXACT_KINDS = {"time", "person", "amount"}


def conflict(first: str, second: str) -> bool:
    one, other = fold(first), fold(second)
    return other_case(first, second) or any(rule(one, other) for rule in RULES)


def kinds(question: str) -> set[str]:
    """What its question words ask for."""
    return {kind for kind, pattern in ASKS_FOR.items() if re.search(pattern, fold(question))}


def other_number(one: str, other: str) -> bool:
    """Of a numbered thing, or bare, as in "under 12" and "under 14"."""
    ours, theirs = ({digits.lstrip("0") for digits in re.findall(r"\d+", text)} for text in (one, other))
    return bool(ours - theirs and theirs - ours) or agreement(one, other) <= -MISMATCH_PENALTY


def other_identifier(one: str, other: str) -> bool:
    return _disjoint(identifiers(one), identifiers(other))


def other_question_word(one: str, other: str) -> bool:
    return _disjoint(kinds(one), kinds(other))


def general_and_exact(one: str, other: str) -> bool:
    """A how-to or a yes-or-no question may ask where or why, but never for a time, a person or a number."""
    return any(
        re.search(f"{HOW_TO_WORDS}|{YES_OR_NO_WORDS}", general)
        and not kinds(general)
        and kinds(exact) & _EXACT_KINDS
        for general, exact in ((one, other), (other, one))
    )


def rival_words(one: str, other: str) -> bool:
    ours, theirs = set(keywords(one)), set(keywords(other))
    for rivals in map(_alternatives, RIVAL_WORDS):
        said, known = ({n for n, forms in enumerate(rivals) if forms & found} for found in (ours, theirs))
        if said - known and known - said:
            return True
    return False


def opposing_prefix(one: str, other: str) -> bool:
    """Whether one has "unpaid" for the other's "paid"."""
    ours, theirs = (set(re.findall(r"[a-z]{4,}", text)) for text in (one, other))
    return any(
        prefix + word in longer
        for shorter, longer in ((ours - theirs, theirs - ours), (theirs - ours, ours - theirs))
        for word in shorter
        for prefix in OPPOSING_PREFIXES
    )


def other_direction(one: str, other: str) -> bool:
    return any(way[::-1] in re.findall(DIRECTION_WORDS, other) for way in re.findall(DIRECTION_WORDS, one))


def denial(one: str, other: str) -> bool:
    (ours, denies), (theirs, is_denied) = (re.subn(DENIAL_WORDS, " ", text) for text in (one, other))
    return bool(denies) != bool(is_denied) and set(keywords(ours)) == set(keywords(theirs))


RULES: tuple[Callable[[str, str], bool], ...] = (
    other_number,
    other_identifier,
    other_question_word,
    general_and_exact,
    rival_words,
    opposing_prefix,
    other_direction,
    denial,
)


@cache
def _alternatives(line: str) -> list[frozenset[str]]:
    return [frozenset(keywords(forms)) for forms in line.split("|")]


def _disjoint(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours and theirs) and not ours & theirs
