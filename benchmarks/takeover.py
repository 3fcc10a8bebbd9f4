"""How long a question waits when its worker is killed in the middle of posting.

python -m benchmarks.takeover
"""

import time

from benchmarks.chaos import Run

ROUNDS = 3

if __name__ == "__main__":
    with Run(seed=1, single_process=False) as run:
        run.start()
        slack = run.slack
        slack.faults.clear()
        for number in range(ROUNDS):
            with slack.faults.hold("chat.postMessage", after=False) as posting:
                question = slack.ask(f"What is the code of locker {number}?")
                posting.wait_until_reached()
                # All three, since there is no telling which one has the job. They are started again.
                for name in "123":
                    run.cluster.kill(f"worker {name}")
                killed_at = time.monotonic()
                slack.reply_to(question)
                print(f"answered {time.monotonic() - killed_at:.1f} s after the kill")
