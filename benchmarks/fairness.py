"""What one key with 32 clients does to another key and to chat.

    python -m benchmarks.fairness

Each figure is a ratio to the same questions on the idle server, in the same run.
"""

import json
import os
import re
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from itertools import count
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event, Thread

from benchmarks.serving import SETTINGS, reply_seconds
from core.settings import read_settings
from core.store import keys, tables
from footnote.wiring import App
from tests.chats import SlackChat
from tests.helpers import EXAMPLES, PRODUCT_VARIABLES, add_file, rows
from tests.running import Process

CLIENTS = 32
ABANDONED = 100
QUESTIONS = [
    "When is homework 3 due?",
    "Who invented merge sort?",
    "How long is the term?",
    "What happens if I hand in work late?",
    "How is the course graded?",
]


class Key:
    def __init__(self, app, address):
        self._address, self._kb_id = address, str(app.knowledge_base("default").id)
        with app.database.write() as connection:
            self._key = keys.create(connection, "benchmark", ask_only=True)

    def send(self, question):
        connection = HTTPConnection(self._address, timeout=600)
        body = json.dumps({"knowledge_base_id": self._kb_id, "question": question})
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        connection.request("POST", "/api/v1/query", body, headers)
        return connection

    def ask(self, question):
        connection = self.send(question)
        status = connection.getresponse().status
        connection.close()
        return status

    def seconds(self, question):
        started = time.monotonic()
        assert self.ask(question) == 200
        return time.monotonic() - started


@contextmanager
def flooding(key):
    """Its clients take no notice of Retry-After."""
    stopping, statuses, numbers = Event(), [], count()

    def client():
        while not stopping.is_set():
            number = next(numbers)
            statuses.append(key.ask(f"{QUESTIONS[number % len(QUESTIONS)]} ({number})"))

    threads = [Thread(target=client) for _ in range(CLIENTS)]
    for thread in threads:
        thread.start()
    time.sleep(2)
    try:
        yield statuses
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def report(what, busy, idle):
    print(f"{what}: {busy / idle:.1f}× its idle time ({busy:.2f} and {idle:.2f} s)")


def measure():
    with ExitStack() as stack:
        slack = stack.enter_context(SlackChat())
        env = {name: value for name, value in os.environ.items() if not name.startswith(PRODUCT_VARIABLES)}
        # Blank values keep a developer's .env out.
        env |= dict.fromkeys(
            ["DATABASE_URL", "REDIS_URL", "QDRANT_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL", "DISCORD_TOKEN"],
            "",
        )
        env |= (
            SETTINGS | slack.env | {"PORT": "0", "FOOTNOTE_HOME": stack.enter_context(TemporaryDirectory())}
        )
        app = stack.enter_context(App(read_settings(env)))
        for file in sorted(EXAMPLES.iterdir()):
            add_file(app, file.name, file.read_bytes())
        server = stack.enter_context(Process(env, "serve", quiet=True))
        server.wait_for_log("dashboard is at")
        slack.ready()
        address = re.search(r"dashboard is at http://([^/]+)", server.log)[1]
        greedy, other = Key(app, address), Key(app, address)

        def medians():
            over_http = median(other.seconds(question) for question in QUESTIONS)
            return over_http, median(reply_seconds(slack, question) for question in QUESTIONS)

        medians()  # Loads the models.
        idle = medians()
        with flooding(greedy) as statuses:
            busy = medians()
        report("Another key during the flood", busy[0], idle[0])
        report("Chat during the flood", busy[1], idle[1])
        print(f"The flood's statuses: {dict(Counter(statuses))}")

        before = len(rows(app, tables.interactions))
        connections = [greedy.send(f"{QUESTIONS[0]} ({number})") for number in range(ABANDONED)]
        time.sleep(0.5)
        for connection in connections:
            connection.close()
        report(f"Another key after {ABANDONED} abandoned questions", other.seconds(QUESTIONS[0]), idle[0])
        print(f"Of those, answered: {len(rows(app, tables.interactions)) - before - 1}")


if __name__ == "__main__":
    measure()
