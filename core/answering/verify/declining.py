"""Recognising a chat model's own way of saying that the passages don't hold the answer."""

import re

from core.answering.verify.grounds import Grounds
from core.answering.verify.meaning import is_surely_entailed
from core.language.keywords import fold, keywords
from core.language.lexicon import (
    APOLOGIES,
    INFORMATION_NOUNS,
    KNOWING_WORDS,
    OTHER_LANGUAGES,
    REFUSAL_TAILS,
    SILENCE_WORDS,
    SOURCE_NOUNS,
    TELLING_STEMS,
    UNSTATED_WORDS,
)

_NOT = r"(?:\bnot|n't|\bcannot|\bunable to)"
_TAIL = rf"\b(?! (?!(?:is |are |was )?(?:{REFUSAL_TAILS})\b)\w)"
_REFUSAL = re.compile(
    "|".join(
        (
            rf"\bi\b[^.]{{0,20}}{_NOT} (?:\w+ ){{0,2}}(?:{KNOWING_WORDS})",
            rf"^\W*(?:i'm |i am )?(?:{APOLOGIES})",
            rf"\b(?:{SOURCE_NOUNS})(?: \w+){{0,2}} (?:do|does|did) ?{_NOT} (?:\w+ )?(?:{TELLING_STEMS})",
            rf"(?:{_NOT}|\bnothing|\bnone|\bno)\b[^.,]{{0,50}}\b(?:in|from|by|of)"
            rf" (?:the|these|this) (?:\w+ )?(?:{SOURCE_NOUNS}){_TAIL}",
            rf"\b(?:none|neither) of the (?:\w+ )?(?:{SOURCE_NOUNS})",
            rf"(?:\bno|{_NOT} enough|\binsufficient) (?:\w+ )?(?:{INFORMATION_NOUNS}){_TAIL}",
            rf"{_NOT} (?:be )?(?:\w+ly )?(?:{UNSTATED_WORDS})\b",
            r"(?:\bun|\bnot )(?:clear|known) (?:whether|if|from)\b",
            rf"\b(?:{SOURCE_NOUNS})(?: \w+)? (?:{SILENCE_WORDS})\b",
            *OTHER_LANGUAGES,
        )
    )
)


def sounds_like_a_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(fold(text)))


def is_the_models_own_refusal(grounds: Grounds) -> bool:
    """A source may itself say "the room is not specified" or "we keep no information about you"."""
    refusal = _REFUSAL.search(fold(grounds.claim))
    if not refusal or sounds_like_a_refusal(grounds.words):
        return False
    if not grounds.inference:
        return not set(keywords(refusal[0])) <= set(keywords(grounds.words)) or not keywords(refusal[0])
    # A refusal shares its subject with the passages, so the usual bar would be too low.
    return not is_surely_entailed(grounds)
