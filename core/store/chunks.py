"""Chunks and their vectors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, Exists, Row, Select, bindparam, delete, exists, insert, select

from core import clock
from core.language.detection import ENGLISH, UNDETERMINED, languages_of
from core.passages import Chunk, Passage
from core.store import knowledge_bases
from core.store.database import upsert
from core.store.tables import chunk_vectors, chunks, documents

HAS_FOREIGN_TEXT = documents.c.language.not_in([ENGLISH, UNDETERMINED]) & documents.c.language.is_not(None)


@dataclass(frozen=True, slots=True)
class Embedded:
    """A passage that is ready to be stored."""

    passage: Passage
    vector: Sequence[float]
    token_count: int


def replace_from(
    connection: Connection, document_id: UUID, position: int, batch: Sequence[Embedded], model: str
) -> None:
    """Store a document's chunks from `position` on, in place of any that an earlier attempt left."""
    ids = [uuid4() for _ in batch]
    in_batch = chunks.c.position.between(position, position + len(batch) - 1)
    connection.execute(delete(chunks).where(chunks.c.document_id == document_id, in_batch))
    connection.execute(
        insert(chunks).values(document_id=document_id, created_at=clock.now()),
        [
            {
                "id": chunk_id,
                "position": position + offset,
                "content": item.passage.content,
                "chapter_id": item.passage.chapter_id,
                "headings": item.passage.headings,
                "section_heading": item.passage.section_heading,
                "anchor": item.passage.anchor,
                "page": item.passage.page,
                "paragraph_index": item.passage.paragraph_index,
                "token_count": item.token_count,
            }
            for offset, (chunk_id, item) in enumerate(zip(ids, batch, strict=True))
        ],
    )
    connection.execute(
        insert(chunk_vectors).values(model=model),
        [{"chunk_id": chunk_id, "embedding": item.vector} for chunk_id, item in zip(ids, batch, strict=True)],
    )


def drop_from(connection: Connection, document_id: UUID, position: int) -> None:
    connection.execute(
        delete(chunks).where(chunks.c.document_id == document_id, chunks.c.position >= position)
    )


def live(connection: Connection, kb_id: UUID, chunk_ids: Iterable[UUID]) -> dict[UUID, Chunk]:
    """Those of the chunks that are, at this moment, in a document that this knowledge base answers from."""
    rows = connection.execute(_with_status(), {"ids": list(chunk_ids)}).all()
    is_own = all(row.kb_id == kb_id for row in rows)
    allowed = [kb_id] if is_own else knowledge_bases.with_wider(connection, kb_id)
    # Filtered here, so that no planner can prefer the knowledge base's index to the chunks' primary key.
    return {row.id: _chunk(row) for row in rows if row.kb_id in allowed and row.status == "indexed"}


def vectors(connection: Connection, chunk_ids: Iterable[UUID], model: str) -> dict[UUID, list[float]]:
    wanted = select(chunk_vectors.c.chunk_id, chunk_vectors.c.embedding).filter_by(model=model)
    return {
        row[0]: row[1] for row in connection.execute(wanted.where(chunk_vectors.c.chunk_id.in_(chunk_ids)))
    }


def with_vectors(
    connection: Connection, document_id: UUID, model: str, start: int, count: int
) -> list[tuple[Chunk, list[float]]]:
    """Up to `count` of a document's chunks, from position `start`."""
    rows = connection.execute(
        _with_vector(model)
        .where(chunks.c.document_id == document_id, chunks.c.position.between(start, start + count - 1))
        .order_by(chunks.c.position)
    )
    return [(_chunk(row), row.embedding) for row in rows]


def of(connection: Connection, document_id: UUID) -> list[Chunk]:
    rows = connection.execute(
        _with_document().where(chunks.c.document_id == document_id).order_by(chunks.c.position)
    )
    return [_chunk(row) for row in rows]


def between(connection: Connection, document_id: UUID, first: int, last: int) -> list[Chunk]:
    inside = (chunks.c.document_id == document_id) & chunks.c.position.between(first, last)
    rows = connection.execute(_with_document().where(inside).order_by(chunks.c.position))
    return [_chunk(row) for row in rows]


def section_of(connection: Connection, chunk: Chunk, reach: int, depth: int | None = None) -> list[Chunk]:
    """The chunks under its heading, in order, as far as `reach` on each side. Empty if it is gone.

    With `depth`, the section is that of an outer heading, with its subsections.
    """
    nearby = chunks.c.position.between(chunk.position - reach, chunk.position + reach)
    rows = connection.execute(
        _with_document().where(chunks.c.document_id == chunk.document_id, nearby).order_by(chunks.c.position)
    )
    runs = (list(run) for _, run in groupby(map(_chunk, rows), lambda found: found.passage.headings[:depth]))
    return next((run for run in runs if run[0].position <= chunk.position <= run[-1].position), [])


def ids_of(connection: Connection, document_id: UUID) -> list[UUID]:
    in_order = select(chunks.c.id).filter_by(document_id=document_id).order_by(chunks.c.position)
    return list(connection.scalars(in_order))


def of_all_versions(connection: Connection, kb_id: UUID, filename: str) -> list[Chunk]:
    rows = connection.execute(
        _with_document().where(documents.c.kb_id == kb_id, documents.c.filename == filename)
    )
    return [_chunk(row) for row in rows]


def by_id(connection: Connection, chunk_ids: Sequence[UUID]) -> list[Chunk]:
    return [_chunk(row) for row in connection.execute(_with_document().where(chunks.c.id.in_(chunk_ids)))]


def embedded(connection: Connection, chunk_ids: Sequence[UUID], model: str) -> dict[UUID, Embedded]:
    """Those of the chunks that have a vector from this model."""
    rows = connection.execute(_with_vector(model).where(chunks.c.id.in_(chunk_ids)))
    return {row.id: Embedded(_chunk(row).passage, row.embedding, row.token_count) for row in rows}


def lacking_vector(connection: Connection, kb_id: UUID, model: str) -> list[UUID]:
    """Chunks of documents that are still being indexed count too."""
    return list(connection.scalars(_ids_in(kb_id).where(~_has_vector(model))))


def foreign_without_vector(connection: Connection, kb_id: UUID, model: str) -> list[UUID]:
    """As `lacking_vector`, but only in documents that have another language than English in them."""
    return list(connection.scalars(_ids_in(kb_id).where(HAS_FOREIGN_TEXT, ~_has_vector(model))))


def foreign_vectors(connection: Connection, kb_id: UUID, model: str) -> dict[UUID, list[float]]:
    rows = connection.execute(
        _ids_in(kb_id)
        .add_columns(chunk_vectors.c.embedding)
        .join(chunk_vectors, chunk_vectors.c.chunk_id == chunks.c.id)
        .where(HAS_FOREIGN_TEXT, documents.c.status == "indexed", chunk_vectors.c.model == model)
    )
    return {row.id: row.embedding for row in rows}


def having_other_vector(connection: Connection, kb_id: UUID, model: str, second: str | None) -> list[UUID]:
    """A vector from `second` doesn't count in a document that has another language than English in it."""
    is_other = chunk_vectors.c.model != model
    if second:
        is_other &= ~(HAS_FOREIGN_TEXT & (chunk_vectors.c.model == second))
    has_other = exists().where(chunk_vectors.c.chunk_id == chunks.c.id, is_other)
    return list(connection.scalars(_ids_in(kb_id).where(has_other)))


def add_vectors(connection: Connection, model: str, vectors: Mapping[UUID, list[float]]) -> None:
    """Beside those of other models. Chunks that were deleted meanwhile are passed over."""
    if remaining := connection.scalars(select(chunks.c.id).where(chunks.c.id.in_(list(vectors)))).all():
        connection.execute(
            upsert(connection, chunk_vectors).values(model=model).on_conflict_do_nothing(),
            [{"chunk_id": chunk_id, "embedding": vectors[chunk_id]} for chunk_id in remaining],
        )


def drop_other_vectors(connection: Connection, chunk_ids: Sequence[UUID], model: str) -> None:
    connection.execute(
        delete(chunk_vectors).where(chunk_vectors.c.chunk_id.in_(chunk_ids), chunk_vectors.c.model != model)
    )


def _ids_in(kb_id: UUID) -> Select[UUID]:
    return select(chunks.c.id).join(documents).where(documents.c.kb_id == kb_id)


def _has_vector(model: str) -> Exists:
    return exists().where(chunk_vectors.c.chunk_id == chunks.c.id, chunk_vectors.c.model == model)


def _with_vector(model: str) -> Select[*tuple[Any, ...]]:
    return (
        _with_document()
        .add_columns(chunk_vectors.c.embedding)
        .join(chunk_vectors, (chunk_vectors.c.chunk_id == chunks.c.id) & (chunk_vectors.c.model == model))
    )


@cache  # Every search runs it, and making a statement takes longer than running it.
def _with_status() -> Select[*tuple[Any, ...]]:
    named = chunks.c.id.in_(bindparam("ids", expanding=True))
    return _with_document().add_columns(documents.c.kb_id, documents.c.status).where(named)


def _with_document() -> Select[*tuple[Any, ...]]:
    about = documents.c["filename", "url", "kind", "written_on", "uploaded_at", "language"]
    return select(chunks, *about).join(documents)


def _chunk(row: Row[*tuple[Any, ...]]) -> Chunk:
    passage = Passage(
        row.content, row.chapter_id, tuple(row.headings), row.page, row.paragraph_index, row.anchor
    )
    return Chunk(
        row.id,
        row.filename,
        row.url,
        passage,
        row.kind == "answer",
        row.document_id,
        row.position,
        row.written_on,
        row.uploaded_at,
        _language(row.language, row.content),
    )


def _language(of_document: str | None, content: str) -> str | None:
    language, *others = (of_document or UNDETERMINED).split(",")
    if others and (own := languages_of([content])[0]) in others:
        return own
    return None if language == UNDETERMINED else language
