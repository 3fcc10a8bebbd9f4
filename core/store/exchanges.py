"""Stored questions as a chat's buttons need them, and whether helpers have been called for one."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select, update

from core.jobs import Job
from core.schemas import Citation
from core.store.tables import citations, conversations, interactions, jobs, messages, votes

_asked = interactions.c


@dataclass(frozen=True, slots=True)
class Exchange:
    id: UUID
    kb_id: UUID
    workspace: str
    session_id: str
    thread_id: str | None
    asker: str | None
    private: bool
    in_private_channel: bool | None
    question: str  # of a follow-up: made to stand alone
    selected_text: str | None
    fell_short: bool  # it is unknown, or someone has voted it down
    asked_at: datetime
    handed_off_at: datetime | None

    @property
    def channel_id(self) -> str:
        """From the session, since a private question's own row doesn't say."""
        return self.session_id.split(":")[1]

    @property
    def is_for_asker_alone(self) -> bool:
        """Unlike one in a group message, which is private too."""
        return self.session_id.split(":")[2] == "private"


def get(connection: Connection, interaction_id: UUID) -> Exchange | None:
    """None unless it was asked in a chat. The caller has yet to check whose it is."""
    return next(iter(_found(connection, _asked.id == interaction_id)), None)


def in_thread(
    connection: Connection, kb_id: UUID, workspace: str, channel_id: str, thread_id: str
) -> list[Exchange]:
    """The public ones, oldest first."""
    here = (_asked.channel_id == channel_id, _asked.thread_id == thread_id)
    return _found(connection, _asked.kb_id == kb_id, _asked.workspace == workspace, *here)


def passed_on_to(
    connection: Connection, kb_id: UUID, workspace: str, channel_id: str, thread_id: str | None
) -> list[Exchange]:
    """Those that helpers were called to this thread for; without one, to anywhere in the channel."""
    channel = _session(workspace, channel_id, "")
    called_to = _asked.handed_off_to
    there = called_to == channel + thread_id if thread_id else called_to.startswith(channel)
    return _found(connection, _asked.kb_id == kb_id, _asked.workspace == workspace, there)


def sources(connection: Connection, exchange: Exchange) -> list[Citation]:
    """Its citations or, if it is unknown, its suggestions. A removed document's excerpt is empty."""
    rows = connection.execute(
        select(citations)
        .join(messages)
        .where(messages.c.interaction_id == exchange.id)
        .order_by(citations.c.number)
    )
    return [Citation.model_validate(row) for row in rows]


def is_with_helpers(connection: Connection, session_id: str) -> bool:
    return bool(connection.scalar(select(exists().where(_asked.handed_off_to == session_id))))


def claim_hand_off(connection: Connection, exchange: Exchange, at: datetime) -> bool:
    """False if another press has. The time tells a press's own earlier attempt from another press."""
    is_free = _asked.handed_off_at.is_(None) | (_asked.handed_off_at == at)
    to = None if exchange.private else exchange.session_id
    claim = update(interactions).where(_asked.id == exchange.id, is_free)
    return connection.execute(claim.values(handed_off_at=at, handed_off_to=to)).rowcount == 1


def settle_hand_off(connection: Connection, exchange: Exchange, channel_id: str, thread_id: str) -> None:
    to = _session(exchange.workspace, channel_id, thread_id)
    connection.execute(update(interactions).filter_by(id=exchange.id).values(handed_off_to=to))


def release_hand_off(connection: Connection, exchange: Exchange) -> None:
    release = update(interactions).filter_by(id=exchange.id)
    connection.execute(release.values(handed_off_at=None, handed_off_to=None))


def make_way_for(connection: Connection, hand_off: Job) -> None:
    """Drop the row of an earlier try that called nobody, which would make this one count as a repeat."""
    connection.execute(delete(jobs).where(jobs.c.id == hand_off.id, jobs.c.request.is_(None)))


def _session(workspace: str, channel_id: str, thread_id: str) -> str:
    return f"{workspace.partition(':')[0]}:{channel_id}:{thread_id}"


def _found(connection: Connection, *conditions: ColumnElement[bool]) -> list[Exchange]:
    voted_down = exists().where(votes.c.interaction_id == _asked.id, ~votes.c.helpful)
    rows = connection.execute(
        select(
            _asked.id,
            _asked.kb_id,
            _asked.workspace,
            conversations.c.session_id,
            _asked.thread_id,
            _asked.asker,
            _asked.private,
            _asked.in_private_channel,
            func.coalesce(_asked.standalone, messages.c.content).label("question"),
            messages.c.selected_text,
            ((_asked.status == "unknown") | voted_down).label("fell_short"),
            _asked.created_at.label("asked_at"),
            _asked.handed_off_at,
        )
        .select_from(interactions)
        .join(conversations, conversations.c.id == _asked.conversation_id)
        .join(messages, (messages.c.interaction_id == _asked.id) & (messages.c.role == "user"))
        .where(_asked.workspace.is_not(None), *conditions)
        .order_by(_asked.created_at)
    )
    return [Exchange(**row._asdict()) for row in rows]
