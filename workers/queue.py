"""Handing jobs to workers: a row in SQL, and a Dramatiq message that names it."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from time import monotonic, sleep
from typing import TYPE_CHECKING, cast

from dramatiq import Broker, Message
from dramatiq.brokers.stub import StubBroker

from core import clock
from core.errors import UnavailableError
from core.jobs import Job
from core.store import jobs
from core.store.database import Database
from workers.recording import Recorder

if TYPE_CHECKING:
    from workers.waking import WakingBroker

log = logging.getLogger(__name__)

ACTOR = "run_job"
# Each kind of job → its queue. Queues don't share threads, so an upload can't hold up a question.
QUEUES = {
    **dict.fromkeys(["question", "say", "teach", "gaps", "hand_off", "late_answer", "withdrawal"], "answer"),
    **dict.fromkeys(["quiz", "file", "weekly"], "answer"),
    "upload": "fetch",
    "indexing": "ingest",
    **dict.fromkeys(["task", "follow", "read_chat"], "ingest"),
}
# Threads that show that a reply is coming, after the event has been acknowledged.
STARTERS = 2
YIELD_SECONDS = 1.0
# Any later, and the sweeper may have sent the job on, so that the sign would come after the reply.
SHOW_WITHIN_SECONDS = 2.5


class DramatiqQueue:
    def __init__(self, database: Database, broker: Broker) -> None:
        self._database = database
        self._broker = broker
        self._recorder = Recorder(database)
        self._starters = ThreadPoolExecutor(STARTERS, "starter")
        self.activity = Event()  # what wakes the sweeper
        self.jobs_met = 0
        for name in set(QUEUES.values()):
            broker.declare_queue(name)

    def note_activity(self) -> None:
        self.jobs_met += 1
        self.activity.set()

    def submit(
        self, job: Job, show_working: Callable[[], object] | None = None, *, wait: bool = True
    ) -> None:
        try:
            is_new = self._recorder.record(job)
        except UnavailableError:
            # Redis can hold the whole request until SQL is back. A queue in memory can't be trusted to.
            if isinstance(self._broker, StubBroker) or not self.send_unrecorded(job):
                raise
            _show(show_working)
            return
        if is_new and (wait or not show_working):
            self._start(job, show_working)
        elif is_new:
            self.note_activity()
            self._starters.submit(self._start_after_rush, job, show_working, monotonic())

    def close(self) -> None:
        self._starters.shutdown()

    def send(self, kind: str, job_id: str) -> bool:
        """False if the broker is down. The job is then left to the sweeper."""
        return self._enqueue(kind, job_id)

    def send_unrecorded(self, job: Job, delay_ms: int | None = None) -> bool:
        return self._enqueue(job.request.kind, job.id, copy=job, recorded=False, delay_ms=delay_ms)

    def has_lost(self, process: int) -> bool:
        """Whether a worker's connection has closed. A queue in memory can't tell."""
        if isinstance(self._broker, StubBroker):
            return False
        return cast("WakingBroker", self._broker).has_lost(process)

    def send_oldest(self, queue: str) -> None:
        """Wake a worker for the queue's oldest job that nobody holds."""
        with self._database.read() as connection:
            waiting = jobs.waiting(connection, kinds=[kind for kind in QUEUES if QUEUES[kind] == queue])
        if job := next((job for job in waiting if job.due_at <= clock.now()), None):
            self.send(job.kind, job.id)

    def _start_after_rush(self, job: Job, show_working: Callable[[], object] | None, since: float) -> None:
        # An acknowledgement has a deadline and a reply has none, so acknowledging gets the processor first.
        while self._recorder.in_a_rush and monotonic() - since < YIELD_SECONDS:
            sleep(0.02)
        self._start(job, show_working if monotonic() - since < SHOW_WITHIN_SECONDS else None)

    def _start(self, job: Job, show_working: Callable[[], object] | None) -> None:
        if isinstance(begun := _show(show_working), Job):
            job = begun
            with suppress(UnavailableError), self._database.write() as connection:
                jobs.amend(connection, job)
        self._enqueue(job.request.kind, job.id, copy=job)

    def _enqueue(
        self,
        kind: str,
        job_id: str,
        copy: Job | None = None,
        *,
        recorded: bool = True,
        delay_ms: int | None = None,
    ) -> bool:
        """The copy lets a worker tell the asker if the database is down by the time it looks."""
        self.note_activity()
        arguments = (QUEUES[kind], job_id, copy and copy.model_dump_json(), recorded)
        message: Message[None] = Message(QUEUES[kind], ACTOR, args=arguments, kwargs={}, options={})
        try:
            self._broker.enqueue(message, delay=delay_ms)
        except Exception as error:  # Dramatiq lets the Redis client's errors through.
            log.warning("Redis did not take job %s (%s); check REDIS_URL.", job_id, error)
            return False
        return True


def _show(show_working: Callable[[], object] | None) -> object:
    try:
        return show_working and show_working()
    except Exception as error:  # A courtesy, which must not cost the reply.
        log.info("Couldn't show that a reply is coming: %s", error)
        return None
