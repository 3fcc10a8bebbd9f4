"""What one reading of a source leaves for the next."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, delete, select

from core.store.database import upsert
from core.store.tables import source_notes, sources


def of_source(connection: Connection, source_id: UUID) -> dict[str, Any]:
    rows = connection.execute(select(source_notes).filter_by(source_id=source_id))
    return {row.subject: row.note for row in rows}


def put(connection: Connection, source_id: UUID, subject: str, note: object) -> None:
    """Nothing is kept for a source that was removed meanwhile."""
    if connection.scalar(select(sources.c.id).filter_by(id=source_id).with_for_update(read=True)):
        new = upsert(connection, source_notes).values(source_id=source_id, subject=subject, note=note)
        connection.execute(
            new.on_conflict_do_update(index_elements=["source_id", "subject"], set_={"note": note})
        )


def remove(connection: Connection, source_id: UUID, subjects: Collection[str]) -> None:
    for subject in subjects:
        connection.execute(delete(source_notes).filter_by(source_id=source_id, subject=subject))
