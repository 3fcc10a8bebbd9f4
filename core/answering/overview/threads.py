"""The few posts of a chat's thread that matter. It needs no model."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log, sqrt

from core.answering.overview.requests import asks_for_thread_summary, summary_request
from core.errors import GuidanceError
from core.language.keywords import keywords
from core.language.lexicon import CHATTER_WORDS, DECIDING_WORDS, NEGATIONS, RELATIVE_DAYS, WEEKDAYS
from core.language.markdown import split_code
from core.language.text import clean, one_line, sentences, shorten

MOST_POINTS = 6
POINT_CHARS = 220
POST_CHARS = 4000
# A post that shares this much with a later or better one repeats it.
REPEATED_SHARE = 0.7

_CHATTER = frozenset(keywords(CHATTER_WORDS))
_DECIDING = re.compile(rf"(?<![a-z])(?:{DECIDING_WORDS})(?![a-z])", re.IGNORECASE)
_PARTICULAR = re.compile(rf"\d|https?://|`|{WEEKDAYS}|{RELATIVE_DAYS}", re.IGNORECASE)
_DENIAL = re.compile("|".join(NEGATIONS[code] for code in ("en", "th")), re.IGNORECASE)
_EMOJI = re.compile(r"<a?:\w+:\d+>|(?<!\w):[a-z_+][\w+-]*:")


@dataclass(frozen=True, slots=True)
class Post:
    author: str
    text: str
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Point:
    author: str
    text: str  # plain, in the author's words
    url: str | None = None


def summarise_thread(posts: Sequence[Post]) -> list[Point]:
    """`posts` and the points are oldest first. The opening post is always one: it sets the subject."""
    said = [
        (post, text) for post in posts if len(_stems(text := _prose(post.text))) > 1 and not _is_request(text)
    ]
    if len(said) < 2:
        raise GuidanceError("This thread has too little to summarise; ask again when it has a few messages.")
    uses = Counter(stem for _, text in said for stem in _stems(text))
    gists = [_gist(text, uses) for _, text in said]
    # What is said later has the last word.
    scores = [_score(gist, uses) + 0.5 * place / len(gists) for place, gist in enumerate(gists)]
    kept = [0]
    for place in sorted(range(1, len(gists)), key=lambda place: -scores[place]):
        is_wanted = len(kept) < MOST_POINTS and (len(kept) < 3 or scores[place] >= max(scores) / 2)
        if is_wanted and not any(_repeats(gists[place], gists[other]) for other in kept):
            kept.append(place)
    return [Point(said[place][0].author, gists[place], said[place][0].url) for place in sorted(kept)]


def _is_request(text: str) -> bool:
    request = summary_request(text)
    return asks_for_thread_summary(text) or bool(request and not request.subject)


def _prose(text: str) -> str:
    """Without blocks of code, emoji's names and what it quotes of other posts."""
    pieces = split_code(clean(text)[:POST_CHARS])
    prose = "".join("\n" if is_code and "\n" in piece else piece for piece, is_code in pieces)
    return _EMOJI.sub("", re.sub(r"(?m)^> .*", "", prose)).strip()


def _stems(text: str) -> set[str]:
    return set(keywords(text)) - _CHATTER


def _score(text: str, uses: Counter[str]) -> float:
    stems = _stems(text)
    shared = sum(log(uses[stem] or 1) for stem in stems) / sqrt(len(stems) + 4)
    marks = (
        1.2 * bool(_DECIDING.search(text)) + 0.6 * bool(_PARTICULAR.search(text)) - 0.5 * text.endswith("?")
    )
    return min(shared, 1) + marks + 0.1 * min(len(stems), 8)


def _gist(text: str, uses: Counter[str]) -> str:
    """All of a short post. Of a long one, the best sentence and as many of the next as fit."""
    if len(whole := one_line(text)) <= POINT_CHARS:
        return whole
    pieces = [piece for piece in map(one_line, sentences(text)) if piece]
    start = max(range(len(pieces)), key=lambda place: _score(pieces[place], uses))
    return shorten("… " * (start > 0) + " ".join(pieces[start:]), POINT_CHARS)


def _repeats(text: str, other: str) -> bool:
    own, others = _stems(text), _stems(other)
    # With another number or day, or a "not", it is a correction.
    if any(_PARTICULAR.search(stem) for stem in own - others) or _DENIAL.search(text):
        return False
    return len(own & others) >= REPEATED_SHARE * len(own)
