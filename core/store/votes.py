"""Helpful or not: one vote for each person and answer."""

from uuid import UUID

from sqlalchemy import Connection, select

from core import clock
from core.store.database import upsert
from core.store.tables import interactions, votes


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
