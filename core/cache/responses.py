"""The response cache: by a question's hash, else by its vector, else worked out once for all who ask."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from hashlib import sha256

from sqlalchemy import Connection

from core.answers import Answer, AnswerResult
from core.cache.single_flight import Flights, turn_at
from core.calendar.zones import today_in
from core.errors import UnavailableError
from core.language.keywords import keyword
from core.language.wording import ask_the_same, normalised
from core.models.pool import ModelPool
from core.schemas import UNKNOWN_ANSWER
from core.settings import OpenAISettings
from core.store import cache
from core.store.database import Database
from core.store.knowledge_bases import StoredKb

SEMANTIC_COSINE = 0.95
# Raise it when replies change, so that an upgrade does not go on serving the old ones for a day.
REPLY_FORM = 4


@dataclass(slots=True)
class Slot:
    """A question's place in the cache. Whoever finds it empty fills it."""

    outcome: AnswerResult | None = None


class ResponseCache:
    def __init__(
        self, database: Database, models: ModelPool, chat: OpenAISettings, lifetime: timedelta
    ) -> None:
        self._database = database
        self._models = models
        self._chat = (chat.base_url, chat.chat_model, chat.context_tokens) if chat.chat_model else ()
        self._lifetime = lifetime
        self._flights: Flights[AnswerResult] = Flights()

    def exact(self, connection: Connection, kb: StoredKb, question: str) -> AnswerResult | None:
        """One statement, and no model."""
        entry = cache.get(connection, self._key(kb, question).query_hash)
        return _outcome(entry) if entry else None

    @contextmanager
    def slot(self, kb: StoredKb, question: str) -> Iterator[Slot]:
        """While one asker has it empty, the others wait."""
        key = self._key(kb, question)
        with self._flights.join(key.query_hash) as flight:
            if flight.done():
                shared = flight.result()
                yield Slot(
                    replace(shared, entry=shared.entry or key.query_hash) if shared.reusable else shared
                )
                return
            vector = None
            with suppress(UnavailableError):  # Search can go on by keywords, and reports the outage.
                vector = self._models.embedder(kb.embedding_model).embed_query(key.question)
            # Quoting costs less than agreeing with other processes on who does it.
            with turn_at(self._database, key) if self._chat else nullcontext():
                entry = self._find(key, vector)
                slot = Slot(_outcome(entry) if entry else None)
                yield slot
                assert slot.outcome
                if slot.outcome.reusable and not entry:
                    self._keep(key, slot.outcome, vector)
            flight.set_result(slot.outcome)

    def _find(self, key: cache.Key, vector: list[float] | None) -> cache.CacheEntry | None:
        with self._database.read() as connection:
            if entry := cache.get(connection, key.query_hash):
                return entry
            for query_hash, question in (
                cache.near(connection, key, vector, SEMANTIC_COSINE) if vector else ()
            ):
                if ask_the_same(question, key.question):
                    return cache.get(connection, query_hash)
        return None

    def _keep(self, key: cache.Key, result: AnswerResult, vector: list[float] | None) -> None:
        answer = result.answer or Answer(UNKNOWN_ANSWER, list(result.suggestions))
        entry = cache.CacheEntry(key.query_hash, answer.text, answer.citations, result.confidence)
        with self._database.write() as connection:
            # A refusal gets no vector: someone who rewords a refused question deserves a new search.
            cache.put(connection, key, entry, vector if result.answer else None, self._lifetime)

    def _key(self, kb: StoredKb, question: str) -> cache.Key:
        configuration = (kb.embedding_model, kb.reranker_model, kb.language, kb.refusal, *self._chat)
        today, zone = today_in(kb)
        # A chat model is told the date, so whatever it writes may depend on that.
        scope = _hash(REPLY_FORM, kb.id, kb.revision, *configuration, zone, today if self._chat else "")
        # "What is CAN?" has a subject, and the refusal of "what is can?" must not stand for it.
        capitals = [] if question.isupper() else re.findall(r"\b[A-Z]{2,}\b", question)
        acronyms = [word for word in capitals if keyword(word) is None]
        return cache.Key(kb.id, kb.revision, scope, question, _hash(scope, normalised(question), *acronyms))


def _outcome(entry: cache.CacheEntry) -> AnswerResult:
    if entry.answer == UNKNOWN_ANSWER:
        return AnswerResult(None, entry.confidence, tuple(entry.citations), entry=entry.query_hash)
    return AnswerResult(Answer(entry.answer, entry.citations), entry.confidence, entry=entry.query_hash)


def _hash(*parts: object) -> str:
    return sha256("\n".join(map(str, parts)).encode()).hexdigest()
