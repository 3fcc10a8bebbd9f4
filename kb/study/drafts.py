"""A question before it has its wrong options."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from core.passages import Chunk
from kb.study.statements import stems

BLANK = "_____"
OPTION_CHARS = 75
WRONG_OPTIONS = 3
FEWEST_WRONG_OPTIONS = 2
# An answer is much the longest at this many times any other option, and these characters more.
LONGER, SPARE_CHARS = 1.5, 8


@dataclass(frozen=True, eq=False)
class Draft:
    question: str
    answer: str
    chunk: Chunk
    excerpt: str
    claim: str  # what the question says of its answer, without its frame
    kind: str
    worth: float  # from 0 to 1
    # All of them in the order shown, or too few. They cost a model's time, so only a chosen draft gets them.
    options: Callable[[Random], list[str]]

    @property
    def names_a_term(self) -> bool:
        return self.kind not in ("amount", "row", "trend", "written")

    @cached_property
    def keywords(self) -> frozenset[str]:
        return stems(self.claim)


def shown(text: str) -> str:
    """As plain text with a capital, unless it starts with code."""
    first = text.partition(" ")[0]
    is_word = re.fullmatch(r"[^\W\d_]+(?:[-'/][^\W\d_]+)*[,:]?|a\(n\)", first) and first.islower()
    return (text[0].upper() + text[1:] if is_word else text).replace("`", "")


def cloze(text: str, about: str = "") -> str:
    text = shown(text).rstrip("!. ")
    stop = "" if text.endswith(('."', ".”", ".)")) else "."
    return f"Fill in the blank{'s' * (text.count(BLANK) > 1)}{about and f' ({about})'}: {text}{stop}"


def echo(name: str, text: str) -> set[str]:
    """The text's keywords that the name has, whole or in part: "phagocytes" gives "phagocytosis" away."""
    return {word for word in stems(text) if any(_resemble(word, each) for each in stems(name))}


def stands_out(answer: str, wrong: Sequence[str], question: str) -> bool:
    """Whether it can be picked without knowing: it alone has the question's words, or is much the longest."""
    echoed = echo(answer, question)
    if echoed and not any(echo(option, question) >= echoed for option in wrong):
        return True
    return len(answer) > LONGER * max(map(len, wrong), default=0) + SPARE_CHARS


def _resemble(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if len(short) < 4:
        return short == long
    return short in long or any(short[at : at + 7] in long for at in range(len(short) - 6))


def setting(chunk: Chunk) -> str:
    """What a fact is about: its document's title and its section."""
    stem = re.sub(r"[-_\s]+", " ", chunk.filename.rpartition("/")[2].rpartition(".")[0] or chunk.filename)
    headings = [re.sub(r" \(\d[^()]*\)$|`", "", heading) for heading in chunk.passage.headings]
    names = [headings[0], headings[-1]] if headings else [shown(stem)]
    if headings and not stems(stem) & stems(" ".join(names)) and len(headings) == 1:
        names.insert(0, shown(stem))
    return " › ".join(name for name in dict.fromkeys(names) if len(name) <= OPTION_CHARS)


def shuffled(options: list[str], chance: Random) -> list[str]:
    return chance.sample(options, len(options))
