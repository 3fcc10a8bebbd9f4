"""Questions on which of a family is meant, as in "the training, validation or test set"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

from core.language.keywords import keyword
from kb.study import lexicon
from kb.study.descriptions import TELLING_KEYWORDS, blanked, is_certain, telling
from kb.study.drafts import FEWEST_WRONG_OPTIONS, WRONG_OPTIONS, Draft, cloze, echo, shuffled
from kb.study.statements import Statement, any_of, has_early_pronoun, is_course_business, standing_alone
from kb.study.terms import Vocabulary, singular

# Two words are of one family if each stands before the same nouns, and the material lists them together.
SHARED_NOUNS = 2

_PAIR = re.compile(r"(?<![\w/`'-])(?=(?P<word>[A-Za-z][a-z]{2,}) (?P<noun>[a-z]{3,})(?![\w/-]))")
_LISTED = re.compile(r"\b[a-z]{3,}(?:(?:/|, | vs\.? |,? and )[a-z]{3,})+")
_AMONG = re.compile(r"(?:\band|\bor|,|/|\bvs\.?) (?:the |an? )?$")
_GENERAL = any_of(lexicon.GENERAL_WORDS)


class Families:
    def __init__(self, statements: Sequence[Statement], vocabulary: Vocabulary) -> None:
        self._statements = statements
        self._nouns: dict[str, set[str]] = defaultdict(set)  # by the stem of the word before them
        self._forms: dict[str, Counter[str]] = defaultdict(Counter)
        self._listed: dict[str, set[str]] = defaultdict(set)
        nouns = set(map(singular, vocabulary.nouns))
        for statement in statements:
            for pair in _PAIR.finditer(statement.text):
                word, noun = pair["word"].lower(), singular(pair["noun"])
                if noun in nouns and _is_content(word) and _is_content(pair["noun"]) and word[-1] != "s":
                    self._nouns[_stem(word)].add(noun)
                    self._forms[_stem(word)][word] += 1
            for listing in _LISTED.findall(statement.text.lower()):
                members = {_stem(word) for word in re.findall("[a-z]{3,}", listing) if _is_content(word)}
                for member in members:
                    self._listed[member] |= members - {member}

    def drafts(self) -> Iterator[Draft]:
        for statement in self._statements:
            if statement.is_taught and statement.kind != "row" and _GENERAL.search(statement.text):
                yield from self._drafts(statement)

    def _drafts(self, statement: Statement) -> Iterator[Draft]:
        if not any(self._family(pair) for pair in _PAIR.finditer(statement.text)):
            return
        text = standing_alone(statement.text)
        if not text or has_early_pronoun(text) or is_course_business(text) or not is_certain(text):
            return
        for pair in _PAIR.finditer(text):
            lead, rest = text[: pair.start()], text[pair.end("word") :]
            if not _GENERAL.search(text) or _AMONG.search(lead) or echo(pair["word"], lead + rest):
                continue
            wrong = [each for each in self._family(pair) if not self._is_unfit(each, statement)]
            if len(wrong) >= FEWEST_WRONG_OPTIONS and len(telling(lead + rest)) > TELLING_KEYWORDS:
                claim, answer = blanked(lead, rest), self._form(_stem(pair["word"]))
                options = partial(self._options, answer, wrong)
                yield Draft(
                    cloze(claim), answer, statement.chunk, statement.excerpt, claim, "family", 0.5, options
                )

    def _family(self, pair: re.Match[str]) -> list[str]:
        stem, noun = _stem(pair["word"]), singular(pair["noun"])
        own = self._nouns.get(stem, set())
        return sorted(
            other
            for other in (self._listed.get(stem, ()) if noun in own else ())
            if noun in (nouns := self._nouns.get(other, set())) and len(own & nouns) >= SHARED_NOUNS
        )

    def _is_unfit(self, other: str, asked: Statement) -> bool:
        """It is in the question already, or the material says the same of it."""
        said = telling(asked.text)
        return other in asked.keywords or any(
            other in each.keywords and len(said & each.keywords) >= 0.7 * len(said)
            for each in self._statements
            if each is not asked
        )

    def _form(self, stem: str) -> str:
        return self._forms[stem].most_common(1)[0][0]

    def _options(self, answer: str, wrong: list[str], chance: Random) -> list[str]:
        return shuffled([answer, *map(self._form, shuffled(wrong, chance)[:WRONG_OPTIONS])], chance)


def _stem(word: str) -> str:
    return keyword(word) or word


def _is_content(word: str) -> bool:
    return word not in lexicon.FUNCTION_WORDS and bool(telling(word))
