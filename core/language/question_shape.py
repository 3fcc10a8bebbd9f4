"""The shape of a question, as people type it in a chat. The patterns are English."""

import re
from collections.abc import Callable

from core.language import lexicon
from core.language.keywords import keyword, keywords
from core.language.lexicon import AUXILIARIES, QUESTION_WORDS
from core.language.text import words

_OPENING = re.compile(
    rf"^(?:(?:{lexicon.INTERJECTIONS})(?: all| everyone| guys| there)?[,.:!]+\s*|(?:hi|hey|please|pls|btw) "
    rf"|(?:{lexicon.PREAMBLES})(?: (?:some )?more)?(?: about| if| whether)?,? )+",
    re.IGNORECASE,
)
_CLOSING = re.compile(rf"(?:,? +(?:{lexicon.CLOSINGS}))+(?:[.!]*|(\?)[?!]*)$", re.IGNORECASE)
_ASKS_FOR_TIME = re.compile(rf"(?<![a-z])(?:{lexicon.ASKS_FOR_TIME})(?![a-z])", re.IGNORECASE)
_ASKS_FOR_SUMMARY = re.compile(rf"\b(?:{lexicon.ASKS_FOR_SUMMARY})\b", re.IGNORECASE)
_ASKS_FOR_SEVERAL = re.compile(rf"\b(?:{lexicon.ASKS_FOR_SEVERAL})\b", re.IGNORECASE)
_ASKS_FOR_SOMETHING = re.compile(rf"\b(?:{QUESTION_WORDS})\b", re.IGNORECASE)
_PERSONAL = re.compile(r"\b(?:(?<!War )I|i|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur|[Yy]our|me|us)\b")
_OPEN_ENDED = re.compile(
    rf"^(?:{AUXILIARIES}|how (?:to|{AUXILIARIES}))\b"
    r"|\b(?:differences?|steps|means?|what happens)\b|[.?!] +\w+ \w+",
    re.IGNORECASE,
)
_CONTRACTED = re.compile(rf"\b({QUESTION_WORDS})'?s\b", re.IGNORECASE)
_MANNER = re.compile(rf"\b(?:{lexicon.MANNERS})\b")
_COMPOUND = re.compile(r"\b(?:the|my|our|is(?! the\b)) ([a-z]+) ([a-z]+)\b", re.IGNORECASE)
_SENTENCE_START = re.compile(r"(?:^|[.?!] +)(\w+)")
_IDENTIFIER = re.compile(r"[A-Za-z]\d|[a-z][A-Z]|\w_\w")

MOST_PARTS = 3
# "When and where is the exam?" is one question: its first half has too few words to be another.
FEWEST_WORDS = 3

_JOINT = re.compile(
    rf"(?<=\?)\s+(?:(?:and|also),?\s+)*(?=\w)|[,;]?\s+and(?: also)?,?\s+(?=(?:{QUESTION_WORDS})\b)"
    rf"|[,;]\s+and\s+(?=(?:{AUXILIARIES})\b)|\s+and\s+(?=(?:{AUXILIARIES})\b (?:i|we|there|it)\b)",
    re.IGNORECASE,
)
_THAI_ASKS = re.compile(lexicon.THAI_QUESTION_WORDS)


def trimmed(question: str) -> str:
    """Without greetings and thanks, and with "whats" as the models know it."""
    core = _CLOSING.sub(r"\1", _OPENING.sub("", question.replace("’", "'"))).strip()
    return _CONTRACTED.sub(r"\1 is", core) if any(map(str.isalnum, core)) else question


def is_courtesy(message: str) -> bool:
    """Whether it is only "thanks!" or "ok", which asks nothing about the last answer."""
    return bool(_OPENING.fullmatch(", ".join(re.findall(r"(?i)thank you|got it|i see|\w+", message)) + "."))


def well_formed(question: str) -> str:
    """Written as the span reader's training questions were. It does far worse otherwise."""
    spelled_out = re.sub(r"\bi\b", "I", question)
    return f"{spelled_out[:1].upper()}{spelled_out[1:].rstrip('?.! ')}?"


def asks_for_a_fact(question: str) -> bool:
    """Whether a few words would answer it, unlike a how-to, a yes-or-no question or a search phrase."""
    return bool(_ASKS_FOR_SOMETHING.search(question)) and not (
        _PERSONAL.search(question) or _OPEN_ENDED.search(question)
    )


def asks_for_several(question: str) -> bool:
    return bool(_ASKS_FOR_SEVERAL.search(question))


def asks_for_a_summary(question: str) -> bool:
    return bool(_ASKS_FOR_SUMMARY.search(question))


def asks_when(question: str) -> bool:
    return bool(_ASKS_FOR_TIME.search(question))


def is_personal(question: str) -> bool:
    return bool(_PERSONAL.search(question))


def subject_of(question: str) -> str:
    """Without the words that only say what is wanted of it, such as "list" and "due"."""
    for wanted in (_ASKS_FOR_TIME, _ASKS_FOR_SEVERAL, _ASKS_FOR_SUMMARY):
        question = wanted.sub("", question)
    return question


def compounds(question: str) -> list[tuple[str, str]]:
    """The stems of each "the final project"."""
    pairs = ((keyword(kind), keyword(thing)) for kind, thing in _COMPOUND.findall(question))
    return [(kind, thing) for kind, thing in pairs if kind and thing]


def names(question: str, is_name: Callable[[str], bool] | None = None) -> set[str]:
    """The keywords that are names or identifiers, for which no synonym will do.

    `is_name` tells those that are typed without their capital.
    """
    tokens = words(_MANNER.sub("", question))
    capitals_tell = sum(word[0].isupper() for word in tokens) < 0.7 * len(tokens)
    starts = {match[1] for match in _SENTENCE_START.finditer(question)}
    return {
        stem
        for word in tokens
        if (stem := keyword(word))
        and word.isascii()
        # "PR" or "USA" may well be written out in the documents.
        and not (word.removesuffix("'s").isupper() and stem.isalpha() and len(stem) <= 3)
        and (
            _IDENTIFIER.search(word)
            or (capitals_tell and word[0].isupper() and word not in starts)
            or (is_name and len(word) > 3 and is_name(word))
        )
    }


def split_question(question: str) -> list[str]:
    halves = question.split("และ")
    parts = halves if all(map(_THAI_ASKS.search, halves)) else _JOINT.split(question)
    if 1 < len(parts) <= MOST_PARTS and all(map(_asks_by_itself, parts)):
        return [f"{part.strip('? ')}?" for part in parts]
    return [question]


def _asks_by_itself(part: str) -> bool:
    asks = (
        _ASKS_FOR_SOMETHING.search(part)
        or _THAI_ASKS.search(part)
        or re.match(rf"(?i)(?:{AUXILIARIES})\b", part)
    )
    return bool(asks and len(words(part)) >= FEWEST_WORDS and keywords(part))
