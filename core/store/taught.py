"""Taught answers, and the documents that they are cited by."""

from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, Select, delete, func, insert, select, update

from core import clock
from core.language.wording import ask_the_same
from core.schemas import Document, TaughtAnswer
from core.store import chunks, documents, knowledge_bases, publishing, replaced, tables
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
    publishing.publish(connection, document, 1, None, "answer")
    if earlier:
        _succeed(connection, earlier, answer)
    for version in replaced.list_in(connection, answer.kb_id, filename=answer.source_document):
        if (old := version.taught_answer) and _texts(old) == _texts(answer):
            replaced.erase(connection, version)


def give_way(connection: Connection, wrong: TaughtAnswer, answer: TaughtAnswer) -> None:
    """Remove an answer that another one corrects. It can be restored."""
    if get(connection, wrong.kb_id, wrong.id):
        _succeed(connection, wrong, answer)


def remove(connection: Connection, kb_id: UUID, answer_id: UUID) -> TaughtAnswer | None:
    """The gaps that it closed open again. None if the knowledge base has no such answer."""
    knowledge_bases.lock(connection, kb_id)
    if answer := get(connection, kb_id, answer_id):
        publishing.remove(connection, kb_id, answer.source_document)
    return answer


def _succeed(connection: Connection, earlier: TaughtAnswer, answer: TaughtAnswer) -> None:
    kb_id, old_name, name = answer.kb_id, earlier.source_document, answer.source_document
    closed = publishing.closed_by(connection, kb_id, old_name)
    if ask_the_same(earlier.question, answer.question):
        connection.execute(update(tables.gap_entries).where(*closed).values(closed_by=name))
    else:  # They open again, and those that it still answers are closed anew.
        connection.execute(delete(tables.gap_entries).where(*closed))
    if old_name != name:
        replaced.rename(connection, kb_id, old_name, name)
        publishing.remove(connection, kb_id, old_name)
    replaced.keep_answer(connection, earlier, name)


def _texts(answer: TaughtAnswer) -> tuple[str | None, ...]:
    return answer.question, answer.answer, answer.author, answer.url


def _in(kb_id: UUID) -> Select[*tuple[Any, ...]]:
    document = tables.documents.c
    return (
        select(taught_answers, document.url, document.filename.label("source_document"))
        .join(tables.documents, document.id == taught_answers.c.document_id)
        .where(taught_answers.c.kb_id == kb_id)
    )
