"""Which entries have a word in one of their fields."""

from collections import defaultdict
from collections.abc import Iterable

from Stemmer import Stemmer

from core.language.lexicon import COMMON_WORDS
from kb.glossary.entries import GlossaryEntry
from kb.glossary.spelling import stems


class WordIndex:
    """Stemming is most of a load, so each distinct word is stemmed once, and plain ones in one call."""

    def __init__(self, texts: Iterable[tuple[GlossaryEntry, str]]) -> None:
        by_word: defaultdict[str, list[GlossaryEntry]] = defaultdict(list)
        for entry, text in texts:
            for word in text.lower().replace("_", " ").split():
                by_word[word].append(entry)
        plain = [word for word in by_word if word.isascii() and word.isalnum() and word not in COMMON_WORDS]
        self._by_stem: defaultdict[str, list[GlossaryEntry]] = defaultdict(list)
        for stem, word in zip(Stemmer("english", 0).stemWords(plain), plain, strict=True):
            self._by_stem[stem] += by_word.pop(word)
        for word, entries in by_word.items():
            for stem in stems(word):
                self._by_stem[stem] += entries

    def having(self, stem: str) -> Iterable[GlossaryEntry]:
        """Each once, however often it has the word."""
        return dict.fromkeys(self._by_stem.get(stem, ()))
