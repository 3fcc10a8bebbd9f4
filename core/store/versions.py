"""What is stored under each name, and which source it came from. A sync compares its listing with this."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, func, select, update

from core.schemas import Document, DocumentStatus
from core.store.tables import documents


@dataclass(frozen=True, slots=True)
class Version:
    """One row under a name, and whose it is."""

    filename: str
    status: DocumentStatus
    content_hash: str
    source_id: UUID | None
    url: str | None
    path: str | None  # of a file that was added by itself from the terminal
    stands_in_for: UUID | None  # the source whose document this upload has replaced
    source_hash: str | None  # of that source's copy at the time


def under_name(connection: Connection, kb_id: UUID, filename: str, *, members: bool = False) -> list[Version]:
    """With `members`, also those that came out of a zip of that name."""
    named = documents.c.filename == filename
    if members:
        # Not LIKE, which ignores case on SQLite.
        named |= func.substr(documents.c.filename, 1, len(filename) + 1) == f"{filename}/"
    return _matching(connection, documents.c.kb_id == kb_id, named)


def from_source(connection: Connection, source_id: UUID) -> list[Version]:
    return _matching(connection, documents.c.source_id == source_id)


def indexed_from(connection: Connection, source_id: UUID) -> dict[tuple[str, str | None, str], Document]:
    """By name, address and hash. One that has a later attempt beside it is left out."""
    rows = connection.execute(select(documents).filter_by(source_id=source_id)).all()
    unsettled = {row.filename for row in rows if row.status != "indexed"}
    return {
        (row.filename, row.url, row.content_hash): Document.model_validate(row)
        for row in rows
        if row.filename not in unsettled
    }


def by_source_version(connection: Connection, source_id: UUID) -> dict[str, list[Document]]:
    """A zip has several. A name that has a later attempt beside it is left out."""
    rows = connection.execute(select(documents).filter_by(source_id=source_id)).all()
    unsettled = {row.filename for row in rows if row.status != "indexed"}
    stale = {row.source_version for row in rows if row.filename in unsettled}
    found = defaultdict(list)
    for row in rows:
        if row.source_version and row.source_version not in stale:
            found[row.source_version].append(Document.model_validate(row))
    return dict(found)


def set_source_version(connection: Connection, document_ids: Collection[UUID], version: str | None) -> None:
    connection.execute(
        update(documents).where(documents.c.id.in_(document_ids)).values(source_version=version)
    )


def _matching(connection: Connection, *conditions: ColumnElement[bool]) -> list[Version]:
    wanted = select(*(documents.c[name] for name in Version.__slots__))
    return [Version(*row) for row in connection.execute(wanted.where(*conditions))]
