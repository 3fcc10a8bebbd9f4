"""Helpful or not: one vote for each person and answer."""

from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, case, func, select

from core import clock
from core.store.database import upsert
from core.store.tables import interactions, votes


class Votes(NamedTuple):
    helpful: int = 0
    unhelpful: int = 0


def cast(connection: Connection, kb_id: UUID, interaction_id: UUID, voter: str, helpful: bool) -> bool:
    """Replace the voter's earlier vote. False if the knowledge base has no such interaction."""
    # The lock keeps it from being erased between the two statements.
    target = select(interactions.c.id).filter_by(id=interaction_id, kb_id=kb_id)
    if connection.scalar(target.with_for_update(read=True, key_share=True)) is None:
        return False
    vote = {"helpful": helpful, "created_at": clock.now()}
    row = upsert(connection, votes).values(interaction_id=interaction_id, voter=voter, **vote)
    connection.execute(row.on_conflict_do_update(index_elements=["interaction_id", "voter"], set_=vote))
    return True


def counts(connection: Connection, interaction_ids: Iterable[UUID]) -> dict[UUID, Votes]:
    """Those without a vote are left out."""
    rows = connection.execute(
        select(votes.c.interaction_id, func.count(case((votes.c.helpful, 1))), func.count())
        .where(votes.c.interaction_id.in_(list(interaction_ids)))
        .group_by(votes.c.interaction_id)
    )
    return {interaction_id: Votes(helpful, total - helpful) for interaction_id, helpful, total in rows}
