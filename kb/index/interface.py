"""What search needs of an index."""

from collections.abc import Sequence
from typing import Protocol
from uuid import UUID

from core.store.knowledge_bases import StoredKb
from kb.index.bm25 import Sparse


class Index(Protocol):
    def catch_up(self, kb: StoredKb) -> None:
        """Apply what changed in SQL, at least up to the knowledge base's revision."""

    def search(self, kb: StoredKb, dense: Sequence[float] | None, sparse: Sparse, limit: int) -> list[UUID]:
        """Catch up, then return chunk ids by the fused rank of both vectors, best first.

        Without `dense`, by keywords alone.
        """

    def close(self) -> None: ...
