"""From a stored upload to searchable chunks."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from core.errors import UnreadableFileError
from core.models.shelf import Shelf
from core.passages import Passage, for_models
from core.schemas import Document
from core.settings import Settings
from core.store import chunks, documents, knowledge_bases
from core.store.database import Database
from kb.chunking import chunk_reading
from kb.readers import read_document

# Chunks are written as they are embedded, so that no transaction is long and memory stays flat.
# Nothing finds them until the document is published.
BATCH_CHUNKS = 64

Progress = Callable[[float], None]


@dataclass(frozen=True, slots=True)
class Ingested:
    document: Document
    page_count: int | None = None
    warnings: tuple[str, ...] = ()


class Ingester:
    def __init__(self, database: Database, shelf: Shelf, settings: Settings) -> None:
        self._database = database
        self._shelf = shelf
        self._settings = settings

    def receive(self, kb_id: UUID, filename: str, content: bytes) -> Document:
        """Store an upload as pending. A knowledge base's first document fixes its models."""
        with self._database.write() as connection:
            knowledge_bases.lock(connection, kb_id)
            if not documents.any_in(connection, kb_id, "pending", "processing", "indexed"):
                models = (self._settings.embedding_model, self._settings.reranker_model)
                knowledge_bases.set_models(connection, kb_id, *models)
            return documents.receive(connection, kb_id, filename, content)

    def ingest(self, document: Document, progress: Progress = lambda _share: None) -> Ingested:
        """Take a pending document to `indexed` or `error`. It is safe to repeat after a crash."""
        with self._database.write() as connection:
            started = documents.mark_processing(connection, document.id)
            content = documents.original(connection, document.id) if started else None
        if content is None:
            return Ingested(self._outcome(document))
        try:
            reading = read_document(document.filename, content)
            passages = chunk_reading(reading, document.filename)
            if not passages:
                raise UnreadableFileError("The file holds no text.")
        except UnreadableFileError as error:
            with self._database.write() as connection:
                documents.mark_failed(connection, document, str(error))
            return Ingested(self._outcome(document))
        if self._store_chunks(document, passages, progress):
            with self._database.write() as connection:
                documents.publish(connection, document, len(passages), reading.page_count)
        return Ingested(self._outcome(document), reading.page_count, reading.warnings)

    def close(self) -> None:
        pass

    def _store_chunks(self, document: Document, passages: list[Passage], progress: Progress) -> bool:
        """False if the document was removed, overtaken or finished by another process meanwhile."""
        with self._database.read() as connection:
            kb = knowledge_bases.get(connection, document.kb_id)
        if kb is None:
            return False
        embedder = self._shelf.embedder(kb.embedding_model)
        for start in range(0, len(passages), BATCH_CHUNKS):
            batch = passages[start : start + BATCH_CHUNKS]
            embeddings = embedder.embed_passages([for_models(document.filename, p) for p in batch])
            embedded = [
                chunks.Embedded(passage, embedding.vector, embedding.token_count)
                for passage, embedding in zip(batch, embeddings, strict=True)
            ]
            with self._database.write() as connection:
                if not documents.mark_processing(connection, document.id):
                    return False
                chunks.replace_from(connection, document.id, start, embedded, kb.embedding_model)
            progress((start + len(batch)) / len(passages))
        return True

    def _outcome(self, document: Document) -> Document:
        with self._database.read() as connection:
            stored = documents.get(connection, document.id)
        gone = {"status": "error", "error": "It was removed or replaced before it was indexed."}
        return stored or document.model_copy(update=gone)
