"""The words of a text that carry its meaning, in the form in which they are compared."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from core.language.lexicon import COMMON_WORDS
from core.language.scripts import APART, in_one_form, split_powers
from core.language.text import words

_CONTRACTION = re.compile(r"'(s|re|m|ve|ll|d)$")
_BEFORE_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_ARABIC, _HEBREW = "[\u0621-\u064a]", "[\u05d0-\u05ea]"
# Both languages write "and", "the", "in" and "to" as the start of the next word, even of a Latin one.
_BEFORE_LATIN = re.compile(f"(?:{_ARABIC}|{_HEBREW})(?=[A-Za-z])")
# Words that start with these letters by themselves lose them too, and so still meet their other forms.
_HEBREW_PREFIXES = re.compile(f"^[ובלהמשכ]+(?={_HEBREW}{{3}})")
_ARABIC_PREFIXES = re.compile(f"^(?:[فك]?ال|[وبل])+(?={_ARABIC}{{3}})")
_ARABIC_SPELLINGS = str.maketrans("أإآةى", "اااهي")
_VOWEL_POINTS = re.compile("[\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u0652]")
_PASSAGE_CHARS = 2000
_stemmers = threading.local()  # A stemmer keeps state, so threads can't share one.


def fold(text: str) -> str:
    """NFKC alone would make 451 of 45¹ and 11⁄2 of 1½, so those are set apart by a space."""
    if text.isascii() and "^" not in text:
        return text.lower()
    parts = APART.split(_BEFORE_FRACTION.sub(" ", in_one_form(text)))
    folded = (
        part if n % 2 else unicodedata.normalize("NFKC", part).casefold().replace("’", "'")
        for n, part in enumerate(parts)
    )
    return "".join(
        f" {part}" if n % 2 and not parts[n - 1].endswith(" ") else part for n, part in enumerate(folded)
    )


@lru_cache(maxsize=50_000)
def keyword(word: str) -> str | None:
    """The word's stem, or None for a word too common to tell passages apart."""
    word = _VOWEL_POINTS.sub("", _CONTRACTION.sub("", word.casefold().replace("’", "'")))
    if word in COMMON_WORDS:
        return None
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    folded = fold(word)
    # Accents are often left out in typing. Only Latin ones go: Thai's marks are vowels and tones.
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", folded))
    if len(plain) == 1 and "α" <= plain <= "ω" and plain == folded:
        # A formula's λ is typed as "lambda".
        return keyword(unicodedata.name(plain).split()[-1].replace("LAMDA", "LAMBDA"))
    if not plain.isascii():
        return _without_prefixes(folded)
    # The stemmer leaves "quizz" of "quizzes".
    return re.sub("zz$", "z", _stemmers.english.stemWord(plain))


def _without_prefixes(word: str) -> str:
    """Of Arabic and Hebrew. Arabic's letters that are often typed for each other become one."""
    return _ARABIC_PREFIXES.sub("", _HEBREW_PREFIXES.sub("", word.translate(_ARABIC_SPELLINGS)))


def keywords(text: str) -> list[str]:
    return list(_of_passage(text)) if len(text) <= _PASSAGE_CHARS else _keywords(text)


@lru_cache(maxsize=256)
def _of_passage(text: str) -> list[str]:
    """One question looks at the same few passages many times."""
    return _keywords(text)


def _keywords(text: str) -> list[str]:
    text, powers = split_powers(_BEFORE_LATIN.sub(r"\g<0> ", text))
    return [stem for word in words(text) if (stem := keyword(word))] + powers
