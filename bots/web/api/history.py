"""What has been asked: conversations, interactions and their counts."""

import re
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from typing import Annotated, Any
from uuid import UUID

from fastapi import Query
from pydantic import BeforeValidator, ConfigDict, Field

from bots.web.access import Access
from bots.web.asking import own_prefix
from bots.web.errors import not_found
from bots.web.routing import Caller, Wired, keyed_router
from core.schemas import (
    AnswerStatus,
    Conversation,
    ConversationStatus,
    DashboardStats,
    Interaction,
    Origin,
    Page,
    Schema,
    Transcript,
)
from core.store import history, stats

router = keyed_router("history", Access.check_manager)


def _time(text: str) -> datetime:
    """Not pydantic's parser, which would take the year 2026 for a second in 1970."""
    try:
        # The "+" of an offset arrives as a space unless it was escaped.
        time = datetime.fromisoformat(re.sub(r"(T\S+) ", r"\1+", text.upper()))
    except ValueError:
        raise ValueError("Input should be a date or a time, such as 2026-01-31T09:00:00Z") from None
    # Moving a time at either end of the calendar to UTC would overflow.
    year = min(max(time.year, MINYEAR + 1), MAXYEAR - 1)
    return time.replace(year=year, tzinfo=time.tzinfo or UTC).astimezone(UTC)


Time = Annotated[datetime, BeforeValidator(_time)]
Text = Annotated[str, Field(max_length=500)]


class Scope(Schema):
    # A misspelt filter would otherwise give everything, in silence.
    model_config = ConfigDict(extra="forbid")

    knowledge_base_id: UUID | None = None


class _Listing(Scope):
    origin: Origin | None = None
    since: Time | None = None
    until: Time | None = None
    limit: int = Field(50, ge=1, le=200)
    offset: int = Field(0, ge=0, le=1_000_000_000)

    def filters(self) -> dict[str, Any]:
        return self.model_dump(exclude={"knowledge_base_id", "limit", "offset", "session_id"})


class InteractionListing(_Listing):
    status: AnswerStatus | None = None
    vote: history.Vote | None = None
    search: Text | None = None
    conversation_id: UUID | None = None
    asker: Text | None = None
    channel_id: Text | None = None


class ConversationListing(_Listing):
    status: ConversationStatus | None = None
    session_id: Text | None = None


@router.get("/interactions")
def list_interactions(
    wanted: Annotated[InteractionListing, Query()], services: Wired, access: Caller
) -> Page[Interaction]:
    """Newest first."""
    with services.database.read() as connection:
        matching = history.Filter(access.narrowed(connection, wanted.knowledge_base_id), **wanted.filters())
        return history.list_interactions(connection, matching, wanted.limit, wanted.offset)


@router.get("/interactions/{interaction_id}")
def get_interaction(interaction_id: UUID, services: Wired, access: Caller) -> Interaction:
    with services.database.read() as connection:
        if found := history.interaction(connection, access.kb_id, interaction_id):
            return found
    raise not_found("interaction")


@router.get("/conversations")
def list_conversations(
    wanted: Annotated[ConversationListing, Query()], services: Wired, access: Caller
) -> Page[Conversation]:
    """The last active first. `session_id` is one that is listed, or one that this key sent with a query."""
    session_ids = [wanted.session_id, own_prefix(access) + wanted.session_id] if wanted.session_id else []
    idle = services.settings.limits.conversation_idle
    with services.database.read() as connection:
        kb_id = access.narrowed(connection, wanted.knowledge_base_id)
        matching = history.ConversationFilter(kb_id, session_ids=session_ids, **wanted.filters())
        return history.list_conversations(connection, matching, idle, wanted.limit, wanted.offset)


@router.get("/conversations/{conversation_id}")
def get_conversation(conversation_id: UUID, services: Wired, access: Caller) -> Transcript:
    idle = services.settings.limits.conversation_idle
    with services.database.read() as connection:
        if found := history.transcript(connection, access.kb_id, conversation_id, idle):
            return found
    raise not_found("conversation")


@router.get("/stats")
def get_stats(wanted: Annotated[Scope, Query()], services: Wired, access: Caller) -> DashboardStats:
    with services.database.read() as connection:
        return stats.overview(connection, access.narrowed(connection, wanted.knowledge_base_id))
