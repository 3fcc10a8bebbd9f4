"""Which sentences stand for a section: those that can be read alone, and are closest to its meaning."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from math import log, sqrt
from uuid import UUID

import numpy as np

from core.answering.overview.sections import MainSection
from core.answering.overview.statements import Statement, statements_of
from core.language.keywords import keywords
from core.models.embedding import Embedder

# Of a longer document, passages at even steps are read, and only so many sentences are embedded. That bounds
# the work.
MOST_PASSAGES = 120
MOST_EMBEDDED = 90
# Text without headings is cut into stretches of at least so many sentences, and so many stretches at most.
STRETCH_SENTENCES, MOST_STRETCHES = 2, 8
# Below this merit a sentence does not read well alone.
USABLE = -0.15
LARGE_SHARE = 0.1
# What a sentence gains by being close to its section in meaning, by having its heading's words, its section's
# commonest ones or those of the document's aims, by saying what a heading is, and by coming first.
CLOSE, HEADING, COMMON, AIMS, DEFINES, EARLY = 0.7, 0.15, 0.15, 0.2, 0.15, 0.15
# And by being from the author's summary, if it has so much of the heading.
AUTHORS, NAMED = 0.2, 0.5
# One that would have to be cut must be so much the better.
CUT = 0.3

_SUBJECT = re.compile(r"(.{3,50}?)(?:: | (?:is|are|means|refers|provides|\w+s the) )")


@dataclass(frozen=True, slots=True)
class Slot:
    """A line of a summary, and the sentences that might fill it."""

    section: MainSection
    scored: Sequence[tuple[float, Statement]]

    def ranked(self, room: int) -> list[tuple[float, Statement]]:
        """Best first, for a line of that many characters."""
        fitted = ((score - CUT * (len(s.text) > room and not s.is_list), s) for score, s in self.scored)
        return sorted(fitted, key=lambda each: -each[0])


def slots_for(sections: Sequence[MainSection], aims: frozenset[str]) -> list[Slot]:
    """One for each section, or each stretch without a heading. A small one with nothing good gets none."""
    share = MOST_PASSAGES // max(1, len(sections))
    found = [(section, _read(section, share)) for section in sections]
    large = LARGE_SHARE * sum(section.weight for section in sections)
    usable = [(section, own) for section, own in found if _starts(own) or (own and section.weight >= large)]
    found = usable if usable[2:] else [(section, statements) for section, statements in found if statements]
    found = _with_the_authors_own(found)
    total = sum(section.weight for section, _ in found)
    # Under the only heading, or under none, nothing else would spread the lines over the whole.
    stretches = [
        (section, stretch)
        for section, statements in found
        for stretch in _evenly(
            statements, 1 if section.heading and found[2:] else MOST_STRETCHES * section.weight // total
        )
    ]
    uses = [
        Counter(stem for each in stretch for stem in set(keywords(each.text))) for _, stretch in stretches
    ]
    spread = Counter(stem for used in uses for stem in used)
    slots = []
    for (section, stretch), used in zip(stretches, uses, strict=True):
        weights = {stem: log(count) * log(1 + len(uses) / spread[stem]) for stem, count in used.items()}
        scored = sorted(_scored(section, stretch, aims, weights), key=lambda each: -each[0])
        slots.append(Slot(section, scored[: min(12, MOST_EMBEDDED // len(stretches))]))
    return slots


def by_meaning(slots: Sequence[Slot], stored: Mapping[UUID, list[float]], embedder: Embedder) -> list[Slot]:
    """`stored` has the vectors of the passages, so only the sentences have to be embedded."""
    vectors = iter(embedder.embed_passages([each.text for slot in slots for _, each in slot.scored]))
    weighed = []
    for slot in slots:
        own = [next(vectors).vector for _ in slot.scored]
        ids = {chunk.id for chunk in slot.section.chunks} & stored.keys()
        passages = [stored[each.chunk.id] for _, each in slot.scored if each.chunk.id in ids]
        middle = np.mean(passages or own, axis=0)
        closeness = CLOSE * np.array(own) @ middle / np.linalg.norm(middle)
        scored = [(score + float(c), each) for (score, each), c in zip(slot.scored, closeness, strict=True)]
        weighed.append(replace(slot, scored=scored))
    return weighed


def _read(section: MainSection, most: int) -> list[Statement]:
    chunks = section.chunks
    return [statement for chunk in chunks[:: -(-len(chunks) // most)] for statement in statements_of(chunk)]


def _with_the_authors_own(
    found: Sequence[tuple[MainSection, list[Statement]]],
) -> list[tuple[MainSection, list[Statement]]]:
    """A sentence of the document's own summary may stand for the section whose heading it names best."""
    headings = [set() if section.is_closing else set(keywords(section.heading)) for section, _ in found]
    uses = Counter(stem for heading in headings for stem in heading)
    lent: list[list[Statement]] = [[] for _ in found]
    for statement in (each for section, own in found if section.is_closing for each in own):
        stems = set(keywords(statement.text))
        shares = [
            sum(1 / uses[stem] for stem in heading & stems) / sqrt(len(heading) or 1) for heading in headings
        ]
        if max(shares) >= NAMED and statement.merit > USABLE:
            lent[shares.index(max(shares))].append(replace(statement, merit=statement.merit + AUTHORS))
    return [(section, own + more) for (section, own), more in zip(found, lent, strict=True)]


def _starts(statements: Sequence[Statement]) -> list[int]:
    """The places of those that read well, one for each sentence that they start with."""
    places = {(s.chunk.id, s.start): n for n, s in reversed([*enumerate(statements)]) if s.merit > USABLE}
    return sorted(places.values())


def _evenly(statements: Sequence[Statement], most: int) -> list[Sequence[Statement]]:
    usable = _starts(statements)
    count = min(most, len(usable) // STRETCH_SENTENCES)
    cuts = [0, *(usable[len(usable) * n // count] for n in range(1, count)), len(statements)]
    return [statements[start:end] for start, end in pairwise(cuts)]


def _scored(
    section: MainSection, statements: Sequence[Statement], aims: frozenset[str], weights: Mapping[str, float]
) -> list[tuple[float, Statement]]:
    heading = set(keywords(section.heading))
    stems = [set(keywords(statement.text)) for statement in statements]
    common = [sum(weights[stem] for stem in own) / sqrt(len(own) + 4) for own in stems]
    most = max(common) or 1
    # Counted among those that read well, so that the first after some small talk is first.
    places = accumulate((statement.merit > USABLE for statement in statements), initial=0)
    return [
        (
            statement.merit
            + HEADING * len(heading & own) / max(1, len(heading))
            + COMMON * share / most
            + AIMS * min(1, len(aims & own) / sqrt(len(own) + 4) / 1.5)
            + DEFINES * _defines(statement, heading)
            + EARLY / (1 + place / 2),
            statement,
        )
        for statement, own, share, place in zip(statements, stems, common, places, strict=False)
    ]


def _defines(statement: Statement, heading: set[str]) -> bool:
    """Whether its subject is what its section, or its subsection, is headed with."""
    subject = _SUBJECT.match(statement.text)
    stems = set(keywords(subject[1])) if subject else set()
    headed = heading.union(keywords(statement.chunk.passage.section_heading or ""))
    return 2 * len(stems & headed) > len(stems)
