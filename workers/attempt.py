"""One worker's turn at one job, as the code that does the job's work sees it."""

from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID

from sqlalchemy import Connection

from core import clock
from core.errors import FootnoteError, UnavailableError, UndeliverableError
from core.jobs import Indexing, Job, Question, Request, Teach
from core.outcomes import Notice, Outcome, Reply, error_reply
from core.protocols import DetourError, Replier
from core.store import documents, jobs, knowledge_bases, unfinished
from core.store.database import Database
from core.store.knowledge_bases import StoredKb


@dataclass
class Attempt:
    database: Database
    replier: Replier
    lease: jobs.Lease
    started_at: datetime = field(default_factory=clock.now)

    @property
    def job(self) -> Job:
        return self.lease.job

    def begin(self, opening: Notice) -> None:
        """Post the start of the thread or the status message, and remember where it is."""
        # The adapter may have begun a question's thread, and been killed before it could say so.
        may_exist = self.lease.attempt > 1 or isinstance(self.job.request, Question)
        since = self.job.asked_at if may_exist else None
        self.save(self.replier.begin(self.job, opening, since))

    def deliver(self, content: Reply | Notice, since: datetime | None) -> None:
        try:
            self.replier.deliver(self.job, content, since)
        except DetourError as detour:
            self.save(detour.job)
            self.replier.deliver(self.job, content, since)

    def keep(self, request: Request, connection: Connection | None = None) -> None:
        """Store how far the work has come, for a later attempt to go on from."""
        self.save(self.job.model_copy(update={"request": request}), connection)

    def save(self, job: Job, connection: Connection | None = None) -> None:
        self.lease = replace(self.lease, job=job)
        with self._writing(connection) as writing:
            jobs.save_job(writing, self.lease)

    def show(self, progress: Notice) -> None:
        """Update the status message, where there is one. The work goes on whether or not that succeeds."""
        if self.job.place.status_id:
            with suppress(UnavailableError, UndeliverableError):
                self.replier.deliver(self.job, progress, None)

    def knowledge_base(self, kb_id: UUID) -> StoredKb:
        with self.database.read() as connection:
            if kb := knowledge_bases.get(connection, kb_id):
                return kb
        raise FootnoteError("That knowledge base has been deleted.")

    def fail(self, sentence: str) -> Outcome:
        """Conclude with an error, which the job's unfinished documents get too. They keep their files."""
        request = self.job.request
        if isinstance(request, Teach):
            # Its dialog has closed, so this is the only copy of what was typed.
            typed = (request.human_answer.question, *request.human_answer.answer.split("\n"))
            return self.conclude(Notice(lines=(f"⚠️ {sentence} This was not saved:", *filter(None, typed))))
        with self.database.write() as connection:
            for file in request.files if isinstance(request, Indexing) else ():
                if file.document_id and (document := documents.get(connection, file.document_id)):
                    unfinished.set_aside(connection, document, sentence)
            return self.conclude(error_reply(sentence), connection)

    def conclude(self, content: Reply | Notice, connection: Connection | None = None) -> Outcome:
        """Store the reply, in the given transaction if it must stand or fall with other writes."""
        outcome = Outcome(content=content)
        with self._writing(connection) as writing:
            jobs.save_outcome(writing, self.lease, outcome)
        return outcome

    def _writing(self, connection: Connection | None) -> AbstractContextManager[Connection]:
        return self.database.write() if connection is None else nullcontext(connection)
