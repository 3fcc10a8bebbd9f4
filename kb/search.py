"""Hybrid search: dense and BM25, fused, checked against SQL, then reranked."""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

import numpy as np

from core.errors import UnavailableError
from core.language import spelling
from core.language.labels import agreement, spelled_as_in
from core.models.shelf import Shelf
from core.paraphrases.matching import asks_about
from core.passages import Chunk, Hit, Results, for_models
from core.schemas import ServiceName
from core.store import chunks, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.index import bm25
from kb.index.interface import Index, Search

# How many candidates the cross-encoder reads. Nearly all of a question's time goes there.
RERANKED = 10


class _Shortlist(NamedTuple):
    chunks: list[Chunk]
    dense: list[float] | None
    missed: frozenset[ServiceName]

    @property
    def text(self) -> str:
        return "\n".join(chunk.titled_content for chunk in self.chunks)


class HybridSearch:
    def __init__(self, database: Database, index: Index, shelf: Shelf) -> None:
        self._database = database
        self._index = index
        self._shelf = shelf

    def search(self, kb: StoredKb, query: str, within: Collection[UUID] = ()) -> Results:
        if (results := self._search(kb, query, within)).hits:
            return results
        # The knowledge base may have just moved to other models, and its old vectors are then gone.
        with self._database.read() as connection:
            current = knowledge_bases.get(connection, kb.id)
        moved = current and current.embedding_model != kb.embedding_model
        return self._search(current, query, within) if current and moved else results

    def candidates(self, kb: StoredKb, query: str) -> list[Chunk]:
        return self._shortlist(kb, self._embed(kb, query), query, ()).chunks

    def _search(self, kb: StoredKb, query: str, within: Collection[UUID]) -> Results:
        reranker = self._shelf.reranker(kb.reranker_model)
        found = self._shortlist(kb, self._embed(kb, query), query, within)

        mended = spelled_as_in(found.text, query)
        if typos := spelling.suspects(mended, found.text, reranker.knows):
            # The index holds no word list, but it can be asked for everything that a typo may stand for.
            meanings = " ".join(slip for typo in typos for slip in spelling.slips(typo))
            meant = self._shortlist(kb, found.dense, meanings, within)
            mended = spelling.corrected(mended, typos, f"{found.text}\n{meant.text}")
        if mended != query:
            found = self._shortlist(kb, found.dense and self._embed(kb, mended), mended, within)

        # Headed by a question, a taught answer would seem to fit every question of the same pattern.
        kept = [
            chunk
            for chunk in found.chunks
            if not chunk.taught or asks_about(mended, chunk.passage.headings[0], chunk.passage.content)
        ]
        scores = reranker.score(mended, [for_models(chunk.filename, chunk.passage) for chunk in kept])
        cosines = self._cosines(kb, found)
        hits = [
            Hit(chunk, score + agreement(mended, chunk.titled_content), cosines.get(chunk.id))
            for chunk, score in zip(kept, scores, strict=True)
        ]
        return Results(sorted(hits, key=lambda hit: -hit.score), mended, kb.reranker_model, found.missed)

    def _embed(self, kb: StoredKb, query: str) -> list[float] | None:
        try:
            return self._shelf.embedder(kb.embedding_model).embed_query(query)
        except UnavailableError:
            return None  # Keywords and the reranker still find most passages.

    def _shortlist(
        self, kb: StoredKb, dense: list[float] | None, words: str, within: Collection[UUID]
    ) -> _Shortlist:
        ids, missed = self._index.search(kb, Search(dense, bm25.query_vector(words), RERANKED, within))
        with self._database.read() as connection:
            live = chunks.live(connection, kb.id, ids)
        found = [live[chunk_id] for chunk_id in ids if chunk_id in live]
        return _Shortlist(found, dense, missed if dense else missed | {"openai"})

    def _cosines(self, kb: StoredKb, found: _Shortlist) -> dict[UUID, float]:
        if found.dense is None:
            return {}
        with self._database.read() as connection:
            vectors = chunks.vectors(connection, [chunk.id for chunk in found.chunks], kb.embedding_model)
        return {chunk_id: float(np.dot(vector, found.dense)) for chunk_id, vector in vectors.items()}
