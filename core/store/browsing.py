"""Looking through a knowledge base's documents and their passages, a few at a time."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, LargeBinary, Select, exists, func, select

from core import clock
from core.jobs import indexing_thread
from core.passages import Chunk
from core.schemas import Citation, DocumentStatus
from core.store import chunks, jobs
from core.store.containing import contains
from core.store.tables import documents, originals

# With no job behind it, a document this old that still waits was left by a `footnote add` that was killed.
ABANDONED_AFTER = timedelta(minutes=30)

_document = documents.c


@dataclass(frozen=True, slots=True)
class Listed:
    id: UUID
    filename: str
    status: DocumentStatus
    error: str | None
    chunks_count: int
    page_count: int | None
    source_id: UUID | None
    uploaded_at: datetime
    warnings: list[str] | None
    replaces: UUID | None
    resembles: str | None


def page(
    connection: Connection, kb_id: UUID, search: str, status: str | None, limit: int, offset: int
) -> tuple[list[Listed], int]:
    """The newest first, and how many there are on all pages."""
    wanted = _listed(kb_id, contains(_document.filename, search)) if search else _listed(kb_id)
    wanted = wanted.where(_document.status == status) if status else wanted
    total = connection.scalar(select(func.count()).select_from(wanted.subquery())) or 0
    newest = wanted.order_by(_document.uploaded_at.desc(), _document.id).limit(limit).offset(offset)
    return [Listed(*row) for row in connection.execute(newest)], total


def get(connection: Connection, kb_id: UUID, document_id: UUID) -> Listed | None:
    row = connection.execute(_listed(kb_id, _document.id == document_id)).first()
    return Listed(*row) if row else None


def live(connection: Connection, kb_id: UUID, filename: str) -> Listed | None:
    """The version that answers are drawn from."""
    row = connection.execute(
        _listed(kb_id, _document.filename == filename, _document.status == "indexed")
    ).first()
    return Listed(*row) if row else None


def start_of_original(connection: Connection, document_id: UUID) -> bytes:
    """Enough to tell its format by."""
    start = func.substr(originals.c.content, 1, 1024, type_=LargeBinary)
    return connection.scalar(select(start).where(originals.c.document_id == document_id)) or b""


def statuses_since(connection: Connection, kb_id: UUID, since: datetime) -> Counter[DocumentStatus]:
    recent = _listed(kb_id, _document.uploaded_at >= since).with_only_columns(_document.status, func.count())
    return Counter(dict(connection.execute(recent.group_by(_document.status)).all()))


def indexed_by_source(connection: Connection, kb_id: UUID) -> Counter[UUID]:
    indexed = _listed(kb_id, _document.status == "indexed").with_only_columns(
        _document.source_id, func.count()
    )
    return Counter(dict(connection.execute(indexed.group_by(_document.source_id)).all()))


def namesakes_since(connection: Connection, kb_id: UUID, name: str, since: datetime) -> list[UUID]:
    recent = (
        select(_document.id).filter_by(kb_id=kb_id, given_name=name).where(_document.uploaded_at >= since)
    )
    return list(connection.scalars(recent))


def is_indexing(connection: Connection, kb_id: UUID) -> bool:
    """A job goes on after its documents are indexed, to close the gaps that they answer."""
    waiting = exists().where(
        _document.kb_id == kb_id,
        _document.status.in_(["pending", "processing"]),
        _document.uploaded_at > clock.now() - ABANDONED_AFTER,
    )
    return bool(connection.scalar(select(waiting)) or jobs.waiting(connection, thread=indexing_thread(kb_id)))


def cited_chunk(connection: Connection, kb_id: UUID, citation: Citation) -> Chunk | None:
    """A new version takes its citations along, so one whose chunk is gone has nothing to show."""
    return chunks.live(connection, kb_id, [citation.chunk_id]).get(citation.chunk_id)


def _listed(kb_id: UUID, *conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    columns = (_document[name] for name in Listed.__slots__)
    return select(*columns).where(_document.kb_id == kb_id, _document.kind != "answer", *conditions)
