"""One knowledge base in Qdrant's embedded engine. A shard of its own gives it its own IDF."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast
from uuid import UUID

import qdrant_edge as edge

from core.disk import PASSAGE_BYTES
from kb.index.bm25 import Sparse
from kb.index.changes import Point, Position
from kb.index.engine import OPENING_BYTES, DiskFullError, Engine, ShardError, as_shard_error, check_room
from kb.index.interface import FUSION_DEPTH, RRF_K, RRF_WEIGHTS, Search
from kb.index.stamp import Stamp, read_stamp, remove_stamp, write_stamp

log = logging.getLogger(__name__)

# Below this many passages, exact search takes under 3 ms, so a graph would only cost recall.
GRAPH_FROM = 20_000
# What has changed since the last build is searched exactly, and is read from SQL again after a crash.
REBUILD_AFTER = 3_000
# Questions lie far from the passages, so finding 95% of the ten nearest of 100,000 takes a wide search.
HNSW_EF = 512


def needs_build(stamp: Stamp) -> bool:
    is_or_was_large = stamp.size >= GRAPH_FROM or stamp.built_at > 0
    return is_or_was_large and stamp.changed >= REBUILD_AFTER and stamp.position.revision > stamp.built_at


class Shard:
    """Not thread-safe. Whatever is wrong with its files, it starts empty. Later failures are ShardErrors."""

    def __init__(self, folder: Path, embedding_model: str) -> None:
        self._folder = folder
        self._engine: Engine | None = None
        self._is_saved = True
        self.stamp = self._load(embedding_model) or Stamp(embedding_model)
        if not self._engine:
            shutil.rmtree(folder, ignore_errors=True)

    @property
    def is_sound(self) -> bool:
        return not self._engine or self._engine.is_sound

    @as_shard_error()
    def add(self, document_id: UUID, points: Sequence[Point]) -> None:
        may_need_another_file = (self.stamp.size + self.stamp.changed) * PASSAGE_BYTES > OPENING_BYTES // 2
        check_room(self._folder, len(points) * PASSAGE_BYTES + OPENING_BYTES * may_need_another_file)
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

    @as_shard_error()
    def remove(self, document_id: UUID) -> None:
        if self._engine:
            check_room(self._folder)
            self._begin()
            points = edge.Filter(must=[_of(str(document_id))])
            count = self._engine.count(points)
            self._engine.update(edge.UpdateOperation.delete_points_by_filter(points))
            self._grow(-count)

    @as_shard_error()
    def hide(self, document_id: UUID | None) -> None:
        """Keep this document, and no other, out of searches."""
        self._begin()
        self.stamp = replace(self.stamp, hidden=str(document_id) if document_id else None)

    @as_shard_error()
    def move_to(self, position: Position) -> None:
        self._begin()
        self.stamp = replace(self.stamp, position=position)

    @as_shard_error()
    def save(self) -> None:
        if self._engine and not self._is_saved:
            self._engine.flush()
            write_stamp(self._folder, self.stamp)
        self._is_saved = True

    def holds(self, chunk_ids: Sequence[UUID]) -> bool:
        named = edge.Filter(must=[edge.HasIdCondition({str(id_) for id_ in chunk_ids})])
        return bool(self._engine and self._engine.count(named) == len(chunk_ids))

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
        # The library's stubs miss that it is a Fusion.
        fusion = cast(edge.Fusion, edge.Fusion.Rrf(RRF_K, RRF_WEIGHTS[: len(rankings)]))
        request = edge.QueryRequest(limit, query=fusion, prefetches=rankings)
        found = [UUID(str(point.id)) for point in self._engine.query(request)]
        # Something is always nearest. Only a graph may leave points out of reach.
        if not found and dense is not None and scope is None and self.stamp.size and is_small:
            raise ShardError("it finds none of its passages")
        return found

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
            self._engine = Engine.load(self._folder)
        except DiskFullError:
            raise
        except ShardError as error:
            log.warning("Rebuilding a damaged search index (%s).", error)
            return None
        return stamp

    def _create(self, dimensions: int) -> Engine:
        config = edge.EdgeConfig(
            # Or loading would read a file of 32 MB into memory, however few vectors are in it.
            vectors={
                "dense": edge.EdgeVectorParams(dimensions, edge.Distance.Cosine, memory=edge.Memory.Cold)
            },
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
        engine = Engine.create(self._folder, config)
        engine.update(edge.UpdateOperation.create_field_index("document", edge.PayloadSchemaType.Uuid))
        return engine


def _of(document_id: str) -> edge.FieldCondition:
    return edge.FieldCondition("document", match=edge.MatchValue(document_id))


def _sparse(vector: Sparse) -> edge.SparseVector:
    return edge.SparseVector(vector.indices, vector.values)
