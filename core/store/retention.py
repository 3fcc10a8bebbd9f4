"""Letting go of what people asked: with age, or on request."""

from collections import Counter
from datetime import datetime

from sqlalchemy import Connection, case, delete, exists, update

from core.store import links, quizzes, study_items, tables
from core.store.tables import conversations, interactions, jobs, response_cache, votes


def expire_conversations(connection: Connection, idle_since: datetime) -> None:
    idle = update(conversations).where(
        conversations.c.status == "active", conversations.c.updated_at <= idle_since
    )
    connection.execute(idle.values(status="expired"))


def delete_before(connection: Connection, time: datetime) -> None:
    """Conversations go with their messages and citations. A job that is still open stays."""
    connection.execute(delete(conversations).where(conversations.c.updated_at < time))
    quizzes.delete_before(connection, time)
    connection.execute(delete(response_cache).where(response_cache.c.created_at < time))
    connection.execute(delete(jobs).where(jobs.c.created_at < time, jobs.c.request.is_(None)))


def forget(connection: Connection, user: str) -> int | None:
    """Erase a user's votes, questions and the replies. Return how many questions, or None for a stranger."""
    # Jobs first: a worker that is answering has then either stored its answer already, or lost its lease.
    cancelled = _cancel_questions(connection, user)
    had_jobs = _disown_ended_jobs(connection, user)
    links.forget(connection, user)
    erased = Counter(
        connection.scalars(
            delete(interactions).filter_by(asker=user).returning(interactions.c.conversation_id)
        )
    )
    had_votes = connection.execute(delete(votes).filter_by(voter=user)).rowcount > 0
    has_studied = _forget_study(connection, user)
    if not (erased or had_jobs or had_votes or has_studied):
        return None
    is_empty = ~exists().where(interactions.c.conversation_id == conversations.c.id)
    for conversation_id, exchanges in erased.items():
        this = conversations.c.id == conversation_id
        # A private conversation's session id names its user.
        connection.execute(delete(conversations).where(this, is_empty))
        fewer = conversations.c.message_count - 2 * exchanges
        connection.execute(update(conversations).where(this).values(message_count=fewer))
    # Entries don't name their askers, and a question that the bot kept silent on is in no conversation.
    connection.execute(delete(response_cache))
    return erased.total() + cancelled


def _forget_study(connection: Connection, user: str) -> bool:
    platform, _, user_id = user.partition(":")
    digests = tables.weekly_posts.c
    theirs = [
        delete(tables.cards).filter_by(person=user),
        delete(tables.offers).filter_by(helper=user),
        delete(tables.direct_choices).filter_by(person=user),
        delete(tables.weekly_posts).where(
            digests.person == user_id, digests.workspace.startswith(f"{platform}:")
        ),
    ]
    found = [quizzes.forget(connection, user), *(connection.execute(rows).rowcount > 0 for rows in theirs)]
    study_items.delete_unused(connection)
    return any(found)


def _cancel_questions(connection: Connection, user: str) -> int:
    """Return how many had no stored answer yet. Uploads go on: they are the knowledge base's."""
    is_open = (jobs.c.asker == user) & jobs.c.request.is_not(None)
    cancel = update(jobs).values(state="ignored", request=None, outcome=None, lease=None)
    unanswered = connection.execute(cancel.where(is_open).filter_by(kind="question", state="queued")).rowcount
    connection.execute(cancel.where(is_open, jobs.c.kind.in_(["question", "say"])))
    return unanswered


def _disown_ended_jobs(connection: Connection, user: str) -> bool:
    """The rows stay: without them, a message that is delivered again would be answered and stored again."""
    thread = case((jobs.c.thread.contains(":private:"), ""), else_=jobs.c.thread)
    ended = update(jobs).where(jobs.c.asker == user, jobs.c.request.is_(None))
    return connection.execute(ended.values(asker="", thread=thread, error=None)).rowcount > 0
