"""Documents and their original files, from upload to removal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from core import clock
from core.errors import FootnoteError, UnreadableFileError
from core.language.detection import is_foreign
from core.schemas import Document, DocumentStatus
from core.store import chunks, knowledge_bases, versions
from core.store.tables import (
    citations,
    document_changes,
    documents,
    gap_entries,
    interactions,
    links,
    messages,
    originals,
    sources,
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


def receive(
    connection: Connection, kb_id: UUID, filename: str, content: bytes, origin: Origin | None = None
) -> Document:
    """Store an upload as pending. If that name already holds this content, return its document."""
    content_hash = hash_of(content)
    knowledge_bases.lock(connection, kb_id)
    if connection.scalar(select(documents.c.id).filter_by(kb_id=kb_id, filename=filename, kind="answer")):
        raise UnreadableFileError("A taught answer has this name; rename the file.")
    if origin:
        _check_claim(connection, kb_id, filename, origin)
    # What is neither live nor this very content is an attempt that this upload overtakes.
    _delete(
        connection,
        kb_id,
        filename,
        (documents.c.status == "error")
        | ((documents.c.status != "indexed") & (documents.c.content_hash != content_hash)),
    )
    whence = {"source_id": origin.source_id, "url": origin.url} if origin else {}
    same = select(documents).filter_by(kb_id=kb_id, filename=filename, content_hash=content_hash)
    if row := connection.execute(same).first():
        if origin and (row.source_id, row.url) != (origin.source_id, origin.url):
            connection.execute(update(documents).filter_by(id=row.id).values(whence))
        return Document.model_validate(row)
    document = Document(
        id=uuid4(), kb_id=kb_id, filename=filename, status="pending", chunks_count=0, uploaded_at=clock.now()
    )
    connection.execute(insert(documents).values(**document.model_dump(), **whence, content_hash=content_hash))
    connection.execute(insert(originals).values(document_id=document.id, content=content))
    return document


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
        .where(log.kb_id == kb_id, log.revision > revision, log.action == "added")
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


def publish(
    connection: Connection, document: Document, chunks_count: int, page_count: int | None, kind: Kind
) -> None:
    """Make the document searchable and retire its earlier version, in one step."""
    knowledge_bases.lock(connection, document.kb_id)
    if not mark_processing(connection, document.id):
        return
    # An interrupted attempt by another release may have cut the document into more chunks.
    chunks.drop_from(connection, document.id, chunks_count)
    _delete(connection, document.kb_id, document.filename, documents.c.status == "indexed")
    connection.execute(
        update(documents)
        .filter_by(id=document.id)
        .values(status="indexed", chunks_count=chunks_count, page_count=page_count, kind=kind)
    )
    knowledge_bases.log_change(connection, document.kb_id, document.id, "added")


def describe(
    connection: Connection, document_id: UUID, written_on: str | None, languages: Sequence[str]
) -> None:
    described = {"written_on": written_on, "language": ",".join(languages) or None}
    connection.execute(update(documents).filter_by(id=document_id).values(described))


def restart_log(connection: Connection, kb_id: UUID) -> None:
    """Log every live document anew. No index finds its place in the new log, so each starts afresh."""
    connection.execute(delete(document_changes).filter_by(kb_id=kb_id))
    live = select(documents.c.id).filter_by(kb_id=kb_id, status="indexed").order_by("filename")
    for document_id in connection.scalars(live).all():
        knowledge_bases.log_change(connection, kb_id, document_id, "added")


def remove(connection: Connection, kb_id: UUID, filename: str) -> bool:
    """Delete every version of a document, or all of a zip's, and blank what stored citations quote."""
    knowledge_bases.lock(connection, kb_id)
    found = versions.under_name(connection, kb_id, filename, members=filename.lower().endswith(".zip"))
    for name in {version.filename for version in found}:
        _remove(connection, kb_id, name)
    return bool(found)


def remove_own(connection: Connection, kb_id: UUID, filename: str, source_id: UUID | None) -> bool:
    """Remove only the versions that came from this source (None: that were uploaded)."""
    knowledge_bases.lock(connection, kb_id)
    return _remove(connection, kb_id, filename, documents.c.source_id == source_id)


def _check_claim(connection: Connection, kb_id: UUID, filename: str, origin: Origin) -> None:
    if not connection.scalar(select(exists().where(sources.c.id == origin.source_id))):
        raise FootnoteError("The source was removed while it was being read.")
    allowed = {origin.source_id, None} if origin.replaces_upload else {origin.source_id}
    stored = versions.under_name(connection, kb_id, filename)
    if any(version.source_id not in allowed and version.status != "error" for version in stored):
        raise UnreadableFileError("A document from elsewhere has this name; rename or remove one of them.")


def _remove(connection: Connection, kb_id: UUID, filename: str, *conditions: ColumnElement[bool]) -> bool:
    if not _delete(connection, kb_id, filename, *conditions):
        return False
    in_this_kb = exists().where(
        messages.c.id == citations.c.message_id,
        interactions.c.id == messages.c.interaction_id,
        interactions.c.kb_id == kb_id,
    )
    connection.execute(
        update(citations).where(citations.c.source_document == filename, in_this_kb).values(excerpt="")
    )
    connection.execute(delete(links).filter_by(kb_id=kb_id, filename=filename))
    # The gaps that it closed are open again.
    asked_here = exists().where(
        interactions.c.id == gap_entries.c.interaction_id, interactions.c.kb_id == kb_id
    )
    connection.execute(delete(gap_entries).where(gap_entries.c.closed_by == filename, asked_here))
    return True


def _delete(connection: Connection, kb_id: UUID, filename: str, *conditions: ColumnElement[bool]) -> int:
    deleted = connection.execute(
        delete(documents)
        .where(documents.c.kb_id == kb_id, documents.c.filename == filename, *conditions)
        .returning(documents.c.id, documents.c.status)
    ).all()
    for document_id, status in deleted:
        if status == "indexed":
            knowledge_bases.log_change(connection, kb_id, document_id, "removed")
    return len(deleted)
