"""Storing a document's passages with their vectors, embedding only those that are new."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from uuid import UUID

from core.disk import PASSAGE_BYTES, check_room_beside
from core.models.pool import ModelPool
from core.passages import Passage, for_models
from core.schemas import Document
from core.store import chunks, documents, knowledge_bases
from core.store.database import Database
from kb.progress import Progress

# Chunks are written as they are embedded, so that no transaction is long and memory stays flat.
# Nothing finds them until the document is published.
BATCH_CHUNKS = 64


def write_chunks(
    database: Database, models: ModelPool, document: Document, passages: Sequence[Passage], progress: Progress
) -> bool:
    """False if the document was removed, overtaken or finished by another process meanwhile."""
    with database.read() as connection:
        kb = knowledge_bases.get(connection, document.kb_id)
    earlier = known_chunks(database, document)
    if kb is None:
        return False
    start = 0
    while start < len(passages):
        if database.file:  # Something else may be filling the disk meanwhile.
            check_room_beside(database.file, min(BATCH_CHUNKS, len(passages)) * PASSAGE_BYTES)
        model = kb.embedding_model
        models.download(model)
        batch = embed(database, models, model, document, passages[start : start + BATCH_CHUNKS], earlier)
        with database.write() as connection:
            kb = knowledge_bases.lock(connection, document.kb_id)
            if not documents.mark_processing(connection, document.id):
                return False
            if kb.embedding_model != model:
                continue  # A rebuild ended meanwhile. It embedded the earlier batches, but not this one.
            chunks.replace_from(connection, document.id, start, batch, model)
        start += len(batch)
        progress(start / len(passages))
    return True


def known_chunks(database: Database, document: Document) -> dict[str, UUID]:
    """By their text: those of the version that it replaces, and those that an interrupted attempt left."""
    with database.read() as connection:
        stored = chunks.of_all_versions(connection, document.kb_id, document.filename)
    return {for_models(chunk.filename, chunk.passage): chunk.id for chunk in stored}


def embed(
    database: Database,
    models: ModelPool,
    model: str,
    document: Document,
    passages: Sequence[Passage],
    earlier: Mapping[str, UUID],
) -> list[chunks.Embedded]:
    by_text = [(for_models(document.filename, passage), passage) for passage in passages]
    ids = {text: earlier[text] for text, _ in by_text if text in earlier}
    with database.read() as connection:
        stored = chunks.embedded(connection, list(ids.values()), model) if ids else {}
    ready = {text: stored[chunk_id] for text, chunk_id in ids.items() if chunk_id in stored}
    if new := {text: passage for text, passage in by_text if text not in ready}:
        for text, made in zip(new, models.embedder(model).embed_passages(list(new)), strict=True):
            ready[text] = chunks.Embedded(new[text], made.vector, made.token_count)
    return [replace(ready[text], passage=passage) for text, passage in by_text]
