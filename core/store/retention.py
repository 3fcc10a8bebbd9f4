"""Letting go of what people asked: with age, or on request."""

from datetime import datetime

from sqlalchemy import Connection, delete, exists, select, update

from core.store import cache
from core.store.tables import conversations, interactions, jobs


def expire_conversations(connection: Connection, idle_since: datetime) -> None:
    idle = update(conversations).where(
        conversations.c.status == "active", conversations.c.updated_at <= idle_since
    )
    connection.execute(idle.values(status="expired"))


def delete_before(connection: Connection, time: datetime) -> None:
    """Conversations go with their messages and citations."""
    connection.execute(delete(conversations).where(conversations.c.updated_at < time))
    connection.execute(delete(jobs).where(jobs.c.created_at < time, jobs.c.request.is_(None)))


def forget(connection: Connection, user: str) -> int:
    """Erase a user's questions and the replies to them, and return how many there were."""
    erased = connection.execute(
        delete(interactions)
        .filter_by(asker=user)
        .returning(interactions.c.kb_id, interactions.c.conversation_id)
    ).all()
    # The cache holds questions without their askers, so all of a knowledge base's entries go.
    for kb_id in {row.kb_id for row in erased}:
        cache.retire(connection, kb_id)
    # A private conversation's session id names its user.
    is_empty = ~exists(select(interactions.c.id).where(interactions.c.conversation_id == conversations.c.id))
    for conversation_id in {row.conversation_id for row in erased}:
        connection.execute(delete(conversations).where(conversations.c.id == conversation_id, is_empty))
    connection.execute(delete(jobs).where(jobs.c.asker == user, jobs.c.kind.in_(["question", "say"])))
    return len(erased)
