"""Tells lines that were merely wrapped from lines that are items of their own."""

import re
from itertools import pairwise

BULLET = re.compile(r"(?:[-*+–]\s+|[•◦▪▫●○■□‣⁃∙·►➢✓\uf0a7\uf0b7\uf0d8\uf0fc]\s*)(?=\S)")
NUMBERED = re.compile(r"(?:\d{1,3}[.)]|\(\w{1,3}\)|[a-z][.)])\s+(?=\S)")
LABELLED = re.compile(r"[^\W\d][\w'’/&() -]{0,30}:\s+\S")
SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]*$")
# Thai, Lao, Khmer, Chinese and Japanese wrap without a space.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]")

_CLOSING_MARKS = (". ", ", ", ": ")

# Nobody wraps prose narrower than this, so a run of shorter lines is a list or an address.
_NARROWEST_WRAP = 45


def joint(before: str, after: str) -> str:
    """What stood between two lines before the text was wrapped."""
    is_unspaced = _UNSPACED.match(before[-1:]) and _UNSPACED.match(after)
    return "" if is_unspaced or after.startswith(_CLOSING_MARKS) else " "


def first_word(line: str) -> str:
    return line[:4] if _UNSPACED.match(line) else line.partition(" ")[0]


def with_plain_bullet(line: str) -> str:
    bullet = BULLET.match(line)
    return "- " + line[bullet.end() :] if bullet else line


def separators(lines: list[str]) -> list[str]:
    """For each break in a paragraph's lines: a line end if it was meant, else what the wrap replaced."""
    width = max(map(len, lines), default=0)
    return [
        joint(line, after) if _is_wrapped(line, after, width) else "\n" for line, after in pairwise(lines)
    ]


def unwrap(lines: list[str]) -> str:
    return "".join(line + after for line, after in zip(lines, [*separators(lines), ""], strict=False))


def _is_wrapped(line: str, following: str, width: int) -> bool:
    if not line or not following or BULLET.match(following):
        return False
    if following.startswith(_CLOSING_MARKS):
        return True
    ends_sentence = SENTENCE_END.search(line[-6:])
    if NUMBERED.match(following) and (ends_sentence or NUMBERED.match(line) or following.startswith("1")):
        return False
    if LABELLED.match(following) and (ends_sentence or LABELLED.match(line)):
        return False
    if line.endswith(",") or (following[0].islower() and line.count(" ") >= 3):
        return True
    narrowest = _NARROWEST_WRAP // 2 if _UNSPACED.match(line[-1]) else _NARROWEST_WRAP
    # People who wrap by hand leave a ragged edge.
    return width >= narrowest and len(line) + 1 + len(first_word(following)) > 0.8 * width
