"""Choosing the part of a passage to show."""

from itertools import accumulate

from core.language.keywords import fold, keywords
from core.language.text import sentences
from core.schemas import EXCERPT_CHARS


def best_excerpt(content: str, about: str) -> str:
    """The passage from the sentence that shares most with `about`. A citation keeps the start of that."""
    wanted, phrase = set(keywords(about)), fold(about)
    pieces = list(sentences(content))
    starts = [0, *accumulate(map(len, pieces))]

    def fit(position: int) -> tuple[bool, int]:
        window = content[starts[position] :][:EXCERPT_CHARS]
        return phrase in fold(window), len(wanted & set(keywords(pieces[position])))

    return content[starts[max(range(len(pieces)), key=fit)] :].strip()
