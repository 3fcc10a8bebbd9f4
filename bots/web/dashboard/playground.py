"""A conversation with the bot."""

from uuid import UUID

from anyio import from_thread
from starlette.responses import Response

from bots.replies.layout import DEGRADED
from bots.web import asking
from bots.web.dashboard.visits import Visit, as_id, page
from bots.web.errors import explained, headers_for, not_found
from core.errors import FootnoteError
from core.schemas import QueryRequest
from core.store import documents, history

_HINTS = {
    "afresh": "The earlier conversation had ended, so this was taken as a new question.",
    "language": "This knowledge base is searched in English; /kb language multi changes that.",
}


def _conversation(visit: Visit, status: int = 200, error: str = "") -> Response:
    conversation_id, turns = as_id(visit.query("conversation")), []
    with visit.services.database.read() as connection:
        is_empty = not documents.any_in(connection, visit.kb.id, "indexed")
        if conversation_id:
            ours = history.Filter(visit.kb.id, origin="web", conversation_id=conversation_id)
            most = visit.services.settings.limits.conversation_messages
            turns = history.list_interactions(connection, ours, most).items[::-1]
    return visit.show(
        "try.html",
        status,
        turns=turns,
        is_empty=is_empty,
        hint=_HINTS.get(visit.query("hint")),
        degraded=DEGRADED,
        error=error,
    )


def _ask(visit: Visit) -> Response:
    request = QueryRequest(
        knowledge_base_id=visit.kb.id,
        question=visit.field("question"),
        conversation_id=as_id(visit.query("conversation")),
    )
    try:
        reply = from_thread.run(asking.ask, visit.services, visit.access, request, visit.request)
    except FootnoteError as error:
        response = _conversation(visit, *explained(visit.request, error))
        response.headers.update(headers_for(response.status_code, error))
        return response
    hint = next((hint for hint in reply.hints if hint in _HINTS), None)
    return visit.go_to("/try", conversation=reply.response.conversation_id, hint=hint)


def _vote(visit: Visit, interaction_id: UUID) -> Response:
    with visit.services.database.read() as connection:
        if not (asked := history.interaction(connection, visit.kb.id, interaction_id)):
            raise not_found("interaction")
    asking.vote(visit.services, visit.access, asked.id, helpful=visit.field("helpful") == "yes")
    return visit.go_to("/try", f"#turn-{asked.id}", conversation=asked.conversation_id)


ROUTES = [
    page("GET", "/try", _conversation),
    page("POST", "/try", _ask),
    page("POST", "/try/{interaction_id:uuid}/vote", _vote),
]
