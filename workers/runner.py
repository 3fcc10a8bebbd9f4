"""Running one job under a lease: work out the reply, store it, post it."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Event, Thread

from core import clock
from core.errors import FootnoteError, UnavailableError, UndeliverableError
from core.jobs import Job, Platform, Reply, error_reply
from core.protocols import Replier
from core.store import jobs
from core.store.database import Database
from workers.queue import DramatiqQueue

log = logging.getLogger(__name__)

# A killed worker's job is taken over when its lease ends. A live worker keeps extending it...
LEASE = timedelta(seconds=15)
# ...but not for ever, so that a job which hangs is taken over too.
LONGEST_RUN = {"question": timedelta(minutes=3)}
# More attempts than this without a reply mean that the job itself is what kills its workers.
ATTEMPTS_TO_ANSWER = 5
LONGEST_PAUSE_SECONDS = 60
GIVE_UP_POSTING_AFTER = timedelta(hours=6)
UNRECORDED_RETRY_MS = 2000

# Works out a job's reply, and saves it in the job's row.
Work = Callable[[jobs.Lease], Reply]


class Runner:
    def __init__(
        self,
        database: Database,
        queue: DramatiqQueue,
        work: Mapping[str, Work],
        repliers: Mapping[Platform, Replier],
    ) -> None:
        self._database = database
        self._queue = queue
        self._work = work
        self._repliers = repliers

    def run_job(self, job_id: str, unrecorded: str | None = None) -> None:
        """The actor. A message may come twice, early or late; the row decides whether it does anything."""
        self._queue.activity.set()
        if unrecorded and not self._record(Job.model_validate_json(unrecorded)):
            return
        try:
            with self._database.write() as connection:
                lease = jobs.claim(connection, job_id, LEASE)
            if lease:
                with self._keeping(lease):
                    self._attempt(lease)
        except jobs.LeaseLostError:
            log.warning("Job %s was taken over by another worker.", job_id)
        except UnavailableError as error:
            log.warning("Job %s waits: %s", job_id, error)

    def _record(self, job: Job) -> bool:
        try:
            with self._database.write() as connection:
                jobs.record(connection, job)
        except UnavailableError:
            self._queue.send(job.request.kind, job.id, job, delay_ms=UNRECORDED_RETRY_MS)
            return False
        return True

    def _attempt(self, lease: jobs.Lease) -> None:
        job = lease.job
        try:
            reply = lease.reply or self._reply(lease)
            if job.place.platform not in self._repliers:
                raise UnavailableError(f"This worker has no token for {job.place.platform.title()}.")
            self._repliers[job.place.platform].deliver(job, reply, repeated=lease.reply is not None)
        except UndeliverableError as error:
            self._finish(lease, str(error))
        except UnavailableError as error:
            self._retry_later(lease, str(error), error.retry_after)
        except jobs.LeaseLostError:
            raise
        except Exception as error:
            log.exception("Posting the reply to job %s failed.", job.id)
            self._retry_later(lease, type(error).__name__)
        else:
            self._finish(lease)

    def _reply(self, lease: jobs.Lease) -> Reply:
        """Whatever goes wrong becomes a reply too, unless waiting may help."""
        sentence = "Something went wrong on my side; please try again."
        try:
            if lease.attempt <= ATTEMPTS_TO_ANSWER:
                return self._work[lease.job.request.kind](lease)
            log.error("Job %s did not finish in %d attempts.", lease.job.id, ATTEMPTS_TO_ANSWER)
        except (UnavailableError, jobs.LeaseLostError):
            raise
        except FootnoteError as error:
            sentence = str(error)
        except Exception:
            log.exception("Job %s failed.", lease.job.id)
        reply = error_reply(sentence)
        with self._database.write() as connection:
            jobs.save_reply(connection, lease, reply)
        return reply

    def _retry_later(self, lease: jobs.Lease, cause: str, at_least: float = 0) -> None:
        if lease.attempt > ATTEMPTS_TO_ANSWER and clock.now() - lease.job.asked_at > GIVE_UP_POSTING_AFTER:
            self._finish(lease, cause)
            return
        seconds = max(at_least, min(2 ** (lease.attempt - 1), LONGEST_PAUSE_SECONDS))
        log.warning("Job %s will be tried again in %d s: %s", lease.job.id, seconds, cause)
        with self._database.write() as connection:
            jobs.pause(connection, lease, timedelta(seconds=seconds), cause)

    def _finish(self, lease: jobs.Lease, error: str | None = None) -> None:
        if error:
            log.error("The reply to job %s could not be posted: %s", lease.job.id, error)
        with self._database.write() as connection:
            jobs.finish(connection, lease, error)
            next_in_thread = jobs.waiting(connection, lease.job.place.session_id)
        for job in next_in_thread:
            self._queue.send(job.kind, job.id)

    @contextmanager
    def _keeping(self, lease: jobs.Lease) -> Iterator[None]:
        done = Event()
        deadline = clock.now() + LONGEST_RUN[lease.job.request.kind]

        def extend() -> None:
            while not done.wait(LEASE.total_seconds() / 3) and clock.now() < deadline:
                with suppress(UnavailableError, jobs.LeaseLostError), self._database.write() as connection:
                    jobs.extend(connection, lease, LEASE)

        Thread(target=extend, name="lease", daemon=True).start()
        try:
            yield
        finally:
            done.set()
