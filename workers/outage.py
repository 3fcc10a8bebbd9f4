"""Keeping a job alive in Redis while the database is down, and telling its asker."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta

from core import clock
from core.errors import FootnoteError, UnavailableError, UndeliverableError
from core.jobs import Job, Question
from core.outcomes import Notice
from core.places import Platform
from core.protocols import Replier
from core.store import jobs
from core.store.database import Database
from workers.queue import DramatiqQueue

log = logging.getLogger(__name__)

RETRY_MS = 1000
# A shorter wait is not worth a message.
NOTE_AFTER = timedelta(seconds=3)
NOTE_TURN_SECONDS = 15
DELAYED = Notice(
    lines=("⏳ My database isn't answering, so the answer is delayed. I'll reply when it's back.",)
)


class Outage:
    def __init__(
        self,
        database: Database,
        queue: DramatiqQueue,
        repliers: Mapping[Platform, Replier],
        take_turn: Callable[[str, int], bool],
    ) -> None:
        self._database = database
        self._queue = queue
        self._repliers = repliers
        self._take_turn = take_turn

    def recorded(self, job: Job) -> bool:
        """Move a job that Redis carries into SQL. If that fails, it goes back to Redis."""
        try:
            with self._database.write() as connection:
                jobs.record(connection, job.moved(note_id=None))
        except UnavailableError:
            self.hold(job)
            return False
        if job.place.note_id:
            # Deleted rather than edited into the answer, since an edit would notify nobody.
            try:
                with suppress(UndeliverableError):
                    self._repliers[job.place.platform].retract(job)
            except UnavailableError:
                self._queue.send_unrecorded(job, RETRY_MS)
        return True

    def hold(self, job: Job) -> None:
        # A mention that came as two events is two messages here, which only SQL could tell apart.
        if self._wants_note(job) and self._take_turn(job.id, NOTE_TURN_SECONDS):
            try:
                job = job.moved(note_id=self._announce(job))
            except UndeliverableError:
                job = job.moved(note_id="")
            except FootnoteError as error:
                log.warning("Job %s waits without a note: %s", job.id, error)
        self._queue.send_unrecorded(job, RETRY_MS)

    def _announce(self, job: Job) -> str:
        replier = self._repliers[job.place.platform]
        try:
            return replier.announce(job, DELAYED)
        except UnavailableError:
            # It may have been posted all the same. A second call finds it, so that it can be deleted later.
            return replier.announce(job, DELAYED)

    def _wants_note(self, job: Job) -> bool:
        is_asked = isinstance(job.request, Question) and not job.is_unprompted
        can_post = job.place.note_id is None and job.place.platform in self._repliers
        return is_asked and can_post and clock.now() - job.asked_at >= NOTE_AFTER
