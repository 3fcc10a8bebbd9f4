"""Documents that failed through no fault of their file. They keep their original, to be tried again."""

from uuid import UUID

from sqlalchemy import Connection, exists, select, update

from core.schemas import Document
from core.store import chunks, knowledge_bases
from core.store.tables import documents, originals

_HAS_ORIGINAL = exists().where(originals.c.document_id == documents.c.id)


def set_aside(connection: Connection, document: Document, error: str) -> None:
    """Record the cause, unless the document has ended. The version that it would have replaced stays."""
    knowledge_bases.lock(connection, document.kb_id)
    is_open = documents.c.status.in_(["pending", "processing"])
    failed = update(documents).where(documents.c.id == document.id, is_open)
    if connection.execute(failed.values(status="error", error=error)).rowcount:
        chunks.drop_from(connection, document.id, 0)


def list_in(connection: Connection, kb_id: UUID) -> list[Document]:
    found = select(documents).filter_by(kb_id=kb_id, status="error").where(_HAS_ORIGINAL)
    return [Document.model_validate(row) for row in connection.execute(found.order_by("uploaded_at"))]


def reopen(connection: Connection, document: Document) -> None:
    knowledge_bases.lock(connection, document.kb_id)
    aside = update(documents).filter_by(id=document.id, status="error").where(_HAS_ORIGINAL)
    connection.execute(aside.values(status="pending", error=None))
