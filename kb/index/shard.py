"""One knowledge base in Qdrant's embedded engine. A shard of its own gives it its own IDF."""

import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import cast
from uuid import UUID

import qdrant_edge as edge

from core.errors import UnavailableError
from core.text import one_line
from kb.index.bm25 import TOKENIZER_VERSION, Sparse
from kb.index.changes import Point, Position
from kb.index.interface import FUSION_DEPTH, RRF_K

log = logging.getLogger(__name__)

# Without a corpus, even one that names every point, IDF goes on counting those that were removed.
_LIVE_IDF = edge.SearchParams(idf=edge.IdfParams(edge.Filter()))
STAMP = "position.json"


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The engine raises nothing more specific.
        raise UnavailableError(
            f"The search index can't be written ({one_line(str(error))}); check FOOTNOTE_HOME and its disk."
        ) from error


def is_outdated(folder: Path, embedding_model: str) -> bool:
    """Whether a shard that nobody has open would be cleared on being opened."""
    try:
        return bool(json.loads((folder / STAMP).read_bytes())["made_with"] != _made_with(embedding_model))
    except (OSError, ValueError, LookupError, TypeError):
        return True


class Shard:
    """Not thread-safe. Whatever is wrong with its files, it starts empty and is filled again from SQL."""

    def __init__(self, folder: Path, embedding_model: str) -> None:
        self._folder = folder
        self._stamp = folder / STAMP
        self._engine: edge.EdgeShard | None = None
        self.embedding_model = embedding_model
        self.position = Position()
        if not self._load():
            self.clear()

    @_writing()
    def begin(self) -> None:
        """Until `commit`, the files count as damaged. That takes the place of a write-ahead log."""
        self._stamp.unlink(missing_ok=True)

    @_writing()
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

    @_writing()
    def remove(self, document_ids: Sequence[UUID]) -> None:
        if self._engine and document_ids:
            match = edge.FieldCondition("document", match=edge.MatchAny([str(id_) for id_ in document_ids]))
            self._engine.update(edge.UpdateOperation.delete_points_by_filter(edge.Filter(must=[match])))

    @_writing()
    def commit(self, position: Position) -> None:
        if self._engine:
            self._engine.flush()
            stamp = {"made_with": _made_with(self.embedding_model), "position": astuple(position)}
            self._stamp.write_text(json.dumps(stamp))
        self.position = position

    def search(self, dense: Sequence[float] | None, sparse: Sparse, limit: int) -> list[UUID]:
        depth = max(FUSION_DEPTH, limit)
        rankings = []
        if dense is not None:
            rankings.append(edge.Prefetch(depth, edge.Query.Nearest(list(dense), "dense")))
        if sparse.indices:
            rankings.append(
                edge.Prefetch(depth, edge.Query.Nearest(_sparse(sparse), "bm25"), params=_LIVE_IDF)
            )
        if not (self._engine and rankings):
            return []
        fusion = cast(edge.Fusion, edge.Fusion.Rrf(RRF_K))  # The library's stubs miss that it is one.
        request = edge.QueryRequest(limit, query=fusion, prefetches=rankings)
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
        if is_outdated(self._folder, self.embedding_model):
            return False
        try:
            self.position = Position(*json.loads(self._stamp.read_bytes())["position"])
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


def _made_with(embedding_model: str) -> list[str | int]:
    return [embedding_model, TOKENIZER_VERSION]


def _sparse(vector: Sparse) -> edge.SparseVector:
    return edge.SparseVector(vector.indices, vector.values)
