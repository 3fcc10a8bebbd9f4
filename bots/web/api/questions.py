"""What every key may do: ask, and say whether the answer helped."""

from typing import Annotated
from uuid import UUID

from fastapi import Request
from pydantic import Field, StrictBool

from bots.web import asking
from bots.web.routing import BODY_FAILURES, Caller, Wired, keyed_router
from core.schemas import QueryRequest, QueryResponse, Schema

router = keyed_router("questions", is_counted=True)


class FeedbackRequest(Schema):
    helpful: StrictBool
    user_id: Annotated[str, Field(max_length=asking.ID_CHARS)] | None = None


class Feedback(Schema):
    interaction_id: UUID
    helpful: bool


@router.post("/query", responses=BODY_FAILURES)
async def query(body: QueryRequest, services: Wired, access: Caller, request: Request) -> QueryResponse:
    """`unknown` is a 200 too. The same `session_id`, or a `conversation_id`, continues a conversation."""
    return (await asking.ask(services, access, body, request)).response


@router.post("/interactions/{interaction_id}/feedback", responses=BODY_FAILURES)
def give_feedback(interaction_id: UUID, body: FeedbackRequest, services: Wired, access: Caller) -> Feedback:
    """A key has one changeable vote on an answer for each `user_id`."""
    asking.vote(services, access, interaction_id, helpful=body.helpful, user=body.user_id or "")
    return Feedback(interaction_id=interaction_id, helpful=body.helpful)
