"""Filling one message: a sentence for each section, and then more for the larger ones while there is room."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import log

from core.answering.overview.choosing import USABLE, Slot
from core.answering.overview.lines import SummaryLine, quoted_line
from core.answering.overview.statements import Statement
from core.language.keywords import keywords

# A sentence's length, from what is comfortable to the least that still says something.
LINE_CHARS = (340, 280, 230, 190, 160)
FEW_LINES = 4
MOST_SENTENCES = 4  # in a line
# A further sentence must read well, score nearly as the first does, and bring mostly new words.
LEAST_MERIT, BEHIND, SHARED = -0.03, 0.3, 0.6
# A summary stays shorter than this share of its source, once it has these many characters.
SHARE, SHORT_CHARS = 0.35, 400


def fitted(slots: Sequence[Slot], fits: Callable[[Sequence[SummaryLine]], bool]) -> list[SummaryLine]:
    """Shorter sentences are tried first, and then fewer sections."""
    for room in LINE_CHARS:
        picks: list[list[Statement]] = []
        for slot in slots:
            # Slides repeat themselves.
            said = [each for own in picks for each in own]
            new = (each for _, each in slot.ranked(room) if not any(_overlap(each, other) for other in said))
            picks.append([*islice(new, 1)])
        if fits(_lines(slots, picks, room)):
            return _filled(slots, picks, room, fits)
    if not slots[1:]:
        return _lines(slots, picks, room)
    shares = [slot.section.weight / sum(other.section is slot.section for other in slots) for slot in slots]
    least = min(range(len(slots)), key=lambda n: (shares[n], abs(n - len(slots) / 2)))
    return fitted([*slots[:least], *slots[least + 1 :]], fits)


def _filled(
    slots: Sequence[Slot],
    picks: list[list[Statement]],
    room: int,
    fits: Callable[[Sequence[SummaryLine]], bool],
) -> list[SummaryLine]:
    source = sum({id(slot.section): slot.section.weight for slot in slots}.values())
    for _, number, statement in sorted(_further(slots, room), key=lambda each: -each[0]):
        own = picks[number]
        if len(own) >= MOST_SENTENCES or any(_repeats(statement, each) for pick in picks for each in pick):
            continue
        tried = [*picks[:number], [*own, statement], *picks[number + 1 :]]
        size = sum(len(each.text) for pick in tried for each in pick)
        if size <= max(SHORT_CHARS, SHARE * source) and fits(_lines(slots, tried, room)):
            picks = tried
    return _lines(slots, picks, room)


def _further(slots: Sequence[Slot], room: int) -> Iterator[tuple[float, int, Statement]]:
    for number, slot in enumerate(slots):
        # Where each line stands for a stretch, the lines are many enough.
        if not slot.section.heading and slots[2:]:
            continue
        # With few lines, one sentence for each would say too little.
        is_thin = len(slots) <= FEW_LINES
        (best, _), *others = slot.ranked(room)
        for place, (score, statement) in enumerate(others):
            is_good = statement.merit >= LEAST_MERIT and score >= best - BEHIND
            if (is_good or (is_thin and statement.merit > USABLE and score >= best - BEHIND * 1.5)) and len(
                statement.text
            ) <= room:
                size = log(slot.section.weight) + 2 * slot.section.is_closing
                yield score + 0.15 * size - 0.12 * place, number, statement


def _overlap(statement: Statement, other: Statement) -> bool:
    is_near = statement.start < other.end and other.start < statement.end
    return statement.text == other.text or (is_near and statement.chunk.id == other.chunk.id)


def _repeats(statement: Statement, other: Statement) -> bool:
    own = set(filter(str.isalpha, keywords(statement.text)))
    return _overlap(statement, other) or len(own.intersection(keywords(other.text))) > SHARED * len(own)


def _lines(slots: Sequence[Slot], picks: Sequence[Sequence[Statement]], room: int) -> list[SummaryLine]:
    return [
        quoted_line(slot.section, statement, room)
        for slot, own in zip(slots, picks, strict=True)
        for statement in sorted(own, key=lambda each: (each.chunk.position, each.start))
    ]
