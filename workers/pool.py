"""Dramatiq's worker threads, inside whichever process starts them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from threading import Semaphore

import dramatiq

from core.errors import UnavailableError
from workers.queue import ACTOR, DramatiqQueue
from workers.runner import Runner

# How often an idle worker asks Redis for work. Dramatiq's default of a second is felt in a chat.
POLL_MS = 100
# Hosting platforms commonly kill a process 30 s after asking it to stop.
DRAIN_MS = 25_000
# Indexing keeps every core busy by itself; fetching only waits.
UPLOAD_THREADS = {"fetch": 2, "ingest": 1}


@contextmanager
def working(
    broker: dramatiq.Broker, queue: DramatiqQueue, runner: Runner, threads: Mapping[str, int]
) -> Iterator[None]:
    """Run jobs until the block ends, then let those in progress finish. `threads` is by queue."""
    # Dramatiq's queues all draw on one set of threads, so the slow queues are held to their share.
    shares = {name: Semaphore(threads[name]) for name in UPLOAD_THREADS if name in threads}

    def run_job(queue_name: str, job_id: str, unrecorded: str | None) -> None:
        if unrecorded and not runner.record(unrecorded):
            return
        share = shares.get(queue_name)
        if share is None:
            runner.run(job_id)
        # Without a free share the message is dropped: the row waits, and is sent when a share is free.
        elif share.acquire(blocking=False):
            try:
                ran = runner.run(job_id)
            finally:
                share.release()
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
        worker.stop(DRAIN_MS)
