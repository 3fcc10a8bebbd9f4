"""How long a question waits when its worker is killed in the middle of posting.

python -m benchmarks.takeover
"""

import signal
import time

from benchmarks.chaos import LOCKERS, Run
from benchmarks.figures import Row, show
from tests.running import settle

ROUNDS = 3
TARGET_SECONDS = 8
WORKERS = ("worker 1", "worker 2", "worker 3")


def measure():
    """It needs Postgres with pgvector and Redis on PATH."""
    with Run(seed=1, single_process=False, long_upload=0) as run:
        run.start()
        run.slack.faults.clear()
        for title, killed in (
            ("A killed worker's reply", WORKERS[:1]),
            ("The same, when all three workers are killed and have to start again", WORKERS),
        ):
            seconds = [_after_a_kill(run, killed) for _ in range(ROUNDS)]
            figure = f"{min(seconds):.1f} to {max(seconds):.1f} s"
            yield Row(title, figure, f"under {TARGET_SECONDS} s", max(seconds) < TARGET_SECONDS)


def _after_a_kill(run, killed):
    slack, cluster = run.slack, run.cluster
    for name in WORKERS:
        cluster._running[name].wait_for_log("Waiting for jobs")
    survivors = [cluster._running[name].popen for name in WORKERS if name not in killed]
    with slack.faults.hold(slack.post_route) as posting:
        # Frozen for a moment, so that the job goes to a worker that will be killed.
        for process in survivors:
            process.send_signal(signal.SIGSTOP)
        question = slack.ask(f"What is the code of locker {run.random.randrange(LOCKERS)}?")
        posting.wait_until_reached(60)
        for process in survivors:
            process.send_signal(signal.SIGCONT)
        killed_at = time.monotonic()
        for name in killed:
            cluster.kill(name)
        slack.reply_to(question)
        seconds = time.monotonic() - killed_at
        settle(run.app)
        assert len(slack.replies(question)) == 1
    return seconds


if __name__ == "__main__":
    show(measure())
