"""The one path from a question to its stored response. Chat, the terminal and tests all take it."""

from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import Connection

from core import clock
from core.answering.evidence import gather
from core.answering.interface import Answerer, Inquiry
from core.errors import FootnoteError
from core.protocols import Retriever
from core.schemas import UNKNOWN_ANSWER, QueryRequest, QueryResponse
from core.settings import Limits
from core.store import conversations, documents, knowledge_bases
from core.store.database import Database
from core.text import clean, shorten

HISTORY_TURNS = 4
SESSION_ID_CHARS = 200


@dataclass(frozen=True, slots=True)
class Draft:
    """A response that is not stored yet, and what a reply may want to say beside it."""

    asked: conversations.Asked
    session_id: str
    response: QueryResponse
    kb_is_empty: bool
    started_afresh: bool  # the session's earlier conversation had expired


class Pipeline:
    def __init__(self, database: Database, retriever: Retriever, answerer: Answerer, limits: Limits) -> None:
        self._database = database
        self._retriever = retriever
        self._answerer = answerer
        self._limits = limits

    def ask(self, request: QueryRequest) -> QueryResponse:
        """Answer and store. A failure comes back as a response with the status `error`."""
        try:
            draft = self.draft(request)
            with self._database.write() as connection:
                return self.store(connection, draft)
        except FootnoteError as error:
            return QueryResponse(status="error", error=str(error))

    def draft(self, request: QueryRequest, asker: str | None = None) -> Draft:
        """Work out the response. This writes nothing, so a job can repeat it."""
        started = clock.now()
        question = checked_question(request.question, self._limits)
        selected = shorten(clean(request.selected_text or "").strip(), self._limits.selected_text_chars)
        with self._database.read() as connection:
            kb = knowledge_bases.get(connection, request.knowledge_base_id)
            if kb is None:
                raise FootnoteError("That knowledge base does not exist.")
            session_id = _session_id(connection, request)
            earlier = conversations.latest(connection, kb.id, session_id)
            expired = bool(earlier and earlier.has_expired(self._limits.conversation_idle))
            history = []
            if earlier and not expired:
                history = conversations.recent_turns(connection, earlier.id, HISTORY_TURNS)
            kb_is_empty = not documents.any_in(connection, kb.id, "indexed")

        inquiry = Inquiry(kb, question, selected or None, history)
        evidence = None if kb_is_empty else gather(self._retriever, inquiry)
        answer = evidence and self._answerer.answer(inquiry, evidence)
        response = QueryResponse(
            status="answered" if answer else "unknown",
            answer=answer.text if answer else UNKNOWN_ANSWER,
            citations=answer.citations if answer else [],
            interaction_id=uuid4(),
            confidence_score=max(c.relevance_score for c in answer.citations) if answer else 0,
            response_time_ms=max(0, round((clock.now() - started).total_seconds() * 1000)),
            degraded_mode=bool(answer and answer.degraded),
            service_status={"openai": "down"} if answer and answer.degraded else {},
        )
        asked = conversations.Asked(kb.id, question, inquiry.selected_text, asker, started)
        return Draft(asked, session_id, response, kb_is_empty, expired)

    def store(self, connection: Connection, draft: Draft) -> QueryResponse:
        """Add the exchange to its conversation, in the caller's transaction."""
        conversation_id = conversations.advance(connection, draft.asked.kb_id, draft.session_id, self._limits)
        response = draft.response.model_copy(update={"conversation_id": conversation_id})
        conversations.record(connection, draft.asked, response)
        return response


def checked_question(text: str, limits: Limits) -> str:
    question = clean(text).strip()
    if not question:
        raise FootnoteError("The question is empty; type what you want to know.")
    if len(question) > limits.question_chars:
        raise FootnoteError(
            f"The question has {len(question):,} characters; shorten it to {limits.question_chars:,}."
        )
    return question


def _session_id(connection: Connection, request: QueryRequest) -> str:
    if request.conversation_id:
        conversation = conversations.get(connection, request.knowledge_base_id, request.conversation_id)
        if conversation is None:
            raise FootnoteError("This knowledge base has no conversation with that id.")
        return conversation.session_id
    session_id = clean(request.session_id or "")
    if len(session_id) > SESSION_ID_CHARS:
        raise FootnoteError(f"The session id is too long; keep it to {SESSION_ID_CHARS} characters.")
    return session_id or f"single:{uuid4()}"
