"""Documents and their original files, from upload to removal."""

from hashlib import sha256
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from core import clock
from core.schemas import Document, DocumentStatus
from core.store import chunks, knowledge_bases
from core.store.tables import citations, documents, interactions, messages, originals


def receive(connection: Connection, kb_id: UUID, filename: str, content: bytes) -> Document:
    """Store an upload as pending. If that name already holds this content, return its document."""
    content_hash = sha256(content).hexdigest()
    knowledge_bases.lock(connection, kb_id)
    # What is neither live nor this very content is an attempt that this upload overtakes.
    _delete(
        connection,
        kb_id,
        filename,
        (documents.c.status == "error")
        | ((documents.c.status != "indexed") & (documents.c.content_hash != content_hash)),
    )
    same = select(documents).filter_by(kb_id=kb_id, filename=filename, content_hash=content_hash)
    if row := connection.execute(same).first():
        return Document.model_validate(row)
    document = Document(
        id=uuid4(), kb_id=kb_id, filename=filename, status="pending", chunks_count=0, uploaded_at=clock.now()
    )
    connection.execute(insert(documents).values(**document.model_dump(), content_hash=content_hash))
    connection.execute(insert(originals).values(document_id=document.id, content=content))
    return document


def get(connection: Connection, document_id: UUID) -> Document | None:
    row = connection.execute(select(documents).filter_by(id=document_id)).first()
    return Document.model_validate(row) if row else None


def list_in(connection: Connection, kb_id: UUID) -> list[Document]:
    rows = connection.execute(select(documents).filter_by(kb_id=kb_id).order_by("filename", "uploaded_at"))
    return [Document.model_validate(row) for row in rows]


def any_in(connection: Connection, kb_id: UUID, *statuses: DocumentStatus) -> bool:
    found = exists().where(documents.c.kb_id == kb_id, documents.c.status.in_(statuses))
    return bool(connection.scalar(select(found)))


def original(connection: Connection, document_id: UUID) -> bytes | None:
    content: bytes | None = connection.scalar(select(originals.c.content).filter_by(document_id=document_id))
    return content


def mark_processing(connection: Connection, document_id: UUID) -> bool:
    """Lock the document for a step of indexing. False if it has ended or is gone."""
    result = connection.execute(
        update(documents)
        .where(documents.c.id == document_id, documents.c.status.in_(["pending", "processing"]))
        .values(status="processing")
    )
    return result.rowcount == 1


def mark_failed(connection: Connection, document: Document, error: str) -> None:
    """Record the cause. The version that this one would have replaced stays as it is."""
    if mark_processing(connection, document.id):
        connection.execute(update(documents).filter_by(id=document.id).values(status="error", error=error))
        connection.execute(delete(originals).filter_by(document_id=document.id))
        chunks.drop_from(connection, document.id, 0)


def publish(connection: Connection, document: Document, chunks_count: int, page_count: int | None) -> None:
    """Make the document searchable and retire its earlier version, in one step."""
    knowledge_bases.lock(connection, document.kb_id)
    if not mark_processing(connection, document.id):
        return
    # An interrupted attempt by another release may have cut the document into more chunks.
    chunks.drop_from(connection, document.id, chunks_count)
    _delete(connection, document.kb_id, document.filename, documents.c.status == "indexed")
    connection.execute(
        update(documents)
        .filter_by(id=document.id)
        .values(status="indexed", chunks_count=chunks_count, page_count=page_count)
    )
    knowledge_bases.log_change(connection, document.kb_id, document.id, "added")


def remove(connection: Connection, kb_id: UUID, filename: str) -> bool:
    """Delete every version of a document, and blank what stored citations quote from it."""
    knowledge_bases.lock(connection, kb_id)
    if not _delete(connection, kb_id, filename):
        return False
    in_this_kb = exists().where(
        messages.c.id == citations.c.message_id,
        interactions.c.id == messages.c.interaction_id,
        interactions.c.kb_id == kb_id,
    )
    connection.execute(
        update(citations).where(citations.c.source_document == filename, in_this_kb).values(excerpt="")
    )
    return True


def _delete(connection: Connection, kb_id: UUID, filename: str, *conditions: ColumnElement[bool]) -> int:
    deleted = connection.execute(
        delete(documents)
        .where(documents.c.kb_id == kb_id, documents.c.filename == filename, *conditions)
        .returning(documents.c.id, documents.c.status)
    ).all()
    for document_id, status in deleted:
        if status == "indexed":
            knowledge_bases.log_change(connection, kb_id, document_id, "removed")
    return len(deleted)
