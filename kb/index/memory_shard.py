"""A shard that needs no disk, for while the engine can't have one. Every search reads all of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from kb.index.bm25 import Sparse
from kb.index.changes import Point, Position
from kb.index.interface import FUSION_DEPTH, RRF_K, Search
from kb.index.stamp import Stamp

Scores = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class _Batch:
    document_id: UUID
    chunk_ids: list[UUID]
    dense: NDArray[np.float32]  # a row for each chunk, of length 1
    # One entry for each term of each chunk.
    rows: NDArray[np.int32]
    terms: NDArray[np.uint32]
    weights: NDArray[np.float32]


class MemoryShard:
    """It ranks as `Shard` does. Not thread-safe."""

    is_sound = True

    def __init__(self, embedding_model: str) -> None:
        self.stamp = Stamp(embedding_model)
        self._batches: list[_Batch] = []

    def add(self, document_id: UUID, points: Sequence[Point]) -> None:
        dense = np.array([point.dense for point in points], np.float32)
        self._batches.append(
            _Batch(
                document_id,
                [point.chunk_id for point in points],
                dense / np.linalg.norm(dense, axis=1, keepdims=True),
                np.array([row for row, point in enumerate(points) for _ in point.sparse.indices], np.int32),
                np.array([term for point in points for term in point.sparse.indices], np.uint32),
                np.array([weight for point in points for weight in point.sparse.values], np.float32),
            )
        )
        self._count()

    def remove(self, document_id: UUID) -> None:
        self._batches = [batch for batch in self._batches if batch.document_id != document_id]
        self._count()

    def hide(self, document_id: UUID | None) -> None:
        self.stamp = replace(self.stamp, hidden=str(document_id) if document_id else None)

    def move_to(self, position: Position) -> None:
        self.stamp = replace(self.stamp, position=position)

    def holds(self, chunk_ids: Sequence[UUID]) -> bool:
        return set(chunk_ids) <= {chunk_id for batch in self._batches for chunk_id in batch.chunk_ids}

    def search(self, search: Search) -> list[UUID]:
        dense, sparse, limit, within = search
        if not (batches := [batch for batch in self._batches if str(batch.document_id) != self.stamp.hidden]):
            return []
        chunk_ids = [chunk_id for batch in batches for chunk_id in batch.chunk_ids]
        in_scope = np.concatenate(
            [np.full(len(batch.chunk_ids), not within or batch.document_id in within) for batch in batches]
        )
        by_keywords = _bm25(batches, sparse)
        rankings = [(by_keywords, in_scope & (by_keywords > 0))]
        if dense is not None:
            query = np.array(dense, np.float32)
            cosines = np.concatenate([np.einsum("ij,j->i", batch.dense, query) for batch in batches])
            rankings.insert(0, (cosines, in_scope))
        fused: dict[UUID, float] = {}
        for scores, counts in rankings:
            order = np.argsort(-scores, kind="stable")
            for rank, row in enumerate(order[counts[order]][: max(FUSION_DEPTH, limit)]):
                fused[chunk_ids[row]] = fused.get(chunk_ids[row], 0) + 1 / (RRF_K + rank)
        return sorted(fused, key=lambda chunk_id: -fused[chunk_id])[:limit]

    def save(self) -> None:
        """There is nowhere to save it."""

    def close(self) -> None:
        self._batches = []

    def _count(self) -> None:
        # `changed` stays 0, so that no graph is asked for.
        self.stamp = replace(self.stamp, size=sum(len(batch.chunk_ids) for batch in self._batches))


def _bm25(batches: Sequence[_Batch], query: Sparse) -> Scores:
    matches: list[tuple[int, int, float]] = []
    total = 0
    for batch in batches:
        found = np.isin(batch.terms, query.indices)
        rows, terms, weights = batch.rows[found] + total, batch.terms[found], batch.weights[found]
        matches += zip(rows.tolist(), terms.tolist(), weights.tolist(), strict=True)
        total += len(batch.chunk_ids)
    asked = dict(zip(query.indices, query.values, strict=True))
    having = Counter(term for _, term, _ in matches)
    idf = {term: np.log1p((total - count + 0.5) / (count + 0.5)) for term, count in having.items()}
    scores = np.zeros(total, np.float32)
    for row, term, weight in matches:
        scores[row] += asked[term] * weight * idf[term]
    return scores
