"""Questions that ended in an error, for the reports."""

from contextlib import suppress
from uuid import uuid4

from core import clock
from core.errors import FootnoteError
from core.language.text import clean
from core.schemas import QueryRequest, QueryResponse
from core.settings import Limits
from core.store import conversations, knowledge_bases
from core.store.conversations import Asked, Asker
from core.store.database import Database

# The cause may name the operator's hosts, which not everyone who reads a report may know.
CAUSE = "The question could not be answered; the server's log has the cause."


def record(database: Database, request: QueryRequest, asker: Asker, limits: Limits) -> None:
    """Apart from its conversation, which goes on as if it had not been asked. It never raises."""
    kb_id = request.knowledge_base_id
    with suppress(FootnoteError), database.write() as connection:
        kb = knowledge_bases.lock(connection, kb_id)
        session_id = f"{request.session_id}:failed:{uuid4()}"
        conversation_id = conversations.advance(connection, kb_id, session_id, limits)
        response = QueryResponse(
            status="error", error=CAUSE, interaction_id=uuid4(), conversation_id=conversation_id
        )
        asked = Asked(kb_id, clean(request.question).strip(), None, asker, clock.now(), kb.revision)
        conversations.record(connection, asked, response)
