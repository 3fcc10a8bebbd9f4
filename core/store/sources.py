"""The places that a knowledge base's documents are read from again and again."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from core import clock
from core.store import knowledge_bases, publishing, versions
from core.store.tables import sources

SourceKind = Literal["folder", "git", "web"]


@dataclass(frozen=True, slots=True)
class StoredSource:
    id: UUID
    kb_id: UUID
    kind: SourceKind
    location: str = field(repr=False)  # it may hold a password
    trusted: bool
    error: str | None
    synced_at: datetime | None  # when the last reading began
    created_at: datetime


def create(
    connection: Connection, kb_id: UUID, kind: SourceKind, location: str, *, trusted: bool
) -> StoredSource:
    values = {"kb_id": kb_id, "kind": kind, "location": location, "trusted": trusted}
    row = connection.execute(
        insert(sources).values(id=uuid4(), created_at=clock.now(), **values).returning(sources)
    ).one()
    return StoredSource(**row._asdict())


def list_in(connection: Connection, kb_id: UUID) -> list[StoredSource]:
    rows = connection.execute(select(sources).filter_by(kb_id=kb_id).order_by("created_at"))
    return [StoredSource(**row._asdict()) for row in rows]


def set_access(connection: Connection, source: StoredSource) -> None:
    access = {"kind": source.kind, "location": source.location, "trusted": source.trusted}
    connection.execute(update(sources).filter_by(id=source.id).values(access))


def mark_started(connection: Connection, source_id: UUID) -> None:
    connection.execute(update(sources).filter_by(id=source_id).values(synced_at=clock.now()))


def mark_ended(connection: Connection, source_id: UUID, error: str | None) -> None:
    connection.execute(update(sources).filter_by(id=source_id).values(error=error))


def due(connection: Connection, before: datetime) -> list[UUID]:
    return list(connection.scalars(select(sources.c.id).where(_is_due(before)).order_by("synced_at")))


def claim(connection: Connection, source_id: UUID, before: datetime) -> StoredSource | None:
    """Of several workers that found a source due, only one gets it."""
    row = connection.execute(
        update(sources)
        .where(sources.c.id == source_id, _is_due(before))
        .values(synced_at=clock.now())
        .returning(sources)
    ).first()
    return StoredSource(**row._asdict()) if row else None


def remove(connection: Connection, source: StoredSource) -> None:
    """With its documents."""
    knowledge_bases.lock(connection, source.kb_id)
    for filename in {version.filename for version in versions.from_source(connection, source.id)}:
        publishing.remove_own(connection, source.kb_id, filename, source.id)
    connection.execute(delete(sources).filter_by(id=source.id))


def _is_due(before: datetime) -> ColumnElement[bool]:
    return func.coalesce(sources.c.synced_at, sources.c.created_at) < before
