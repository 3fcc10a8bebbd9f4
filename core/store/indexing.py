"""What an index on a server asks of SQL, besides the change log."""

from uuid import UUID

from sqlalchemy import Connection, select

from core.store import tables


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
