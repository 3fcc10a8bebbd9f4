"""Small typos. The documents are the dictionary: a word is only ever changed into one that they use."""

import re
from collections import Counter
from collections.abc import Callable
from string import ascii_lowercase

from core.language.keywords import keyword

# A shorter word is one slip away from too many others.
_WORD = re.compile(r"(?<![\w./])(?:[A-Za-z][a-z]{4,24}|[A-Z]{6,24})(?![\w/]|\.\w)")
_LETTERS = re.compile(r"[a-z]+")
MOST_TYPOS = 3


def suspects(question: str, found: str, is_word: Callable[[str], bool]) -> list[str]:
    """The question's words that are neither ordinary words nor in the text that a search for it found."""
    unusual = [word for word in _WORD.findall(question) if keyword(word) and not is_word(word.lower())]
    if not unusual:
        return []
    known = {keyword(word) for word in _LETTERS.findall(found.lower())}
    return [word for word in dict.fromkeys(unusual) if keyword(word) not in known][:MOST_TYPOS]


def slips(word: str) -> set[str]:
    """What one dropped, added, swapped or wrong letter makes of a word. The first letter is seldom wrong."""
    word = word.lower()
    made = set()
    for cut in range(1, len(word) + 1):
        head, tail = word[:cut], word[cut:]
        made |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        made |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return made - {word}


def corrected(question: str, typos: list[str], found: str) -> str:
    """The question with each typo replaced by the commonest word of `found` that is one slip away."""
    used = Counter(_LETTERS.findall(found.lower()))
    for typo in typos:
        if meant := sorted(slips(typo) & used.keys(), key=lambda word: (-used[word], word)):
            word = meant[0].upper() if typo.isupper() else typo[0] + meant[0][1:]
            question = re.sub(rf"\b{typo}\b", word, question)
    return question
