"""Taught answers, and the documents that they are cited by."""

from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, Select, func, insert, select, update

from core import clock
from core.schemas import Document, TaughtAnswer
from core.store import chunks, documents, knowledge_bases, tables
from core.store.tables import taught_answers


def list_in(connection: Connection, kb_id: UUID) -> list[TaughtAnswer]:
    """The newest first."""
    rows = connection.execute(_in(kb_id).order_by(taught_answers.c.number.desc()))
    return [TaughtAnswer.model_validate(row) for row in rows]


def get(connection: Connection, kb_id: UUID, answer_id: UUID) -> TaughtAnswer | None:
    row = connection.execute(_in(kb_id).where(taught_answers.c.id == answer_id)).first()
    return TaughtAnswer.model_validate(row) if row else None


def exists_anywhere(connection: Connection, answer_id: UUID) -> bool:
    return connection.scalar(select(taught_answers.c.id).filter_by(id=answer_id)) is not None


def questions(connection: Connection, kb_id: UUID) -> dict[UUID, str]:
    """By the id of the chunk that holds the answer, the last to be taught or edited first."""
    rows = connection.execute(
        select(tables.chunks.c.id, taught_answers.c.question)
        .join(taught_answers, taught_answers.c.document_id == tables.chunks.c.document_id)
        .where(taught_answers.c.kb_id == kb_id)
        .order_by(taught_answers.c.updated_at.desc())
    )
    return {row.id: row.question for row in rows}


def vectors(connection: Connection, kb_id: UUID, model: str) -> dict[UUID, list[float]]:
    """By the answer's id."""
    stored = tables.chunk_vectors.c
    rows = connection.execute(
        select(taught_answers.c.id, stored.embedding)
        .join(tables.chunks, tables.chunks.c.document_id == taught_answers.c.document_id)
        .join(tables.chunk_vectors, stored.chunk_id == tables.chunks.c.id)
        .where(taught_answers.c.kb_id == kb_id, stored.model == model)
    )
    return {row.id: row.embedding for row in rows}


def next_number(connection: Connection, kb_id: UUID) -> int:
    highest = select(func.max(taught_answers.c.number)).where(taught_answers.c.kb_id == kb_id)
    return (connection.scalar(highest) or 0) + 1


def save(connection: Connection, answer: TaughtAnswer, chunk: chunks.Embedded, model: str) -> None:
    """Add it, or replace its earlier version, and make it searchable. The caller holds the lock."""
    earlier = get(connection, answer.kb_id, answer.id)
    document = Document(
        id=uuid4(),
        kb_id=answer.kb_id,
        filename=answer.source_document,
        status="pending",
        chunks_count=0,
        uploaded_at=clock.now(),
    )
    content_hash = documents.hash_of(f"{answer.question}\n{answer.answer}".encode())
    connection.execute(
        insert(tables.documents).values(**document.model_dump(), content_hash=content_hash, url=answer.url)
    )
    chunks.replace_from(connection, document.id, 0, [chunk], model)
    row = answer.model_dump(exclude={"url", "source_document"}) | {"document_id": document.id}
    change = update(taught_answers).filter_by(id=answer.id) if earlier else insert(taught_answers)
    connection.execute(change.values(row))
    documents.publish(connection, document, 1, None, "answer")
    if earlier and earlier.source_document != answer.source_document:
        closed = tables.gap_entries.c
        ours = select(tables.interactions.c.id).filter_by(kb_id=answer.kb_id)
        connection.execute(
            update(tables.gap_entries)
            .where(closed.closed_by == earlier.source_document, closed.interaction_id.in_(ours))
            .values(closed_by=answer.source_document)
        )
        documents.remove(connection, answer.kb_id, earlier.source_document)


def remove(connection: Connection, kb_id: UUID, answer_id: UUID) -> TaughtAnswer | None:
    """The gaps that it closed open again. None if the knowledge base has no such answer."""
    knowledge_bases.lock(connection, kb_id)
    if answer := get(connection, kb_id, answer_id):
        documents.remove(connection, kb_id, answer.source_document)
    return answer


def _in(kb_id: UUID) -> Select[*tuple[Any, ...]]:
    document = tables.documents.c
    return (
        select(taught_answers, document.url, document.filename.label("source_document"))
        .join(tables.documents, document.id == taught_answers.c.document_id)
        .where(taught_answers.c.kb_id == kb_id)
    )
