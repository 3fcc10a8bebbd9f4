"""The one path from a question to its stored response. Chat, the terminal and tests all take it."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from uuid import uuid4

from sqlalchemy import Connection

from core import clock
from core.answering.agenda.commands import names_days
from core.answering.inquiry import Inquiry, Meter
from core.answering.steps import Steps
from core.answering.understand.followups import on_subject, standing_alone
from core.answers import Answer, AnswerResult
from core.cache.responses import ResponseCache, Slot
from core.errors import FootnoteError
from core.health.circuits import Circuits
from core.language import tracebacks
from core.language.text import clean, non_latin_share
from core.models.pool import ModelPool
from core.outcomes import Hint, Reply, error_reply
from core.questions import checked_question
from core.schemas import (
    UNKNOWN_ANSWER,
    QueryRequest,
    QueryResponse,
    ServiceName,
    ServiceReport,
    ServiceStatus,
)
from core.settings import Settings
from core.store import conversations, documents, knowledge_bases, retraction
from core.store.cache import count_hit
from core.store.conversations import Asker, Turn
from core.store.database import Database
from core.store.knowledge_bases import StoredKb

HISTORY_TURNS = 4
SESSION_ID_CHARS = 200


@dataclass(frozen=True, slots=True)
class Draft:
    """A response that is not stored yet, and what a reply may want to say beside it."""

    asked: conversations.Asked
    session_id: str
    response: QueryResponse
    hints: tuple[Hint, ...]
    meter: Meter = field(default_factory=Meter)
    cache_entry: str | None = None  # its hit is counted when the draft is stored


class Pipeline:
    def __init__(
        self,
        database: Database,
        models: ModelPool,
        steps: Steps,
        circuits: Circuits,
        settings: Settings,
    ) -> None:
        self._circuits = circuits
        self._database = database
        self._models = models
        self._steps = steps
        self._limits = settings.limits
        self._chat = settings.openai
        lifetime = settings.cache_lifetime
        self._cache = ResponseCache(database, models, settings.openai, lifetime) if lifetime else None

    def ask(self, request: QueryRequest) -> Reply:
        """Answer and store. A failure comes back as a response with the status `error`."""
        try:
            draft = self.draft(request, Asker())
            with self._database.write() as connection:
                return self.store(connection, draft)
        except FootnoteError as error:
            return error_reply(str(error))

    def draft(
        self,
        request: QueryRequest,
        asker: Asker,
        *,
        history: Sequence[Turn] | None = None,
        quoted: bool = False,
    ) -> Draft:
        """Work out the response. This adds nothing to a conversation, so a job can repeat or drop it.

        `history`, if given, stands in for the stored conversation. A `quoted` answer is in the sources' words
        alone, where a chat model's might repeat the question's.
        """
        started = clock.now()
        is_long = len(request.question) > self._limits.question_chars
        typed = tracebacks.without_frames(request.question) if is_long else request.question
        question = checked_question(typed, self._limits)
        selected = tracebacks.shortened(
            clean(request.selected_text or "").strip(), self._limits.selected_text_chars
        )
        with self._database.read() as connection:
            kb = knowledge_bases.get(connection, request.knowledge_base_id)
            if kb is None:
                raise FootnoteError("That knowledge base does not exist.")
            session_id = _session_id(connection, request)
            turns, expired = (
                self._history(connection, kb, session_id) if history is None else (history, False)
            )
            # Whether an answer leans on its context can't be told for sure, so any context rules sharing out.
            cache = None if turns or selected or quoted else self._cache
            result = cache.exact(connection, kb, question) if cache else None
            empty = not result and not any(documents.any_in(connection, k.id, "indexed") for k in kb.layers)
            over_budget = not (result or quoted) and self._over_budget(connection, asker)

        meter = Meter()

        inquiry = Inquiry(
            kb, question, selected or None, turns, quote_only=over_budget or quoted, meter=meter
        )
        if empty:
            result = AnswerResult(None)
        elif result is None:
            with cache.slot(kb, question) if cache and not over_budget else nullcontext(Slot()) as slot:
                result = slot.outcome = slot.outcome or self._steps.answer(inquiry)

        unknown = result.answer is None
        standalone = standing_alone(question, selected, on_subject(turns))
        hints: dict[Hint, bool] = {
            "empty": empty,
            "afresh": expired,
            "language": unknown and not empty and self._cannot_read(kb, question),
            "undated": unknown and not (empty or result.suggestions) and names_days(question),
            "budget": over_budget and not unknown,
        }
        return Draft(
            conversations.Asked(kb.id, question, selected or None, asker, started, kb.revision, standalone),
            session_id or f"single:{uuid4()}",
            _response(result, self._circuits.report(_seen(result, meter)), started),
            tuple(hint for hint in hints if hints[hint]),
            meter,
            result.entry,
        )

    def quote(self, kb: StoredKb, question: str) -> Answer | None:
        """What the sources now say to a question that stands alone. It spends and stores nothing."""
        return self._steps.answer(Inquiry(kb, question, quote_only=True)).answer

    def store(self, connection: Connection, draft: Draft) -> Reply:
        """Add the exchange to its conversation, in the caller's transaction."""
        is_outdated = knowledge_bases.has_changed_since(connection, draft.asked.kb_id, draft.asked.revision)
        conversation_id = conversations.advance(connection, draft.asked.kb_id, draft.session_id, self._limits)
        response = draft.response.model_copy(update={"conversation_id": conversation_id})
        meter = draft.meter
        conversations.record(connection, draft.asked, response, meter.prompt_tokens, meter.completion_tokens)
        if is_outdated and response.interaction_id:
            retraction.erase_orphans_of(connection, response.interaction_id)
        if draft.cache_entry:
            count_hit(connection, draft.cache_entry)
        return Reply(response=response, hints=draft.hints)

    def _history(self, connection: Connection, kb: StoredKb, session_id: str) -> tuple[list[Turn], bool]:
        """The session's last turns, and whether it had a conversation that has expired."""
        earlier = conversations.latest(connection, kb.id, session_id) if session_id else None
        if earlier is None or earlier.has_expired(self._limits.conversation_idle):
            return [], earlier is not None
        return conversations.recent_turns(connection, earlier.id, HISTORY_TURNS), False

    def _cannot_read(self, kb: StoredKb, question: str) -> bool:
        if (
            non_latin_share(question) <= 0.5
            or not self._models.embedder_profile(kb.embedding_model).english_only
        ):
            return False
        with self._database.read() as connection:
            return kb.language != "auto" or not documents.foreign_languages(connection, kb.id)

    def _over_budget(self, connection: Connection, asker: Asker) -> bool:
        if not (self._chat.chat_model and self._chat.daily_tokens and asker.workspace):
            return False
        midnight = clock.now().replace(hour=0, minute=0, second=0, microsecond=0)
        return conversations.tokens_used(connection, asker.workspace, midnight) >= self._chat.daily_tokens


def _seen(result: AnswerResult, meter: Meter) -> dict[ServiceName, ServiceStatus]:
    """How the services behaved for this question."""
    seen: dict[ServiceName, ServiceStatus] = {"database": "healthy"}
    # One who shared another's failed call has nothing on the meter.
    if chat_status := meter.status or ("down" if result.answer and result.answer.degraded else None):
        seen["openai"] = chat_status
    return seen | dict.fromkeys(result.missed, "down")


def _response(result: AnswerResult, services: ServiceReport, started: datetime) -> QueryResponse:
    answer = result.answer
    degraded = bool(answer and answer.degraded)
    return QueryResponse(
        status="answered" if answer else "unknown",
        answer=answer.text if answer else UNKNOWN_ANSWER,
        citations=answer.citations if answer else [],
        suggestions=list(result.suggestions),
        interaction_id=uuid4(),
        confidence_score=result.confidence,
        response_time_ms=max(0, round((clock.now() - started).total_seconds() * 1000)),
        cached=result.entry is not None,
        degraded_mode=degraded or bool(result.missed),
        service_status=services,
    )


def _session_id(connection: Connection, request: QueryRequest) -> str:
    """Empty for a question that stands alone."""
    if request.conversation_id:
        conversation = conversations.get(connection, request.knowledge_base_id, request.conversation_id)
        if conversation is None:
            raise FootnoteError("This knowledge base has no conversation with that id.")
        return conversation.session_id
    session_id = clean(request.session_id or "")
    if len(session_id) > SESSION_ID_CHARS:
        raise FootnoteError(f"The session id is too long; keep it to {SESSION_ID_CHARS} characters.")
    return session_id
