"""Running one job under a lease: work out the reply, store it, post it."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Condition
from uuid import UUID

from core import clock
from core.errors import FootnoteError, UnavailableError, UndeliverableError
from core.health.tally import Tally
from core.jobs import Job
from core.outcomes import Outcome
from core.places import Platform
from core.protocols import Replier
from core.store import jobs
from core.store.database import Database
from workers.attempt import Attempt
from workers.leases import LEASE, renewing
from workers.queue import QUEUES, DramatiqQueue
from workers.reporting import JobReport

log = logging.getLogger(__name__)

# A lease is renewed for no longer, so that a job which hangs is taken over too.
LONGEST_RUN = {"answer": timedelta(minutes=3), "fetch": timedelta(minutes=30), "ingest": timedelta(hours=6)}
# A slow chat model adds to that: a question may be reworded and then answered, and each call is tried twice.
MOST_CHAT_WAITS = 4
# After this many, it is likely the job itself that kills its workers.
MOST_CRASHES = 4
# How long a job waits for a service that it needs before it ends as an error.
PATIENCE = {"answer": timedelta(minutes=2), "fetch": timedelta(minutes=30), "ingest": timedelta(hours=6)}
GIVE_UP_POSTING_AFTER = timedelta(hours=24)
LEAST_ATTEMPTS = 3
LONGEST_PAUSE_SECONDS = 60
# Long enough for a process that has let go of a job to end.
HAND_OVER = timedelta(seconds=2)
OUR_FAULT = "Something went wrong on my side; please try again."

# Returns the outcome that it stored, the job's next stage, or None when the bot should stay silent.
Work = Callable[[Attempt], Outcome | Job | None]


class Runner:
    def __init__(
        self,
        database: Database,
        queue: DramatiqQueue,
        work: Mapping[str, Work],
        repliers: Mapping[Platform, Replier],
        tally: Tally,
        chat_seconds: int = 0,
    ) -> None:
        self._model_wait = timedelta(seconds=MOST_CHAT_WAITS * chat_seconds)
        self._tally = tally
        self._database = database
        self._queue = queue
        self._work = work
        self._repliers = repliers
        self._held: dict[UUID, jobs.Lease] = {}
        self._held_changed = Condition()
        self._has_let_go = False

    def run(self, job_id: str) -> bool:
        """A message may come twice, early or late; the row decides. Return whether it did anything.

        Raises UnavailableError if the database is down before anything was done.
        """
        self._queue.note_activity()
        with self._database.write() as connection:
            lease = jobs.claim(connection, job_id, LEASE)
        if lease is None:
            return False
        try:
            with self._keeping(lease):
                self._attempt(lease)
        except jobs.LeaseLostError:
            log.warning("Job %s was taken over by another worker.", job_id)
        except UnavailableError as error:
            if not self._has_let_go:
                log.warning("Job %s waits for its lease to end: %s", job_id, error)
        return True

    def wait_for(self, queue_name: str | None, seconds: float) -> None:
        """Until no job of this queue (None: of any) is in progress, or the time is up."""

        def is_idle() -> bool:
            return not any(
                queue_name in (None, QUEUES[each.job.request.kind]) for each in self._held.values()
            )

        with self._held_changed:
            self._held_changed.wait_for(is_idle, seconds)

    def let_go(self) -> None:
        """Leave the jobs in progress to the next worker. They can't end here, nor count as crashed."""
        self._has_let_go = True
        with self._held_changed:
            held = list(self._held.values())
        for lease in held:
            log.info("Job %s is left for the next worker.", lease.job.id)
            with suppress(UnavailableError, jobs.LeaseLostError), self._database.write() as connection:
                jobs.pause(connection, lease, HAND_OVER, "Its worker was stopped.")

    def _attempt(self, lease: jobs.Lease) -> None:
        platform = lease.job.place.platform
        if platform not in self._repliers:
            self._retry_later(lease, UnavailableError(f"This worker has no token for {platform.title()}."))
            return
        attempt = Attempt(self._database, self._repliers[platform], lease)
        report, queue_name = JobReport(self._tally), QUEUES[lease.job.request.kind]
        if lease.attempt == 1 and queue_name == "answer":
            report.took("wait", (clock.now() - lease.job.asked_at).total_seconds())
        try:
            with report.stage(queue_name):
                result = lease.outcome or self._worked_out(attempt)
            if isinstance(result, Outcome):
                since = lease.outcome.created_at if lease.outcome else None
                with report.stage("post"):
                    attempt.deliver(result.content, since)
        except UndeliverableError as error:
            self._finish(attempt.lease, "failed", str(error))
        except UnavailableError as error:
            self._retry_later(attempt.lease, error)
        except jobs.LeaseLostError:
            raise
        except Exception as error:
            log.exception("Posting the reply to job %s failed.", lease.job.id)
            self._retry_later(attempt.lease, UnavailableError(type(error).__name__))
        else:
            if isinstance(result, Job):
                self._hand_on(attempt.lease, result)
            else:
                self._finish(attempt.lease, "posted" if result else "ignored")
            report.file(attempt.job, result)

    def _worked_out(self, attempt: Attempt) -> Outcome | Job | None:
        """Whatever goes wrong becomes a reply too, unless waiting may help."""
        job = attempt.job
        sentence = OUR_FAULT
        try:
            if attempt.lease.crashes < MOST_CRASHES:
                return self._work[job.request.kind](attempt)
            log.error("Job %s lost its worker %d times, so it is not tried again.", job.id, MOST_CRASHES)
        except (jobs.LeaseLostError, UndeliverableError):
            raise
        except UnavailableError as error:
            if not _has_waited(attempt.lease, PATIENCE[QUEUES[job.request.kind]]):
                raise
            # The cause may name the operator's hosts, so it goes to the log and not to the chat.
            log.error("Job %s has waited long enough: %s", job.id, error)
            sentence = "A service that I need is down; please try again later."
        except FootnoteError as error:
            sentence = str(error)
        except Exception:
            log.exception("Job %s failed.", job.id)
        return None if job.is_unprompted else attempt.fail(sentence)

    def _retry_later(self, lease: jobs.Lease, cause: UnavailableError) -> None:
        if _has_waited(lease, GIVE_UP_POSTING_AFTER):
            self._finish(lease, "failed", str(cause))
            return
        seconds = max(cause.retry_after, min(2 ** (lease.attempt - 1), LONGEST_PAUSE_SECONDS))
        with self._database.write() as connection:
            jobs.pause(connection, lease, timedelta(seconds=seconds), str(cause))
        log.warning("Job %s will be tried again in %d s: %s", lease.job.id, seconds, cause)

    def _hand_on(self, lease: jobs.Lease, next_stage: Job) -> None:
        with self._database.write() as connection:
            jobs.hand_on(connection, lease, next_stage)
            next_in_thread = jobs.waiting(connection, thread=lease.job.thread)
        self._queue.send(next_stage.request.kind, next_stage.id)
        self._send(next_in_thread)

    def _finish(self, lease: jobs.Lease, ending: jobs.Ending, error: str | None = None) -> None:
        if error:
            log.error("The reply to job %s could not be posted: %s", lease.job.id, error)
        with self._database.write() as connection:
            jobs.finish(connection, lease, ending, error)
            next_in_thread = jobs.waiting(connection, thread=lease.job.thread)
        self._send(next_in_thread)

    def _send(self, waiting: list[jobs.Waiting]) -> None:
        for job in waiting:
            self._queue.send(job.kind, job.id)

    @contextmanager
    def _keeping(self, lease: jobs.Lease) -> Iterator[None]:
        deadline = clock.now() + LONGEST_RUN[QUEUES[lease.job.request.kind]] + self._model_wait
        with self._held_changed:
            self._held[lease.token] = lease
        try:
            with renewing(self._database, lease, deadline):
                yield
        finally:
            with self._held_changed:
                del self._held[lease.token]
                self._held_changed.notify_all()


def _has_waited(lease: jobs.Lease, patience: timedelta) -> bool:
    return lease.attempt >= LEAST_ATTEMPTS and clock.now() - lease.job.asked_at > patience
