"""From an upload to searchable chunks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from core import clock
from core.errors import UnreadableFileError
from core.language.detection import languages_of
from core.models.shelf import Shelf
from core.passages import Passage
from core.schemas import Document
from core.settings import Settings
from core.store import documents, versions
from core.store.database import Database
from core.store.documents import Kind, Origin
from core.store.knowledge_bases import Language, StoredKb
from kb.chunk_writing import write_chunks
from kb.chunking import chunk_reading
from kb.dating import own_date
from kb.files import document_name, skipped_warning
from kb.glossary.parsing import read_glossary
from kb.languages import with_first_models
from kb.model_choice import ModelChoice
from kb.progress import Progress, part_of, unwatched
from kb.readers import is_supported
from kb.readers.archives import is_archive, unpack
from kb.readers.isolation import IsolatedReader
from kb.readers.limits import check_size


@dataclass(frozen=True, slots=True)
class Ingested:
    document: Document
    page_count: int | None = None
    warnings: tuple[str, ...] = ()
    unchanged: bool = False  # that name already held this very content


@dataclass(frozen=True, slots=True)
class _Contents:
    kind: Kind
    passages: Sequence[Passage]
    page_count: int | None
    warnings: tuple[str, ...]
    written_on: str | None = None
    # A glossary has none: its translated names are found by its own search, whatever the models.
    languages: Sequence[str] = ()


def not_received(kb_id: UUID, filename: str, error: Exception) -> Ingested:
    """The outcome for a file that could not be had, so that nothing is stored."""
    return Ingested(
        Document(
            id=uuid4(),
            kb_id=kb_id,
            filename=filename,
            status="error",
            chunks_count=0,
            uploaded_at=clock.now(),
            error=str(error),
        )
    )


class Ingester:
    """Every method is safe to repeat after a crash, and goes on from where that left off."""

    def __init__(
        self, database: Database, shelf: Shelf, settings: Settings, preload: Callable[[UUID, UUID], None]
    ) -> None:
        """`preload` is told the ids of a knowledge base and of a document that is about to be published."""
        self._database = database
        self._shelf = shelf
        self._settings = settings
        self._preload = preload
        self._reader = IsolatedReader()
        self._choice = ModelChoice(database, shelf, settings, self._reader)

    def add(
        self,
        kb_id: UUID,
        filename: str,
        content: bytes,
        progress: Progress = unwatched,
        *,
        origin: Origin | None = None,
    ) -> list[Ingested]:
        """Index a file, or each file of a zip. A bad one comes back with the status `error`."""
        filename = document_name(filename)
        if not is_archive(filename, content):
            return [self._add_one(kb_id, filename, content, progress, origin)]
        try:
            return self._add_members(kb_id, filename, content, progress, origin)
        except UnreadableFileError as error:
            return [self._refuse(kb_id, filename, error, origin)]

    def receive(self, kb_id: UUID, filename: str, content: bytes, origin: Origin | None = None) -> Document:
        """Store an upload as pending."""
        with self._database.write() as connection:
            with_first_models(connection, kb_id, self._settings)
            return documents.receive(connection, kb_id, document_name(filename), content, origin)

    def ingest(self, document: Document, progress: Progress = unwatched) -> Ingested:
        """Take a pending document to `indexed` or `error`. A zip gives way to its members."""
        with self._database.write() as connection:
            started = documents.mark_processing(connection, document.id)
            content = documents.original(connection, document.id) if started else None
        if content is None:
            return replace(self._outcome(document), unchanged=document.status == "indexed")
        try:
            if is_archive(document.filename, content):
                members = self._add_members(document.kb_id, document.filename, content, progress, None)
                return _summed_up(document, members)
            contents = self._read(document, content)
            notes = self._choice.prepare(document, contents.passages, contents.languages, progress)
        except UnreadableFileError as error:
            return self._fail(document, error)
        with self._database.write() as connection:
            documents.describe(connection, document.id, contents.written_on, contents.languages)
        if write_chunks(self._database, self._shelf, document, contents.passages, progress):
            self._choice.complete(document.kb_id, contents.languages)
            self._preload(document.kb_id, document.id)
            with self._database.write() as connection:
                count = len(contents.passages)
                documents.publish(connection, document, count, contents.page_count, contents.kind)
        return replace(self._outcome(document), warnings=(*contents.warnings, *notes))

    def set_language(self, kb_id: UUID, language: Language, progress: Progress = unwatched) -> StoredKb:
        """Returns once the knowledge base is on the models that the language calls for."""
        return self._choice.follow_settings(kb_id, language, progress)

    def reindex(self, kb_id: UUID, progress: Progress = unwatched) -> StoredKb:
        """Move the knowledge base to the models now in the settings."""
        return self._choice.follow_settings(kb_id, None, progress)

    def review_models(self) -> None:
        """For upkeep: removals and upgrades change which models suit a knowledge base, too."""
        self._choice.review_all()

    def close(self) -> None:
        self._reader.close()

    def _add_one(
        self, kb_id: UUID, filename: str, content: bytes, progress: Progress, origin: Origin | None
    ) -> Ingested:
        try:
            check_size(content)
            document = self.receive(kb_id, filename, content, origin)
        except UnreadableFileError as error:
            return self._refuse(kb_id, filename, error, origin)
        return self.ingest(document, progress)

    def _add_members(
        self, kb_id: UUID, filename: str, content: bytes, progress: Progress, origin: Origin | None
    ) -> list[Ingested]:
        # Unpacked twice, so that only one member is in memory at a time.
        names = [name for name, _ in unpack(filename, content)]
        if not (total := sum(map(is_supported, names))):
            raise UnreadableFileError("The zip holds no file of a supported type, such as PDF or DOCX.")
        members = ((name, data) for name, data in unpack(filename, content) if is_supported(name))
        results = [
            self._add_one(
                kb_id, document_name(f"{filename}/{name}"), data, part_of(progress, n, total), origin
            )
            for n, (name, data) in enumerate(members)
        ]
        with self._database.write() as connection:
            before = {v.filename for v in versions.under_name(connection, kb_id, filename, members=True)}
            for name in before - {result.document.filename for result in results}:
                documents.remove_own(connection, kb_id, name, origin.source_id if origin else None)
        if skipped := [f"{filename}/{name}" for name in names if not is_supported(name)]:
            results[-1] = replace(results[-1], warnings=(*results[-1].warnings, skipped_warning(skipped)))
        return results

    def _read(self, document: Document, content: bytes) -> _Contents:
        filename = document.filename
        if glossary := read_glossary(filename, content):
            return _Contents("glossary", glossary.passages, None, glossary.warnings)
        reading = self._reader.read(filename, content)
        if not (passages := chunk_reading(reading, filename)):
            raise UnreadableFileError("The file holds no text.")
        uploaded = document.uploaded_at.date()
        written_on = own_date(filename, passages, uploaded, reading.published_on, reading.saved_on)
        languages = languages_of(passage.content for passage in passages)
        return _Contents("document", passages, reading.page_count, reading.warnings, written_on, languages)

    def _refuse(self, kb_id: UUID, filename: str, error: Exception, origin: Origin | None) -> Ingested:
        """Record the cause without storing the file, unless the name is not this source's to use."""
        try:
            return self._fail(self.receive(kb_id, filename, b"", origin), error)
        except UnreadableFileError:
            return not_received(kb_id, filename, error)

    def _fail(self, document: Document, error: Exception) -> Ingested:
        with self._database.write() as connection:
            documents.mark_failed(connection, document, str(error))
        return self._outcome(document)

    def _outcome(self, document: Document) -> Ingested:
        with self._database.read() as connection:
            if stored := documents.get(connection, document.id):
                return Ingested(stored, documents.page_count(connection, document.id))
        gone = {"status": "error", "error": "It was removed or replaced before it was indexed."}
        return Ingested(document.model_copy(update=gone))


def _summed_up(archive: Document, members: Sequence[Ingested]) -> Ingested:
    failures = [f"{m.document.filename}: {m.document.error}" for m in members if m.document.error]
    outcome = (
        {"status": "error", "error": failures[0]}
        if len(failures) == len(members)
        else {"status": "indexed", "chunks_count": sum(m.document.chunks_count for m in members)}
    )
    warnings = (*failures, *(warning for member in members for warning in member.warnings))
    return Ingested(archive.model_copy(update=outcome), None, warnings, all(m.unchanged for m in members))
