"""One knowledge base in Qdrant's embedded engine. A shard of its own gives it its own IDF."""

import json
import logging
import shutil
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import cast
from uuid import UUID

import qdrant_edge as edge

from kb.index.bm25 import TOKENIZER_VERSION, Sparse
from kb.index.changes import Point, Position
from kb.index.interface import FUSION_DEPTH, RRF_K

log = logging.getLogger(__name__)


class Shard:
    """Not thread-safe. Whatever is wrong with its files, it starts empty and is filled again from SQL."""

    def __init__(self, folder: Path, embedding_model: str) -> None:
        self._folder = folder
        self._stamp = folder / "position.json"
        self._made_with = [embedding_model, TOKENIZER_VERSION]
        self._engine: edge.EdgeShard | None = None
        self.embedding_model = embedding_model
        self.position = Position()
        if not self._load():
            self.clear()

    def begin(self) -> None:
        """Until `commit`, the files count as damaged. That takes the place of a write-ahead log."""
        self._stamp.unlink(missing_ok=True)

    def add(self, document_id: UUID, points: Sequence[Point]) -> None:
        self._engine = self._engine or self._create(len(points[0].dense))
        self._engine.update(
            edge.UpdateOperation.upsert_points(
                [
                    edge.Point(
                        str(point.chunk_id),
                        {"dense": point.dense, "bm25": _sparse(point.sparse)},
                        {"document": str(document_id)},
                    )
                    for point in points
                ]
            )
        )

    def remove(self, document_ids: Sequence[UUID]) -> None:
        if self._engine and document_ids:
            match = edge.FieldCondition("document", match=edge.MatchAny([str(id_) for id_ in document_ids]))
            self._engine.update(edge.UpdateOperation.delete_points_by_filter(edge.Filter(must=[match])))

    def commit(self, position: Position) -> None:
        if self._engine:
            self._engine.flush()
            self._stamp.write_text(json.dumps({"made_with": self._made_with, "position": astuple(position)}))
        self.position = position

    def search(self, dense: Sequence[float] | None, sparse: Sparse, limit: int) -> list[UUID]:
        queries = [] if dense is None else [edge.Query.Nearest(list(dense), "dense")]
        if sparse.indices:
            queries.append(edge.Query.Nearest(_sparse(sparse), "bm25"))
        if not (self._engine and queries):
            return []
        depth = max(FUSION_DEPTH, limit)
        fusion = cast(edge.Fusion, edge.Fusion.Rrf(RRF_K))  # The library's stubs miss that it is one.
        request = edge.QueryRequest(
            limit, query=fusion, prefetches=[edge.Prefetch(depth, query) for query in queries]
        )
        return [UUID(str(point.id)) for point in self._engine.query(request)]

    def clear(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        self.position = Position()

    def close(self) -> None:
        if self._engine:
            self._engine.close()
            self._engine = None

    def _load(self) -> bool:
        if not self._stamp.is_file():
            return False
        try:
            stamp = json.loads(self._stamp.read_bytes())
            if stamp["made_with"] != self._made_with:
                return False
            self.position = Position(*stamp["position"])
            self._engine = edge.EdgeShard.load(str(self._folder / "shard"))
        except Exception as error:  # The engine raises nothing more specific.
            log.warning("Rebuilding a damaged search index (%s).", error)
            return False
        return True

    def _create(self, dimensions: int) -> edge.EdgeShard:
        config = edge.EdgeConfig(
            vectors={"dense": edge.EdgeVectorParams(dimensions, edge.Distance.Cosine)},
            sparse_vectors={"bm25": edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)},
            max_search_threads=1,
            wal_enabled=False,
        )
        (self._folder / "shard").mkdir(parents=True, exist_ok=True)
        engine = edge.EdgeShard.create(str(self._folder / "shard"), config)
        engine.update(edge.UpdateOperation.create_field_index("document", edge.PayloadSchemaType.Uuid))
        return engine


def _sparse(vector: Sparse) -> edge.SparseVector:
    return edge.SparseVector(vector.indices, vector.values)
