"""The one path from a question to its stored response. Chat, the terminal and tests all take it."""

from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import Connection

from core import clock
from core.answering.evidence import gather
from core.answering.interface import Answerer, Inquiry
from core.errors import FootnoteError
from core.jobs import Hint, Reply, error_reply
from core.models.shelf import Shelf
from core.protocols import Glossary, Retriever
from core.schemas import UNKNOWN_ANSWER, QueryRequest, QueryResponse
from core.settings import Limits, Settings
from core.store import conversations, documents, knowledge_bases
from core.store.conversations import Asker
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
    hints: tuple[Hint, ...]


class Pipeline:
    def __init__(
        self,
        database: Database,
        shelf: Shelf,
        retriever: Retriever,
        glossary: Glossary,
        answerer: Answerer,
        settings: Settings,
    ) -> None:
        self._database = database
        self._retriever = retriever
        self._answerer = answerer
        self._shelf = shelf
        self._glossary = glossary
        self._limits = settings.limits

    def ask(self, request: QueryRequest) -> Reply:
        """Answer and store. A failure comes back as a response with the status `error`."""
        try:
            draft = self.draft(request, Asker())
            with self._database.write() as connection:
                return self.store(connection, draft)
        except FootnoteError as error:
            return error_reply(str(error))

    def draft(self, request: QueryRequest, asker: Asker) -> Draft:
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

        inquiry = Inquiry(kb, question, selected or None, history, self._glossary.consult(kb, question))
        evidence = None if kb_is_empty else gather(self._retriever, self._shelf, inquiry)
        answer = evidence and self._answerer.answer(inquiry, evidence)
        response = QueryResponse(
            status="answered" if answer else "unknown",
            answer=answer.text if answer else UNKNOWN_ANSWER,
            citations=answer.citations if answer else [],
            interaction_id=uuid4(),
            confidence_score=round(evidence.confidence, 4) if evidence and answer else 0,
            response_time_ms=max(0, round((clock.now() - started).total_seconds() * 1000)),
            degraded_mode=bool(answer and answer.degraded),
            service_status={"openai": "down"} if answer and answer.degraded else {},
        )
        asked = conversations.Asked(kb.id, question, inquiry.selected_text, asker, started)
        hints: dict[Hint, bool] = {"empty": kb_is_empty, "afresh": expired}
        return Draft(asked, session_id, response, tuple(hint for hint in hints if hints[hint]))

    def store(self, connection: Connection, draft: Draft) -> Reply:
        """Add the exchange to its conversation, in the caller's transaction."""
        conversation_id = conversations.advance(connection, draft.asked.kb_id, draft.session_id, self._limits)
        response = draft.response.model_copy(update={"conversation_id": conversation_id})
        conversations.record(connection, draft.asked, response)
        return Reply(response=response, hints=draft.hints)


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
