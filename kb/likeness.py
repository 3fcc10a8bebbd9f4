"""Whether one document is a new version of another. benchmarks/versions.py measures the bars."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import PurePosixPath

from core.language.text import words

MOSTLY_THE_SAME = 0.5
# Under another name it takes more, since next week's sheet shares its template with this week's.
NEARLY_THE_SAME = 0.8
# Enough to tell by, and a bound on the time that a huge file takes.
_COMPARED_CHARS = 1_000_000
# What browsers, Finder and Explorer add to the name of a second copy.
_COPY_MARK = re.compile(r"(?: ?\(\d{1,3}\)|(?: -)? copy(?: \d{1,3})?)+$", re.IGNORECASE)
_VERSION_MARK = re.compile(r"[\W\d_]+|\b(?:v|rev|final|new|old|draft|updated?|copy|of)\b")


def is_new_version(old_text: str, new_text: str) -> bool:
    return likeness(old_text, new_text) >= MOSTLY_THE_SAME


def likeness(old_text: str, new_text: str) -> float:
    """From 0 to 1, by pairs of neighbouring words: two people's notes on one lecture share single words."""
    old, new = _pairs(old_text), _pairs(new_text)
    if not (old and new):
        return 0
    shared = (old & new).total()
    kept = shared / old.total()
    # Notes that have grown to ten times their length still hold what they held.
    return max(2 * shared / (old.total() + new.total()), kept if kept >= NEARLY_THE_SAME else 0)


def without_copy_mark(filename: str) -> str:
    path = PurePosixPath(filename)
    stem = _COPY_MARK.sub("", path.stem)
    return filename.removesuffix(path.name) + stem + path.suffix if stem else filename


def family_name(filename: str) -> str:
    """What is left of a name without its folder, its type, and marks such as "(1)", "v2" or "final"."""
    stem = re.sub(r"[\d_]+", " ", PurePosixPath(filename).stem.casefold())
    return _VERSION_MARK.sub("", stem)


def _pairs(text: str) -> Counter[int]:
    return Counter(map(hash, pairwise(["", *words(text[:_COMPARED_CHARS].casefold())])))
