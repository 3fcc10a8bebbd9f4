"""One knowledge base in Qdrant's embedded engine. A shard of its own gives it its own IDF."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import cast
from uuid import UUID

import qdrant_edge as edge

from core.errors import UnavailableError
from core.language.text import one_line
from kb.index.bm25 import Sparse
from kb.index.changes import Point, Position
from kb.index.interface import FUSION_DEPTH, RRF_K, Search
from kb.index.stamp import Stamp, read_stamp, remove_stamp, write_stamp

log = logging.getLogger(__name__)

# Below this many passages, exact search takes under 3 ms, so a graph would only cost recall.
GRAPH_FROM = 20_000
# What has changed since the last build is searched exactly, and is read from SQL again after a crash.
REBUILD_AFTER = 3_000
# Questions lie far from the passages, so finding 95% of the ten nearest of 100,000 takes a wide search.
HNSW_EF = 512
ENGINE_FOLDER = "shard"


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The engine raises nothing more specific.
        raise UnavailableError(
            f"The search index can't be written ({one_line(str(error))}); check FOOTNOTE_HOME and its disk."
        ) from error


def needs_build(stamp: Stamp) -> bool:
    is_or_was_large = stamp.size >= GRAPH_FROM or stamp.built_at > 0
    return is_or_was_large and stamp.changed >= REBUILD_AFTER and stamp.position.revision > stamp.built_at


class Shard:
    """Not thread-safe. Whatever is wrong with its files, it starts empty."""

    def __init__(self, folder: Path, embedding_model: str) -> None:
        self._folder = folder
        self._engine: edge.EdgeShard | None = None
        self._is_saved = True
        self.stamp = self._load(embedding_model) or Stamp(embedding_model)
        if not self._engine:
            shutil.rmtree(folder, ignore_errors=True)

    @_writing()
    def add(self, document_id: UUID, points: Sequence[Point]) -> None:
        self._begin()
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
        self._grow(len(points))

    @_writing()
    def remove(self, document_id: UUID) -> None:
        if self._engine:
            self._begin()
            points = edge.Filter(must=[_of(str(document_id))])
            count = self._engine.count(edge.CountRequest(filter=points))
            self._engine.update(edge.UpdateOperation.delete_points_by_filter(points))
            self._grow(-count)

    @_writing()
    def hide(self, document_id: UUID | None) -> None:
        """Keep this document, and no other, out of searches."""
        self._begin()
        self.stamp = replace(self.stamp, hidden=str(document_id) if document_id else None)

    @_writing()
    def move_to(self, position: Position) -> None:
        self._begin()
        self.stamp = replace(self.stamp, position=position)

    @_writing()
    def save(self) -> None:
        if self._engine and not self._is_saved:
            self._engine.flush()
            write_stamp(self._folder, self.stamp)
        self._is_saved = True

    def holds(self, chunk_ids: Sequence[UUID]) -> bool:
        named = edge.Filter(must=[edge.HasIdCondition({str(id_) for id_ in chunk_ids})])
        return bool(self._engine and self._engine.count(edge.CountRequest(filter=named)) == len(chunk_ids))

    def search(self, search: Search) -> list[UUID]:
        dense, sparse, limit, within = search
        depth = max(FUSION_DEPTH, limit)
        is_small = self.stamp.size < GRAPH_FROM
        visible = edge.Filter(must_not=[_of(self.stamp.hidden)]) if self.stamp.hidden else None
        scope = edge.Filter(should=[_of(str(document_id)) for document_id in within]) if within else visible
        rankings = []
        if dense is not None:
            effort = edge.SearchParams(hnsw_ef=HNSW_EF, exact=is_small or bool(within))
            query = edge.Query.Nearest(list(dense), "dense")
            rankings.append(edge.Prefetch(depth, query, params=effort, filter=scope))
        if sparse.indices:
            # Without a corpus, even one that names every point, IDF counts removed points until the next
            # build. A corpus costs a pass over all points, so it is left out where they are a small share.
            corpus = (visible or edge.Filter()) if is_small or needs_build(self.stamp) else None
            idf = edge.SearchParams(idf=edge.IdfParams(corpus))
            query = edge.Query.Nearest(_sparse(sparse), "bm25")
            rankings.append(edge.Prefetch(depth, query, params=idf, filter=scope))
        if not (self._engine and rankings):
            return []
        fusion = cast(edge.Fusion, edge.Fusion.Rrf(RRF_K))  # The library's stubs miss that it is one.
        request = edge.QueryRequest(limit, query=fusion, prefetches=rankings)
        return [UUID(str(point.id)) for point in self._engine.query(request)]

    def close(self) -> None:
        """With unsaved changes, the files are given up."""
        if self._engine:
            self._engine.close()
            self._engine = None

    def _begin(self) -> None:
        """Until `save`, the files count as damaged. That takes the place of a write-ahead log."""
        if self._is_saved:
            remove_stamp(self._folder)
            self._is_saved = False

    def _grow(self, by: int) -> None:
        self.stamp = replace(self.stamp, size=self.stamp.size + by, changed=self.stamp.changed + abs(by))

    def _load(self, embedding_model: str) -> Stamp | None:
        if not (stamp := read_stamp(self._folder, embedding_model)):
            return None
        try:
            self._engine = edge.EdgeShard.load(str(self._folder / ENGINE_FOLDER))
        except Exception as error:  # The engine raises nothing more specific.
            log.warning("Rebuilding a damaged search index (%s).", error)
            return None
        return stamp

    def _create(self, dimensions: int) -> edge.EdgeShard:
        config = edge.EdgeConfig(
            vectors={"dense": edge.EdgeVectorParams(dimensions, edge.Distance.Cosine)},
            sparse_vectors={"bm25": edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)},
            # These two matter only to a build. No search is narrowed to a document, so no links serve that.
            hnsw_config=edge.HnswIndexConfig(
                m=16, ef_construct=100, full_scan_threshold=1000, max_indexing_threads=1, payload_m=0
            ),
            optimizers=edge.EdgeOptimizersConfig(
                indexing_threshold=1, deleted_threshold=0.05, default_segment_number=2, max_segment_size=2**22
            ),
            max_search_threads=1,
            wal_enabled=False,
        )
        (self._folder / ENGINE_FOLDER).mkdir(parents=True, exist_ok=True)
        engine = edge.EdgeShard.create(str(self._folder / ENGINE_FOLDER), config)
        engine.update(edge.UpdateOperation.create_field_index("document", edge.PayloadSchemaType.Uuid))
        return engine


def _of(document_id: str) -> edge.FieldCondition:
    return edge.FieldCondition("document", match=edge.MatchValue(document_id))


def _sparse(vector: Sparse) -> edge.SparseVector:
    return edge.SparseVector(vector.indices, vector.values)
