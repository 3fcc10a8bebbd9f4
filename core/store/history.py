"""Reading what was asked. This is where private questions lose their words and every trace of who asked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Select, case, exists, func, select

from core import clock
from core.language.text import clean
from core.schemas import (
    AnswerStatus,
    Citation,
    Conversation,
    ConversationStatus,
    Interaction,
    Message,
    Origin,
    Page,
    Transcript,
)
from core.store.containing import contains
from core.store.privacy import IS_PRIVATE, WITHHELD, is_readable
from core.store.tables import citations, conversations, interactions, messages, votes

Vote = Literal["helpful", "not_helpful"]

_asked, _replied, _sibling = messages.alias("asked"), messages.alias("replied"), interactions.alias("sibling")
_ORIGIN = case(
    *((conversations.c.session_id.startswith(f"{name}:"), name) for name in ("slack", "discord", "web")),
    else_="terminal",
)
# A private conversation's session id names its user, or their DM.
_IS_PRIVATE = exists().where(
    _sibling.c.conversation_id == conversations.c.id, _sibling.c.private | _sibling.c.in_private_channel
)
# Filters compare with these same expressions, so they can't find what a listing would not show.
_SESSION_ID = case((~_IS_PRIVATE, conversations.c.session_id))
_ASKER = case((~IS_PRIVATE, interactions.c.asker))
_CHANNEL_ID = case((~IS_PRIVATE, interactions.c.channel_id))
_IS_READABLE = is_readable()


@dataclass(frozen=True, slots=True)
class Filter:
    """Which interactions are wanted. None leaves a thing open."""

    kb_id: UUID | None = None
    status: AnswerStatus | None = None
    origin: Origin | None = None
    vote: Vote | None = None  # it has at least one such vote
    search: str | None = None  # a part of the question
    conversation_id: UUID | None = None
    asker: str | None = None
    channel_id: str | None = None
    since: datetime | None = None
    until: datetime | None = None  # exclusive


@dataclass(frozen=True, slots=True)
class ConversationFilter:
    """`since` and `until` are of the last message."""

    kb_id: UUID | None = None
    status: ConversationStatus | None = None
    origin: Origin | None = None
    session_ids: Sequence[str] = ()  # any of them
    since: datetime | None = None
    until: datetime | None = None


def list_interactions(
    connection: Connection, wanted: Filter, limit: int, offset: int = 0
) -> Page[Interaction]:
    """Newest first."""
    conditions = _equal(
        (interactions.c.kb_id, wanted.kb_id),
        (interactions.c.status, wanted.status),
        (interactions.c.conversation_id, wanted.conversation_id),
        (_ORIGIN, wanted.origin),
        (_ASKER, wanted.asker),
        (_CHANNEL_ID, wanted.channel_id),
    ) + _between(interactions.c.created_at, wanted.since, wanted.until)
    if wanted.vote:
        conditions.append(_vote_count(helpful=wanted.vote == "helpful") > 0)
    if wanted.search:
        question = contains(messages.c.content, wanted.search)
        conditions.append(_IS_READABLE)
        conditions.append(
            exists().where(
                messages.c.interaction_id == interactions.c.id, messages.c.role == "user", question
            )
        )
    # The page is chosen first, so that only its rows are joined to their messages and votes.
    matching = select(interactions.c.id).join(conversations).where(*conditions)
    newest = (
        matching.order_by(interactions.c.created_at.desc(), interactions.c.id).limit(limit).offset(offset)
    )
    items = _interactions(connection, interactions.c.id.in_(connection.scalars(newest).all()))
    return Page[Interaction](items=items, total=_count(connection, matching), limit=limit, offset=offset)


def interaction(connection: Connection, kb_id: UUID | None, interaction_id: UUID) -> Interaction | None:
    found = _interactions(
        connection, interactions.c.id == interaction_id, *_equal((interactions.c.kb_id, kb_id))
    )
    return found[0] if found else None


def list_conversations(
    connection: Connection, wanted: ConversationFilter, idle: timedelta, limit: int, offset: int = 0
) -> Page[Conversation]:
    """The last active first. `idle` is the time after which one counts as expired."""
    matching = _conversations(idle).where(
        *_equal(
            (conversations.c.kb_id, wanted.kb_id),
            (_status(idle), wanted.status),
            (_ORIGIN, wanted.origin),
        ),
        *_between(conversations.c.updated_at, wanted.since, wanted.until),
    )
    if wanted.session_ids:
        matching = matching.where(_SESSION_ID.in_([clean(each) for each in wanted.session_ids]))
    newest = (
        matching.order_by(conversations.c.updated_at.desc(), conversations.c.id).limit(limit).offset(offset)
    )
    items = [Conversation.model_validate(row) for row in connection.execute(newest)]
    return Page[Conversation](items=items, total=_count(connection, matching), limit=limit, offset=offset)


def transcript(
    connection: Connection, kb_id: UUID | None, conversation_id: UUID, idle: timedelta
) -> Transcript | None:
    this = _equal((conversations.c.id, conversation_id), (conversations.c.kb_id, kb_id))
    if (conversation := connection.execute(_conversations(idle).where(*this)).first()) is None:
        return None
    rows = connection.execute(
        select(messages, interactions.c.status, IS_PRIVATE.label("private"), _IS_READABLE.label("readable"))
        .join(interactions, interactions.c.id == messages.c.interaction_id)
        .where(messages.c.conversation_id == conversation_id)
        # Each reply follows its question, also where two exchanges overlapped in time.
        .order_by(interactions.c.created_at, interactions.c.id, messages.c.role.desc())
    ).all()
    cited = _citations(connection, [row.id for row in rows if row.readable])
    said = []
    for row in rows:
        fields = row._asdict() | _sources(row.status, cited[row.id])
        # An asker lets admins read the question, not the message that it was about.
        fields |= {"selected_text": None} if row.private else {}
        said.append(Message(**fields if row.readable else fields | {"content": WITHHELD}))
    return Transcript(**conversation._asdict(), messages=said)


def _interactions(connection: Connection, *conditions: ColumnElement[bool]) -> list[Interaction]:
    rows = connection.execute(
        select(
            *interactions.c["id", "kb_id", "conversation_id", "status", "created_at"],
            IS_PRIVATE.label("private"),
            (~_IS_READABLE).label("withheld"),
            *_replied.c["confidence_score", "response_time_ms", "cached", "degraded_mode"],
            _replied.c.id.label("reply_id"),
            case((_IS_READABLE, _asked.c.content), else_=WITHHELD).label("question"),
            case((_IS_READABLE & (interactions.c.status != "error"), _replied.c.content)).label("answer"),
            _ORIGIN.label("origin"),
            _ASKER.label("asker"),
            _CHANNEL_ID.label("channel_id"),
            _SESSION_ID.label("session_id"),
            _vote_count(helpful=True).label("helpful_count"),
            _vote_count(helpful=False).label("not_helpful_count"),
        )
        .join_from(interactions, conversations)
        .join(_asked, (_asked.c.interaction_id == interactions.c.id) & (_asked.c.role == "user"))
        .join(_replied, (_replied.c.interaction_id == interactions.c.id) & (_replied.c.role == "assistant"))
        .where(*conditions)
        .order_by(interactions.c.created_at.desc(), interactions.c.id)
    ).all()
    cited = _citations(connection, [row.reply_id for row in rows if not row.withheld])
    return [Interaction(**row._asdict(), **_sources(row.status, cited[row.reply_id])) for row in rows]


def _conversations(idle: timedelta) -> Select[*tuple[Any, ...]]:
    return select(
        *conversations.c["id", "kb_id", "message_count", "created_at", "updated_at"],
        _status(idle).label("status"),
        _ORIGIN.label("origin"),
        _IS_PRIVATE.label("private"),
        _SESSION_ID.label("session_id"),
    )


def _status(idle: timedelta) -> ColumnElement[str]:
    """The stored status is brought up to date only now and then."""
    lapsed = (conversations.c.status == "active") & (conversations.c.updated_at <= clock.now() - idle)
    return case((lapsed, "expired"), else_=conversations.c.status)


def _vote_count(*, helpful: bool) -> ColumnElement[int]:
    cast = select(func.count()).where(votes.c.interaction_id == interactions.c.id, votes.c.helpful == helpful)
    return cast.correlate(interactions).scalar_subquery()


def _citations(connection: Connection, message_ids: list[UUID]) -> dict[UUID, list[Citation]]:
    cited = defaultdict(list)
    wanted = select(citations).where(citations.c.message_id.in_(message_ids)).order_by(citations.c.number)
    for row in connection.execute(wanted):
        cited[row.message_id].append(Citation.model_validate(row))
    return cited


def _sources(status: AnswerStatus, stored: list[Citation]) -> dict[str, Any]:
    is_unknown = status == "unknown"
    return {"citations": [] if is_unknown else stored, "suggestions": stored if is_unknown else []}


def _equal(*pairs: tuple[ColumnElement[Any], str | UUID | None]) -> list[ColumnElement[bool]]:
    return [
        column == (clean(value) if isinstance(value, str) else value)
        for column, value in pairs
        if value is not None
    ]


def _between(
    column: ColumnElement[datetime], since: datetime | None, until: datetime | None
) -> list[ColumnElement[bool]]:
    return [*([column >= since] if since else []), *([column < until] if until else [])]


def _count(connection: Connection, matching: Select[*tuple[Any, ...]]) -> int:
    return connection.scalar(select(func.count()).select_from(matching.subquery())) or 0
