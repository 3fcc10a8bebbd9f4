"""Which sentences stand for a section: those that can be read alone, and are closest to its meaning."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import log, sqrt
from uuid import UUID

import numpy as np

from core.answering.overview.sections import Section
from core.answering.overview.statements import Statement, statements_of
from core.language.keywords import keywords
from core.language.lexicon import CLOSING_HEADINGS
from core.models.embedding import Embedder

# Of a longer section, passages at even steps are read. This bounds the work, however long the document.
MOST_PASSAGES = 12
# For each line, this many sentences are embedded.
SHORTLIST = 8
# Sections are given further lines until a summary has this many, or one for so many sentences.
FULL_LINES = 12
SENTENCES_A_LINE = 4
MOST_FOR_A_HEADING = 3
MOST_WITHOUT_HEADINGS = 8
# Below this merit a sentence does not read well alone.
USABLE = -0.2
# What a sentence gains by having its heading's words, its section's commonest ones, and by coming first.
HEADING, COMMON, EARLY = 0.15, 0.2, 0.2
# And by having words of the document's stated aims, and by saying what a heading is.
AIMS, DEFINES = 0.2, 0.2

_SUBJECT = re.compile(r"(.{3,50}?)(?:: | (?:is|are|means|refers|provides|\w+s the) )")
_CLOSING = re.compile(rf"[\W\d]*(?:{CLOSING_HEADINGS})\W*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Slot:
    """A line of a summary, and the sentences that might fill it."""

    section: Section
    scored: Sequence[tuple[float, Statement]]

    def best(self, room: int) -> Statement:
        """One that would have to be cut must be much the better."""
        return max(
            self.scored, key=lambda each: each[0] - 0.4 * (len(each[1].text) > room and not each[1].is_list)
        )[1]


def slots_for(sections: Sequence[Section], aims: frozenset[str]) -> list[Slot]:
    """At least one for each section that says anything."""
    found = [(section, statements) for section in sections if (statements := _read(section, len(sections)))]
    counts = _counts(found)
    stretches = [
        (section, stretch)
        for (section, statements), count in zip(found, counts, strict=True)
        for stretch in _evenly(statements, count)
    ]
    uses = [
        Counter(stem for each in stretch for stem in set(keywords(each.text))) for _, stretch in stretches
    ]
    spread = Counter(stem for used in uses for stem in used)
    return [
        _shortlisted(
            section, stretch, aims, {s: log(n) * log(1 + len(uses) / spread[s]) for s, n in used.items()}
        )
        for (section, stretch), used in zip(stretches, uses, strict=True)
    ]


def by_meaning(slots: Sequence[Slot], stored: Mapping[UUID, list[float]], embedder: Embedder) -> list[Slot]:
    """`stored` has the vectors of the passages, so only the shortlists have to be embedded."""
    vectors = (
        made.vector for made in embedder.embed_passages([s.text for slot in slots for _, s in slot.scored])
    )
    weighed = []
    for slot in slots:
        own = np.array([next(vectors) for _ in slot.scored])
        passages = [stored[each.chunk.id] for _, each in slot.scored if each.chunk.id in stored]
        middle = np.mean(passages or own, axis=0)
        closeness = own @ middle / np.linalg.norm(middle)
        scored = [
            (score + float(close), each) for (score, each), close in zip(slot.scored, closeness, strict=True)
        ]
        weighed.append(Slot(slot.section, scored))
    return weighed


def _counts(found: Sequence[tuple[Section, Sequence[Statement]]]) -> list[int]:
    """How many lines each gets. One with nothing that reads well gets none, where others have."""
    usable = [len({(s.chunk.id, s.start) for s in statements if s.merit > USABLE}) for _, statements in found]
    counts = [int(count > 0 or sum(map(bool, usable)) < 3) for count in usable]

    def claim(n: int) -> float:
        heading = found[n][0].heading
        most = MOST_FOR_A_HEADING if heading and found[2:] else MOST_WITHOUT_HEADINGS
        # The author's own summary is worth more of the room.
        worth = 3 if _CLOSING.fullmatch(heading) else 1
        return worth * usable[n] / (counts[n] + 1) if counts[n] < min(most, usable[n]) else 0

    while found and sum(counts) < FULL_LINES:
        at = max(range(len(found)), key=claim)
        if claim(at) < (SENTENCES_A_LINE if sum(counts) > 3 else 1):
            break
        counts[at] += 1
    return counts


def _read(section: Section, sharers: int) -> list[Statement]:
    chunks = section.chunks
    step = -(-len(chunks) // (MOST_PASSAGES * max(1, FULL_LINES // sharers)))
    return [statement for chunk in chunks[::step] for statement in statements_of(chunk)]


def _evenly(statements: Sequence[Statement], count: int) -> list[Sequence[Statement]]:
    """Each stretch has as many usable sentences."""
    if not count:
        return []
    places = {(s.chunk.id, s.start): n for n, s in reversed([*enumerate(statements)]) if s.merit > USABLE}
    usable = sorted(places.values())
    starts = [0, *(usable[len(usable) * n // count] for n in range(1, count))]
    return [statements[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _shortlisted(
    section: Section, statements: Sequence[Statement], aims: frozenset[str], weights: Mapping[str, float]
) -> Slot:
    heading = set(keywords(section.heading))
    stems = [set(keywords(statement.text)) for statement in statements]
    common = [sum(weights[stem] for stem in own) / sqrt(len(own) + 4) for own in stems]
    most = max(common) or 1
    # Counted among those that read well, so that the first after some small talk is first.
    places = [0, *accumulate(statement.merit > USABLE for statement in statements)]
    scored = [
        (
            statement.merit
            + HEADING * len(heading & own) / max(1, len(heading))
            + AIMS * min(1, len(aims & own) / sqrt(len(own) + 4) / 1.5)
            + DEFINES * _defines(statement, heading)
            + COMMON * share / most
            + EARLY / (1 + places[place] / 2),
            statement,
        )
        for place, (statement, own, share) in enumerate(zip(statements, stems, common, strict=True))
    ]
    return Slot(section, sorted(scored, key=lambda each: -each[0])[:SHORTLIST])


def _defines(statement: Statement, heading: set[str]) -> bool:
    """Whether its subject is what its section, or its subsection, is headed with."""
    subject = _SUBJECT.match(statement.text)
    stems = set(keywords(subject[1])) if subject else set()
    headed = heading.union(keywords(statement.chunk.passage.section_heading or ""))
    return 2 * len(stems & headed) > len(stems)
