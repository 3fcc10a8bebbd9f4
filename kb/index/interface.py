"""What search needs of an index."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol
from uuid import UUID

from core.schemas import ServiceName
from core.store.knowledge_bases import StoredKb
from kb.index.bm25 import Sparse

# How far down each of the two rankings fusion looks, and how slowly a rank's weight falls.
FUSION_DEPTH = 40
RRF_K = 10
# Of the ranking by vector and that by keywords. Equal weights make many ties, which Qdrant breaks by chance,
# so that one question would get different candidates from one time to the next.
RRF_WEIGHTS = [1.001, 1.0]


class Search(NamedTuple):
    dense: Sequence[float] | None  # without it, the search is by keywords alone
    sparse: Sparse
    limit: int
    within: Collection[UUID] = ()  # documents; none means all


class Ranking(NamedTuple):
    ids: list[UUID]  # of chunks, by the fused rank of both vectors
    missed: frozenset[ServiceName] = frozenset()  # what the index had to do without


class Index(Protocol):
    def catch_up(self, kb: StoredKb) -> None:
        """Do now what would hold up or slow down a search at the knowledge base's revision."""

    def search(self, kb: StoredKb, search: Search) -> Ranking:
        """It catches up first."""

    def preload(self, kb_id: UUID, document_id: UUID) -> None:
        """A hint that a document is about to be published, so that no question need wait for it."""

    def tend(self) -> None:
        """Do the slow work that searches put off. Only for a process that lasts, every few seconds."""

    def problems(self) -> list[str]:
        """What is wrong with this process's copy, in sentences. `tend` mends what can be mended."""

    def drop_deleted(self) -> None:
        """Remove what belongs to deleted knowledge bases, and to models that they have left."""

    def close(self) -> None: ...
