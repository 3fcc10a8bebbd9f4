"""The questions behind quizzes and flashcards. Each is cited from its live passage."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, Row, delete, exists, insert, select, update

from core import clock
from core.passages import Chunk, Hit
from core.schemas import QuizItem
from core.store import chunks, tables
from core.store.tables import study_items

_item = study_items.c
# In log-odds. The item was made from this very passage.
_CERTAIN = 10.0


@dataclass(frozen=True, slots=True)
class StoredItem:
    id: UUID
    item: QuizItem


def add(connection: Connection, kb_id: UUID, item: QuizItem) -> UUID:
    item_id, cited = uuid4(), item.citation.model_dump(include={"chunk_id", "source_document", "excerpt"})
    own = item.model_dump(exclude={"citation"})
    connection.execute(
        insert(study_items).values(id=item_id, kb_id=kb_id, created_at=clock.now(), **own, **cited)
    )
    return item_id


def live(connection: Connection, kb_id: UUID, item_ids: Collection[UUID]) -> dict[UUID, StoredItem]:
    """Those whose passage this knowledge base answers from."""
    rows = connection.execute(select(study_items).where(_item.id.in_(item_ids))).all()
    passages = chunks.live(connection, kb_id, [row.chunk_id for row in rows])
    return {
        row.id: StoredItem(
            row.id,
            QuizItem(
                question=row.question,
                options=row.options,
                answer=row.answer,
                citation=Hit(passages[row.chunk_id], _CERTAIN).citation(row.excerpt),
            ),
        )
        for row in rows
        if row.chunk_id in passages
    }


def any_from(connection: Connection, filename: str) -> bool:
    return bool(connection.scalar(select(exists().where(_item.source_document == filename))))


def follow(connection: Connection, filename: str, holder: Callable[[UUID, str, str], Chunk | None]) -> None:
    """Move each item whose passage is gone to the one that `holder` finds for its words, or else erase it."""
    is_orphan = ~exists().where(tables.chunks.c.id == _item.chunk_id)
    orphans = select(study_items).where(_item.source_document == filename, is_orphan)
    row: Row[*tuple[Any, ...]]
    for row in connection.execute(orphans).all():
        if chunk := holder(row.chunk_id, row.excerpt, row.question):
            connection.execute(update(study_items).filter_by(id=row.id).values(chunk_id=chunk.id))
        else:
            connection.execute(delete(study_items).filter_by(id=row.id))


def delete_unused(connection: Connection) -> None:
    in_use = [exists().where(table.c.item_id == _item.id) for table in (tables.cards, tables.quiz_items)]
    connection.execute(delete(study_items).where(*(~each for each in in_use)))
