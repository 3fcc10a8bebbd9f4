"""Sending again what was dropped: by a killed worker, a flushed Redis or a restart."""

import logging
from datetime import datetime, timedelta
from threading import Event, Thread

from core import clock
from core.errors import UnavailableError
from core.store import jobs
from core.store.database import Database
from workers.leases import is_silent
from workers.queue import DramatiqQueue

log = logging.getLogger(__name__)

BUSY_SECONDS = 1
# With no open job, SQL is left alone so that a serverless Postgres can sleep.
IDLE_SECONDS = 3600
# A message that waits in a long queue looks like a lost one, so the wait grows with the job's age.
SHORTEST_WAIT = timedelta(seconds=5)
LONGEST_WAIT = timedelta(minutes=2)


class Sweeper:
    """Every process that submits or runs jobs has one, so any survivor can rescue a job."""

    def __init__(self, database: Database, queue: DramatiqQueue) -> None:
        self._database = database
        self._queue = queue
        self._started_at = clock.now()
        self._stopping = Event()
        self._thread = Thread(target=self._run, name="sweeper", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._queue.activity.set()
        self._thread.join()

    def sweep(self) -> bool:
        """Return whether any job is still open."""
        with self._database.read() as connection:
            waiting = jobs.waiting(connection)
        for job in map(self._taken_from_the_dead, waiting):
            if self._needs_sending(job, clock.now()):
                with self._database.write() as connection:
                    is_mine = jobs.mark_sent(connection, job)
                if is_mine and not self._queue.send(job.kind, job.id):
                    break
        return bool(waiting)

    def _taken_from_the_dead(self, job: jobs.Waiting) -> jobs.Waiting:
        if not (job.holder and is_silent(job) and self._queue.has_lost(job.holder)):
            return job
        with self._database.write() as connection:
            return jobs.end_lease(connection, job)

    def _needs_sending(self, job: jobs.Waiting, now: datetime) -> bool:
        if job.due_at > now:
            return False
        patience = min(max(SHORTEST_WAIT, (job.sent_at - job.created_at) / 2), LONGEST_WAIT)
        return job.sent_at < max(job.due_at, self._started_at) or now - job.sent_at > patience

    def _run(self) -> None:
        while True:
            self._queue.activity.clear()
            if self._stopping.is_set():
                return
            busy = True
            try:
                busy = self.sweep()
            except UnavailableError as error:
                log.warning("%s", error)
            except Exception:
                log.exception("The sweeper failed; it will try again.")
            if not busy:
                self._queue.activity.wait(IDLE_SECONDS)
            self._stopping.wait(BUSY_SECONDS)
