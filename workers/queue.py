"""Handing jobs to workers: a row in SQL, and a Dramatiq message that names it."""

import logging
from collections.abc import Callable
from threading import Event

from dramatiq import Broker, Message
from dramatiq.brokers.stub import StubBroker

from core import clock
from core.errors import UnavailableError
from core.jobs import Job
from core.store import jobs
from core.store.database import Database

log = logging.getLogger(__name__)

ACTOR = "run_job"
# Each kind of job → its queue. Queues don't share threads, so an upload can't hold up a question.
QUEUES = {"question": "answer", "say": "answer", "upload": "fetch", "indexing": "ingest", "task": "ingest"}


class DramatiqQueue:
    def __init__(self, database: Database, broker: Broker) -> None:
        self._database = database
        self._broker = broker
        # Set whenever this process meets a job. It is what wakes the sweeper.
        self.activity = Event()
        for name in set(QUEUES.values()):
            broker.declare_queue(name)

    def submit(self, job: Job, show_working: Callable[[], object] | None = None) -> None:
        try:
            with self._database.write() as connection:
                is_new = jobs.record(connection, job)
        except UnavailableError:
            # Redis can hold the whole request until SQL is back. A queue in memory can't be trusted to.
            if isinstance(self._broker, StubBroker) or not self.send(job.request.kind, job.id, job):
                raise
            _show(show_working)
            return
        if is_new:
            _show(show_working)
            self.send(job.request.kind, job.id)

    def send(
        self, kind: str, job_id: str, unrecorded: Job | None = None, delay_ms: int | None = None
    ) -> bool:
        """False if the broker is down. A recorded job is then left to the sweeper."""
        self.activity.set()
        arguments = (QUEUES[kind], job_id, unrecorded and unrecorded.model_dump_json())
        message: Message[None] = Message(QUEUES[kind], ACTOR, args=arguments, kwargs={}, options={})
        try:
            self._broker.enqueue(message, delay=delay_ms)
        except Exception as error:  # Dramatiq lets the Redis client's errors through.
            log.warning("Redis did not take job %s (%s); check REDIS_URL.", job_id, error)
            return False
        return True

    def send_oldest(self, queue: str) -> None:
        """Wake a worker for the queue's oldest job that nobody holds."""
        with self._database.read() as connection:
            waiting = jobs.waiting(connection, kinds=[kind for kind in QUEUES if QUEUES[kind] == queue])
        if job := next((job for job in waiting if job.due_at <= clock.now()), None):
            self.send(job.kind, job.id)


def _show(show_working: Callable[[], object] | None) -> None:
    try:
        if show_working:
            show_working()
    except Exception as error:  # A courtesy, which must not cost the reply.
        log.info("Couldn't show that a reply is coming: %s", error)
