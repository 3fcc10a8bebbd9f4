"""Hybrid search: dense and BM25, fused, checked against SQL, then reranked."""

from core.errors import UnavailableError
from core.health.fallbacks import did_without
from core.language import spelling
from core.language.labels import agreement, spelled_as_in
from core.models.shelf import Shelf
from core.paraphrases.matching import asks_about
from core.passages import Chunk, Hit, for_models
from core.store import chunks, knowledge_bases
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
        if hits := self._search(kb, query, limit):
            return hits
        # The knowledge base may have just moved to other models, and its old vectors are then gone.
        with self._database.read() as connection:
            current = knowledge_bases.get(connection, kb.id)
        moved = current and current.embedding_model != kb.embedding_model
        return self._search(current, query, limit) if current and moved else []

    def candidates(self, kb: StoredKb, query: str) -> list[Chunk]:
        return self._candidates(kb, self._embed(kb, query), query, RERANKED)

    def _search(self, kb: StoredKb, query: str, limit: int) -> list[Hit]:
        reranker = self._shelf.reranker(kb.reranker_model)
        count = max(limit, RERANKED)
        dense = self._embed(kb, query)
        found = self._candidates(kb, dense, query, count)

        mended = spelled_as_in(_text(found), query)
        if typos := spelling.suspects(mended, _text(found), reranker.knows):
            # The index holds no word list, but it can be asked for everything that a typo may stand for.
            meanings = " ".join(slip for typo in typos for slip in spelling.slips(typo))
            mended = spelling.corrected(
                mended, typos, _text(found + self._candidates(kb, dense, meanings, count))
            )
        if mended != query:
            found = self._candidates(kb, dense and self._embed(kb, mended), mended, count)

        # Headed by a question, a taught answer would seem to fit every question of the same pattern.
        found = [
            c for c in found if not c.taught or asks_about(mended, c.passage.headings[0], c.passage.content)
        ]
        scores = reranker.score(mended, [for_models(chunk.filename, chunk.passage) for chunk in found])
        hits = [
            Hit(chunk, score + agreement(mended, chunk.titled_content), mended)
            for chunk, score in zip(found, scores, strict=True)
        ]
        return sorted(hits, key=lambda hit: -hit.score)[:limit]

    def _embed(self, kb: StoredKb, query: str) -> list[float] | None:
        try:
            return self._shelf.embedder(kb.embedding_model).embed_query(query)
        except UnavailableError:
            # Keywords and the reranker still find most passages.
            did_without("openai")
            return None

    def _candidates(self, kb: StoredKb, dense: list[float] | None, words: str, count: int) -> list[Chunk]:
        ids = self._index.search(kb, dense, bm25.query_vector(words), count)
        with self._database.read() as connection:
            live = chunks.live(connection, kb.id, ids)
        return [live[chunk_id] for chunk_id in ids if chunk_id in live]


def _text(found: list[Chunk]) -> str:
    return "\n".join(chunk.titled_content for chunk in found)
