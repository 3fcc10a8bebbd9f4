"""Hybrid search: dense and BM25, fused, checked against SQL, then reranked."""

from core.labels import agreement
from core.models.shelf import Shelf
from core.passages import Hit, for_models
from core.store import chunks
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.index import bm25
from kb.index.interface import Index

# How many candidates the cross-encoder reads. Nearly all of a question's time goes there.
RERANKED = 10


class HybridSearch:
    def __init__(self, database: Database, index: Index, shelf: Shelf) -> None:
        self._database = database
        self._index = index
        self._shelf = shelf

    def search(self, kb: StoredKb, query: str, limit: int) -> list[Hit]:
        dense = self._shelf.embedder(kb.embedding_model).embed_query(query)
        ids = self._index.search(kb, dense, bm25.query_vector(query), max(limit, RERANKED))
        with self._database.read() as connection:
            live = chunks.live(connection, kb.id, ids)
        found = [live[chunk_id] for chunk_id in ids if chunk_id in live]
        texts = [for_models(chunk.filename, chunk.passage) for chunk in found]
        scores = self._shelf.reranker(kb.reranker_model).score(query, texts)
        hits = [
            Hit(chunk, score + agreement(query, chunk.titled_content))
            for chunk, score in zip(found, scores, strict=True)
        ]
        return sorted(hits, key=lambda hit: -hit.score)[:limit]
