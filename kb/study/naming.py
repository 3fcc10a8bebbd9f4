"""Questions whose answer is a term, and whose wrong options are other terms of the material."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from random import Random

from core.language.text import shorten
from core.models.similarity import Similarity
from kb.study.definitions import definition_in, definitions_in_row
from kb.study.descriptions import Description, made_clear, telling
from kb.study.drafts import (
    BLANK,
    FEWEST_WRONG_OPTIONS,
    WRONG_OPTIONS,
    Draft,
    cloze,
    shown,
    shuffled,
    stands_out,
)
from kb.study.kinship import are_paired, may_be_one, may_be_part, spells_out
from kb.study.statements import Statement, is_course_business, stems
from kb.study.terms import Term, Vocabulary, is_plural
from kb.study.uses import has_term_as_subject, uses_in

# How many terms the embedder compares with an answer.
COMPARED = 16
# Another term fits too if a sentence has it with this share of the question's keywords.
SAID_OF_BOTH = 0.5
# In the embedder's likeness. Unless the material contrasts them, two terms that are more alike may be
# synonyms, or do the same things. One that is less alike, and from another document, would fool nobody.
SYNONYMS = 0.75
ALIKE = 0.6
ALIKE_IN_USE = 0.5
UNRELATED = 0.22
WHOLLY_UNRELATED = 0.12
# A third wrong option that scores this much below the second is left out.
FILLER = 0.25
USE_CHARS = 120


class Naming:
    def __init__(
        self, statements: Sequence[Statement], vocabulary: Vocabulary, similarity: Similarity
    ) -> None:
        self._similarity = similarity
        self._descriptions = _describe(statements, vocabulary)
        self._said: dict[Term, list[Description]] = defaultdict(list)
        for each in self._descriptions:
            self._said[each.term].append(each)
        self._terms = [
            term
            for term in vocabulary.terms.values()
            if term.type != "concept" or term.is_defined or self._is_taught(term)
        ]

    def drafts(self) -> Iterator[Draft]:
        for each in filter(None, map(made_clear, self._descriptions)):
            term, answer = each.term, each.term.option(plural=each.plural)
            if not answer or term.type == "code" or is_course_business(each.text):
                continue
            if stems(term.name) <= stems(each.text) or spells_out(each.text, term.name):
                continue
            if BLANK in each.text:
                question = cloze(each.text)
            else:
                question = f"Which term fits this description? “{shown(each.text).rstrip('.!')}”"
            worth = 1 if each.is_definition else 0.7 if has_term_as_subject(each) else 0.5
            options = partial(self._options, each, answer)
            yield Draft(
                question, answer, each.statement.chunk, each.excerpt, each.text, term.type, worth, options
            )

    def _is_taught(self, term: Term) -> bool:
        """Not every heading or subject is a term: "Registration" is none."""
        uses = [each for each in term.mentions if each.is_taught and not is_course_business(each.text)]
        is_said = term in self._said
        is_named = is_said or (term.has_heading and len(term.key) > 1)
        return (is_said and term.has_heading) or (is_named and len(uses) > 2)

    def _options(self, asked: Description, answer: str, chance: Random) -> list[str]:
        names = {
            other: name
            for other in self._terms
            if other.type == asked.term.type and (name := other.option(plural=asked.plural))
        }
        near = sorted(names, key=lambda other: -self._nearness(asked, other))[: 3 * COMPARED]
        scores = self._scores(asked, [other for other in near if self._is_wrong(asked, other)][:COMPARED])
        luck = {other: score + 0.1 * chance.random() for other, score in scores.items()}
        wrong: list[Term] = []
        for other in sorted(luck, key=lambda other: -luck[other]):
            is_filler = len(wrong) >= FEWEST_WRONG_OPTIONS and scores[other] < scores[wrong[-1]] - FILLER
            if len(wrong) < WRONG_OPTIONS and not (is_filler or any(may_be_one(other, w) for w in wrong)):
                wrong.append(other)
        options = [names[other] for other in wrong]
        return [] if stands_out(answer, options, asked.text) else shuffled([answer, *options], chance)

    def _scores(self, asked: Description, others: Sequence[Term]) -> dict[Term, float]:
        """How likely each is to be taken for the answer. Those that are too alike or unlike are left out."""
        if not others:
            return {}
        term = asked.term
        [by_name] = self._similarity.of_words([_spoken(term)], [*map(_spoken, others)])
        [by_use] = self._similarity.of_questions([self._in_use(term)], [*map(self._in_use, others)])
        least = WHOLLY_UNRELATED if term.is_code else UNRELATED
        most = SYNONYMS if asked.is_definition or term.type == "role" else ALIKE
        scores, is_plausible = {}, max(by_use) > WHOLLY_UNRELATED
        for other, named, used in zip(others, by_name, by_use, strict=True):
            is_told_apart = self._is_contrasted(asked, other) or self._are_peers(term, other)
            is_unlike = named < most and (used < ALIKE_IN_USE or term.type == "role")
            is_different = is_unlike or (asked.is_definition and other.is_defined)
            is_plausible |= is_told_apart
            if is_told_apart or (is_different and (used > least or _in_document(asked, other))):
                scores[other] = (named + used) / 2 + self._nearness(asked, other)
        return scores if is_plausible else {}

    def _in_use(self, term: Term) -> str:
        said = [each.statement for each in self._said.get(term, ())] or term.mentions
        return f"{_spoken(term)}: {shorten(said[0].text, USE_CHARS) if said else ''}"

    def _nearness(self, asked: Description, other: Term) -> float:
        term = asked.term
        return (
            0.3 * (self._is_contrasted(asked, other) or self._are_peers(term, other))
            + 0.25 * (other.is_activity == term.is_activity)
            + 0.15 * (other.is_countable == term.is_countable)
            + 0.1 * (_in_document(asked, other) + other.is_defined + (other in self._said))
            + 0.1 * (is_plural(other.name) == is_plural(term.name))
            + 0.1 * (_head(other) == _head(term))
            - 0.05 * abs(len(other.key) - len(term.key))
        )

    def _is_contrasted(self, asked: Description, other: Term) -> bool:
        """The same passage says what the other is or does, so the material tells the two apart."""
        return any(
            each.statement.chunk is asked.statement.chunk and each.statement is not asked.statement
            for each in self._said.get(other, ())
            if each.is_definition or has_term_as_subject(each)
        )

    def _are_peers(self, first: Term, second: Term) -> bool:
        """Each has a section of its own under one heading."""
        ours, theirs = (
            {
                (each.statement.chunk.document_id, headings[:-1])
                for each in self._said.get(term, ())
                if (headings := each.statement.chunk.passage.headings)
                and stems(headings[-1]) == stems(term.name)
            }
            for term in (first, second)
        )
        return bool(ours & theirs)

    def _is_wrong(self, asked: Description, other: Term) -> bool:
        term, said = asked.term, telling(asked.text)
        if other is term or stems(other.name) <= stems(asked.text) or may_be_one(term, other):
            return False
        if asked.statement in other.mentions or (f"(n) {BLANK}" in asked.text and other.takes_no_article):
            return False
        if self._is_contrasted(asked, other):
            return not any(stems(each.text) >= said for each in self._said[other])
        # What stands under a heading is a kind or a part of the heading's subject.
        if _is_under(asked, other) or any(_is_under(each, term) for each in self._said.get(other, ())):
            return False
        if (
            not (term.is_code or self._are_peers(term, other))
            and term.type != "role"
            and may_be_part(term, other)
        ):
            return False
        if not (asked.is_definition and other.is_defined) and term.type != "role":
            is_akin = bool(stems(term.name) & stems(other.name)) and _head(term) != _head(other)
            if is_akin or (
                not asked.is_definition and are_paired(term, other) and not self._are_peers(term, other)
            ):
                return False
        return not any(len(said & each.keywords) >= SAID_OF_BOTH * len(said) for each in other.mentions)


def _describe(statements: Sequence[Statement], vocabulary: Vocabulary) -> list[Description]:
    """Definitions are found first, as they tell which words are terms."""
    taught = [each for each in statements if each.is_taught]
    prose = [each for each in taught if each.kind != "row"]
    found = {each: [made] for each in prose if (made := definition_in(each, vocabulary))}
    found |= {each: list(definitions_in_row(each, vocabulary)) for each in taught if each.kind == "row"}
    for description in chain.from_iterable(found.values()):
        description.term.is_defined |= made_clear(description) is not None
    for statement in prose:
        earlier = found.get(statement.before, []) if statement.before else []
        before = next((each for each in earlier if has_term_as_subject(each)), None)
        if statement not in found:
            found[statement] = list(uses_in(statement, before, vocabulary))
    return list(chain.from_iterable(found.values()))


def _is_under(description: Description, term: Term) -> bool:
    """A heading that names both, as "Lists and tuples" does, sets them side by side."""
    headings = map(stems, description.statement.chunk.passage.headings)
    own = stems(description.term.name) - stems(term.name)
    return any(stems(term.name) <= heading and not own & heading for heading in headings)


def _in_document(asked: Description, other: Term) -> bool:
    return asked.statement.chunk.document_id in other.documents


def _head(term: Term) -> str:
    return _spoken(term).strip().rpartition(" ")[2].removesuffix("s")


def _spoken(term: Term) -> str:
    return re.sub(r"[_.]|(?<=[a-z])(?=[A-Z])", " ", term.option(plural=None) or term.name).lower()
