"""Reading from SQL what an index has missed."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from core.passages import Chunk
from core.store import chunks, documents, indexing, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.index.bm25 import Sparse, passage_vector

# The embedded engine holds the GIL while it writes, so batches are small.
BATCH_POINTS = 128
# What a search can take in without anyone noticing.
FEW_DOCUMENTS = 20
FEW_PASSAGES = 200


@dataclass(frozen=True, slots=True)
class Position:
    """A place in a knowledge base's log. The document tells it from the same number in a restored backup."""

    revision: int = 0
    document_id: str = ""


@dataclass(frozen=True, slots=True)
class Backlog:
    """A document whose passages have changed is in both lists, so an index removes before it adds."""

    added: list[UUID]
    removed: list[UUID]
    end: Position


@dataclass(frozen=True, slots=True)
class Point:
    chunk_id: UUID
    dense: list[float]
    sparse: Sparse


def is_in_log(database: Database, kb: StoredKb, position: Position) -> bool:
    if not position.revision:
        return True
    with database.read() as connection:
        return str(indexing.changed_at(connection, kb.id, position.revision)) == position.document_id


def is_published(database: Database, document_id: UUID) -> bool:
    with database.read() as connection:
        document = documents.get(connection, document_id)
    return bool(document and document.status == "indexed")


def backlog(database: Database, kb: StoredKb, start: Position) -> Backlog | None:
    """The net changes after `start`, or None if the log never passed through it."""
    with database.read() as connection:
        changes = knowledge_bases.changes_from(connection, kb.id, start.revision)
    positions = [Position(change.revision, str(change.document_id)) for change in changes]
    if start.revision:
        if positions[:1] != [start]:
            return None
        changes = changes[1:]
    # Other actions, such as a link's, leave the passages as they are.
    first: dict[UUID, str] = {}
    last: dict[UUID, str] = {}
    for change in changes:
        if change.action in ("added", "changed", "removed"):
            first.setdefault(change.document_id, change.action)
            last[change.document_id] = change.action
    added = {id_ for id_, action in last.items() if action != "removed"}
    # One that was added and changed since may have been preloaded as it was at first.
    removed = {id_ for id_ in last if first[id_] != "added" or last[id_] == "changed"}
    return Backlog(sorted(added), sorted(removed), positions[-1] if positions else start)


def are_few(database: Database, kb: StoredKb, start: Position) -> bool:
    if kb.revision - start.revision > FEW_DOCUMENTS or not (missed := backlog(database, kb, start)):
        return False
    with database.read() as connection:
        return sum(len(chunks.ids_of(connection, id_)) for id_ in missed.added) <= FEW_PASSAGES


def points(database: Database, kb: StoredKb, document_id: UUID) -> Iterator[list[Point]]:
    start = 0
    while True:
        with database.read() as connection:
            rows = chunks.with_vectors(connection, document_id, kb.embedding_model, start, BATCH_POINTS)
        if rows:
            yield [_point(chunk, vector) for chunk, vector in rows]
        if len(rows) < BATCH_POINTS:
            return
        start += BATCH_POINTS


def _point(chunk: Chunk, vector: list[float]) -> Point:
    # Offers the GIL. A question's thread would otherwise wait 5 ms for it after each call that let it go.
    time.sleep(0)
    return Point(chunk.id, vector, passage_vector(chunk.titled_content))
