"""One embedding model's collection on a Qdrant server. It holds vectors and ids, never text."""

import re
from collections import Counter
from collections.abc import Collection as Ids
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from uuid import UUID

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import UnexpectedResponse

from kb.index.bm25 import TOKENIZER_VERSION, Sparse
from kb.index.changes import BATCH_POINTS, Point, Position
from kb.index.client import WRITE_SECONDS
from kb.index.interface import FUSION_DEPTH, RRF_K, RRF_WEIGHTS, Search

HNSW = models.HnswConfigDiff(m=16, ef_construct=100)
PAYLOAD_INDEXES = {
    "kb": models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, is_tenant=True),
    # A document is small enough to be searched exactly, so the graph needs no links for one.
    "document": models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, enable_hnsw=False),
}


@dataclass(frozen=True, slots=True)
class Bookmark:
    """How far a knowledge base has been copied, and how many points that should have made.

    It is a point without vectors beside those it describes, so that they are lost together.
    """

    position: Position
    points: int


@dataclass(frozen=True, slots=True)
class Limits:
    """What a request may ask for. A collection's strict mode can lower each."""

    results: int = 10_000
    batch: int = BATCH_POINTS
    seconds: int = WRITE_SECONDS
    allows_exact: bool = True


def name_for(prefix: str, embedding_model: str) -> str:
    readable = re.sub(r"[^a-z0-9]+", "-", embedding_model.lower().rpartition("/")[2])[-48:].strip("-")
    return f"{prefix}{readable}-{sha256(embedding_model.encode()).hexdigest()[:8]}-v{TOKENIZER_VERSION}"


class Collection:
    def __init__(self, client: QdrantClient, name: str, limits: Limits) -> None:
        self._client = client
        self._name = name
        self.limits = limits

    def read_limits(self) -> Limits:
        usual, mode = Limits(), self._client.get_collection(self._name).config.strict_mode_config
        if not (mode and mode.enabled):
            return usual
        return Limits(
            min(usual.results, mode.max_query_limit or usual.results),
            min(usual.batch, mode.upsert_max_batchsize or usual.batch),
            min(usual.seconds, mode.max_timeout or usual.seconds),
            mode.search_allow_exact is not False,
        )

    def exists(self) -> bool:
        return self._client.collection_exists(self._name)

    def create(self, dimensions: int) -> None:
        try:
            self._client.create_collection(
                self._name,
                {"dense": models.VectorParams(size=dimensions, distance=models.Distance.COSINE)},
                {"bm25": models.SparseVectorParams(modifier=models.Modifier.IDF)},
                hnsw_config=HNSW,
                timeout=WRITE_SECONDS,
            )
        except UnexpectedResponse:
            if not self.exists():  # Otherwise another process was first.
                raise

    def index_payloads(self) -> None:
        """Apart from `create`, since a process may be killed between the two."""
        indexed = self._client.get_collection(self._name).payload_schema
        for field, schema in PAYLOAD_INDEXES.items():
            if field not in indexed:
                self._client.create_payload_index(self._name, field, schema, timeout=self.limits.seconds)

    def bookmark(self, kb_id: UUID) -> Bookmark | None:
        try:
            found = self._client.retrieve(self._name, [str(kb_id)])
        except UnexpectedResponse as error:
            if error.status_code == 404:
                return None
            raise
        if not (found and (payload := found[0].payload)):
            return None
        return Bookmark(Position(payload["revision"], payload["changed"]), payload["points"])

    def set_bookmark(self, kb_id: UUID, bookmark: Bookmark) -> None:
        payload = {
            "kb": str(kb_id),
            "revision": bookmark.position.revision,
            "changed": bookmark.position.document_id,
            "points": bookmark.points,
        }
        point = models.PointStruct(id=str(kb_id), vector={}, payload=payload)
        self._client.upsert(self._name, [point], timeout=self.limits.seconds)

    def count(self, kb_id: UUID) -> int:
        if not self.limits.allows_exact:
            return sum(self.documents(kb_id).values())
        passages = models.Filter(must=[_in(kb_id)], must_not=[models.HasIdCondition(has_id=[str(kb_id)])])
        return self._client.count(self._name, passages, exact=True).count

    def documents(self, kb_id: UUID) -> dict[UUID, int]:
        """How many points each has."""
        return self._tally("document", models.Filter(must=[_in(kb_id)]))

    def knowledge_bases(self) -> set[UUID]:
        return set(self._tally("kb", None))

    def add(self, kb_id: UUID, points: Sequence[tuple[UUID, Point]]) -> None:
        """Each point comes with its document's id."""
        structs = [
            models.PointStruct(
                id=str(point.chunk_id),
                vector={"dense": point.dense, "bm25": _sparse(point.sparse)},
                payload={"kb": str(kb_id), "document": str(document_id)},
            )
            for document_id, point in points
        ]
        self._client.upsert(self._name, structs, timeout=self.limits.seconds)

    def remove(self, kb_id: UUID, document_ids: Ids[UUID]) -> None:
        if document_ids:
            self._delete(_in(kb_id), _of(document_ids))

    def remove_knowledge_base(self, kb_id: UUID) -> None:
        self._delete(_in(kb_id))

    def search(self, kb_id: UUID, search: Search) -> list[UUID]:
        dense, sparse, limit, within = search
        everything = models.Filter(must=[_in(kb_id)])
        scope = models.Filter(must=[_in(kb_id), _of(within)]) if within else everything
        depth = min(max(FUSION_DEPTH, limit), self.limits.results)
        rankings = []
        if dense is not None:
            rankings.append(models.Prefetch(query=list(dense), using="dense", filter=scope, limit=depth))
        if sparse.indices:
            own_idf = models.SearchParams(idf=models.IdfCorpusParams(corpus=everything))
            rankings.append(
                models.Prefetch(
                    query=_sparse(sparse), using="bm25", filter=scope, limit=depth, params=own_idf
                )
            )
        if not rankings:
            return []
        found = self._client.query_points(
            self._name,
            models.RrfQuery(rrf=models.Rrf(k=RRF_K, weights=RRF_WEIGHTS[: len(rankings)])),
            prefetch=rankings,
            query_filter=scope,
            limit=min(limit, depth),
            with_payload=False,
        )
        return [UUID(str(point.id)) for point in found.points]

    def _tally(self, field: str, scope: models.Filter | None) -> dict[UUID, int]:
        if self.limits.allows_exact:
            most = self.limits.results
            found = self._client.facet(
                self._name, field, scope, most, exact=True, timeout=self.limits.seconds
            )
            if len(found.hits) < most:
                return {UUID(str(hit.value)): hit.count for hit in found.hits if hit.count}
        # Facets have no pages, and an estimate would have documents sent again, so the points are read.
        tally: Counter[UUID] = Counter()
        offset = None
        while True:
            page, offset = self._client.scroll(
                self._name, scope, self.limits.results, offset=offset, with_payload=[field]
            )
            tally.update(UUID(value) for point in page if (value := (point.payload or {}).get(field)))
            if offset is None:
                return tally

    def _delete(self, *conditions: models.FieldCondition) -> None:
        self._client.delete(self._name, models.Filter(must=list(conditions)), timeout=self.limits.seconds)


def _in(kb_id: UUID) -> models.FieldCondition:
    return models.FieldCondition(key="kb", match=models.MatchValue(value=str(kb_id)))


def _of(document_ids: Ids[UUID]) -> models.FieldCondition:
    return models.FieldCondition(key="document", match=models.MatchAny(any=list(map(str, document_ids))))


def _sparse(vector: Sparse) -> models.SparseVector:
    return models.SparseVector(indices=vector.indices, values=vector.values)
