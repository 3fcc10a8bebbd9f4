"""A claim beside the sentences that it rests on: what every check is given."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from core.answering.verify.languages import language_of
from core.answering.verify.quantities import in_24_hours
from core.answering.verify.support import Sentence, Source, joined, terms
from core.language.lexicon import ATTRIBUTIONS
from core.language.text import one_line
from core.models.embedding import Embedder
from core.models.entailment import Entailment, Inference

NEAREST_SENTENCES = 3

_ATTRIBUTION = re.compile(rf"^(?:{ATTRIBUTIONS})(?: [^\s,]+){{1,5}}, (?=\w)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Models:
    entailment: Entailment | None  # None until it is downloaded
    multilingual: Embedder | None  # None where the knowledge base's embedder reads English only


@dataclass(frozen=True)
class Grounds:
    claim: str
    question: str
    support: Sequence[Sentence]  # the quoted or closest sentence comes first
    sources: Mapping[int, Source]  # all the passages, by number
    models: Models

    @property
    def home(self) -> Source:
        return self.sources[self.support[0].passage]

    @cached_property
    def statement(self) -> str:
        """The claim without "According to the syllabus,", which no source says of itself."""
        return _ATTRIBUTION.sub("", self.claim)

    @cached_property
    def words(self) -> str:
        return joined(self.support)

    @cached_property
    def titles(self) -> str:
        return "\n".join(source.title for source in self._used)

    @cached_property
    def passages(self) -> str:
        return "\n".join(source.text for source in self._used)

    @cached_property
    def language(self) -> str:
        return language_of(self.claim)

    @cached_property
    def translated(self) -> bool:
        own_words = terms(self.claim, self.language) - terms(self.passages, self.language)
        return self.language != self.home.language and bool(own_words)

    @property
    def reader(self) -> Entailment | None:
        """The entailment model, if it can read both sides."""
        return self.models.entailment if self.home.language == "en" and not self.translated else None

    @cached_property
    def inference(self) -> Inference | None:
        """From all the support or from its first sentence: the model is easily led astray by the rest."""
        return self._infer(self._premise(self.support), self.support[0].text)

    @cached_property
    def entailment(self) -> float | None:
        """The support has each word of the claim once, but another sentence may say it as the claim does."""
        if not self.inference:
            return None
        said = terms(self.claim, self.language)
        nearest = sorted(self.home.sentences, key=lambda s: -len(said & s.terms))[:NEAREST_SENTENCES]
        wider = None if set(nearest) == set(self.support) else self._infer(self._premise(nearest))
        return max(self.inference.entailment, wider.entailment if wider else 0)

    def _premise(self, sentences: Sequence[Sentence]) -> str:
        heading = self.home.hit.chunk.passage.section_heading
        text = joined(sorted(sentences, key=lambda sentence: (sentence.passage, sentence.start)))
        return f"{heading}: {text}" if heading else text

    def _infer(self, *premises: str) -> Inference | None:
        if not self.reader:
            return None
        # The model takes "5 pm" and "17:00" for different times.
        pairs = dict.fromkeys((in_24_hours(one_line(p)), in_24_hours(self.statement)) for p in premises)
        return max(self.reader.infer(list(pairs)), key=lambda inference: inference.entailment)

    @property
    def _used(self) -> list[Source]:
        return [self.sources[number] for number in dict.fromkeys(s.passage for s in self.support)]
