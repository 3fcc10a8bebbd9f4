"""Numbered parts of a document. A question says "clause 3.2", where the paragraph only starts with "3.2"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from core.language.keywords import keywords
from core.language.lexicon import CLAUSE_NAMES, ITEM_NAMES, SAYING_WORDS

_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}
_SHORT_NAMES = {
    "art": "article",
    "sec": "section",
    "subsection": "section",
    "para": "paragraph",
    "§": "section",
}
_DOTTED = r"[0-9]{1,3}(?:\.[0-9]{1,3})+"
_NAMES = "|".join([*CLAUSE_NAMES, *_SHORT_NAMES])
_NAMED = rf"(?P<name>(?i:{_NAMES})\.? |§ ?)(?P<number>{_DOTTED}|[0-9]{{1,3}}|[IVXL]{{1,7}})(?!\w|\.\d)"
_ASKED = re.compile(
    rf"(?<!\w){_NAMED}(?:\([a-z]+\))*|(?:(?<=does )|(?<=in )|(?<=is ))(?P<bare>{_DOTTED})(?![\w%])"
)
# "2.5 mm is the most" and "Article 2 applies to guests" open no clause.
MARK = re.compile(
    rf"(?:{_NAMED}[.:)]?|(?P<bare>{_DOTTED}|[0-9]{{1,3}}(?=[.)]))[.)]?)(?:(?<=[.)]) +| +(?![a-z\d%])|$)"
)
_HEADING_NUMBER = re.compile(r"(?:([0-9]{1,3})|([IVXL]{1,7})\.) (?![a-z\d])")
_SAYING = frozenset(keywords(SAYING_WORDS))


class Clause(NamedTuple):
    name: str  # "article"; empty for a bare number
    number: str
    is_item: bool = False  # a line that starts "2.", as in any list

    def is_opened_by(self, other: "Clause | None") -> bool:
        if other is None or other.number != self.number or (other.is_item and self.name not in ITEM_NAMES):
            return False
        return other.name in ("", self.name) or not self.name


def asked_clause(question: str) -> Clause | None:
    found = list(_ASKED.finditer(question))
    return _clause(found[0]) if len(found) == 1 else None


def asked_besides(question: str) -> set[str]:
    """The question's keywords other than the clause and "what does it say"."""
    return set(keywords(_ASKED.sub(" ", question))) - _SAYING


def opening(line: str, *, is_heading: bool = False) -> Clause | None:
    if mark := MARK.match(line):
        return _clause(mark)._replace(is_item=not is_heading and (mark["bare"] or "").isdecimal())
    number = _HEADING_NUMBER.match(line) if is_heading else None
    return Clause("", _in_digits(number[1] or number[2])) if number else None


def openings(text: str) -> set[Clause]:
    """Of its lines, and of the headings in a passage's title."""
    title, *lines = text.split("\n")
    found = [*(opening(part, is_heading=True) for part in title.split(" > ")), *map(opening, lines)]
    return set(filter(None, found))


def extent(lines: Sequence[str]) -> int:
    """How many of the lines belong to the clause that the first one opens."""
    own = opening(lines[0])
    for count, line in enumerate(lines[1:], 1):
        if own and (other := opening(line)) and not other.number.startswith(f"{own.number}."):
            # A list inside a clause starts again from 1.
            is_next = not own.name and other.number == str(int(own.number.split(".")[0]) + 1)
            if own.is_item or is_next or not other.is_item:
                return count
    return len(lines)


def _clause(match: re.Match[str]) -> Clause:
    name = (match["name"] or "").strip(". ").lower()
    return Clause(_SHORT_NAMES.get(name, name), _in_digits(match["number"] or match["bare"]))


def _in_digits(number: str) -> str:
    if number[0] not in _ROMAN:
        return number
    values = [_ROMAN[letter] for letter in number]
    return str(sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True)))
