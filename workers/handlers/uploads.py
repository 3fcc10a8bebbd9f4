"""The work of the jobs that change a knowledge base."""

import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import cast
from uuid import UUID

from core.errors import UnavailableError, UndeliverableError, UnreadableFileError
from core.jobs import Attachment, FileState, Indexing, Job, Task, Upload
from core.outcomes import ClosedGaps, Notice, Outcome
from core.scope import audience_of
from core.settings import Settings
from core.store import documents, replaced
from core.store.arrivals import Provenance
from core.store.database import Database
from core.store.knowledge_bases import OPERATOR, Language, StoredKb
from kb import actions
from kb.actions import Actor
from kb.feedback.disagreements import Disagreement, Disagreements
from kb.feedback.gaps import Gaps
from kb.files import document_name
from kb.ingest import Ingested, Ingester
from kb.sources.audience import NOT_CARRIED_OVER
from kb.sources.reports import SyncReport
from kb.sources.secret_addresses import address_in
from kb.sources.syncing import Sources
from workers.attempt import Attempt
from workers.handlers.teaching import closed_since_asked

log = logging.getLogger(__name__)

REMARKS_SHOWN = 5


class Uploading:
    def __init__(
        self,
        database: Database,
        ingester: Ingester,
        sources: Sources,
        gaps: Gaps,
        disagreements: Disagreements,
        settings: Settings,
    ) -> None:
        self._settings = settings
        self._database = database
        self._ingester = ingester
        self._sources = sources
        self._gaps = gaps
        self._disagreements = disagreements

    def fetch(self, attempt: Attempt) -> Job:
        upload = attempt.job.request
        assert isinstance(upload, Upload)
        kb = attempt.knowledge_base(upload.kb_id)
        pending = [FileState(name=document_name(file.name), status="pending") for file in upload.attachments]
        attempt.begin(Notice(files=tuple(pending)))
        files = [self._receive(attempt, kb, attachment) for attachment in upload.attachments]
        return attempt.job.model_copy(update={"request": Indexing(kb_id=kb.id, files=tuple(files))})

    def index(self, attempt: Attempt) -> Outcome:
        indexing = attempt.job.request
        assert isinstance(indexing, Indexing)
        files = list(indexing.files)
        for position, file in enumerate(files):
            if file.status == "pending":
                files[position] = file.model_copy(update={"status": "processing"})
                attempt.show(Notice(files=tuple(files)))
                beside = {*indexing.beside, *(other.document_id for other in files if other.document_id)}
                files[position] = self._ingest(file, beside)
                # A later attempt could no longer tell what it replaced, or what became of a zip.
                attempt.keep(indexing.model_copy(update={"files": tuple(files)}))
        kb = attempt.knowledge_base(indexing.kb_id)
        added = [file.name for file in files if file.status == "indexed" and not file.unchanged]
        status = Notice(
            files=tuple(files),
            audience=audience_of(self._database, kb, attempt.job.place, self._settings),
            closed=self._close_gaps(attempt, kb, added) if added else None,
        )
        found = self._disagreements.in_files(kb.id, added)
        return self._conclude(attempt, kb, status, [f"uploaded {name} to {kb.name}" for name in added], found)

    def run_task(self, attempt: Attempt) -> Outcome:
        task = attempt.job.request
        assert isinstance(task, Task)
        kb = attempt.knowledge_base(task.kb_id)
        if task.action == "language":
            self._ingester.set_language(kb.id, cast(Language, task.argument))
            change = f"set the language of {kb.name} to {task.argument}"
            return self._conclude(attempt, kb, Notice(lines=(f"Done: I have {change}.",)), [change], [])
        if task.action == "restore":
            return self._restore(attempt, kb, UUID(task.argument))
        if task.action == "add":
            reports = [self._add(attempt, kb, task)]
            change = f"added {reports[0].location} to {kb.name}"
        else:
            reports = self._sources.sync(kb.id, only=UUID(task.argument) if task.argument else None)
            change = f"synced {kb.name}"
        lines = tuple(text for report in reports for text in _lines(report)) or (
            f"{kb.name} follows no site; /kb add adds one.",
        )
        is_changed = attempt.lease.attempt > 1 or any(report.added or report.updated for report in reports)
        is_added = task.action == "add" and not reports[0].error
        notice = Notice(
            lines=(*lines, NOT_CARRIED_OVER) if is_added else lines,
            audience=audience_of(self._database, kb, attempt.job.place, self._settings) if is_added else None,
            closed=self._close_gaps(attempt, kb, None) if is_changed else None,
        )
        found = self._disagreements.since(kb.id, attempt.job.asked_at) if is_changed else []
        return self._conclude(attempt, kb, notice, [change] * any(not r.error for r in reports), found)

    def _add(self, attempt: Attempt, kb: StoredKb, task: Task) -> SyncReport:
        place = attempt.job.place

        def tell_who_can_ask() -> None:
            lines = (f"Reading {task.argument} now.", NOT_CARRIED_OVER)
            with suppress(UnavailableError, UndeliverableError):  # The report says it again.
                attempt.replier.announce(
                    attempt.job,
                    Notice(lines=lines, audience=audience_of(self._database, kb, place, self._settings)),
                )

        return self._sources.add(
            kb.id,
            address_in(task, self._settings),
            trusted=False,
            added_in=OPERATOR if task.by_operator else place.workspace,
            crawl=task.crawl,
            before_reading=tell_who_can_ask,
            # The dashboard has only the list of sources to show a problem in.
            keeps_failed=place.platform == "web",
        )

    def _restore(self, attempt: Attempt, kb: StoredKb, version_id: UUID) -> Outcome:
        with self._database.read() as connection:
            version = actions.version_to_restore(connection, kb, version_id)
            content = replaced.content(connection, version)
        [result] = self._ingester.add(kb.id, version.filename, content)
        changes = [] if result.document.error else [f"restored an earlier {version.filename} in {kb.name}"]
        return self._conclude(attempt, kb, Notice(files=(_state(result),)), changes, [])

    def _conclude(
        self, attempt: Attempt, kb: StoredKb, notice: Notice, changes: list[str], found: list[Disagreement]
    ) -> Outcome:
        if attempt.job.place.platform == "web":  # Nobody is shown the notice.
            self._disagreements.log(kb.id, found)
        notice = notice.model_copy(update={"disagreements": tuple(one.warning for one in found)})
        with self._database.write() as connection:
            # What came by HTTP was logged with its key when it came.
            for change in [*changes, *(one.change for one in found)] * (attempt.job.place.platform != "web"):
                actions.audit(connection, Actor.at(attempt.job.place), kb, change)
            return attempt.conclude(notice, connection)

    def _close_gaps(self, attempt: Attempt, kb: StoredKb, filenames: list[str] | None) -> ClosedGaps | None:
        try:
            self._gaps.close(kb.id)
            return closed_since_asked(attempt, kb, filenames)
        except Exception:  # The documents are in, and a later change or the upkeep checks the gaps again.
            log.exception("Job %s couldn't check which gaps it closes.", attempt.job.id)
            return None

    def _receive(self, attempt: Attempt, kb: StoredKb, attachment: Attachment) -> FileState:
        name = document_name(attachment.name)
        try:
            name, content = attempt.replier.download(attachment)
            document = self._ingester.receive(kb.id, name, content, Provenance())
        except UnreadableFileError as error:
            return FileState(name=name, status="error", remarks=(str(error),))
        unchanged = document.status == "indexed"
        return FileState(
            name=document.filename, status="pending", document_id=document.id, unchanged=unchanged
        )

    def _ingest(self, file: FileState, beside: Collection[UUID]) -> FileState:
        assert file.document_id
        with self._database.read() as connection:
            document = documents.get(connection, file.document_id)
        if document is None:
            return FileState(
                name=file.name, status="error", remarks=("It was removed or replaced meanwhile.",)
            )
        return _state(replace(self._ingester.ingest(document, beside=beside), unchanged=file.unchanged))


def _state(result: Ingested) -> FileState:
    document, is_new = result.document, not result.unchanged and result.document.status == "indexed"
    return FileState(
        name=document.filename,
        status=document.status,
        document_id=document.id,
        passages=document.chunks_count,
        pages=result.page_count,
        unchanged=result.unchanged,
        remarks=(document.error,) if document.error else result.warnings or tuple(document.warnings),
        news=result.news,
        resembles=document.resembles if is_new else None,
        replaces=document.replaces if is_new else None,
    )


def _lines(report: SyncReport) -> list[str]:
    return [report.summary, *(*report.failures, *report.warnings)[:REMARKS_SHOWN]]
