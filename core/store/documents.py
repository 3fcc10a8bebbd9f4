"""Documents and their original files. `arrivals` stores them, and `publishing` makes them live."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal
from uuid import UUID

from sqlalchemy import Connection, delete, exists, func, select, update

from core.language.detection import is_foreign
from core.schemas import Document, DocumentStatus
from core.store import chunks, knowledge_bases
from core.store.tables import (
    document_changes,
    documents,
    originals,
)

Kind = Literal["document", "glossary", "answer"]


@dataclass(frozen=True, slots=True)
class Origin:
    """The source that a document was read from. An upload has none."""

    source_id: UUID
    url: str | None
    replaces_upload: bool = False


def hash_of(content: bytes) -> str:
    return sha256(content).hexdigest()


def get(connection: Connection, document_id: UUID) -> Document | None:
    row = connection.execute(select(documents).filter_by(id=document_id)).first()
    return Document.model_validate(row) if row else None


def list_in(connection: Connection, kb_id: UUID) -> list[Document]:
    """Without the taught answers, which have a list of their own."""
    files = select(documents).where(documents.c.kb_id == kb_id, documents.c.kind != "answer")
    return [
        Document.model_validate(row) for row in connection.execute(files.order_by("filename", "uploaded_at"))
    ]


def added_since(connection: Connection, kb_id: UUID, revision: int) -> dict[str, int]:
    """The name of each live document that came after this revision, and the revision that it made."""
    log = document_changes.c
    rows = connection.execute(
        select(documents.c.filename, log.revision)
        .join(document_changes, log.document_id == documents.c.id)
        .where(log.kb_id == kb_id, log.revision > revision, log.action.in_(["added", "changed", "wider"]))
    )
    return {row.filename: row.revision for row in rows}


def any_in(connection: Connection, kb_id: UUID, *statuses: DocumentStatus) -> bool:
    found = exists().where(documents.c.kb_id == kb_id, documents.c.status.in_(statuses))
    return bool(connection.scalar(select(found)))


def undescribed(connection: Connection, kb_id: UUID) -> list[Document]:
    """The live documents that were stored before dates and languages were kept."""
    found = select(documents).filter_by(kb_id=kb_id, status="indexed", kind="document", language=None)
    return [Document.model_validate(row) for row in connection.execute(found)]


def passages_by_language(connection: Connection, kb_id: UUID, but: str = "") -> Counter[str | None]:
    """By the main language of each live document, except the one with the name `but`."""
    rows = connection.execute(
        select(documents.c.language, func.sum(documents.c.chunks_count))
        .filter_by(kb_id=kb_id, status="indexed", kind="document")
        .where(documents.c.filename != but)
        .group_by(documents.c.language)
    )
    counts: Counter[str | None] = Counter()
    for languages, count in rows:
        counts[languages and languages.partition(",")[0]] += count
    return counts


def foreign_languages(connection: Connection, kb_id: UUID) -> frozenset[str]:
    listed = select(documents.c.language).filter_by(kb_id=kb_id, status="indexed").distinct()
    found = connection.scalars(listed.where(chunks.HAS_FOREIGN_TEXT))
    return frozenset(filter(is_foreign, ",".join(found).split(","))) - {""}


def names_in(connection: Connection, kb_id: UUID) -> dict[UUID, str]:
    """Of the indexed files."""
    named = select(documents.c.id, documents.c.filename).filter_by(kb_id=kb_id, status="indexed")
    return {row.id: row.filename for row in connection.execute(named.where(documents.c.kind != "answer"))}


def read_before(connection: Connection, kb_id: UUID, reader_version: int) -> list[Document]:
    """The live files that an earlier version of the readers read."""
    live = select(documents).filter_by(kb_id=kb_id, status="indexed").where(documents.c.kind != "answer")
    rows = connection.execute(live.where(documents.c.reader_version < reader_version))
    return [Document.model_validate(row) for row in rows]


def reader_version(connection: Connection, document_id: UUID) -> int | None:
    """None unless the document is live."""
    live = select(documents.c.reader_version).filter_by(id=document_id, status="indexed")
    version: int | None = connection.scalar(live)
    return version


def given_name(connection: Connection, document: Document) -> str:
    """The name that it came with, which may have been taken."""
    return connection.scalar(select(documents.c.given_name).filter_by(id=document.id)) or document.filename


def page_count(connection: Connection, document_id: UUID) -> int | None:
    count: int | None = connection.scalar(select(documents.c.page_count).filter_by(id=document_id))
    return count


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
    knowledge_bases.lock(connection, document.kb_id)
    if mark_processing(connection, document.id):
        connection.execute(update(documents).filter_by(id=document.id).values(status="error", error=error))
        connection.execute(delete(originals).filter_by(document_id=document.id))
        chunks.drop_from(connection, document.id, 0)


def describe(
    connection: Connection, document_id: UUID, written_on: str | None, languages: Sequence[str]
) -> None:
    described = {"written_on": written_on, "language": ",".join(languages) or None}
    connection.execute(update(documents).filter_by(id=document_id).values(described))


def annotate(connection: Connection, document_id: UUID, **values: object) -> None:
    """For what no index holds: its warnings, its reader's version, what it resembles."""
    connection.execute(update(documents).filter_by(id=document_id).values(values))


def restart_log(connection: Connection, kb_id: UUID) -> None:
    """Log every live document anew. No index finds its place in the new log, so each starts afresh."""
    connection.execute(delete(document_changes).filter_by(kb_id=kb_id))
    live = select(documents.c.id).filter_by(kb_id=kb_id, status="indexed").order_by("filename")
    for document_id in connection.scalars(live).all():
        knowledge_bases.log_change(connection, kb_id, document_id, "added")
