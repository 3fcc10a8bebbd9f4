"""A knowledge base's glossary files, and the chunks that their entries are cited by."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection, select

from core.store.tables import chunks, documents


@dataclass(frozen=True, slots=True)
class StoredGlossary:
    """Equal values mean that what was loaded from the file still holds."""

    document_id: UUID
    filename: str
    url: str | None
    first_chunk_id: UUID  # changes if the document is indexed afresh


def list_in(connection: Connection, kb_id: UUID) -> list[StoredGlossary]:
    rows = connection.execute(
        select(documents.c.id, documents.c.filename, documents.c.url, chunks.c.id)
        .join(chunks, (chunks.c.document_id == documents.c.id) & (chunks.c.position == 0))
        .where(documents.c.kb_id == kb_id, documents.c.kind == "glossary", documents.c.status == "indexed")
        .order_by(documents.c.filename)
    )
    return [StoredGlossary(*row) for row in rows]
