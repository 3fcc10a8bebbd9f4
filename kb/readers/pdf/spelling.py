"""Undoes what typesetting did to words: ligatures, hyphenation and Thai vowels drawn in parts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from kb.readers.wrapping import joint

# The dots that lead the eye across a table, or from a title to its page number.
_LEADER = re.compile(r"(?: ?\.){5,}")
CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\s*\w{1,5}$")

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# Thai fonts keep shifted copies of their marks at these private code points.
_THAI_VARIANTS = dict(zip(range(0xF700, 0xF71B), "ฐิีึื่้๊๋์่้๊๋์ญัํ็่้๊๋์ฺุู", strict=True))
_REPAIRS = [
    # macOS gives TeX's "ff" the code of a return arrow when it saves a PDF again.
    (re.compile("(?<=[A-Za-z])↵"), "ff"),
    # No Thai word starts with a mark that sits on a consonant.
    (re.compile("(?<=[ก-๎]) +(?=[ัิ-ฺ็-๎])"), ""),
    # Sara am is drawn as a ring and sara aa. The ring comes out as itself, as a space or as a second sara am.
    (re.compile("ํ([่-๋]?) ?า"), "\\1ำ"),
    (re.compile("(?<=[ก-ฮ])([่-๋]?) า"), "\\1ำ"),
    (re.compile("(?<=[ก-ฮ่-๋]) ?ำา?"), "ำ"),
    (re.compile("ำ([่-๋])"), "\\1ำ"),
    (re.compile("([่-๋])([ัิ-ู])"), "\\2\\1"),
    (re.compile("เเ"), "แ"),
]
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"(?:[^\W\d_]+-)+$")


def repaired(text: str) -> str:
    if text.isascii():
        return text
    text = text.translate(_LIGATURES).translate(_THAI_VARIANTS)
    for pattern, replacement in _REPAIRS:
        text = pattern.sub(replacement, text)
    return text


class Joiner:
    """Joins wrapped lines. The document's own words tell "well-known" from "hyphen-ation"."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: Counter[str] = Counter()
        broken = False
        for line in lines:
            words = _WORD.findall(line.lower())
            # The halves of a broken word are not evidence of anything.
            self._words.update(words[broken : len(words) - line.endswith("-")])
            broken = line.endswith("-")

    def join(self, lines: list[str]) -> str:
        parts = [self._ending(line, following) for line, following in pairwise(lines)]
        text = repaired("".join([*parts, *lines[-1:]])).replace("\xad", "")
        return _LEADER.sub(" …", text).removesuffix(" …")

    def _ending(self, line: str, following: str) -> str:
        if line.endswith("\xad"):
            return line
        if line.endswith("-") and self._is_hyphenation(line, following):
            return line[:-1]
        if line[-1:] in "-–—/" and line[-2:-1].strip() and not following.startswith(("and ", "or ")):
            return line
        return line + joint(line, following)

    def _is_hyphenation(self, line: str, following: str) -> bool:
        before, after = _BROKEN_WORD.search(line[-60:]), _WORD.match(following)
        if not before or not after:
            return False
        start, end = before[0][:-1].lower(), after[0].lower()
        whole, hyphenated = self._words[start + end], self._words[f"{start}-{end}"]
        if whole or hyphenated:
            return whole > hyphenated
        if "-" in start or "-" in end or after[0][0].isupper() != before[0].isupper():
            return False
        return not (len(start) > 3 and len(end) > 3 and self._words[start] and self._words[end])
