"""Questions whose answer is a term, and whose wrong options are other terms of the material."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

from core.models.meanings import Meanings
from kb.study.descriptions import Description
from kb.study.drafts import BLANK, WRONG_OPTIONS, Draft, sentence, shown, shuffled
from kb.study.statements import is_course_business, stems
from kb.study.terms import Term, Vocabulary, are_paired, may_be_one

# How many terms the embedder compares with an answer.
COMPARED = 40
# Another term fits too if a sentence has it with this share of the question's keywords.
SAID_OF_BOTH = 0.5
# In the embedder's likeness, above which two terms are taken for synonyms unless the material contrasts them.
SYNONYMS = 0.8


class Naming:
    def __init__(
        self, vocabulary: Vocabulary, descriptions: Sequence[Description], meanings: Meanings
    ) -> None:
        self._descriptions = descriptions
        self._meanings = meanings
        self._terms = [
            term
            for term in vocabulary.terms.values()
            if term.type != "concept" or term.is_established or term.is_described
        ]
        self._homes = {(each.term, each.statement.chunk.id) for each in descriptions}

    def drafts(self) -> Iterator[Draft]:
        for each in self._descriptions:
            answer = each.term.option(plural=each.plural)
            if not answer or each.term.type == "code" or is_course_business(each.text):
                continue
            if stems(each.term.name) <= stems(each.text):
                continue
            if BLANK in each.text:
                question = f"Fill in the blank: {sentence(each.text)}"
            else:
                question = f"Which term fits this description? “{shown(each.text).rstrip('.!')}”"
            worth = 1 if each.is_definition else 0.6
            options = partial(self._options, each, answer)
            chunk = each.statement.chunk
            yield Draft(question, answer, chunk, each.excerpt, each.text, each.term.type, worth, options)

    def _options(self, asked: Description, answer: str, chance: Random) -> list[str]:
        term = asked.term
        names = {
            other: name
            for other in self._terms
            if other.type == term.type and (name := other.option(plural=asked.plural))
        }
        near = sorted(names, key=lambda other: -self._nearness(asked, other))[: 2 * COMPARED]
        others = [other for other in near if self._is_wrong(asked, other)][:COMPARED]
        if not others:
            return []
        [likeness] = self._meanings.of_words([_spoken(answer)], [_spoken(names[other]) for other in others])
        scores = {
            other: alike + self._nearness(asked, other) + 0.1 * chance.random()
            for other, alike in zip(others, likeness, strict=True)
            if alike < SYNONYMS or self._is_contrasted(asked, other)
        }
        wrong: list[Term] = []
        for other in sorted(scores, key=lambda other: -scores[other]):
            if len(wrong) < WRONG_OPTIONS and not any(may_be_one(other, each) for each in wrong):
                wrong.append(other)
        # A word of the answer may be in the question only if it doesn't single the answer out.
        echoed = _echo(term.name, asked.text)
        if echoed and not any(len(_echo(other.name, asked.text)) >= len(echoed) for other in wrong):
            return []
        return shuffled([answer, *(names[other] for other in wrong)], chance)

    def _nearness(self, asked: Description, other: Term) -> float:
        chunk = asked.statement.chunk
        in_document = any(each.chunk.document_id == chunk.document_id for each in other.mentions)
        return 0.3 * self._is_contrasted(asked, other) + 0.2 * in_document + 0.2 * other.is_described

    def _is_contrasted(self, asked: Description, other: Term) -> bool:
        """The same passage says what the other is, so the material tells the two apart."""
        return (other, asked.statement.chunk.id) in self._homes

    def _is_wrong(self, asked: Description, other: Term) -> bool:
        said = stems(asked.text)
        if other is asked.term or stems(other.name) <= said or may_be_one(asked.term, other):
            return False
        if asked.statement in other.mentions:
            return False
        if self._is_contrasted(asked, other):
            return not any(each.term is other and stems(each.text) >= said for each in self._descriptions)
        # What is said under a heading is said of the heading's subject too.
        if stems(other.name) <= stems(" ".join(asked.statement.chunk.passage.headings)):
            return False
        if not asked.is_definition and are_paired(asked.term, other):
            return False
        return not any(len(said & each.keywords) >= SAID_OF_BOTH * len(said) for each in other.mentions)


def _echo(name: str, text: str) -> set[str]:
    """The name's words that the text has, also as the start of a longer word."""
    said = stems(text)
    return {
        word
        for word in stems(name)
        if any(
            word == each or (min(len(word), len(each)) > 3 and (word in each or each in word))
            for each in said
        )
    }


def _spoken(name: str) -> str:
    return re.sub(r"[_.]|(?<=[a-z])(?=[A-Z])", " ", name).lower()
