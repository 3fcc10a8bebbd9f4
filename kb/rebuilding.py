"""Moving a knowledge base to other models while it goes on answering.

Every chunk always has a vector from its knowledge base's active model. Chunks are written, and
models switched, only under the knowledge base's lock, which is what keeps that true.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from uuid import UUID

from core.errors import FootnoteError
from core.language.text import counted
from core.models.pool import ModelPool
from core.passages import for_models
from core.settings import Settings
from core.store import chunks, documents, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import Language, StoredKb
from kb.languages import ModelPair, is_mostly_foreign, minority_embedder
from kb.minority import needs_second_vector
from kb.progress import Progress, unwatched

log = logging.getLogger(__name__)

BATCH_CHUNKS = 64


class Rebuilder:
    def __init__(self, database: Database, models: ModelPool, settings: Settings) -> None:
        self._database = database
        self._models = models
        self._settings = settings

    def to_settings(self, kb_id: UUID, language: Language | None, progress: Progress) -> StoredKb:
        """Move to the models now in the settings, as the language (None: the present one) wants them."""

        def choose(kb: StoredKb) -> tuple[Language, ModelPair]:
            chosen, models = language or kb.language, ModelPair.of(self._settings)
            with self._database.read() as connection:
                passages = documents.passages_by_language(connection, kb.id)
            is_foreign = chosen == "auto" and is_mostly_foreign(kb, passages, self._settings)
            return chosen, models.multilingual() if chosen == "multi" or is_foreign else models

        return self._move(kb_id, choose, progress)

    def to_bulk(self, kb_id: UUID, passages: Mapping[str | None, int], progress: Progress) -> StoredKb:
        """Move to the models for so many passages of each language, if the language is "auto"."""

        def choose(kb: StoredKb) -> tuple[Language, ModelPair]:
            if kb.language != "auto":
                return _choice(kb)
            if is_mostly_foreign(kb, passages, self._settings):
                return kb.language, ModelPair.of(kb).multilingual()
            return kb.language, ModelPair.of(kb).english(self._settings)

        kb = self.current(kb_id)
        return kb if choose(kb) == _choice(kb) else self._move(kb_id, choose, progress)

    def embed_minority(self, kb_id: UUID) -> bool:
        """Give a second vector to each passage that needs one (kb/minority.py). False if none did."""
        kb = self.current(kb_id)
        if not (model := minority_embedder(kb)):
            return False
        missing: list[UUID] = []
        with self._database.read() as connection:
            for _, ids in _batches(chunks.foreign_without_vector(connection, kb_id, model)):
                missing += (chunk.id for chunk in chunks.by_id(connection, ids) if needs_second_vector(chunk))
        if missing:
            self._models.download(*ModelPair.of(kb).multilingual())
            self._embed(kb, missing, model, unwatched)
        return bool(missing)

    def current(self, kb_id: UUID) -> StoredKb:
        with self._database.read() as connection:
            if kb := knowledge_bases.get(connection, kb_id):
                return kb
        raise FootnoteError("That knowledge base no longer exists.")

    def _move(
        self, kb_id: UUID, choose: Callable[[StoredKb], tuple[Language, ModelPair]], progress: Progress
    ) -> StoredKb:
        # Another round is needed when an upload or another move got in between.
        while True:
            kb = self.current(kb_id)
            language, models = choose(kb)
            self._models.download(*models)
            self._embed_missing(kb, models.embedding, progress)
            if self._switch(kb, language, models):
                self._drop_unused(kb_id)
                return self.current(kb_id)

    def _embed_missing(self, kb: StoredKb, model: str, progress: Progress) -> None:
        """Vectors that an interrupted move left behind are not made again."""
        with self._database.read() as connection:
            missing = chunks.lacking_vector(connection, kb.id, model)
        if missing:
            log.info("Embedding %s of %s with %s.", counted(len(missing), "passage"), kb.name, model)
        self._embed(kb, missing, model, progress)

    def _embed(self, kb: StoredKb, missing: Sequence[UUID], model: str, progress: Progress) -> None:
        for done, ids in _batches(missing):
            with self._database.read() as connection:
                batch = chunks.by_id(connection, ids)
            texts = [for_models(chunk.filename, chunk.passage) for chunk in batch]
            embeddings = self._models.embedder(model).embed_passages(texts) if texts else []
            vectors = {chunk.id: made.vector for chunk, made in zip(batch, embeddings, strict=True)}
            with self._database.write() as connection:
                knowledge_bases.lock(connection, kb.id)
                chunks.add_vectors(connection, model, vectors)
            progress(done / len(missing))

    def _switch(self, before: StoredKb, language: Language, models: ModelPair) -> bool:
        with self._database.write() as connection:
            kb = knowledge_bases.lock(connection, before.id)
            if _choice(kb) != _choice(before) or chunks.lacking_vector(connection, kb.id, models.embedding):
                return False
            knowledge_bases.set_language(connection, kb.id, language)
            if models != ModelPair.of(kb):
                knowledge_bases.set_models(connection, kb.id, *models)
                documents.restart_log(connection, kb.id)
        return True

    def _drop_unused(self, kb_id: UUID) -> None:
        kb = self.current(kb_id)
        with self._database.read() as connection:
            unused = chunks.having_other_vector(connection, kb_id, kb.embedding_model, minority_embedder(kb))
        for _, ids in _batches(unused):
            with self._database.write() as connection:
                active = knowledge_bases.lock(connection, kb_id).embedding_model
                chunks.drop_other_vectors(connection, ids, active)


def _choice(kb: StoredKb) -> tuple[Language, ModelPair]:
    return kb.language, ModelPair.of(kb)


def _batches(ids: Sequence[UUID]) -> Iterator[tuple[int, Sequence[UUID]]]:
    """Each batch, with how many are done after it."""
    for start in range(0, len(ids), BATCH_CHUNKS):
        batch = ids[start : start + BATCH_CHUNKS]
        yield start + len(batch), batch
