"""The passages that a quiz on some topic is made from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from sqlalchemy import Connection

from core.answering.overview import targets
from core.answering.overview.targets import Part
from core.errors import GuidanceError
from core.language.labels import labels
from core.language.text import shorten
from core.passages import Chunk
from core.protocols import Retriever
from core.store import chunks
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.study.drafts import Draft
from kb.study.statements import stems

# Of longer material, each quiz reads other stretches, so that its time has a bound.
MOST_CHUNKS = 320
STRETCH_CHUNKS = 20
# Short material is filled up to this from the other documents, for wrong options only.
ENOUGH_CHUNKS = 160
# In the reranker's log-odds, from which a passage is on the subject.
ON_THE_SUBJECT = 0.0
NAMED_CHOICES = 4


@dataclass(frozen=True, slots=True)
class Material:
    name: str
    chunks: list[Chunk]  # what is asked about
    around: list[Chunk]  # more to take wrong options from
    searched: Sequence[Chunk] = ()  # what a search for the topic found
    subject: frozenset[str] = frozenset()  # the topic's keywords

    def weighed(self, drafts: Iterable[Draft]) -> Iterator[Draft]:
        """Those on the topic. What the topic itself answers comes late, and what only stands near it last."""
        asked, searched = ({chunk.id for chunk in each} for each in (self.chunks, self.searched))
        for draft in drafts:
            names_it = bool(self.subject) and self.subject <= stems(draft.excerpt)
            if draft.chunk.id in asked or draft.chunk.id in searched or (self.searched and names_it):
                is_aside = draft.chunk.id not in asked and not names_it
                is_told = bool(self.subject) and stems(draft.answer) == self.subject
                yield replace(draft, worth=draft.worth - is_aside - 0.5 * is_told)


def material_for(
    database: Database, retriever: Retriever, kb: StoredKb, topic: str, chance: Random
) -> Material:
    with database.read() as connection:
        files = targets.documents_in(connection, kb)
        if not files:
            raise GuidanceError("There are no documents to make a quiz from; add some first.")
        if not topic:
            return Material("this knowledge base", _read(connection, files, MOST_CHUNKS, chance), [])
        found = targets.find(connection, kb, topic)
        # "Lecture 3" is one thing. "Recursion" is all the sections that have it in their names.
        if found[1:] and (
            labels(topic) or all(each.is_exact and not each.parts[0].headings for each in found)
        ):
            names = "; ".join(each.name for each in found[:NAMED_CHOICES])
            raise GuidanceError(f"“{shorten(topic, 80)}” fits several, so name one of them: {names}.")
        parts = [part for each in found for part in each.parts]
        asked = _read(connection, parts, MOST_CHUNKS, chance)
    is_named = bool(labels(topic)) or any(not part.headings for part in parts)
    if not is_named:
        hits = retriever.search(kb, topic).hits
        searched = [hit.chunk for hit in hits if hit.score >= ON_THE_SUBJECT and hit.chunk not in asked]
    else:
        searched = []
    if not (asked or searched):
        raise GuidanceError(
            f"I found nothing on “{shorten(topic, 80)}”; name a document, such as {files[0].filename},"
            " or a subject that the documents cover."
        )
    with database.read() as connection:
        around = _around(connection, files, asked + searched, chance)
    name = found[0].name if len(found) == 1 and not searched else f"“{shorten(topic, 80)}”"
    return Material(name, asked, around, searched, stems(topic))


def _around(
    connection: Connection, files: Sequence[Part], asked: Sequence[Chunk], chance: Random
) -> list[Chunk]:
    """The rest of the same documents, then those whose names stand next to them."""
    ids, documents = {chunk.id for chunk in asked}, {chunk.document_id for chunk in asked}
    places = [place for place, part in enumerate(files) if part.document_id in documents]
    read = _read(connection, [files[place] for place in places], MOST_CHUNKS - len(asked), chance)
    distance = {place: min(abs(place - each) for each in places or [0]) for place in range(len(files))}
    for place in sorted(distance.keys() - places, key=lambda place: (distance[place], place)):
        if (room := ENOUGH_CHUNKS - len(read)) <= 0:
            break
        read += _read(connection, [files[place]], room, chance)
    return [chunk for chunk in read if chunk.id not in ids]


def _read(connection: Connection, parts: Sequence[Part], most: int, chance: Random) -> list[Chunk]:
    """All of them in order, or stretches drawn from each in turn."""
    if sum(part.last - part.first + 1 for part in parts) > most:
        drawn = []
        for place, part in enumerate(parts):
            starts = range(part.first, part.last + 1, STRETCH_CHUNKS)
            for turn, first in enumerate(chance.sample(starts, min(len(starts), most // STRETCH_CHUNKS + 1))):
                drawn.append(
                    (turn + chance.random(), place, first, min(first + STRETCH_CHUNKS - 1, part.last))
                )
        kept = []
        for _, place, first, last in sorted(drawn):
            if most > 0:
                kept.append((place, first, last))
                most -= last - first + 1
        parts = [replace(parts[place], first=first, last=last) for place, first, last in sorted(kept)]
    return [c for part in parts for c in chunks.between(connection, part.document_id, part.first, part.last)]
