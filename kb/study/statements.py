"""The sentences and rows of passages, and whether each can be asked about by itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from core.language.keywords import keywords
from core.language.pieces import ITEM_MARK, Kind, lines_of
from core.passages import Chunk
from kb.study import lexicon
from kb.study.plain import plain

QUESTION_CHARS = 260
CODE_CHARS = 40


def any_of(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{alternatives})(?![\w-])", re.IGNORECASE)


_UNTAUGHT = any_of(lexicon.UNTAUGHT_SECTIONS)
_UNTAUGHT_LIST = re.compile(lexicon.UNTAUGHT_LISTS, re.IGNORECASE)
_POINTER = any_of(lexicon.POINTERS)
_OPENING_POINTER = any_of(lexicon.OPENING_POINTERS)
_EARLY_PRONOUN = re.compile(
    r"(?:(?:\S+ ){0,3}|(?:\S+ ){0,6}\S+, )(?:it|they|them|its|their)\b", re.IGNORECASE
)
_OCCASION = any_of(lexicon.OCCASIONS)
_COURSE_BUSINESS = any_of(lexicon.COURSE_BUSINESS)
_ALSO = re.compile(r"(?<!\bbut) also(?= )")
_NOISE = re.compile(
    r"https?:|www\.|\w@\w|[\\{}|?…☐-➿\U0001f300-\U0001faff]"
    r"|\.\.\.|\$[^\d_]|___.*[^_]___|->|=>|!!|[:,;]$|\[(?!\d.*\])"
)
_BRACKETS = re.compile(r" \((?:[^()]|\([^()]*\))*\)")
_LAST_CLAUSE = re.compile(
    r"; | [-–—] | (?=as (?:in|shown|described|discussed|we) )"
    r"|, (?=(?:based on|so|which|and|but|because|e\.g\.|like|as) )"
)


@dataclass(frozen=True, eq=False)
class Statement:
    chunk: Chunk
    start: int
    end: int
    kind: Kind
    text: str  # without its list mark, addresses and opening aside
    is_taught: bool  # false in an exercise or an agenda
    before: "Statement | None"  # what it directly follows
    opens_line: bool

    @property
    def excerpt(self) -> str:
        return self.chunk.passage.content[self.start : self.end]

    @cached_property
    def keywords(self) -> frozenset[str]:
        return stems(self.text)


def statements_of(chunks: Sequence[Chunk]) -> list[Statement]:
    return [statement for chunk in chunks for statement in _statements(chunk)]


def is_taught(chunk: Chunk) -> bool:
    headings = chunk.passage.headings
    return not any(map(_UNTAUGHT.search, headings[1:] or headings))


@lru_cache(maxsize=20_000)
def stems(text: str) -> frozenset[str]:
    """Its keywords, with `train_test_split` and `GridSearch` taken apart."""
    return frozenset(keywords(re.sub(r"[_.]|(?<=[a-z])(?=[A-Z])", " ", text)))


def is_about_an_occasion(text: str) -> bool:
    return bool(_OCCASION.search(text))


def is_course_business(text: str) -> bool:
    return bool(_COURSE_BUSINESS.search(text))


def standing_alone(text: str) -> str | None:
    """The sentence, or as much of its start as can be understood with nothing around it."""
    text = _BRACKETS.sub(lambda aside: aside[0] if _is_clear(aside[0]) else "", text)
    if _OPENING_POINTER.match(text) or text.endswith("?"):
        return None
    # Before a block of code, a whole sentence may end in a colon.
    text = _ALSO.sub("", re.sub(r"(?<=[`_]):$", "", text))
    # The splitter takes some last words for abbreviations.
    text = re.split(r"(?<=[a-z]{3})\. (?=[A-Z][a-z]+,? [a-z])", text)[0]
    cuts = [len(text), *reversed([cut.start() for cut in _LAST_CLAUSE.finditer(text)])]
    for part in (text[:cut] for cut in cuts):
        is_whole = part.count("(") == part.count(")") and not (part.count("`") % 2 or part.count('"') % 2)
        if is_whole and len(part) <= QUESTION_CHARS and _is_clear(part):
            return part
    return None


def has_early_pronoun(text: str) -> bool:
    """So early, what it stands for is in another sentence."""
    return bool(_EARLY_PRONOUN.match(text))


def _is_clear(text: str) -> bool:
    if any(len(code) > CODE_CHARS for code in text.split("`")[1::2]):
        return False
    return not (_POINTER.search(text) or _NOISE.search(text) or _OCCASION.search(text))


def _statements(chunk: Chunk) -> Iterator[Statement]:
    taught, before = is_taught(chunk), None
    for line in lines_of(chunk.passage.content):
        if line.kind == "code":
            before = None
            continue
        for number, piece in enumerate(line.pieces):
            taught = taught and not _UNTAUGHT_LIST.search(piece.text)
            mark = ITEM_MARK.match(piece.text) if not number else None
            start = piece.start + (mark.end() if mark else 0)
            text = plain(chunk.passage.content[start : piece.end])
            before = Statement(
                chunk, start, piece.end, line.kind, text, taught and "___" not in text, before, not number
            )
            yield before
