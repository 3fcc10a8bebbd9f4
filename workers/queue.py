"""Handing jobs to workers: a row in SQL, and a Dramatiq message that names it."""

import logging
from threading import Event

from dramatiq import Broker, Message
from dramatiq.brokers.stub import StubBroker

from core.errors import UnavailableError
from core.jobs import Job
from core.store import jobs
from core.store.database import Database

log = logging.getLogger(__name__)

ACTOR = "run_job"
QUEUES = {"question": "answer"}


class DramatiqQueue:
    def __init__(self, database: Database, broker: Broker) -> None:
        self._database = database
        self._broker = broker
        # Set whenever this process meets a job. It is what wakes the sweeper.
        self.activity = Event()
        for name in set(QUEUES.values()):
            broker.declare_queue(name)

    def submit(self, job: Job) -> None:
        try:
            with self._database.write() as connection:
                is_new = jobs.record(connection, job)
        except UnavailableError:
            # Redis can hold the whole request until SQL is back. A queue in memory can't be trusted to.
            if isinstance(self._broker, StubBroker) or not self.send(job.request.kind, job.id, job):
                raise
            return
        if is_new:
            self.send(job.request.kind, job.id)

    def send(
        self, kind: str, job_id: str, unrecorded: Job | None = None, delay_ms: int | None = None
    ) -> bool:
        """False if the broker is down. A recorded job is then left to the sweeper."""
        self.activity.set()
        arguments = (job_id, unrecorded and unrecorded.model_dump_json())
        message: Message[None] = Message(QUEUES[kind], ACTOR, args=arguments, kwargs={}, options={})
        try:
            self._broker.enqueue(message, delay=delay_ms)
        except Exception as error:  # Dramatiq lets the Redis client's errors through.
            log.warning("Redis did not take job %s (%s); check REDIS_URL.", job_id, error)
            return False
        return True
