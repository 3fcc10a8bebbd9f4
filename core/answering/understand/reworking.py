"""Requests to say the last answer another way: "shorter, please", "give an example"."""

import re
from collections.abc import Sequence

from core.language.keywords import fold, keywords
from core.language.lexicon import ASIDES, MANNERS, QUESTION_WORDS, THAI_MANNERS
from core.store.conversations import Turn

_MANNER = re.compile(rf"\b(?:{MANNERS})\b|{THAI_MANNERS}")
_ASIDES = frozenset(keywords(ASIDES))
# "How long is the summary?" and "where are the examples" ask about a thing of that name.
_ASKS_ABOUT = re.compile(rf"\b(?!what\b|how about)(?:{QUESTION_WORDS})\b|\b(?:is|are|does) the\b.* \w+ \w")


def asks_to_rework(question: str) -> bool:
    folded = fold(question)
    rest, manners = _MANNER.subn(" ", folded)
    return manners > 0 and _ASIDES.issuperset(keywords(rest)) and not _ASKS_ABOUT.search(folded)


def without_reworkings(history: Sequence[Turn]) -> list[Turn]:
    """The turns that have a subject for a later "it" to mean."""
    return [turn for turn in history if not asks_to_rework(turn.question)]


def to_rework(history: Sequence[Turn]) -> Turn | None:
    """The last answer, with the question that it was for and the sources of both."""
    # An example that the sources didn't have must not stand in the way of "shorter, then".
    turns = [turn for turn in history if turn.answer or not asks_to_rework(turn.question)]
    if not turns or not turns[-1].answer:
        return None
    subject = (without_reworkings(turns) or turns)[-1]
    sources = dict(turns[-1].sources) | dict(subject.sources if subject.answer else ())
    return Turn(subject.question, None, turns[-1].answer, tuple(sources.items()), subject.confidence)
