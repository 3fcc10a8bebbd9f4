"""Dates and languages for the documents that were stored before those were kept."""

from contextlib import suppress
from uuid import UUID

from core.errors import UnreadableFileError
from core.language.detection import languages_of
from core.store import cache, chunks, documents
from core.store.database import Database
from kb.dating import own_date
from kb.readers.blocks import Reading
from kb.readers.isolation import IsolatedReader


def describe_older_documents(database: Database, reader: IsolatedReader, kb_id: UUID) -> bool:
    """False if there were none."""
    with database.read() as connection:
        older = documents.undescribed(connection, kb_id)
    for document in older:
        with database.read() as connection:
            passages = [chunk.passage for chunk in chunks.of(connection, document.id)]
            original = documents.original(connection, document.id)
        # Only the metadata is wanted of the file. A PDF's is not used, and reading it may take OCR.
        reading = Reading([])
        if original and b"%PDF-" not in original[:1024]:
            with suppress(UnreadableFileError):
                reading = reader.read(document.filename, original)
        uploaded = document.uploaded_at.date()
        written_on = own_date(document.filename, passages, uploaded, reading.published_on, reading.saved_on)
        languages = languages_of(passage.content for passage in passages)
        with database.write() as connection:
            documents.describe(connection, document.id, written_on, languages)
            cache.retire(connection, kb_id)
    return bool(older)
