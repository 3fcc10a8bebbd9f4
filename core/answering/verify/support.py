"""Finding the sentences of the passages that a claim rests on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

from core.answering.verify.languages import language_of
from core.answering.verify.orders import without_orders
from core.answering.verify.quantities import quantities, quantity_stems
from core.language.keywords import keywords
from core.passages import Hit, title

# A quote this short ("the", "is due") stands in any passage.
SHORTEST_QUOTE = 4


@dataclass(frozen=True, slots=True)
class Sentence:
    passage: int  # its number in the prompt
    start: int
    text: str
    terms: frozenset[str]  # its keywords, without numbers
    quantities: frozenset[str]

    @property
    def end(self) -> int:
        return self.start + len(self.text.rstrip())


class Source:
    """A passage as the checks read it."""

    def __init__(self, number: int, hit: Hit) -> None:
        chunk = hit.chunk
        self.hit = hit
        self.title = title(chunk.filename, chunk.passage)
        self.language = language_of(chunk.passage.content)
        self.sentences = [
            Sentence(number, start, text, terms(text, self.language), quantities(text, self.language).offered)
            for start, text in without_orders(chunk.passage.content)
        ]
        self.text = "\n".join([self.title, chunk.filename, chunk.url or "", joined(self.sentences)])

    def locate(self, quote: str) -> tuple[int, list[Sentence]] | None:
        """Where a quote starts, and its whole sentences. Case, spacing, punctuation and "…" may differ."""
        content = self.hit.chunk.passage.content
        places = [place for place, char in enumerate(content) for _ in _letters(char)]
        letters = _letters(content)
        pieces = [piece for piece in map(_letters, re.split(r"\.{3}|…", quote)) if piece]
        if sum(map(len, pieces)) < SHORTEST_QUOTE:
            return None
        spans, position = [], 0
        for piece in pieces:
            position = letters.find(piece, position)
            if position < 0:
                return None
            spans.append((places[position], places[position + len(piece) - 1]))
            position += len(piece)
        found = [s for s in self.sentences if any(s.start <= last and first < s.end for first, last in spans)]
        return (spans[0][0], found) if found else None


def terms(text: str, language: str) -> frozenset[str]:
    """Keywords other than numbers and dates, which have their own check."""
    return frozenset(stem for stem in keywords(text) if not stem[0].isdigit()) - quantity_stems(language)


def joined(support: Sequence[Sentence]) -> str:
    return "\n".join(sentence.text.strip() for sentence in support)


def extended(support: list[Sentence], pool: Sequence[Sentence], said: frozenset[str]) -> list[Sentence]:
    """Add the sentences whose words the claim also uses. Sharing a number alone is not enough:
    that is how "the midterm is on 10 December" would get the final's date."""
    support = list(support)
    while True:
        unexplained = said.difference(*(sentence.terms for sentence in support))
        best = max(pool, key=lambda sentence: len(unexplained & sentence.terms))
        if not unexplained & best.terms:
            return support
        support.append(best)


def _letters(text: str) -> str:
    return "".join(
        char for original in text for char in normalize("NFKC", original).casefold() if char.isalnum()
    )
