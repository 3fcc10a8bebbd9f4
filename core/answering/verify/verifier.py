"""Holding each claim of the chat model against the passages that it was given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.answering.verify import meaning, names, negation
from core.answering.verify.claims import Claim
from core.answering.verify.languages import language_of
from core.answering.verify.quantities import quantities
from core.answering.verify.support import Sentence, Source, extended, joined, terms
from core.language.keywords import keywords
from core.language.labels import MISMATCH_PENALTY, agreement, labels
from core.models.embedding import Embedder
from core.passages import Hit

_ASKS_WHO = re.compile(r"\b(?:who|whom|whose)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class CheckedClaim:
    claim: Claim
    support: Sequence[Sentence] = ()
    fault: str | None = None  # why the claim is dropped
    quoted_at: int = 0  # where the model's quote starts in the first sentence's passage
    declines: bool = False  # it is the model's way of saying that the passages don't tell; it has a fault too


class Verifier:
    def __init__(self, hits: Sequence[Hit], question: str, embedder: Embedder, *, multilingual: bool) -> None:
        self._sources = {number: Source(number, hit) for number, hit in enumerate(hits, 1)}
        self._question = question
        self._embedder = embedder
        self._multilingual = multilingual

    def check(self, claim: Claim) -> CheckedClaim:
        """A wrong passage number is put right. Words that stand in no passage are not."""
        cited = [number for number in claim.passages if number in self._sources]
        if not claim.quote:
            checked = self._check_unquoted(claim, cited)
            return self._check_unquoted(claim, list(self._sources)) if checked.fault else checked
        checked = CheckedClaim(claim, fault="its quote is not in the passages")
        for number in dict.fromkeys([*cited, *self._sources]):
            if found := self._sources[number].locate(claim.quote):
                checked = self._judge(claim, found[1], self._sources[number].sentences, found[0])
                if not checked.fault:
                    break
        return checked

    def _check_unquoted(self, claim: Claim, numbers: list[int]) -> CheckedClaim:
        pool = [sentence for number in numbers for sentence in self._sources[number].sentences]
        if not pool:
            return CheckedClaim(claim, fault="it cites no passage")
        language = language_of(claim.text)
        said, stated = terms(claim.text, language), quantities(claim.text, language).stated

        def shared(sentence: Sentence) -> int:
            return len(said & sentence.terms) + len(stated & sentence.quantities)

        best = max(pool, key=shared)
        source = self._sources[best.passage]
        if language != source.language and self._multilingual:
            # A translation shares too few words to tell by them which sentence it used.
            best = pool[meaning.closest(self._embedder, claim.text, [sentence.text for sentence in pool])]
            source = self._sources[best.passage]
        if language != source.language:
            missing = stated - best.quantities
            further = [s for s in source.sentences if missing & s.quantities and " | " not in s.text]
            return self._judge(claim, [best, *further], source.sentences)
        return self._judge(claim, [best], pool if set(numbers) <= set(claim.passages) else source.sentences)

    def _judge(
        self, claim: Claim, start: list[Sentence], pool: list[Sentence], quoted_at: int = 0
    ) -> CheckedClaim:
        home = self._sources[start[0].passage]
        said = terms(claim.text, language_of(claim.text))
        stated = quantities(claim.text, language_of(claim.text)).stated
        named = set(keywords(" ".join(names.names(claim.text, first_words=True))))
        # A table's other row is no further support unless the claim also takes a value from it.
        pool = [
            s for s in pool if s in start or " | " not in s.text or not s.quantities or s.quantities & stated
        ]
        support = extended(start, pool, said - terms(home.title, home.language) - named)
        if (
            claim.quote
            and support != start
            and not any(said & s.terms or stated & s.quantities for s in start)
        ):
            return CheckedClaim(claim, support, "its quote is about something else")
        return CheckedClaim(claim, support, self._fault(claim.text, support, home), quoted_at)

    def _fault(self, text: str, support: list[Sentence], home: Source) -> str | None:
        sources = [self._sources[number] for number in dict.fromkeys(s.passage for s in support)]
        whole = "\n".join(source.text for source in sources)
        titles = "\n".join(source.title for source in sources)
        words = joined(support)
        language = language_of(text)
        translated = language != home.language and not terms(text, language) <= terms(whole, language)

        if names.foreign_links(text, whole) or names.foreign_code(text, whole):
            return "a link or code is not in the source"
        if self._has_foreign_quantity(text, f"{titles}\n{words}", whole, home.language):
            return "a number or date is not in the supporting words"
        if agreement(text, words, titles) <= -MISMATCH_PENALTY or _is_of_another_row(text, support, home):
            return "the supporting words are about something else"
        named = names.names_in_translation(text, language, home.language) if translated else self._names(text)
        if self._has_foreign_name(named, whole) or names.swaps_a_name(text, words, titles):
            return "a name is not in the source"
        if translated:
            opposed = negation.contradicts_in_translation(text, language, words, home.language)
        else:
            opposed = negation.contradicts(text, words, home.language) or negation.swaps_for_opposite(
                text, words
            )
        if opposed:
            return "it says the opposite of the source"
        if translated:
            bears = self._translates(text, support, titles)
        else:
            bears = meaning.follows_from(
                self._embedder, text, words, f"{titles}\n{' '.join(named)}", self._question
            )
        return None if bears else "the supporting words do not bear on it"

    def _has_foreign_quantity(self, text: str, near: str, whole: str, source_language: str) -> bool:
        stated, found = quantities(text, language_of(text)), quantities(near, source_language)
        # What names the subject, as the 3 of "homework 3" does, may stand anywhere in the passage.
        in_passage = labels(whole)
        naming = {n for name, numbers in labels(text).items() for n in numbers & in_passage.get(name, set())}
        asked = quantities(self._question, language_of(self._question)).stated
        if stated.stated - found.offered - naming - (asked & quantities(whole, source_language).offered):
            return True
        measured = {number for number, _ in found.measures}
        return any(number in measured for number, _ in stated.measures - found.measures)

    def _names(self, text: str) -> list[str]:
        """A first word is a name too if the question has it as one, or asks who."""
        asked = names.names(self._question)
        asks_who = bool(_ASKS_WHO.search(self._question))
        certain = names.names(text)
        return [name for name in names.names(text, first_words=True) if name in certain + asked or asks_who]

    def _has_foreign_name(self, named: list[str], whole: str) -> bool:
        """The question's own names may come from any of the passages."""
        missing = names.missing_from(whole, named)
        everything = "\n".join(source.text for source in self._sources.values())
        return bool(names.missing_from(self._question, missing) or names.missing_from(everything, missing))

    def _translates(self, text: str, support: list[Sentence], titles: str) -> bool:
        words = joined(support)
        if self._multilingual:
            candidates = [f"{titles}: {words}", words, *negation.clauses(words)]
            return meaning.likeness(self._embedder, text, candidates) >= meaning.TRANSLATION
        # The English model can't read it. A number, date or name in common is the only evidence there is.
        stated = quantities(text, language_of(text)).stated
        shared = set(keywords(text)).union(stated) & set(keywords(words)).union(
            *(s.quantities for s in support)
        )
        return bool(shared - set(keywords(self._question)))


def _is_of_another_row(text: str, support: list[Sentence], home: Source) -> bool:
    """Whether the claim names one row of a table and takes its value from another."""
    if not all(" | " in sentence.text for sentence in support):
        return False
    unexplained = terms(text, home.language).difference(
        terms(home.title, home.language), *(s.terms for s in support)
    )
    return any(
        unexplained & terms(row.text.partition(" | ")[0], home.language)
        for row in home.sentences
        if " | " in row.text and row.quantities
    )
