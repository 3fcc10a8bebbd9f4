"""Making a document live in place of its earlier version, and taking one away for good."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, select, update

from core.schemas import Document
from core.store import chunks, documents, knowledge_bases, links, replaced, retraction, tables, versions
from core.store.documents import Kind
from core.store.tables import citations, gap_entries, interactions

_document = tables.documents.c


def publish(
    connection: Connection, document: Document, chunks_count: int, page_count: int | None, kind: Kind
) -> None:
    """Make the document searchable and retire its earlier version, in one step."""
    kb_id = document.kb_id
    knowledge_bases.lock(connection, kb_id)
    if not documents.mark_processing(connection, document.id):
        return
    # An interrupted attempt by another release may have cut the document into more chunks.
    chunks.drop_from(connection, document.id, chunks_count)
    earlier = _live(connection, kb_id, document.filename)
    counts = {"chunks_count": chunks_count, "page_count": page_count}
    _set(connection, document.id, status="indexed", kind=kind, replaces=None, **counts)
    if earlier:
        _succeed(connection, document, earlier)
    replaced.erase_copies_of(connection, kb_id, document.filename, document.id)
    knowledge_bases.log_change(connection, kb_id, document.id, "added")


def supersede(connection: Connection, document: Document, earlier_name: str, name: str) -> bool:
    """Have one live document take another's place, under `name`. False if either is gone."""
    kb_id = document.kb_id
    knowledge_bases.lock(connection, kb_id)
    own, earlier = _live(connection, kb_id, document.filename), _live(connection, kb_id, earlier_name)
    if not (own and earlier and own.id == document.id):
        return False
    knowledge_bases.log_change(connection, kb_id, document.id, "changed")
    for row in (own, earlier):
        if row.filename != name:
            _rename(connection, row, name)
    _set(connection, document.id, resembles=None)
    _succeed(connection, document.model_copy(update={"filename": name}), earlier)
    return True


def replace_passages(
    connection: Connection,
    document: Document,
    passages: Sequence[chunks.Embedded],
    model: str,
    *,
    omits: bool,
) -> None:
    """Those of a live document that has been read again. The caller holds the knowledge base's lock."""
    knowledge_bases.log_change(connection, document.kb_id, document.id, "changed")
    old = chunks.of(connection, document.id)
    chunks.drop_from(connection, document.id, 0)
    chunks.replace_from(connection, document.id, 0, passages, model)
    _set(connection, document.id, chunks_count=len(passages))
    new = chunks.of(connection, document.id)
    retraction.follow_rereading(connection, document.filename, old, new, omits=omits)
    _follow_links(connection, document.kb_id)


def withhold(connection: Connection, document: Document, error: str) -> None:
    """Stop answering from a live document that would be refused today."""
    replaced.keep(connection, document.id)
    connection.execute(delete(tables.originals).filter_by(document_id=document.id))
    knowledge_bases.log_change(connection, document.kb_id, document.id, "removed")
    chunks.drop_from(connection, document.id, 0)
    _set(connection, document.id, status="error", error=error, chunks_count=0)
    _forget(connection, document.kb_id, document.filename)


def cancel(connection: Connection, document: Document) -> bool:
    """Drop an upload that has failed or is unfinished, and nothing else. False if it is live or gone."""
    knowledge_bases.lock(connection, document.kb_id)
    attempt = delete(tables.documents).where(_document.id == document.id, _document.status != "indexed")
    if not connection.execute(attempt).rowcount:
        return False
    # The file of one that was withheld when it was read again.
    connection.execute(delete(tables.replaced_versions).filter_by(id=document.id))
    return True


def remove(
    connection: Connection, kb_id: UUID, filename: str, *, is_zip: bool = False, keeps_uploads: bool = False
) -> bool:
    """Erase a document, or all of a zip's, with its earlier versions and whatever quotes it."""
    knowledge_bases.lock(connection, kb_id)
    members = is_zip or filename.lower().endswith(".zip")
    names = {
        version.filename for version in versions.under_name(connection, kb_id, filename, members=members)
    }
    # A file that has yet to be compared with its namesake may be someone else's.
    is_ours: ColumnElement[bool] = ~_document.undecided | (_document.status == "error")
    if keeps_uploads:
        is_ours = _document.status.in_(["indexed", "error"])
    removed = [name for name in sorted(names) if _remove(connection, kb_id, name, is_ours)]
    return bool(replaced.erase_named(connection, kb_id, filename, members=members) or removed)


def remove_own(connection: Connection, kb_id: UUID, filename: str, source_id: UUID | None) -> bool:
    """Erase only the versions that came from this source (None: that were uploaded)."""
    knowledge_bases.lock(connection, kb_id)
    is_removed = _remove(connection, kb_id, filename, _document.source_id == source_id)
    if is_removed and not _live(connection, kb_id, filename):
        replaced.erase_named(connection, kb_id, filename)
    return is_removed


def retire(connection: Connection, kb_id: UUID, filename: str) -> None:
    """Stop answering from a document that its zip's new version lacks. It can be restored."""
    knowledge_bases.lock(connection, kb_id)
    if live := _live(connection, kb_id, filename):
        replaced.keep(connection, live.id)
    _remove(connection, kb_id, filename)


def live_names(connection: Connection, kb_id: UUID) -> list[str]:
    """Of the files and the taught answers."""
    return list(connection.scalars(select(_document.filename).filter_by(kb_id=kb_id, status="indexed")))


def _succeed(connection: Connection, document: Document, earlier: Row[*tuple[Any, ...]]) -> None:
    kb_id, name = document.kb_id, document.filename
    # First, because it locks out the answers that are being stored.
    knowledge_bases.log_change(connection, kb_id, earlier.id, "removed")
    replaced.keep(connection, earlier.id)
    old = chunks.of(connection, earlier.id) if retraction.is_cited(connection, name) else []
    connection.execute(delete(tables.documents).filter_by(id=earlier.id))
    if old:
        retraction.follow(connection, name, old, chunks.of(connection, document.id))
    _follow_links(connection, kb_id)
    own = connection.execute(select(tables.documents).filter_by(id=document.id)).one()
    inherited = {"replaces": earlier.id, "given_name": own.given_name or earlier.given_name}
    if own.source_id is None:
        inherited["path"] = own.path or earlier.path
        inherited["stands_in_for"] = earlier.source_id or earlier.stands_in_for
        inherited["source_hash"] = earlier.content_hash if earlier.source_id else earlier.source_hash
    _set(connection, document.id, **inherited)


def _remove(connection: Connection, kb_id: UUID, filename: str, *conditions: ColumnElement[bool]) -> bool:
    named = delete(tables.documents).filter_by(kb_id=kb_id, filename=filename).where(*conditions)
    deleted = connection.execute(named.returning(_document.id, _document.status)).all()
    for row in deleted:
        if row.status == "indexed":
            knowledge_bases.log_change(connection, kb_id, row.id, "removed")
            _forget(connection, kb_id, filename)
    return bool(deleted)


def _forget(connection: Connection, kb_id: UUID, filename: str) -> None:
    """What quotes it and links to it goes, and the gaps that it closed are open again."""
    retraction.erase_all(connection, filename)
    _follow_links(connection, kb_id)
    connection.execute(delete(gap_entries).where(*closed_by(connection, kb_id, filename)))
    alike = update(tables.documents).filter_by(kb_id=kb_id, resembles=filename)
    connection.execute(alike.values(resembles=None))


def _rename(connection: Connection, row: Row[*tuple[Any, ...]], name: str) -> None:
    chunk = tables.chunks.c
    its_chunks = select(chunk.id).filter_by(document_id=row.id)
    connection.execute(
        update(citations).where(citations.c.chunk_id.in_(its_chunks)).values(source_document=name)
    )
    studied = update(tables.study_items).where(tables.study_items.c.chunk_id.in_(its_chunks))
    connection.execute(studied.values(source_document=name))
    linked = update(tables.links).where(tables.links.c.last_chunk_id.in_(its_chunks))
    connection.execute(linked.values(filename=name))
    closed = update(gap_entries).where(*closed_by(connection, row.kb_id, row.filename))
    connection.execute(closed.values(closed_by=name))
    untitled = update(tables.chunks).filter_by(
        document_id=row.id, chapter_id=PurePosixPath(row.filename).stem
    )
    connection.execute(untitled.values(chapter_id=PurePosixPath(name).stem))
    replaced.rename(connection, row.kb_id, row.filename, name)
    _set(connection, row.id, filename=name)


def _follow_links(connection: Connection, kb_id: UUID) -> None:
    for searcher_id in knowledge_bases.with_narrower(connection, kb_id):
        for link_id in links.outdated(connection, searcher_id):
            links.follow(connection, searcher_id, link_id)


def closed_by(connection: Connection, kb_id: UUID, filename: str) -> list[ColumnElement[bool]]:
    asked_here = exists().where(
        interactions.c.id == gap_entries.c.interaction_id,
        interactions.c.kb_id.in_(knowledge_bases.with_narrower(connection, kb_id)),
    )
    return [gap_entries.c.closed_by == filename, asked_here]


def _live(connection: Connection, kb_id: UUID, filename: str) -> Row[*tuple[Any, ...]] | None:
    named = select(tables.documents).filter_by(kb_id=kb_id, filename=filename, status="indexed")
    return connection.execute(named).first()


def _set(connection: Connection, document_id: UUID, **values: object) -> None:
    connection.execute(update(tables.documents).filter_by(id=document_id).values(values))
