"""What a search index asks of SQL, besides chunks and the changes that it has missed."""

from uuid import UUID

from sqlalchemy import Connection, bindparam, select

from core.store import tables

# Made once, since every search asks it and making a statement takes longer than running it.
_CHANGED_AT = select(tables.document_changes.c.document_id).filter_by(
    kb_id=bindparam("kb_id"), revision=bindparam("revision")
)


def installation_id(connection: Connection) -> UUID:
    found: UUID = connection.execute(select(tables.installation.c.id)).scalar_one()
    return found


def chunk_counts(connection: Connection, kb_id: UUID) -> dict[UUID, int]:
    """Of each searchable document."""
    documents = tables.documents.c
    rows = connection.execute(
        select(documents.id, documents.chunks_count).filter_by(kb_id=kb_id, status="indexed")
    )
    return {row.id: row.chunks_count for row in rows}


def changed_at(connection: Connection, kb_id: UUID, revision: int) -> UUID | None:
    """The document whose change made this revision, if the log has it."""
    found: UUID | None = connection.scalar(_CHANGED_AT, {"kb_id": kb_id, "revision": revision})
    return found
