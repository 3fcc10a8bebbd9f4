"""Hybrid search: dense and BM25, fused, checked against SQL, then reranked to suit the language."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple
from uuid import UUID

import numpy as np

from core.errors import UnavailableError
from core.language import spelling
from core.language.detection import ENGLISH, is_foreign, language_asked_in
from core.language.labels import spelled_as_in
from core.language.text import non_latin_share, words
from core.logistic import EVEN_ODDS
from core.models.pool import ModelPool
from core.paraphrases.matching import asks_about
from core.passages import Chunk, Results, in_turns
from core.schemas import ServiceName
from core.settings import Settings
from core.store import chunks, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.index import bm25
from kb.index.interface import Index, Search
from kb.languages import ModelPair
from kb.minority import Minority
from kb.reranking import Scoring, read_contenders

# How many candidates the cross-encoder may read.
RERANKED = 10
# The cosine from which a passage in another language is worth the slower reranker's time.
NEAR = 0.3


class _Shortlist(NamedTuple):
    chunks: list[Chunk]
    dense: list[float] | None
    missed: frozenset[ServiceName]

    @property
    def text(self) -> str:
        return "\n".join(chunk.titled_content for chunk in self.chunks)


class HybridSearch:
    def __init__(
        self,
        database: Database,
        index: Index,
        models: ModelPool,
        settings: Settings,
        minority: Minority,
        scoring: Scoring,
    ) -> None:
        self._database = database
        self._index = index
        self._models = models
        self._settings = settings
        self._minority = minority
        self._scoring = scoring

    def search(self, kb: StoredKb, query: str, within: Collection[UUID] = ()) -> Results:
        found = [self._in_layer(layer, query, within) for layer in kb.layers]
        # Two rerankers' scores can't be mixed, so the surer one's passages are taken.
        best = max(found, key=_best)
        alike = (hit for results in found if results.reranker == best.reranker for hit in results.hits)
        missed = frozenset(service for results in found for service in results.missed)
        return replace(best, hits=sorted(alike, key=lambda hit: -hit.score)[:RERANKED], missed=missed)

    def completed(self, results: Results) -> Results:
        hits = read_contenders(self._models, results.reranker, results.query, results.hits)
        return replace(results, hits=sorted(hits, key=lambda hit: -hit.score))

    def candidates(self, kb: StoredKb, query: str) -> list[Chunk]:
        found = (self._shortlist(layer, self._embed(layer, query), query, ()) for layer in kb.layers)
        return [chunk for shortlist in found for chunk in shortlist.chunks]

    def _in_layer(self, kb: StoredKb, query: str, within: Collection[UUID]) -> Results:
        if (results := self._search(kb, query, within)).hits:
            return results
        # The knowledge base may have just moved to other models, and its old vectors are then gone.
        with self._database.read() as connection:
            current = knowledge_bases.get(connection, kb.id)
        moved = current and current.embedding_model != kb.embedding_model
        return self._search(current, query, within) if current and moved else results

    def _search(self, kb: StoredKb, query: str, within: Collection[UUID]) -> Results:
        english, multilingual = ModelPair.of(kb).english(self._settings), ModelPair.of(kb).multilingual()
        is_english = ModelPair.of(kb) != multilingual
        has_choice = kb.language == "auto" and english != multilingual
        if not has_choice or (is_english and not self._minority.languages(kb)):
            return self._with_one(kb, kb.reranker_model, query, within)

        language = language_asked_in(query)
        if not is_english and is_foreign(language):
            return self._with_one(kb, kb.reranker_model, query, within)
        # A few English words can pass for Danish, so the guess counts only if a document is in Danish.
        if is_english and (language in self._minority.languages(kb) or non_latin_share(query) > 0.5):
            with suppress(UnavailableError):  # A model is still being downloaded.
                return self._in_minority(kb, multilingual.reranker, query, within)
            return self._with_one(kb, kb.reranker_model, query, within)

        found = self._shortlist(kb, self._embed(kb, query), query, within)
        if not is_english and not any(chunk.language == ENGLISH for chunk in found.chunks):
            return self._with_one(kb, kb.reranker_model, query, within, found)
        return self._english_first(kb, query, within, found)

    def _english_first(
        self, kb: StoredKb, query: str, within: Collection[UUID], found: _Shortlist
    ) -> Results:
        """The English reranker is the better and faster one, so the other only gets what that can't read."""
        english, multilingual = ModelPair.of(kb).english(self._settings), ModelPair.of(kb).multilingual()
        found, mended = self._mended(kb, english.reranker, query, within, found)
        cosines = self._cosines(kb, found)
        readable = [chunk for chunk in found.chunks if not is_foreign(chunk.language)]
        first = self._reranked(english.reranker, mended, readable, cosines, found.missed)
        foreign_leads = bool(found.chunks) and is_foreign(found.chunks[0].language)
        # Under even odds the English passages hardly answer, so the others get a look.
        if _best(first) >= EVEN_ODDS and not foreign_leads:
            return first

        others = [chunk for chunk in found.chunks if is_foreign(chunk.language)]
        if across := self._minority.cosines(kb, query):
            near = [chunk for chunk in self._nearest(kb, across, within) if across[chunk.id] >= NEAR]
            others, cosines = in_turns(near, others[:1] if foreign_leads else [])[:RERANKED], across
        # Only the multilingual embedder's word for a passage stands in for a good score.
        least = -np.inf if foreign_leads and ModelPair.of(kb) == multilingual else EVEN_ODDS
        with suppress(UnavailableError):
            if others:
                second = self._reranked(multilingual.reranker, query, others, cosines, found.missed)
                if _best(second) > max(_best(first), least):
                    return second
        return first

    def _with_one(
        self,
        kb: StoredKb,
        reranker: str,
        query: str,
        within: Collection[UUID],
        found: _Shortlist | None = None,
    ) -> Results:
        if self._models.reranker_profile(reranker).english_only and non_latin_share(query) > 0.5:
            # To this reranker all Thai looks alike, so any passage with some Thai in it would seem to answer.
            query = " ".join(word for word in words(query) if not non_latin_share(word))
            if not any(map(str.isalpha, query)):
                return Results([], query, reranker)
        found = found or self._shortlist(kb, self._embed(kb, query), query, within)
        found, mended = self._mended(kb, reranker, query, within, found)
        return self._reranked(reranker, mended, found.chunks, self._cosines(kb, found), found.missed)

    def _in_minority(self, kb: StoredKb, reranker: str, query: str, within: Collection[UUID]) -> Results:
        cosines = self._minority.cosines(kb, query)
        # Where second vectors are needed, the knowledge base's own embedder can't read the query.
        dense = None if cosines else self._embed(kb, query)
        found = self._shortlist(kb, dense, query, within)
        candidates = in_turns(self._nearest(kb, cosines, within), found.chunks)[:RERANKED]
        missed = found.missed - {"openai"} if cosines else found.missed
        return self._reranked(reranker, query, candidates, cosines or self._cosines(kb, found), missed)

    def _nearest(self, kb: StoredKb, cosines: Mapping[UUID, float], within: Collection[UUID]) -> list[Chunk]:
        with self._database.read() as connection:
            allowed = {chunk_id for document in within for chunk_id in chunks.ids_of(connection, document)}
            ids = list(islice((i for i in cosines if i in allowed or not within), RERANKED // 2))
            live = chunks.live(connection, kb.id, ids)
        return [live[chunk_id] for chunk_id in ids if chunk_id in live]

    def _mended(
        self, kb: StoredKb, reranker: str, query: str, within: Collection[UUID], found: _Shortlist
    ) -> tuple[_Shortlist, str]:
        """The query without its typos, and what that finds."""
        mended = spelled_as_in(found.text, query)
        if typos := spelling.suspects(mended, found.text, self._models.reranker(reranker).knows):
            # The index holds no word list, but it can be asked for everything that a typo may stand for.
            meanings = " ".join(slip for typo in typos for slip in spelling.slips(typo))
            meant = self._shortlist(kb, found.dense, meanings, within)
            mended = spelling.corrected(mended, typos, f"{found.text}\n{meant.text}")
        if mended != query:
            found = self._shortlist(kb, found.dense and self._embed(kb, mended), mended, within)
        return found, mended

    def _reranked(
        self,
        reranker: str,
        query: str,
        candidates: Sequence[Chunk],
        cosines: Mapping[UUID, float],
        missed: frozenset[ServiceName],
    ) -> Results:
        # Headed by a question, a taught answer would seem to fit every question of the same pattern.
        kept = [
            chunk
            for chunk in candidates
            if not chunk.taught or asks_about(query, chunk.passage.headings[0], chunk.passage.content)
        ]
        hits = self._scoring(self._models, reranker, query, kept, cosines)
        return Results(sorted(hits, key=lambda hit: -hit.score), query, reranker, missed)

    def _embed(self, kb: StoredKb, query: str) -> list[float] | None:
        try:
            return self._models.embedder(kb.embedding_model).embed_query(query)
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


def _best(results: Results) -> float:
    return results.hits[0].score if results.hits else -np.inf
