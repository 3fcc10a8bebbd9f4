"""Conversations, their messages and their citations."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, cast
from uuid import UUID, uuid4

from sqlalchemy import Connection, case, exists, func, insert, select, text, update

from core import clock
from core.schemas import QueryResponse
from core.settings import Limits
from core.store.database import upsert
from core.store.retraction import ERASED
from core.store.tables import citations, conversations, interactions, messages, question_messages

# Made once, because SQLAlchemy takes longer to copy a table's columns than the query takes.
_asked, _replied = messages.alias("asked"), messages.alias("replied")


@dataclass(frozen=True, slots=True)
class Conversation:
    id: UUID
    kb_id: UUID
    session_id: str
    status: Literal["active", "expired", "archived"]
    message_count: int
    created_at: datetime
    updated_at: datetime

    def has_expired(self, idle: timedelta) -> bool:
        return self.status == "expired" or clock.now() - self.updated_at >= idle


@dataclass(frozen=True, slots=True)
class Turn:
    """An earlier question. `answer` is None unless it was answered from documents that are still there."""

    question: str
    selected_text: str | None
    answer: str | None
    sources: tuple[tuple[UUID, float], ...] = ()  # each cited chunk's id and relevance
    confidence: float = 0


def get(connection: Connection, kb_id: UUID, conversation_id: UUID) -> Conversation | None:
    row = connection.execute(select(conversations).filter_by(id=conversation_id, kb_id=kb_id)).first()
    return Conversation(**row._asdict()) if row else None


def latest(connection: Connection, kb_id: UUID, session_id: str) -> Conversation | None:
    row = connection.execute(
        select(conversations)
        .filter_by(kb_id=kb_id, session_id=session_id)
        .order_by(conversations.c.updated_at.desc())
        .limit(1)
    ).first()
    return Conversation(**row._asdict()) if row else None


def recent_turns(connection: Connection, conversation_id: UUID, count: int) -> list[Turn]:
    """The last turns, oldest first."""
    asked, replied = _asked, _replied
    answer = case(((interactions.c.status == "answered") & (replied.c.content != ERASED), replied.c.content))
    rows = connection.execute(
        select(asked.c.content, asked.c.selected_text, answer, replied.c.id, replied.c.confidence_score)
        .select_from(interactions)
        .join(asked, (asked.c.interaction_id == interactions.c.id) & (asked.c.role == "user"))
        .join(replied, (replied.c.interaction_id == interactions.c.id) & (replied.c.role == "assistant"))
        .where(interactions.c.conversation_id == conversation_id, interactions.c.status != "error")
        .order_by(interactions.c.created_at.desc())
        .limit(count)
    ).all()
    cited = connection.execute(
        select(citations.c.message_id, citations.c.chunk_id, citations.c.relevance_score)
        .where(citations.c.message_id.in_([row.id for row in rows if row[2]]))
        .order_by(citations.c.number)
    ).all()
    return [
        Turn(question, selected, text, tuple((c[1], c[2]) for c in cited if c[0] == id_), confidence or 0)
        for question, selected, text, id_, confidence in reversed(rows)
    ]


def follow_ups(connection: Connection, interaction_ids: Collection[UUID]) -> list[str]:
    """As they were typed, those of these questions that came after another or were about a message."""
    earlier = interactions.alias("earlier")
    follows = exists().where(
        earlier.c.conversation_id == interactions.c.conversation_id,
        earlier.c.created_at < interactions.c.created_at,
    )
    typed = select(messages.c.content).filter_by(role="user").join(interactions)
    wanted = typed.where(
        interactions.c.id.in_(interaction_ids), follows | messages.c.selected_text.is_not(None)
    )
    return list(connection.scalars(wanted))


def advance(connection: Connection, kb_id: UUID, session_id: str, limits: Limits) -> UUID:
    """Count one more exchange in the session's conversation, starting a new one where it has ended."""
    now = clock.now()
    connection.execute(
        update(conversations)
        .filter_by(kb_id=kb_id, session_id=session_id, status="active")
        .where(conversations.c.updated_at <= now - limits.conversation_idle)
        .values(status="expired")
    )
    conversation_id, count = connection.execute(
        upsert(connection, conversations)
        .values(
            id=uuid4(),
            kb_id=kb_id,
            session_id=session_id,
            status="active",
            message_count=2,
            created_at=now,
            updated_at=now,
        )
        .on_conflict_do_update(
            index_elements=["kb_id", "session_id"],
            index_where=text("status = 'active'"),
            set_={"message_count": conversations.c.message_count + 2, "updated_at": now},
        )
        .returning(conversations.c.id, conversations.c.message_count)
    ).one()
    if count >= limits.conversation_messages:
        connection.execute(update(conversations).filter_by(id=conversation_id).values(status="archived"))
    return cast(UUID, conversation_id)


def end(connection: Connection, kb_id: UUID, session_id: str) -> None:
    """Make the session's next question start afresh."""
    if conversation := latest(connection, kb_id, session_id):
        connection.execute(update(conversations).filter_by(id=conversation.id).values(status="expired"))


@dataclass(frozen=True, slots=True)
class Asker:
    """Who asked. From the terminal, nobody in particular."""

    user: str | None = None
    workspace: str | None = None
    private: bool = False
    channel_id: str | None = None
    thread_id: str | None = None
    in_private_channel: bool = False
    message_ids: tuple[str, ...] = ()  # of the chat messages that the question's words came from


@dataclass(frozen=True, slots=True)
class Asked:
    kb_id: UUID
    question: str
    selected_text: str | None
    asker: Asker
    at: datetime
    revision: int = 0
    standalone: str | None = None


def tokens_used(connection: Connection, workspace: str, since: datetime) -> int:
    total = func.sum(interactions.c.prompt_tokens + interactions.c.completion_tokens)
    used = select(total).where(interactions.c.workspace == workspace, interactions.c.created_at >= since)
    return connection.scalar(used) or 0


def record(
    connection: Connection,
    asked: Asked,
    response: QueryResponse,
    prompt_tokens: int = 0,
    completion_tokens: int = 0,
) -> None:
    """Store a question and its response, under the ids that the response carries."""
    connection.execute(
        insert(interactions).values(
            id=response.interaction_id,
            kb_id=asked.kb_id,
            conversation_id=response.conversation_id,
            status=response.status,
            asker=asked.asker.user,
            workspace=asked.asker.workspace,
            private=asked.asker.private,
            channel_id=None if asked.asker.private else asked.asker.channel_id,
            thread_id=None if asked.asker.private else asked.asker.thread_id,
            in_private_channel=asked.asker.in_private_channel,
            standalone=asked.standalone,
            revision=asked.revision,
            prompt_tokens=prompt_tokens,
            completion_tokens=completion_tokens,
            response_time_ms=response.response_time_ms,
            created_at=asked.at,
        )
    )
    for message_id in set(asked.asker.message_ids):
        origin = {"interaction_id": response.interaction_id, "message_id": message_id, "read_at": asked.at}
        connection.execute(insert(question_messages).values(origin))
    message = insert(messages).values(
        conversation_id=response.conversation_id, interaction_id=response.interaction_id
    )
    connection.execute(
        message.values(
            id=uuid4(),
            role="user",
            content=asked.question,
            selected_text=asked.selected_text,
            cached=False,
            degraded_mode=False,
            created_at=asked.at,
        )
    )
    reply_id = uuid4()
    connection.execute(
        message.values(
            id=reply_id,
            role="assistant",
            content=response.answer or response.error,
            confidence_score=response.confidence_score,
            response_time_ms=response.response_time_ms,
            cached=response.cached,
            degraded_mode=response.degraded_mode,
            created_at=clock.now(),
        )
    )
    if sources := response.citations or response.suggestions:
        connection.execute(
            insert(citations).values(message_id=reply_id),
            [{"number": n, **citation.model_dump()} for n, citation in enumerate(sources, 1)],
        )
