"""Counts for one knowledge base, or for all."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection, func, select

from core.schemas import DashboardStats
from core.store.tables import documents, interactions, knowledge_bases


@dataclass(frozen=True, slots=True)
class KbStats:
    documents: int
    passages: int
    questions: int
    answered: int
    unknown: int


def of_kb(connection: Connection, kb_id: UUID | None) -> KbStats:
    """With None, of all together."""
    only = {"kb_id": kb_id} if kb_id else {}
    document_count, passages = connection.execute(
        select(func.count(), func.sum(documents.c.chunks_count))
        .select_from(documents)
        .filter_by(status="indexed", **only)
        .where(documents.c.kind != "answer")
    ).one()
    by_status = select(interactions.c.status, func.count()).select_from(interactions).filter_by(**only)
    asked = dict(connection.execute(by_status.group_by("status")).all())
    return KbStats(
        document_count, passages or 0, sum(asked.values()), asked.get("answered", 0), asked.get("unknown", 0)
    )


def overview(connection: Connection, kb_id: UUID | None) -> DashboardStats:
    counts = of_kb(connection, kb_id)
    return DashboardStats(
        total_interactions=counts.questions,
        answered_count=counts.answered,
        unknown_count=counts.unknown,
        knowledge_base_count=1 if kb_id else connection.scalar(select(func.count(knowledge_bases.c.id))) or 0,
        document_count=counts.documents,
    )
