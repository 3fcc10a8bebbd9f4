"""Which of some questions a new one repeats in other words.

Vectors alone won't do: "sick days" is nearer to "vacation days" than "annual leave" is. What gives a near
miss away is that it keeps most of the words and swaps one for a word of another meaning. A logistic model
weighs the signs, and benchmarks/paraphrases.py fits its weights.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.language.keywords import keyword, keywords
from core.language.labels import spelled_as_in
from core.language.question_shape import trimmed
from core.language.text import non_latin_share, words
from core.language.wording import ask_the_same
from core.logistic import chance_from
from core.models.encoder import Matrix
from core.models.shelf import Shelf
from core.paraphrases.conflicts import conflict, kinds


class Signs(NamedTuple):
    """What is measured of two questions. The weights have the same shape."""

    constant: float
    alike: float  # by their vectors
    # How far its strangest word is from any of the known question's, times the share of words in common.
    added: float
    asks_more: float  # it asks for a time, a place or the like, and the known question does not


class Match(NamedTuple):
    position: int
    chance: float


WEIGHTS = Signs(-5.39, 11.88, -7.53, -1.71)

# "When is homework 3 due?" may be as near to the questions on every other homework.
CANDIDATES = 12
LEAST_ALIKE = 0.4
# They say that something is being asked, not what.
_FILLER = frozenset(
    keywords(
        "get find need want know use take go make give put happen able possible allow permit ok okay way"
        " process step procedure anybody somewhere right now currently exactly really actually like don't"
        " can't time day date location"
    )
)


class Paraphrases:
    def __init__(self, shelf: Shelf, embedding_model: str) -> None:
        self._meanings = shelf.meanings(embedding_model)
        self._english_only = shelf.embedder_profile(embedding_model).english_only

    def likeness(self, ours: Sequence[str], theirs: Sequence[str]) -> Matrix:
        alike = self._meanings.of_questions([*map(trimmed, ours)], [*map(trimmed, theirs)])
        if self._english_only:
            # To an English model all Thai looks alike, so there only the words can be compared.
            foreign = {column for column, text in enumerate(theirs) if non_latin_share(text) > 0.2}
            for row, text in enumerate(ours):
                for column in range(len(theirs)) if non_latin_share(text) > 0.2 else foreign:
                    alike[row, column] = _overlap(keywords(text), keywords(theirs[column])) ** 2
        return alike

    def best(self, question: str, known: Sequence[str]) -> Match | None:
        candidates = nearest(self.likeness([question], known)[0])
        matches = [Match(n, self.chance(question, known[n])) for n in candidates]
        return max(matches, key=lambda match: match.chance, default=None)

    def chance(self, question: str, known: str) -> float:
        """That the question asks what the known one does."""
        if ask_the_same(question, known):
            return 1
        if conflict(spelled_as_in(known, question), known):
            return 0
        return chance_from(WEIGHTS, self.signs(question, known))

    def may_reword(self, question: str, known: str) -> bool:
        """A low bar, for when a person has already put the two together."""
        return bool(nearest(self.likeness([question], [known])[0])) and not conflict(question, known)

    def signs(self, question: str, known: str) -> Signs:
        question, known = trimmed(spelled_as_in(known, question)), trimmed(known)
        ours, theirs = _telling_words(question), _telling_words(known)
        in_common = _overlap(words(question.casefold()), words(known.casefold()))
        return Signs(
            constant=1,
            alike=float(self.likeness([question], [known])[0, 0]),
            added=self._strangest(ours, theirs) * in_common,
            asks_more=bool(kinds(question) - kinds(known)),
        )

    def _strangest(self, ours: dict[str, str], theirs: dict[str, str]) -> float:
        if not (own := [word for stem, word in ours.items() if stem not in theirs]):
            return 0
        if not theirs or (self._english_only and any(map(non_latin_share, own))):
            return 1
        nearest = self._meanings.of_words(own, list(theirs.values())).max(axis=1)
        return min(1 - float(nearest.min()), 1)


def nearest(alike: Matrix) -> list[int]:
    """The positions in a row of `likeness` that are worth a closer look."""
    return [int(n) for n in np.argsort(-alike, kind="stable")[:CANDIDATES] if alike[n] >= LEAST_ALIKE]


def asks_about(question: str, known: str, answer: str) -> bool:
    """Whether a question that is no paraphrase may still be answered by a part of the known one's answer."""
    asked, in_known = _telling_words(question).keys(), set(keywords(known))
    return asked <= {*in_known, *keywords(answer)} and (
        not asked <= in_known or not conflict(question, known)
    )


def _telling_words(text: str) -> dict[str, str]:
    """By their stems."""
    return {stem: word.casefold() for word in words(text) if (stem := keyword(word)) and stem not in _FILLER}


def _overlap(first: Sequence[str], second: Sequence[str]) -> float:
    return len(set(first) & set(second)) / max(len({*first, *second}), 1)
