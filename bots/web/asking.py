"""Questions and votes over HTTP. Each key has sessions of its own, apart from chat's and the terminal's."""

from time import perf_counter
from uuid import UUID, uuid4

from anyio import from_thread
from sqlalchemy import Connection
from starlette.requests import ClientDisconnect, Request

from bots.web.access import Access
from bots.web.errors import RefusedError, already_checked, not_found
from bots.web.services import Services
from core.errors import FootnoteError, GuidanceError
from core.health.tally import outcome_counts, timing
from core.language.text import clean
from core.outcomes import Reply
from core.questions import checked_question
from core.schemas import QueryRequest
from core.store import conversations, failures, history, votes
from core.store.conversations import Asker
from kb.study.requests import quiz_request

# Of a caller's own ids. With the key's prefix, a session's still fits the pipeline's limit.
ID_CHARS = 128
_ANY_KEY = "web:"


async def ask(services: Services, access: Access, request: QueryRequest, client: Request) -> Reply:
    """Answer, store and count. A failure is raised, for `errors.explained` to word."""
    checked_question(request.question, services.settings.limits)
    if quiz_request(request.question):
        raise GuidanceError(
            "A quiz is no answer; POST the topic to the knowledge base's /quiz, or ask in chat."
        )
    if len(request.session_id or "") > ID_CHARS:
        raise FootnoteError(f"The session id is too long; keep it to {ID_CHARS} characters.")
    return await services.with_models(lambda: _answer(services, access, request, client), client)


def vote(services: Services, access: Access, interaction_id: UUID, *, helpful: bool, user: str = "") -> None:
    """One changeable vote for each key and `user`. A key that may only ask votes on its own answers."""
    with services.database.write() as connection:
        found = history.interaction(connection, access.kb_id, interaction_id)
        if found is None or (access.ask_only and not (found.session_id or "").startswith(own_prefix(access))):
            raise not_found("interaction")
        votes.cast(connection, found.kb_id, found.id, own_prefix(access) + clean(user), helpful)


def _answer(services: Services, access: Access, request: QueryRequest, client: Request) -> Reply:
    started = perf_counter()
    with services.database.read() as connection:
        access.knowledge_base(connection, request.knowledge_base_id)
        request = request.model_copy(
            update={"session_id": _session(connection, access, request), "conversation_id": None}
        )
    try:
        reply = _stored_reply(services, access, request, client)
    except (ClientDisconnect, GuidanceError):
        raise
    except Exception:
        services.tally.add({"outcome:error": 1})
        failures.record(services.database, request, Asker(), services.settings.limits)
        raise
    services.tally.add(outcome_counts(reply.response) | timing("answer", perf_counter() - started))
    if access.kb_id:
        # It counts the jobs of every knowledge base.
        reply.response.service_status.pop("queue_depth", None)
    return reply


def _stored_reply(services: Services, access: Access, request: QueryRequest, client: Request) -> Reply:
    with already_checked():
        draft = services.pipeline.draft(request, Asker())
    # A reply that nobody saw would be a turn in the conversation, and count twice once it is asked again.
    if from_thread.run(client.is_disconnected):
        raise ClientDisconnect
    with services.database.write() as connection:
        access.knowledge_base(connection, request.knowledge_base_id)
        return services.pipeline.store(connection, draft)


def _session(connection: Connection, access: Access, request: QueryRequest) -> str:
    if request.conversation_id:
        earlier = conversations.get(connection, request.knowledge_base_id, request.conversation_id)
        if not (
            earlier and earlier.session_id.startswith(own_prefix(access) if access.ask_only else _ANY_KEY)
        ):
            raise RefusedError(404, "There is no conversation with that id that this key can continue.")
        return earlier.session_id
    # A question that stands alone gets a session too, so that its conversation_id can be continued.
    return own_prefix(access) + (clean(request.session_id or "") or str(uuid4()))


def own_prefix(access: Access) -> str:
    return f"{_ANY_KEY}{access.key_id}:"
