"""Which of some questions a new one repeats in other words.

Vectors alone won't do: "sick days" is nearer to "vacation days" than "annual leave" is. What gives a near
miss away is that it keeps most of the words and brings one that changes its meaning. A logistic model
weighs the signs, with the weights in the embedder's profile.
"""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from core.language.keywords import keyword, keywords
from core.language.labels import spelled_as_in
from core.language.lexicon import LIGHT_WORDS, OPEN_QUESTION_WORDS
from core.language.question_shape import trimmed
from core.language.text import non_latin_share, words
from core.language.wording import ask_the_same
from core.logistic import chance_from
from core.models.last_layer import Matrix
from core.models.pool import ModelPool
from core.models.profiles.embedders import Signs
from core.paraphrases.conflicts import conflict, kinds, other_number
from core.store.knowledge_bases import StoredKb

# "When is homework 3 due?" may be as near to the questions on every other homework.
CANDIDATES = 12
# Of those that no rule keeps out. Each costs a pass of the reranker.
WEIGHED = 3
LEAST_ALIKE = 0.4


class Paraphrases:
    def __init__(self, models: ModelPool, kb: StoredKb) -> None:
        self._similarity = models.similarity(kb.embedding_model)
        self._profile = models.embedder_profile(kb.embedding_model)
        self._models = models
        self._reranker_model = kb.reranker_model

    def likeness(self, ours: Sequence[str], theirs: Sequence[str]) -> Matrix:
        alike = self._similarity.of_questions([*map(trimmed, ours)], [*map(trimmed, theirs)])
        # To an English model all Thai looks alike, so there only the words can be compared.
        foreign = {column for column, text in enumerate(theirs) if self._cannot_read(text)}
        for row, text in enumerate(ours):
            for column in range(len(theirs)) if self._cannot_read(text) else foreign:
                alike[row, column] = _overlap(keywords(text), keywords(theirs[column])) ** 2
        return alike

    def candidates(self, question: str, known: Sequence[str]) -> list[int]:
        """The positions of those that it may repeat."""
        near = nearest(self.likeness([question], known)[0])
        if same := [n for n in near if ask_the_same(question, known[n])]:
            return same[:1]
        return list(islice((n for n in near if not ruled_out(question, known[n])), WEIGHED))

    def chance(self, question: str, known: str, answer: str = "") -> float:
        """That the question asks what the known one does. `answer` is the known one's, if it has one."""
        if ask_the_same(question, known):
            return 1
        if ruled_out(question, known):
            return 0
        return chance_from(self._profile.same_question, self.signs(question, known, answer))

    def share_a_gap(self, question: str, known: str) -> bool:
        """Each must ask what the other does, since either may be the narrower."""
        bar = self._profile.bars.gap
        return self.chance(question, known) >= bar and self.chance(known, question) >= bar

    def may_reword(self, question: str, known: str) -> bool:
        """A low bar, for when a person has already put the two together."""
        return bool(nearest(self.likeness([question], [known])[0])) and not conflict(question, known)

    def signs(self, question: str, known: str, answer: str = "") -> Signs:
        question, known = trimmed(spelled_as_in(known, question)), trimmed(known)
        ours, theirs = _by_stem(question), _by_stem(known)
        own = [word for stem, word in ours.items() if stem not in theirs]
        in_common = _overlap(words(question.casefold()), words(known.casefold()))
        readable = not any(map(self._cannot_read, (question, known)))
        added = (self._nearer(question, known, own) if readable else 1) if own else 0
        # "Essay 2 due?" only leaves out its question word, where "What is due?" has another.
        terse = ours.keys() == theirs.keys() and not re.search(OPEN_QUESTION_WORDS, question.casefold())
        return Signs(
            constant=1,
            alike=float(self.likeness([question], [known])[0, 0]),
            added=added * in_common,
            asks_more=bool(kinds(question) - kinds(known)),
            asks_less=bool(kinds(known) - kinds(question)) and not own and not terse,
            echo=self._models.reranker(self._reranker_model).score(known, [question])[0] if readable else 0,
            drift=self._nearer(question, known, [answer]) if answer and readable else 0,
        )

    def strangeness(self, question: str, text: str) -> float:
        """How far the question's strangest word is from every word of the text, from 0 to 1."""
        theirs = _by_stem(text)
        if not (own := [word for stem, word in _telling_words(question).items() if stem not in theirs]):
            return 0
        if not theirs or any(map(self._cannot_read, own)):
            return 1
        nearest = self._similarity.of_words(own, list(theirs.values())).max(axis=1)
        return min(1 - float(nearest.min()), 1)

    def _nearer(self, question: str, known: str, texts: Sequence[str]) -> float:
        """The most by which one of the texts is nearer to the question than to the known one."""
        ours, theirs = self._similarity.of_questions([question, known], texts)
        return float((ours - theirs).max())

    def _cannot_read(self, text: str) -> bool:
        return self._profile.english_only and non_latin_share(text) > 0.2


def nearest(alike: Matrix) -> list[int]:
    """The positions in a row of `likeness` that are worth a closer look."""
    return [int(n) for n in np.argsort(-alike, kind="stable")[:CANDIDATES] if alike[n] >= LEAST_ALIKE]


def ruled_out(question: str, known: str) -> bool:
    return conflict(spelled_as_in(known, question), known)


def asks_about(question: str, known: str, answer: str) -> bool:
    """Whether a question is about a detail of the known one's answer.

    It must name something that only the answer has, and nothing that both lack. One made of the known
    question's words alone is either a paraphrase or a near miss, and search can't tell which.
    """
    asked, in_known = _telling_words(question).keys(), set(keywords(known))
    return (
        not asked <= in_known
        and asked <= {*in_known, *keywords(answer)}
        and not other_number(question, f"{known}\n{answer}")
    )


def _by_stem(text: str) -> dict[str, str]:
    return {stem: word.casefold() for word in words(text) if (stem := keyword(word))}


def _telling_words(text: str) -> dict[str, str]:
    light = keywords(LIGHT_WORDS)
    return {stem: word for stem, word in _by_stem(text).items() if stem not in light}


def _overlap(first: Sequence[str], second: Sequence[str]) -> float:
    return len(set(first) & set(second)) / max(len({*first, *second}), 1)
