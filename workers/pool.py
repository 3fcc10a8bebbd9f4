"""Dramatiq's worker threads, inside whichever process starts them."""

from collections.abc import Iterator
from contextlib import contextmanager

import dramatiq

from workers.queue import ACTOR, QUEUES
from workers.runner import Runner

# How often an idle worker asks Redis for work. Dramatiq's default of a second is felt in a chat.
POLL_MS = 100
# Hosting platforms commonly kill a process 30 s after asking it to stop.
DRAIN_MS = 25_000


@contextmanager
def working(broker: dramatiq.Broker, runner: Runner, threads: int) -> Iterator[None]:
    """Run jobs until the block ends, then let those in progress finish."""
    dramatiq.actor(actor_name=ACTOR, queue_name=QUEUES["question"], broker=broker)(runner.run_job)
    worker = dramatiq.Worker(broker, worker_timeout=POLL_MS, worker_threads=threads)
    worker.start()
    try:
        yield
    finally:
        worker.stop(DRAIN_MS)
