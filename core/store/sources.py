"""The places that a knowledge base's documents are read from again and again."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from core import clock
from core.store import knowledge_bases, publishing, tables, versions
from core.store.tables import sources

_UNFINISHED = "This sync has not ended yet."
# A sync that has not ended by then is taken to have been cut short. A second one does no harm.
_UNFINISHED_FOR = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class StoredSource:
    id: UUID
    kb_id: UUID
    kind: str
    location: str = field(repr=False)  # it is stored without its secret, and has that while it is read
    trusted: bool
    error: str | None
    synced_at: datetime | None  # when the last reading began
    created_at: datetime
    sealed: str | None = field(default=None, repr=False)  # the whole location, if it has a secret
    added_in: str | None = None  # OPERATOR, or the workspace of the admin who added it


def create(connection: Connection, kb_id: UUID, kind: str, location: str, *, trusted: bool) -> StoredSource:
    values = {"kb_id": kb_id, "kind": kind, "location": location, "trusted": trusted}
    row = connection.execute(
        insert(sources).values(id=uuid4(), created_at=clock.now(), **values).returning(sources)
    ).one()
    return StoredSource(**row._asdict())


def list_in(connection: Connection, kb_id: UUID) -> list[StoredSource]:
    rows = connection.execute(select(sources).filter_by(kb_id=kb_id).order_by("created_at"))
    return [StoredSource(**row._asdict()) for row in rows]


def list_all(connection: Connection, *, for_update: bool = False) -> list[StoredSource]:
    query = select(sources).order_by("created_at")
    rows = connection.execute(query.with_for_update(key_share=True) if for_update else query)
    return [StoredSource(**row._asdict()) for row in rows]


def set_access(connection: Connection, source: StoredSource) -> None:
    access = {name: getattr(source, name) for name in ("kind", "location", "sealed", "trusted", "added_in")}
    connection.execute(update(sources).filter_by(id=source.id).values(access))


def renew_seal(connection: Connection, source: StoredSource, sealed: str | None) -> None:
    """Unless it has been added again meanwhile."""
    connection.execute(update(sources).filter_by(id=source.id, sealed=source.sealed).values(sealed=sealed))


def mark_started(connection: Connection, source_id: UUID) -> None:
    started = {"synced_at": clock.now(), "error": _UNFINISHED}
    connection.execute(update(sources).filter_by(id=source_id).values(started))


def mark_ended(connection: Connection, source_id: UUID, error: str | None) -> None:
    connection.execute(update(sources).filter_by(id=source_id).values(error=error))


def is_being_read(source: StoredSource) -> bool:
    started = source.synced_at
    return source.error == _UNFINISHED and started is not None and started >= clock.now() - _UNFINISHED_FOR


def due(connection: Connection, before: datetime) -> list[UUID]:
    return list(connection.scalars(select(sources.c.id).where(_is_due(before)).order_by("synced_at")))


def claim(connection: Connection, source_id: UUID, before: datetime) -> StoredSource | None:
    """Of several workers that found a source due, only one gets it."""
    row = connection.execute(
        update(sources)
        .where(sources.c.id == source_id, _is_due(before))
        .values(synced_at=clock.now(), error=_UNFINISHED)
        .returning(sources)
    ).first()
    return StoredSource(**row._asdict()) if row else None


def stand_ins(connection: Connection, source: StoredSource) -> list[versions.Version]:
    """The uploads that have replaced documents of this source."""
    named = select(tables.documents.c.filename).filter_by(kb_id=source.kb_id, stands_in_for=source.id)
    names = connection.scalars(named).all()
    found = (version for name in names for version in versions.under_name(connection, source.kb_id, name))
    return [version for version in found if version.stands_in_for == source.id and not version.source_id]


def note_missing(connection: Connection, source_id: UUID, names: Collection[str]) -> dict[str, datetime]:
    """Record that just these documents are missing now, and return since when each has been."""
    column, now = tables.documents.c, clock.now()
    noted = select(column.filename, column.missing_since).where(column.missing_since.is_not(None))
    before = {
        row.filename: row.missing_since for row in connection.execute(noted.filter_by(source_id=source_id))
    }
    for name in before.keys() ^ set(names):
        own = update(tables.documents).filter_by(source_id=source_id, filename=name)
        connection.execute(own.values(missing_since=None if name in before else now))
    return {name: before.get(name, now) for name in names}


def remove(connection: Connection, source: StoredSource) -> None:
    """With its documents."""
    knowledge_bases.lock(connection, source.kb_id)
    for filename in {version.filename for version in versions.from_source(connection, source.id)}:
        publishing.remove_own(connection, source.kb_id, filename, source.id)
    standing_in = update(tables.documents).filter_by(kb_id=source.kb_id, stands_in_for=source.id)
    connection.execute(standing_in.values(stands_in_for=None, source_hash=None))
    connection.execute(delete(sources).filter_by(id=source.id))


def _is_due(before: datetime) -> ColumnElement[bool]:
    was_cut_short = (sources.c.error == _UNFINISHED) & (sources.c.synced_at < clock.now() - _UNFINISHED_FOR)
    return (func.coalesce(sources.c.synced_at, sources.c.created_at) < before) | was_cut_short
