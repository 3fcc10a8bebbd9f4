"""Dramatiq's worker threads, inside whichever process starts them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from threading import Semaphore
from time import monotonic

import dramatiq

from core.errors import UnavailableError
from core.jobs import Job
from workers.outage import Outage
from workers.queue import ACTOR, DramatiqQueue
from workers.runner import Runner

# How often an idle worker asks Redis for work, in case it has missed the bell.
POLL_MS = 100
# Hosting platforms commonly kill a process 30 s after asking it to stop.
DRAIN_SECONDS = 25
# An upload goes on from where it was, so only one that is nearly done is worth waiting for.
UPLOAD_DRAIN_SECONDS = 3
# Indexing keeps every core busy by itself; fetching only waits.
UPLOAD_THREADS = {"fetch": 2, "ingest": 1}


@contextmanager
def working(
    broker: dramatiq.Broker, queue: DramatiqQueue, runner: Runner, outage: Outage, threads: Mapping[str, int]
) -> Iterator[None]:
    """Run jobs until the block ends, then let those in progress finish or hand them on.

    `threads` is by queue.
    """
    # Dramatiq's queues all draw on one set of threads, so the slow queues are held to their share.
    shares = {name: Semaphore(threads[name]) for name in UPLOAD_THREADS if name in threads}

    def run_job(queue_name: str, job_id: str, copy: str | None, recorded: bool) -> None:
        job = Job.model_validate_json(copy) if copy else None
        if job and not recorded and not outage.recorded(job):
            return
        try:
            if queue_name in shares:
                run_in_share(queue_name, job_id)
            else:
                runner.run(job_id)
        except UnavailableError:
            # The sweeper would send it again in any case; holding it is for the sake of the note.
            if job:
                outage.hold(job.moved(note_id=None))

    def run_in_share(queue_name: str, job_id: str) -> None:
        """Without a free share the message is dropped: the row waits, and is sent when a share is free."""
        if shares[queue_name].acquire(blocking=False):
            try:
                ran = runner.run(job_id)
            finally:
                shares[queue_name].release()
            if ran:
                with suppress(UnavailableError):
                    queue.send_oldest(queue_name)

    dramatiq.actor(actor_name=ACTOR, queue_name=next(iter(threads)), broker=broker)(run_job)
    worker = dramatiq.Worker(
        broker, queues=set(threads), worker_timeout=POLL_MS, worker_threads=sum(threads.values())
    )
    worker.start()
    try:
        yield
    finally:
        for thread in worker.workers:
            thread.stop()
        started = monotonic()
        runner.wait_for(None, UPLOAD_DRAIN_SECONDS)
        runner.wait_for("answer", DRAIN_SECONDS - (monotonic() - started))
        worker.stop(5 * POLL_MS)
        runner.let_go()
