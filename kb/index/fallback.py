"""The Qdrant server while it answers, and the embedded index while it doesn't."""

import logging
from collections.abc import Callable
from threading import Lock
from typing import TypeVar
from uuid import UUID

from core.breaker import Breaker
from core.errors import UnavailableError
from core.store.knowledge_bases import StoredKb
from kb.index.client import ServerError
from kb.index.interface import Index, Ranking, Search

log = logging.getLogger(__name__)

T = TypeVar("T")


class FallbackIndex:
    """Nothing is queued during an outage: the server catches up from SQL at its next use."""

    def __init__(self, server: Index, make_embedded: Callable[[], Index], breaker: Breaker) -> None:
        self._server = server
        self._make_embedded = make_embedded
        self._breaker = breaker
        self._embedded: Index | None = None
        self._building = Lock()

    def catch_up(self, kb: StoredKb) -> None:
        self._unless_down(lambda: self._server.catch_up(kb))

    def search(self, kb: StoredKb, search: Search) -> Ranking:
        found = self._unless_down(lambda: self._server.search(kb, search))
        if found is not None:
            return found
        with self._building:
            embedded = self._embedded = self._embedded or self._make_embedded()
        return embedded.search(kb, search)._replace(missed=frozenset({"qdrant"}))

    def preload(self, kb_id: UUID, document_id: UUID) -> None:
        self._server.preload(kb_id, document_id)

    def tend(self) -> None:
        if self._embedded:
            self._embedded.tend()

    def problems(self) -> list[str]:
        return self._embedded.problems() if self._embedded else []

    def drop_deleted(self) -> None:
        self._unless_down(self._server.drop_deleted)
        if self._embedded:
            self._embedded.drop_deleted()

    def close(self) -> None:
        self._server.close()
        if self._embedded:
            self._embedded.close()

    def _unless_down(self, call: Callable[[], T]) -> T | None:
        try:
            with self._breaker.guard():
                try:
                    return call()
                except ServerError as error:
                    log.warning("%s Until then, searches use the embedded index.", error)
                    raise
                except UnavailableError as error:
                    # Raised outside the guard, which would count it against Qdrant.
                    database_outage = error
        except UnavailableError:
            return None
        raise database_outage
