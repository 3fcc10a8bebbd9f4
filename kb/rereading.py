"""Reading stored documents again from their originals, once the readers have improved."""

import logging
import shutil
from array import array
from collections.abc import Sequence
from uuid import UUID

from core.errors import ShortageError, UnreadableFileError
from core.models.pool import ModelPool
from core.passages import Passage
from core.schemas import Document
from core.store import chunks, documents, knowledge_bases, publishing
from core.store.database import Database
from kb.chunk_writing import BATCH_CHUNKS, embed, known_chunks
from kb.contents import Contents, SecretFileError, read_contents, record
from kb.model_choice import ModelChoice
from kb.readers import READER_VERSION
from kb.readers.errors import empty_of_text
from kb.readers.isolation import IsolatedReader

log = logging.getLogger(__name__)


class Rereader:
    """A document keeps its id, and answers from its old passages until the new ones are all there."""

    def __init__(
        self, database: Database, models: ModelPool, reader: IsolatedReader, choice: ModelChoice
    ) -> None:
        self._database = database
        self._models = models
        self._reader = reader
        self._choice = choice

    def reread_all(self, kb_id: UUID) -> None:
        with self._database.read() as connection:
            older = documents.read_before(connection, kb_id, READER_VERSION)
        for document in older:
            self.reread(document)

    def reread(self, document: Document) -> None:
        """Unless it is up to date. What can't be done now is left for the next time."""
        with self._database.read() as connection:
            if documents.reader_version(connection, document.id) in (None, READER_VERSION):
                return
            content = documents.original(connection, document.id) or b""
            old = [chunk.passage for chunk in chunks.of(connection, document.id)]
        try:
            contents = read_contents(self._reader, document.filename, content, document.uploaded_at.date())
        except ShortageError as error:
            log.warning("%s will be read again later: %s", document.filename, error)
        except UnreadableFileError as error:
            self._refused(document, old, error)
        else:
            if not _needs_ocr(old, contents.passages):
                self._store(document, contents, is_changed=list(contents.passages) != old)

    def _store(self, document: Document, contents: Contents, *, is_changed: bool) -> None:
        with self._database.read() as connection:
            kb = knowledge_bases.get(connection, document.kb_id)
        if kb is None:
            return
        embedded = self._embedded(document, contents.passages, kb.embedding_model) if is_changed else []
        with self._database.write() as connection:
            model = knowledge_bases.lock(connection, kb.id).embedding_model
            is_due = documents.reader_version(connection, document.id) not in (None, READER_VERSION)
            if model != kb.embedding_model or not is_due:
                return
            record(connection, document.id, contents)
            if is_changed:
                publishing.replace_passages(
                    connection, document, embedded, model, omits=bool(contents.warnings)
                )
        if is_changed:
            self._choice.embed_minority(kb.id)

    def _embedded(self, document: Document, passages: Sequence[Passage], model: str) -> list[chunks.Embedded]:
        self._models.download(model)
        known = known_chunks(self._database, document)
        batches = (passages[start : start + BATCH_CHUNKS] for start in range(0, len(passages), BATCH_CHUNKS))
        # Packed, a vector takes an eighth of the memory, and all of them wait here.
        return [
            chunks.Embedded(made.passage, array("f", made.vector), made.token_count)
            for batch in batches
            for made in embed(self._database, self._models, model, document, batch, known)
        ]

    def _refused(self, document: Document, old: Sequence[Passage], error: UnreadableFileError) -> None:
        is_unwanted = isinstance(error, SecretFileError) or str(error).startswith(
            str(empty_of_text()).partition(";")[0]
        )
        if not isinstance(error, SecretFileError) and _needs_ocr(old, []):
            return
        with self._database.write() as connection:
            knowledge_bases.lock(connection, document.kb_id)
            if documents.reader_version(connection, document.id) in (None, READER_VERSION):
                return
            if is_unwanted:
                publishing.withhold(connection, document, str(error))
            else:
                warning = f"It answers as it was first read, since it could not be read again. {error}"
                documents.annotate(connection, document.id, warnings=[warning], reader_version=READER_VERSION)


def _needs_ocr(old: Sequence[Passage], new: Sequence[Passage]) -> bool:
    """Its scanned pages may have been read on another machine, which had Tesseract."""
    lost_pages = {passage.page for passage in old} - {passage.page for passage in new} - {None}
    return bool(lost_pages) and not shutil.which("tesseract")
