"""How names and words are compared, in scripts with and without spaces."""

import re
import unicodedata

from core.language.keywords import fold, keyword
from core.language.lexicon import COMMON_WORDS
from core.language.text import words

# Thai, Lao, Burmese, Khmer, Japanese and Chinese.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Vowel signs and accents are not "\w". These ranges hold those of Latin, Hebrew, Arabic and Indic scripts.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTERS = rf"(?:[^\W_{UNSPACED}]++|[{_MARKS}]++)++"
# "C++", "C#", "1.10" and "don't" are one word each.
WORD = rf"{_LETTERS}(?:(?:(?<=\d)\.(?=\d)|['’]){_LETTERS})*+(?:[+#]++(?!\w))?"

_PIECE = re.compile(rf"{WORD}|[{UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_ACCENT = re.compile("[\u0300-\u036f]")


def is_unspaced(text: str) -> bool:
    return bool(_IS_UNSPACED.match(text))


def normal(word: str) -> str:
    """Without case or Latin accents, which people leave out in typing."""
    return word.lower() if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", fold(word)))


def compact(name: str) -> str:
    """The same for "Base case", "base_case" and "base-case". A name of signs alone, such as "%", is kept."""
    joined = name.replace(" ", "").replace("_", "")
    if joined.isascii() and joined.isalnum():
        return joined.lower()
    return normal("".join(_PIECE.findall(name))) or name.strip()


def stems(text: str) -> set[str]:
    """The words that are not common ones. `soc_pct` is two of them."""
    pieces = _PIECE.findall(text)
    if not text.isascii():
        pieces = [word for piece in pieces for word in (words(piece) if is_unspaced(piece) else [piece])]
    return set(filter(None, map(keyword, pieces)))


def is_initials(key: str, name: str) -> bool:
    """Whether the key is the name's acronym, with or without its small words: `soc`, or `sla`."""
    parts = name.lower().replace("-", " ").split()
    if not 1 < len(key) <= len(parts):
        return False
    initials = "".join(part[0] for part in parts)
    return key.lower() in (initials, "".join(part[0] for part in parts if part not in COMMON_WORDS))
