"""What a knowledge base's documents and their sections are called, and where each starts and ends."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, select

from core.store.tables import chunks, documents


class Opening(NamedTuple):
    document_id: UUID
    filename: str
    chunk_count: int
    headings: Sequence[str]  # of its first chunk
    content: str


class Run(NamedTuple):
    """The chunks under one heading, with those of its subsections."""

    document_id: UUID
    headings: tuple[str, ...]
    first: int
    last: int


def openings(connection: Connection, kb_ids: Sequence[UUID]) -> list[Opening]:
    about = documents.c["id", "filename", "chunks_count"]
    first = select(*about, *chunks.c["headings", "content"]).join_from(documents, chunks)
    return [Opening(*row) for row in connection.execute(first.where(_live(kb_ids), chunks.c.position == 0))]


def runs(connection: Connection, kb_ids: Sequence[UUID]) -> list[Run]:
    placed = select(*chunks.c["document_id", "position", "headings"]).join(documents).where(_live(kb_ids))
    rows = connection.execute(placed.order_by(chunks.c.document_id, chunks.c.position)).all()
    found = []
    for depth in range(1, max((len(row.headings) for row in rows), default=0) + 1):
        for (document_id, path), run in groupby(rows, lambda row: (row[0], row.headings[:depth])):  # noqa: B023
            if len(path) == depth:
                positions = [row.position for row in run]
                found.append(Run(document_id, tuple(path), positions[0], positions[-1]))
    return found


def _live(kb_ids: Sequence[UUID]) -> ColumnElement[bool]:
    return documents.c.kb_id.in_(kb_ids) & (documents.c.status == "indexed") & (documents.c.kind != "answer")
