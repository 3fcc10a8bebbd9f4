"""From an upload to searchable chunks."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from core import clock
from core.disk import PASSAGE_BYTES, check_room
from core.errors import NoRoomError, ShortageError, UnreadableFileError
from core.language.text import counted
from core.models.pool import ModelPool
from core.schemas import Document
from core.settings import Settings
from core.store import arrivals, documents, knowledge_bases, publishing, unfinished
from core.store.arrivals import Provenance
from core.store.database import Database
from core.store.documents import Origin
from core.store.knowledge_bases import Language, StoredKb
from core.store.replaced import KEPT
from kb import zip_members
from kb.chunk_writing import write_chunks
from kb.contents import check_not_secret, read_contents, record, text_of
from kb.files import document_name
from kb.languages import with_first_models
from kb.model_choice import ModelChoice
from kb.namesakes import news_of, with_its_name
from kb.progress import Progress, part_of, unwatched
from kb.readers.archives import is_archive
from kb.readers.isolation import IsolatedReader
from kb.readers.limits import check_size
from kb.readers.selection import reason_if_refused, skipped_warnings
from kb.readers.unpacking import Member
from kb.rereading import Rereader
from kb.secrets import why_secret

# A source, a person, or neither for a file that replaces whatever has its name.
Sender = Origin | Provenance | None
GONE = "It was removed or replaced before it was indexed."


@dataclass(frozen=True, slots=True)
class Ingested:
    document: Document
    page_count: int | None = None
    warnings: tuple[str, ...] = ()
    unchanged: bool = False  # that name already held this very content
    news: tuple[str, ...] = ()  # what it replaced, or was kept beside
    of_zip: tuple[str, ...] = ()  # on a zip's last member: what is said of the whole zip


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
        self, database: Database, models: ModelPool, settings: Settings, preload: Callable[[UUID, UUID], None]
    ) -> None:
        """`preload` is told the ids of a knowledge base and of a document that is about to be published."""
        self._database = database
        self._models = models
        self._settings = settings
        self._preload = preload
        self._reader = IsolatedReader()
        self._choice = ModelChoice(database, models, settings, self._reader)
        self._rereader = Rereader(database, models, self._reader, self._choice)

    def add(
        self,
        kb_id: UUID,
        filename: str,
        content: bytes,
        progress: Progress = unwatched,
        *,
        origin: Sender = None,
        beside: Collection[UUID] = (),
        tentative: bool = False,
    ) -> list[Ingested]:
        """Index a file, or each file of a zip. A bad one comes back with the status `error`.

        It replaces none of the documents `beside` it. If it is `tentative`, a failure is not recorded.
        """
        member = Member(document_name(filename), content)
        if not is_archive(member.name, content):
            return [self._add_one(kb_id, member, progress, origin, beside, tentative=tentative)]
        try:
            return self._add_members(kb_id, member.name, content, progress, origin)
        except UnreadableFileError as error:
            return [self._refuse(kb_id, member.name, error, origin)]

    def receive(self, kb_id: UUID, filename: str, content: bytes, origin: Sender = None) -> Document:
        """Store an upload as pending."""
        if content:
            check_not_secret(filename, content)
            check_room(self._settings, 2 * len(content))
        with self._database.write() as connection:
            with_first_models(connection, kb_id, self._settings)
            return arrivals.receive(connection, kb_id, document_name(filename), content, origin)

    def ingest(
        self, document: Document, progress: Progress = unwatched, beside: Collection[UUID] | None = ()
    ) -> Ingested:
        """Take a pending document to `indexed` or `error`. A zip gives way to its members."""
        with self._database.write() as connection:
            started = documents.mark_processing(connection, document.id)
            content = documents.original(connection, document.id) if started else None
        if content is None:
            self._rereader.reread(document)
            outcome = self._outcome(document)
            return replace(outcome, unchanged=True, news=()) if document.status == "indexed" else outcome
        try:
            if is_archive(document.filename, content):
                return self._ingest_zip(document, content, progress)
            contents = read_contents(self._reader, document.filename, content, document.uploaded_at.date())
            check_room(self._settings, len(contents.passages) * PASSAGE_BYTES)
            document = with_its_name(self._database, document, contents.passages, beside)
            notes = self._choice.prepare(document, contents.passages, contents.languages, progress)
        except UnreadableFileError as error:
            return self._fail(document, error)
        with self._database.write() as connection:
            record(connection, document.id, contents)
        if write_chunks(self._database, self._models, document, contents.passages, progress):
            self._choice.complete(document.kb_id, contents.languages)
            self._preload(document.kb_id, document.id)
            with self._database.write() as connection:
                count = len(contents.passages)
                publishing.publish(connection, document, count, contents.page_count, contents.kind)
        return replace(self._outcome(document), warnings=(*contents.warnings, *notes))

    def text_of(self, filename: str, content: bytes) -> str:
        """Empty if it can't be read. Nothing is stored."""
        try:
            return text_of(read_contents(self._reader, filename, content, clock.now().date()).passages)
        except UnreadableFileError:
            return ""

    def set_language(self, kb_id: UUID, language: Language, progress: Progress = unwatched) -> StoredKb:
        """Returns once the knowledge base is on the models that the language calls for."""
        return self._choice.follow_settings(kb_id, language, progress)

    def reindex(self, kb_id: UUID, progress: Progress = unwatched) -> StoredKb:
        """Bring the knowledge base to today's readers, and to the models now in the settings."""
        self._rereader.reread_all(kb_id)
        return self._choice.follow_settings(kb_id, None, progress)

    def reread_older(self) -> None:
        """For upkeep: the documents that an earlier version of the readers read."""
        with self._database.read() as connection:
            existing = knowledge_bases.list_all(connection)
        for kb in existing:
            self._rereader.reread_all(kb.id)

    def review_models(self) -> None:
        """For upkeep: removals and upgrades change which models suit a knowledge base, too."""
        self._choice.review_all()

    def rest(self) -> None:
        """For upkeep: the reader's process is not kept between uploads."""
        self._reader.stop_if_unused()

    def close(self) -> None:
        self._reader.close()

    def _add_one(
        self,
        kb_id: UUID,
        file: Member,
        progress: Progress,
        origin: Sender,
        beside: Collection[UUID] | None,
        *,
        tentative: bool,
    ) -> Ingested:
        try:
            if file.error:
                raise UnreadableFileError(file.error)
            check_size(file.content)
            document = self.receive(kb_id, file.name, file.content, origin)
        except UnreadableFileError as error:
            result = self._refuse(kb_id, file.name, error, origin)
        else:
            result = self.ingest(document, progress, beside)
        if tentative and result.document.error:
            with self._database.write() as connection:
                publishing.cancel(connection, result.document)
        return result

    def _ingest_zip(self, document: Document, content: bytes, progress: Progress) -> Ingested:
        with self._database.read() as connection:
            origin, _ = arrivals.provenance_of(connection, document)

        members = self._add_members(document.kb_id, document.filename, content, progress, origin, document.id)
        with self._database.write() as connection:
            publishing.cancel(connection, document)
        return _summed_up(document, members)

    def _add_members(
        self,
        kb_id: UUID,
        name: str,
        content: bytes,
        progress: Progress,
        origin: Sender,
        upload_id: UUID | None = None,
    ) -> list[Ingested]:
        if isinstance(origin, Provenance):
            origin = zip_members.with_a_path(origin, content)
        with self._database.read() as connection:
            earlier = zip_members.earlier_members(connection, kb_id, name, origin)
        results, secrets = [], []
        with self._reader.open_zip(name, content) as archive:
            skipped = dict(archive.skipped)
            for number, member in enumerate(archive.members):
                with self._database.read() as connection:
                    if upload_id and not documents.get(connection, upload_id):
                        raise UnreadableFileError(GONE)
                if reason := why_secret(member.name, member.content):
                    secrets.append(f"{member.name}: {reason}")
                    continue
                step, sender = part_of(progress, number, archive.count), origin
                if isinstance(origin, Provenance):
                    sender = replace(origin, path=f"{origin.path}/{member.name}")
                file = replace(member, name=document_name(f"{name}/{member.name}"))
                excuse = reason_if_refused(member.name)
                result = self._add_one(kb_id, file, step, sender, None, tentative=bool(excuse))
                if excuse and result.document.error:
                    skipped[member.name] = excuse
                else:
                    results.append(result)
        said = [*secrets, *skipped_warnings({f"{name}/{path}": why for path, why in skipped.items()})]
        if not results:
            raise UnreadableFileError(" ".join(["The zip holds no document that can be read.", *said]))
        stored = [result.document for result in results]
        with self._database.write() as connection:
            news = zip_members.settle_missing(connection, kb_id, name, origin, earlier, stored)
            zip_members.keep_warnings(connection, name, stored, said)
        # One that was rewritten has since taken its earlier version's name.
        results = [
            replace(self._outcome(r.document), warnings=r.warnings, unchanged=r.unchanged)
            if r.document.resembles and not r.unchanged
            else r
            for r in results
        ]
        last = results[-1]
        return [*results[:-1], replace(last, of_zip=(*news, *said))]

    def _refuse(self, kb_id: UUID, filename: str, error: Exception, origin: Sender) -> Ingested:
        """Record the cause without storing the file, unless the name is not this source's to use."""
        if isinstance(error, NoRoomError):
            return not_received(kb_id, filename, error)
        try:
            return self._fail(self.receive(kb_id, filename, b"", origin), UnreadableFileError(str(error)))
        except UnreadableFileError:
            return not_received(kb_id, filename, error)

    def _fail(self, document: Document, error: Exception) -> Ingested:
        with self._database.write() as connection:
            if isinstance(error, ShortageError):
                unfinished.set_aside(connection, document, str(error))
            else:
                documents.mark_failed(connection, document, str(error))
        return self._outcome(document)

    def _outcome(self, document: Document) -> Ingested:
        with self._database.read() as connection:
            if stored := documents.get(connection, document.id):
                news = news_of(connection, stored) if stored.status == "indexed" else []
                return Ingested(stored, documents.page_count(connection, document.id), news=tuple(news))
        return Ingested(document.model_copy(update={"status": "error", "error": GONE}))


def _summed_up(archive: Document, members: Sequence[Ingested]) -> Ingested:
    failures = [f"{m.document.filename}: {m.document.error}" for m in members if m.document.error]
    outcome = (
        {"status": "error", "error": failures[0]}
        if len(failures) == len(members)
        else {"status": "indexed", "chunks_count": sum(m.document.chunks_count for m in members)}
    )
    of_members = (f"{m.document.filename}: {warning}" for m in members for warning in m.warnings)
    warnings = (*members[-1].of_zip, *failures, *of_members)
    newer = [member for member in members if member.news and member.document.replaces]
    news = [f"It replaces {counted(len(newer), 'file')}, which can be restored for {KEPT.days} days."] * bool(
        newer
    )
    news += [f"{m.document.filename}: {m.news[-1]}" for m in members if m.news and m.document.resembles]
    is_unchanged = all(member.unchanged for member in members)
    return Ingested(archive.model_copy(update=outcome), None, warnings, is_unchanged, tuple(news))
