"""The words of a text that carry its meaning, in the form in which they are compared."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from core.language.text import words

COMMON_WORDS = frozenset(
    """
    a about after all also am an and any anyone are as at be because been before being between both but by
    can could did do does doing during each for from had has have having he her here hers him his how i if
    in into is it its just many may me might mine more most much must my no nor not of off on once only or
    other our ours out over own please same shall she should so some someone such tell than that the their
    theirs them then there these they this those through to too under until up us very was we were what when
    where which while who whom whose why will with would you your yours
    ก็ กับ การ ของ ครับ ความ ค่ะ คะ คือ ใคร จะ จาก ซึ่ง ด้วย โดย ได้ ใด ต่อ แต่ ทำไม ที่ ที่ไหน เท่าไร เท่าไหร่ นะ นั้น นี้ ใน
    บ้าง เป็น เมื่อ เมื่อไร เมื่อไหร่ มี ยังไง และ แล้ว ว่า หรือ ให้ ไหน ไหม อย่าง อย่างไร อยู่ อะไร
    """.split()  # noqa: SIM905
)

_CONTRACTION = re.compile(r"'(s|re|m|ve|ll|d)$")
_stemmers = threading.local()  # A stemmer keeps state, so threads can't share one.


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


@lru_cache(maxsize=50_000)
def keyword(word: str) -> str | None:
    """The word's stem, or None for a word too common to tell passages apart."""
    word = _CONTRACTION.sub("", word.casefold().replace("’", "'"))
    if word in COMMON_WORDS:
        return None
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    folded = fold(word)
    # Accents are often left out in typing. Only Latin ones go: Thai's marks are vowels and tones.
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", folded))
    return str(_stemmers.english.stemWord(plain)) if plain.isascii() else folded


def keywords(text: str) -> list[str]:
    return [stem for word in words(text) if (stem := keyword(word))]
