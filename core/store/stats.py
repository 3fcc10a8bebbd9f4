"""Counts for one knowledge base."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection, func, select

from core.store.tables import documents, interactions


@dataclass(frozen=True, slots=True)
class KbStats:
    documents: int
    passages: int
    questions: int
    answered: int
    unknown: int


def of_kb(connection: Connection, kb_id: UUID) -> KbStats:
    document_count, passages = connection.execute(
        select(func.count(), func.sum(documents.c.chunks_count)).where(
            documents.c.kb_id == kb_id, documents.c.status == "indexed", documents.c.kind != "answer"
        )
    ).one()
    by_status = select(interactions.c.status, func.count()).where(interactions.c.kb_id == kb_id)
    asked = dict(connection.execute(by_status.group_by("status")).all())
    return KbStats(
        document_count, passages or 0, sum(asked.values()), asked.get("answered", 0), asked.get("unknown", 0)
    )
