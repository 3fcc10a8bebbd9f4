"""The response cache: by a question's hash, else by its vector, else worked out once for all who ask."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from hashlib import sha256
from typing import Self

from sqlalchemy import Connection

from core.answering.interface import Answer
from core.cache.single_flight import Flights, turn_at
from core.errors import UnavailableError
from core.language.wording import ask_the_same, normalised
from core.models.shelf import Shelf
from core.schemas import UNKNOWN_ANSWER, Citation, ServiceName
from core.settings import OpenAISettings
from core.store import cache
from core.store.database import Database
from core.store.knowledge_bases import StoredKb

SEMANTIC_COSINE = 0.95


@dataclass(frozen=True, slots=True)
class AnswerResult:
    """An answer or a refusal, from the cache or on its way there."""

    answer: Answer | None  # None: unknown
    confidence: float
    reusable: bool = True
    entry: str | None = None  # the hash of the cache entry that it came from
    missed: frozenset[ServiceName] = frozenset()  # what search had to do without
    suggestions: tuple[Citation, ...] = ()

    @classmethod
    def of(cls, entry: cache.Entry) -> Self:
        if entry.answer == UNKNOWN_ANSWER:
            return cls(None, entry.confidence, entry=entry.query_hash, suggestions=tuple(entry.citations))
        return cls(Answer(entry.answer, entry.citations), entry.confidence, entry=entry.query_hash)


class ResponseCache:
    def __init__(self, database: Database, shelf: Shelf, chat: OpenAISettings, lifetime: timedelta) -> None:
        self._database = database
        self._shelf = shelf
        self._chat = (chat.base_url, chat.chat_model, chat.context_tokens) if chat.chat_model else ()
        self._lifetime = lifetime
        self._flights: Flights[AnswerResult] = Flights()

    def exact(self, connection: Connection, kb: StoredKb, question: str) -> AnswerResult | None:
        """One statement, and no model."""
        entry = cache.get(connection, self._key(kb, question).query_hash)
        return AnswerResult.of(entry) if entry else None

    def similar_or(self, kb: StoredKb, question: str, work_out: Callable[[], AnswerResult]) -> AnswerResult:
        key = self._key(kb, question)
        result, shared = self._flights.join(key.query_hash, lambda: self._fill(kb, key, work_out))
        if shared and result.reusable and not result.entry:
            return replace(result, entry=key.query_hash)
        return result

    def _fill(self, kb: StoredKb, key: cache.Key, work_out: Callable[[], AnswerResult]) -> AnswerResult:
        vector = None
        with suppress(UnavailableError):  # Search can go on by keywords, and reports the outage.
            vector = self._shelf.embedder(kb.embedding_model).embed_query(key.question)
        # Quoting costs less than agreeing with other processes on who does it.
        with turn_at(self._database, key) if self._chat else nullcontext():
            if entry := self._find(key, vector):
                return AnswerResult.of(entry)
            result = work_out()
            if result.reusable:
                self._keep(key, result, vector)
            return result

    def _find(self, key: cache.Key, vector: list[float] | None) -> cache.Entry | None:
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
        entry = cache.Entry(key.query_hash, answer.text, answer.citations, result.confidence)
        with self._database.write() as connection:
            # A refusal gets no vector: someone who rewords a refused question deserves a new search.
            cache.put(connection, key, entry, vector if result.answer else None, self._lifetime)

    def _key(self, kb: StoredKb, question: str) -> cache.Key:
        configuration = (kb.embedding_model, kb.reranker_model, kb.language, kb.refusal, *self._chat)
        scope = _hash(kb.id, kb.revision, *configuration)
        return cache.Key(kb.id, kb.revision, scope, question, _hash(scope, normalised(question)))


def _hash(*parts: object) -> str:
    return sha256("\n".join(map(str, parts)).encode()).hexdigest()
