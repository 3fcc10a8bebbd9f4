"""Questions and uploads through both stand-ins while everything around the bot fails.

    python -m benchmarks.chaos [--questions 1000] [--uploads 50] [--seed 1] [--single-process]

It needs Postgres with pgvector and Redis on PATH, and exits 1 unless every count is 0. The seed fixes
the traffic and the order of the faults; where each one lands depends on the machine.
"""

import argparse
import os
import random
import re
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from sqlalchemy import select

from core.errors import UnavailableError
from core.settings import read_settings
from core.store import jobs, tables
from core.store.database import Database
from core.store.schema import migrate
from footnote.wiring import App
from tests.chats import DiscordChat, SlackChat
from tests.helpers import PRODUCT_VARIABLES, add_file
from tests.running import Process
from tests.servers import Postgres, Redis
from tests.standins.waiting import wait_until

LOCKERS = 200
CHANNELS = 8
# In passages: enough that indexing outlasts the time that a stopping worker gives it.
LONG_UPLOAD = 2000
FAULT_RATE = 0.05
REPEAT_RATE = 0.1
# Slack sends an event again after a minute, and again after five; a run can't wait that long.
SLACK_RETRY_SECONDS = 5
FAULTY_ROUTES = {
    "slack": ("chat.*", "conversations.*", "users.info", "assistant.*", "download"),
    "discord": ("* /channels/*", "download"),
}


@dataclass(frozen=True)
class Sent:
    chat: object
    message: dict
    expected: str  # what its one reply must say


def code_of(locker):
    return f"{locker * 7919 % 9000 + 1000}"


class Cluster(ExitStack):
    """The bot's processes, with a supervisor that starts again whatever has ended."""

    def __init__(self, env, commands):
        super().__init__()
        self._env = env
        self._commands = commands
        self._running = {}
        self._ended = []
        self.callback(lambda: [process.close() for process in [*self._running.values(), *self._ended]])
        self.supervise()

    def supervise(self):
        for name, command in self._commands.items():
            if name in self._running and self._running[name].popen.poll() is not None:
                self._ended.append(self._running.pop(name))
            if name not in self._running:
                self._running[name] = Process(self._env, *command)

    def kill(self, name):
        self._running[name].kill()
        self.supervise()

    def terminate(self):
        """As a deploy does. Each is started again once it has ended."""
        for process in self._running.values():
            process.popen.terminate()

    @property
    def log(self):
        return "".join(process.log for process in [*self._ended, *self._running.values()])


class Run(ExitStack):
    def __init__(self, seed, single_process, long_upload):
        super().__init__()
        self.long_upload = long_upload
        self.seed = seed
        self.single_process = single_process
        self.random = random.Random(seed)
        self.questions, self.uploads, self.blows = [], [], Counter()
        self.retried_at = time.monotonic()

    def start(self):
        self.slack, self.discord = self.enter_context(SlackChat()), self.enter_context(DiscordChat())
        self.chats = [self.slack, self.discord]
        self.channels = {
            c.platform: [c.add_channel(f"room-{n}") for n in range(CHANNELS)] for c in self.chats
        }
        env = {name: value for name, value in os.environ.items() if not name.startswith(PRODUCT_VARIABLES)}
        env |= self.slack.env | self.discord.env | {"FOOTNOTE_HOME": self.enter_context(TemporaryDirectory())}
        # A few users stand in for many. Blank values keep a developer's .env out.
        env |= dict.fromkeys(["FOOTNOTE_USER_RATE", "FOOTNOTE_WORKSPACE_RATE"], "100000")
        env |= dict.fromkeys(
            ["DATABASE_URL", "REDIS_URL", "QDRANT_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL"], ""
        )
        env["PORT"] = "0"
        commands = {"serve": ["serve"]}
        if not self.single_process:
            self.postgres, self.redis = self.enter_context(Postgres()), self.enter_context(Redis())
            env |= {"DATABASE_URL": self.postgres.create_database(), "REDIS_URL": self.redis.url}
            database = Database(read_settings(env))
            migrate(database)
            database.close()
            commands = {"slack": ["slack"], "discord": ["discord"]} | {
                f"worker {n}": ["worker"] for n in "123"
            }
        self.app = self.enter_context(App(read_settings(env)))
        lockers = "".join(
            f"## Locker {n}\n\nThe code of locker {n} is {code_of(n)}.\n\n" for n in range(LOCKERS)
        )
        add_file(self.app, "lockers.md", lockers)
        self.cluster = self.enter_context(Cluster(env, commands))
        for chat in self.chats:
            chat.ready()
            chat.faults.randomly(self.seed, FAULT_RATE, FAULTY_ROUTES[chat.platform])

    def send(self, is_upload, items=10):
        chat = self.random.choice(self.chats)
        channel = self.random.choice(self.channels[chat.platform])
        if is_upload:
            name = f"memo-{len(self.uploads)}.md"
            memo = "".join(
                f"## Item {n}\n\n{'Remember to water the plants. ' * 20}\n\n" for n in range(items)
            )
            message = chat.ask("upload", channel=channel, user=chat.admin, files=[(name, memo.encode())])
            self.uploads.append(Sent(chat, message, f"{name}: indexed"))
        else:
            locker = self.random.randrange(LOCKERS)
            message = chat.ask(f"What is the code of locker {locker}?", channel=channel)
            self.questions.append(Sent(chat, message, f"locker {locker} is {code_of(locker)}"))
        if self.random.random() < REPEAT_RATE and chat.connections:
            chat.redeliver(message)

    def strike(self, blow):
        self.blows[blow] += 1
        if blow == "flush Redis":
            self.redis.flush()
        elif blow == "restart Postgres":
            self.postgres.stop(crash=True)
            # Traffic goes on meanwhile; the main loop starts it again.
        elif blow == "cut connections":
            self.slack.disconnect()
            self.discord.invalidate_sessions()
        elif blow == "SIGTERM during a long upload":
            self.send(is_upload=True, items=self.long_upload)
            name = self.uploads[-1].expected.partition(":")[0]
            wait_until(lambda: self.has_begun(name), 300, "the long upload to begin")
            self.cluster.terminate()
        elif blow == "kill a worker":
            self.cluster.kill(f"worker {self.random.choice('123')}")
        else:
            self.cluster.kill(blow.removeprefix("kill "))

    def tend(self):
        """What the world does by itself: restart processes, and send unacknowledged events again."""
        self.cluster.supervise()
        if time.monotonic() - self.retried_at > SLACK_RETRY_SECONDS and self.slack.connections:
            self.retried_at = time.monotonic()
            for sent in self.questions + self.uploads:
                if sent.chat is self.slack and not self.is_acknowledged(sent):
                    self.slack.redeliver(sent.message)

    def has_begun(self, filename):
        self.tend()
        with suppress(UnavailableError), self.app.database.read() as connection:
            status = connection.scalar(select(tables.documents.c.status).filter_by(filename=filename))
            return status not in (None, "pending")

    def is_acknowledged(self, sent):
        # Discord has no acknowledgements, so every mention counts as one.
        return sent.chat is self.discord or any(d.acked for d in self.slack.deliveries_of(sent.message))

    def is_quiet(self):
        self.tend()
        try:
            with self.app.database.read() as connection:
                recorded = len(connection.execute(select(tables.jobs.c.id)).all())
                return recorded >= len(self.questions + self.uploads) and not jobs.open_count(connection)
        except UnavailableError:
            return False

    def counts(self):
        counts = dict.fromkeys(["lost", "doubled", "in the wrong thread", "errors", "documents stuck"], 0)
        accounted = 0
        for sent in filter(self.is_acknowledged, self.questions):
            texts = [sent.chat.text_of(reply) for reply in sent.chat.replies(sent.message)]
            accounted += len(texts)
            counts["lost"] += not texts
            counts["doubled"] += len(texts) > 1
            counts["errors"] += any(text.startswith("⚠️") for text in texts)
            counts["in the wrong thread"] += any(
                sent.expected not in t and not t.startswith("⚠️") for t in texts
            )
        everything = [chat.text_of(message) for chat in self.chats for message in chat.bot_messages()]
        statuses = Counter(
            match[0] for text in everything if (match := re.search(r"memo-\d+\.md: \w+", text))
        )
        counts["doubled"] += statuses.total() - len({status.partition(":")[0] for status in statuses})
        counts["stray messages"] = len(everything) - accounted - statuses.total()
        with self.app.database.read() as connection:
            stored = {f"{row.filename}: {row.status}" for row in connection.execute(select(tables.documents))}
        counts["documents stuck"] = sum(
            not (s.expected in statuses and s.expected in stored) for s in self.uploads
        )
        counts["never acknowledged"] = sum(not self.is_acknowledged(s) for s in self.questions + self.uploads)
        return counts


def chaos(
    questions, uploads, seed, *, single_process=False, per_second=4.0, blow_every=40, long_upload=LONG_UPLOAD
):
    """Returns the counts, which should all be 0, and a description of the run."""
    blows = ["kill serve", "cut connections"]
    if not single_process:
        blows = [
            "kill a worker",
            "flush Redis",
            "kill slack",
            "restart Postgres",
            "kill discord",
            "cut connections",
        ]
    blows.append("SIGTERM during a long upload")
    with Run(seed, single_process, long_upload) as run:
        run.start()
        traffic = [False] * questions + [True] * uploads
        run.random.shuffle(traffic)
        started, is_down = time.monotonic(), False
        for number, is_upload in enumerate(traffic, 1):
            time.sleep(run.random.expovariate(per_second))
            run.send(is_upload)
            run.tend()
            # Postgres is back before the next blow: with both stores gone at once, nothing is promised.
            if is_down and (number % blow_every == blow_every // 2 or number == len(traffic)):
                run.postgres.start()
                is_down = False
            if number % blow_every == 0 and number + blow_every // 2 <= len(traffic):
                blow = blows[(number // blow_every - 1) % len(blows)]
                run.strike(blow)
                is_down = blow == "restart Postgres"
        try:
            wait_until(run.is_quiet, 120 + len(traffic) / 2 + long_upload / 10, "every job to end")
            wait_until(lambda: not any(run.counts().values()), 20, "the last notes to be deleted")
        except AssertionError as timeout:
            print(timeout, run.cluster.log[-20_000:], file=sys.stderr)
        injected = sum(len(chat.faults.injected) for chat in run.chats)
        struck = ", ".join(f"{blow} ×{count}" for blow, count in run.blows.items())
        return run.counts(), f"{time.monotonic() - started:.0f} s; {injected} failed API calls; {struck}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--questions", type=int, default=1000)
    parser.add_argument("--uploads", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--single-process", action="store_true", help="`footnote serve` on the defaults")
    options = parser.parse_args()
    found, description = chaos(
        options.questions, options.uploads, options.seed, single_process=options.single_process
    )
    print(f"{options.questions} questions, {options.uploads} uploads; {description}")
    print(", ".join(f"{count} {name}" for name, count in found.items()))
    sys.exit(any(found.values()))
