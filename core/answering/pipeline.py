"""The one path from a question to its stored response. Chat, the terminal and tests all take it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from uuid import uuid4

from sqlalchemy import Connection

from core import clock
from core.answering.evidence import gather
from core.answering.followups import standing_alone
from core.answering.interface import Answer, Answerer, Evidence, Inquiry, Meter
from core.answering.parts import answer_parts, gather_parts
from core.answering.reworking import asks_to_rework, earlier_evidence, without_reworkings
from core.answering.taught import TaughtAnswers
from core.cache.responses import Outcome, ResponseCache
from core.errors import FootnoteError
from core.excerpts import best_excerpt
from core.health.circuits import Circuits
from core.health.fallbacks import watching
from core.jobs import Hint, Reply, error_reply
from core.models.shelf import Shelf
from core.passages import Hit
from core.protocols import Glossary, Retriever
from core.questions import checked_question
from core.schemas import (
    UNKNOWN_ANSWER,
    QueryRequest,
    QueryResponse,
    ServiceName,
    ServiceReport,
    ServiceStatus,
)
from core.settings import DEFAULT_EMBEDDING_MODEL, Settings
from core.store import chunks, conversations, documents, knowledge_bases
from core.store.cache import count_hit
from core.store.conversations import Asker, Turn
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from core.text import clean, non_latin_share, shorten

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
        shelf: Shelf,
        retriever: Retriever,
        glossary: Glossary,
        answerer: Answerer,
        circuits: Circuits,
        settings: Settings,
    ) -> None:
        self._circuits = circuits
        self._database = database
        self._retriever = retriever
        self._answerer = answerer
        self._shelf = shelf
        self._glossary = glossary
        self._taught = TaughtAnswers(database, shelf)
        self._limits = settings.limits
        self._chat = settings.openai
        lifetime = settings.cache_lifetime
        self._cache = ResponseCache(database, shelf, settings.openai, lifetime) if lifetime else None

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
        question = checked_question(request.question, self._limits)
        selected = shorten(clean(request.selected_text or "").strip(), self._limits.selected_text_chars)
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
            outcome = cache.exact(connection, kb, question) if cache else None
            empty = not outcome and not documents.any_in(connection, kb.id, "indexed")
            over_budget = not (outcome or quoted) and self._over_budget(connection, asker)

        meter = Meter()

        def work_out() -> Outcome:
            glossary = self._glossary.consult(kb, question)
            return self._work_out(
                Inquiry(kb, question, selected or None, turns, glossary, over_budget or quoted, meter)
            )

        if empty:
            outcome = Outcome(None, 0)
        elif outcome is None:
            outcome = cache.similar_or(kb, question, work_out) if cache and not over_budget else work_out()

        unknown = outcome.answer is None
        standalone = standing_alone(question, selected, turns)
        hints: dict[Hint, bool] = {
            "empty": empty,
            "afresh": expired,
            "language": unknown and not empty and _unreadable_for(kb, question),
            "budget": over_budget and not unknown,
        }
        return Draft(
            conversations.Asked(kb.id, question, selected or None, asker, started, kb.revision, standalone),
            session_id or f"single:{uuid4()}",
            _response(outcome, self._circuits.report(_seen(outcome, meter)), started),
            tuple(hint for hint in hints if hints[hint]),
            meter,
            outcome.entry,
        )

    def quote(self, kb: StoredKb, question: str) -> Answer | None:
        """What the sources now say to a question that stands alone. It spends and stores nothing."""
        inquiry = Inquiry(kb, question, None, [], self._glossary.consult(kb, question), over_budget=True)
        return self._work_out(inquiry).answer

    def store(self, connection: Connection, draft: Draft) -> Reply:
        """Add the exchange to its conversation, in the caller's transaction."""
        conversation_id = conversations.advance(connection, draft.asked.kb_id, draft.session_id, self._limits)
        response = draft.response.model_copy(update={"conversation_id": conversation_id})
        meter = draft.meter
        conversations.record(connection, draft.asked, response, meter.prompt_tokens, meter.completion_tokens)
        if draft.cache_entry:
            count_hit(connection, draft.cache_entry)
        return Reply(response=response, hints=draft.hints)

    def _history(self, connection: Connection, kb: StoredKb, session_id: str) -> tuple[list[Turn], bool]:
        """The session's last turns, and whether it had a conversation that has expired."""
        earlier = conversations.latest(connection, kb.id, session_id) if session_id else None
        if earlier is None or earlier.has_expired(self._limits.conversation_idle):
            return [], earlier is not None
        return conversations.recent_turns(connection, earlier.id, HISTORY_TURNS), False

    def _over_budget(self, connection: Connection, asker: Asker) -> bool:
        if not (self._chat.chat_model and self._chat.daily_tokens and asker.workspace):
            return False
        midnight = clock.now().replace(hour=0, minute=0, second=0, microsecond=0)
        return conversations.tokens_used(connection, asker.workspace, midnight) >= self._chat.daily_tokens

    def _work_out(self, inquiry: Inquiry) -> Outcome:
        with watching() as missed:
            answer, confidence = self._answer(inquiry)
        if answer is None and "openai" in missed:
            # Keywords alone finding nothing doesn't show that the documents don't say.
            raise FootnoteError(
                "The embedding server is failing; check FOOTNOTE_EMBEDDING_MODEL and OPENAI_BASE_URL."
            )
        if answer and inquiry.glossary.entries:
            answer = self._in_the_glossarys_words(inquiry, answer)
        reusable = not missed and inquiry.meter.status in (None, "healthy")
        return Outcome(answer, confidence, reusable, missed=frozenset(missed))

    def _answer(self, inquiry: Inquiry) -> tuple[Answer | None, float]:
        on_subject = replace(inquiry, history=without_reworkings(inquiry.history))
        if self._chat.chat_model and (earlier := self._earlier_evidence(inquiry)):
            answer = self._answerer.answer(inquiry, earlier)
            return answer, round(earlier.confidence, 4) if answer else 0
        if taught := self._taught.find(on_subject):
            return self._answerer.answer(on_subject, taught), round(taught.confidence, 4)
        search = partial(gather, self._retriever, self._shelf)
        in_parts = partial(gather_parts, lambda part: self._taught.find(part) or search(part))
        if self._chat.chat_model:
            evidence = in_parts(on_subject) or search(on_subject)
            answer = self._answerer.answer(inquiry, evidence) if evidence else None
        else:
            evidence = in_parts(on_subject)
            answer = (
                answer_parts(self._answerer, on_subject, evidence, all_or_none=True) if evidence else None
            )
            if answer is None:
                evidence = search(on_subject)
                answer = self._answerer.answer(on_subject, evidence) if evidence else None
        return answer, round(evidence.confidence, 4) if evidence and answer else 0

    def _in_the_glossarys_words(self, inquiry: Inquiry, answer: Answer) -> Answer:
        """A chat model reads an entry as Markdown, but an excerpt is a part of the stored chunk."""
        with self._database.read() as connection:
            stored = chunks.live(
                connection, inquiry.kb.id, [hit.chunk.id for hit in inquiry.glossary.entries]
            )
        citations = list(answer.citations)
        for position, citation in enumerate(citations):
            chunk = stored.get(citation.chunk_id)
            if chunk and citation.excerpt not in chunk.passage.content:
                excerpt = (
                    Hit(chunk, 0).citation(best_excerpt(chunk.passage.content, citation.excerpt)).excerpt
                )
                citations[position] = citation.model_copy(update={"excerpt": excerpt})
        return replace(answer, citations=citations)

    def _earlier_evidence(self, inquiry: Inquiry) -> Evidence | None:
        if not inquiry.history or inquiry.selected_text or not asks_to_rework(inquiry.question):
            return None
        with self._database.read() as connection:
            return earlier_evidence(connection, inquiry)


def _seen(outcome: Outcome, meter: Meter) -> dict[ServiceName, ServiceStatus]:
    """How the services behaved for this question."""
    seen: dict[ServiceName, ServiceStatus] = {"database": "healthy"}
    # One who shared another's failed call has nothing on the meter.
    if chat_status := meter.status or ("down" if outcome.answer and outcome.answer.degraded else None):
        seen["openai"] = chat_status
    return seen | dict.fromkeys(outcome.missed, "down")


def _response(outcome: Outcome, services: ServiceReport, started: datetime) -> QueryResponse:
    answer = outcome.answer
    degraded = bool(answer and answer.degraded)
    return QueryResponse(
        status="answered" if answer else "unknown",
        answer=answer.text if answer else UNKNOWN_ANSWER,
        citations=answer.citations if answer else [],
        interaction_id=uuid4(),
        confidence_score=outcome.confidence,
        response_time_ms=max(0, round((clock.now() - started).total_seconds() * 1000)),
        cached=outcome.entry is not None,
        degraded_mode=degraded or bool(outcome.missed),
        service_status=services,
    )


def _unreadable_for(kb: StoredKb, question: str) -> bool:
    return kb.embedding_model == DEFAULT_EMBEDDING_MODEL and non_latin_share(question) > 0.5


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
