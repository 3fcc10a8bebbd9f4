"""Moving a knowledge base to other models while it goes on answering.

Every chunk always has a vector from its knowledge base's active model. Chunks are written, and
models switched, only under the knowledge base's lock, which is what keeps that true.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from uuid import UUID

from core.errors import FootnoteError
from core.language.text import counted
from core.models.shelf import Shelf
from core.passages import for_models
from core.settings import Settings
from core.store import chunks, documents, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import Language, StoredKb
from kb.languages import Models, calls_for_multilingual
from kb.progress import Progress

log = logging.getLogger(__name__)

BATCH_CHUNKS = 64


class Rebuilder:
    def __init__(self, database: Database, shelf: Shelf, settings: Settings) -> None:
        self._database = database
        self._shelf = shelf
        self._settings = settings

    def to_settings(self, kb_id: UUID, language: Language | None, progress: Progress) -> StoredKb:
        """Move to the models now in the settings, as the language (None: the present one) wants them."""

        def choose(kb: StoredKb) -> tuple[Language, Models]:
            chosen, models = language or kb.language, Models.of(self._settings)
            is_multilingual = chosen == "multi" or (chosen == "auto" and self._has_foreign_document(kb))
            return chosen, models.multilingual() if is_multilingual else models

        return self._move(kb_id, choose, progress)

    def to_multilingual(self, kb_id: UUID, progress: Progress) -> None:
        """For a document that calls for it. It does nothing unless the language is "auto"."""

        def choose(kb: StoredKb) -> tuple[Language, Models]:
            return kb.language, Models.of(kb).multilingual() if kb.language == "auto" else Models.of(kb)

        self._move(kb_id, choose, progress)

    def current(self, kb_id: UUID) -> StoredKb:
        with self._database.read() as connection:
            if kb := knowledge_bases.get(connection, kb_id):
                return kb
        raise FootnoteError("That knowledge base no longer exists.")

    def _move(
        self, kb_id: UUID, choose: Callable[[StoredKb], tuple[Language, Models]], progress: Progress
    ) -> StoredKb:
        # Another round is needed when an upload or another move got in between.
        while True:
            kb = self.current(kb_id)
            language, models = choose(kb)
            self._shelf.download(*models)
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
        for done, ids in _batches(missing):
            with self._database.read() as connection:
                batch = chunks.by_id(connection, ids)
            texts = [for_models(chunk.filename, chunk.passage) for chunk in batch]
            embeddings = self._shelf.embedder(model).embed_passages(texts) if texts else []
            vectors = {chunk.id: made.vector for chunk, made in zip(batch, embeddings, strict=True)}
            with self._database.write() as connection:
                knowledge_bases.lock(connection, kb.id)
                chunks.add_vectors(connection, model, vectors)
            progress(done / len(missing))

    def _switch(self, before: StoredKb, language: Language, models: Models) -> bool:
        with self._database.write() as connection:
            kb = knowledge_bases.lock(connection, before.id)
            if _choice(kb) != _choice(before) or chunks.lacking_vector(connection, kb.id, models.embedding):
                return False
            knowledge_bases.set_language(connection, kb.id, language)
            if models != Models.of(kb):
                knowledge_bases.set_models(connection, kb.id, *models)
                documents.restart_log(connection, kb.id)
        return True

    def _drop_unused(self, kb_id: UUID) -> None:
        model = self.current(kb_id).embedding_model
        with self._database.read() as connection:
            unused = chunks.having_other_vector(connection, kb_id, model)
        for _, ids in _batches(unused):
            with self._database.write() as connection:
                active = knowledge_bases.lock(connection, kb_id).embedding_model
                chunks.drop_other_vectors(connection, ids, active)

    def _has_foreign_document(self, kb: StoredKb) -> bool:
        with self._database.read() as connection:
            return any(
                calls_for_multilingual(chunk.passage.content for chunk in chunks.of(connection, document_id))
                for document_id in documents.ids_of_kind(connection, kb.id, "document")
            )


def _choice(kb: StoredKb) -> tuple[Language, Models]:
    return kb.language, Models.of(kb)


def _batches(ids: Sequence[UUID]) -> Iterator[tuple[int, Sequence[UUID]]]:
    """Each batch, with how many are done after it."""
    for start in range(0, len(ids), BATCH_CHUNKS):
        batch = ids[start : start + BATCH_CHUNKS]
        yield start + len(batch), batch
