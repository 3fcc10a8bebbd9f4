"""How Word counts the items of a list, in DOCX and RTF alike."""

import re
from dataclasses import dataclass

from kb.readers.office.numerals import numeral
from kb.readers.office.symbols import bullet

_PLACE = re.compile(r"%([1-9])")


@dataclass(frozen=True, slots=True)
class Level:
    start: int = 1
    style: str = "decimal"
    pattern: str = ""  # such as "Article %1" or "%1.%2"
    font: str = ""
    is_legal: bool = False  # shows the outer levels in plain digits
    restarts_after: int = 9  # an item of one of this many outer levels
    paragraph_style: str | None = None


@dataclass(slots=True)
class NumberedList:
    levels: dict[int, Level]
    counts: dict[int, int]  # shared by the lists that have one definition, which is how a list resumes
    restarts: set[int]  # the levels that begin again at this list's first item


def count_item(found: NumberedList, depth: int) -> str:
    """Gives the item's number or bullet."""
    if depth not in found.levels:
        return ""
    _count(found, depth)
    return _label(found, found.levels[depth])


def _count(found: NumberedList, depth: int) -> None:
    for other, level in found.levels.items():
        if other > depth:
            if depth < level.restarts_after:
                found.counts.pop(other, None)
        elif other in found.restarts or other not in found.counts:
            # An outer level that was skipped counts as begun: after an opening 1.1 comes 2.
            if other == depth or other not in found.counts:
                found.counts[other] = level.start
                found.restarts.discard(other)
        elif other == depth:
            found.counts[other] += 1


def _label(found: NumberedList, level: Level) -> str:
    if level.style == "bullet":
        return bullet(level.pattern, level.font)

    def number(place: re.Match[str]) -> str:
        depth = int(place[1]) - 1
        shown = found.levels.get(depth, Level())
        is_plain = level.is_legal and shown.style != "decimalZero"
        return numeral(found.counts.get(depth, shown.start), "decimal" if is_plain else shown.style)

    return _PLACE.sub(number, level.pattern)
