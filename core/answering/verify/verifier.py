"""Holding each claim of the chat model against the passages that it was given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.answering.verify import likeness, names
from core.answering.verify.checks import CHECKS
from core.answering.verify.claims import Claim
from core.answering.verify.declining import sounds_like_a_refusal
from core.answering.verify.grounds import Grounds, Models
from core.answering.verify.languages import language_of
from core.answering.verify.quantities import quantities
from core.answering.verify.support import Sentence, Source, extended, terms
from core.language.keywords import keywords
from core.passages import Hit


@dataclass(frozen=True, slots=True)
class CheckedClaim:
    claim: Claim
    support: Sequence[Sentence] = ()
    fault: str | None = None  # why the claim is dropped
    quoted_at: int = 0  # where the model's quote starts in the first sentence's passage
    declines: bool = False  # it is the model's way of saying that the passages don't tell; it has a fault too


class Verifier:
    def __init__(self, hits: Sequence[Hit], question: str, models: Models) -> None:
        self._sources = {number: Source(number, hit) for number, hit in enumerate(hits, 1)}
        self._question = question
        self._models = models
        self._faults: dict[tuple[object, ...], str | None] = {}

    def check(self, claim: Claim) -> CheckedClaim:
        checked = self._check(claim)
        if checked.fault and sounds_like_a_refusal(claim.text):
            return replace(checked, declines=True)
        return checked

    def _check(self, claim: Claim) -> CheckedClaim:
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
        if language != source.language and (embedder := self._models.multilingual):
            # A translation shares too few words to tell by them which sentence it used.
            best = pool[likeness.closest(embedder, claim.text, [sentence.text for sentence in pool])]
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
        grounds = Grounds(claim.text, self._question, support, self._sources, self._models)
        # A claim that fails is tried against all the passages, which mostly leads to the same support.
        tried = (claim.text, *support)
        if tried not in self._faults:
            self._faults[tried] = next((fault for fault, finds in CHECKS.items() if finds(grounds)), None)
        return CheckedClaim(claim, support, self._faults[tried], quoted_at)
