"""The running bot, as real processes that talk to the Slack and Discord stand-ins. Linux only."""

import io
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile

from sqlalchemy import select

from benchmarks import features
from benchmarks.figures import Row, percentile
from benchmarks.memory import Memory
from core.settings import read_settings
from core.store import tables
from core.store.backup import export_to, import_from
from core.store.database import Database
from footnote.wiring import App
from tests.chats import DiscordChat, SlackChat
from tests.helpers import rows
from tests.running import Process, settle
from tests.servers import Postgres, Redis
from tests.standins.waiting import wait_until

BURST = 200
LONE = 20
# One user stands in for many, and with no cache every question is worked out.
SETTINGS = {"FOOTNOTE_USER_RATE": "100000", "FOOTNOTE_WORKSPACE_RATE": "100000", "FOOTNOTE_CACHE_HOURS": "0"}


class DurablePostgres(Postgres):
    durable = True


def reply_seconds(slack, question):
    """From the event leaving the stand-in to the reply reaching it."""
    before = len(slack.calls("chat.postMessage"))
    message = slack.ask(question)
    post = slack.until(lambda: slack.calls("chat.postMessage")[before:], "the reply")[0]
    assert post.body["thread_ts"] == message["ts"] and not post.body["text"].startswith("⚠️")
    # People don't ask back to back, and a worker that has only just finished is quicker to wake.
    time.sleep(0.3)
    return post.received_at - slack.deliveries_of(message)[0].sent_at


def one_process(env, documents, questions):
    """`footnote serve` on its defaults, with the documents indexed already. They are uploaded once more."""
    with ExitStack() as stack:
        slack, discord = stack.enter_context(SlackChat()), stack.enter_context(DiscordChat())
        env = env | SETTINGS | features.SETTINGS | slack.env | discord.env
        app = stack.enter_context(App(read_settings(env)))
        server = stack.enter_context(Process(env, "serve", quiet=True))
        memory = stack.enter_context(Memory(server))
        slack.ready()
        discord.ready()
        discord.answer(questions[-1])
        features.use_each(app, server, slack)
        for question in questions[:LONE]:  # so that both timed rounds find the same things remembered
            slack.answer(question)
        idle = [reply_seconds(slack, question) for question in questions[:LONE]]

        slack.ask("upload", user=slack.admin, files=[("again.zip", _zipped(documents))])
        wait_until(lambda: _is_uploading(app), 60, "the upload to start")
        busy = [reply_seconds(slack, question) for question in questions[:LONE]]
        slowdowns = [during / before for before, during in zip(idle, busy, strict=True)]
        slowdown = median(slowdowns)

        started = time.monotonic()
        burst = [slack.ask(questions[n % len(questions)]) for n in range(BURST)]
        time.sleep(3)  # so that watching the stand-in takes no time from the bot
        slack.wait_for_acks(timeout=60)
        assert _is_uploading(app), "the upload ended too soon to count"
        slowest_ack = max(sent.ack_seconds for message in burst for sent in slack.deliveries_of(message))
        while _open_jobs(app) and time.monotonic() - started < 900:
            time.sleep(1)
        replies = [slack.replies(message) for message in burst]
        once = sum(len(r) == 1 and not slack.text_of(r[0]).startswith("⚠️") for r in replies)
        drained = slack.calls("chat.postMessage")[-1].received_at - started
        peak, alone = memory.peak_mb, memory.own_peak_mb
    return [
        Row(
            "A lone question during a large upload",
            f"{slowdown:.2f}× its idle time ({median(busy) * 1000:.0f} and {median(idle) * 1000:.0f} ms),"
            f" at worst {max(slowdowns):.2f}×",
            "at most 2×",
            slowdown <= 2,
        ),
        Row(
            f"A burst of {BURST} during it: slowest acknowledgement",
            f"{slowest_ack:.2f} s",
            "1 s",
            slowest_ack <= 1,
        ),
        Row("Of those, replied to exactly once", f"{once}, within {drained:.0f} s", "all", once == BURST),
        Row(
            "Peak memory of `serve` through all that, each feature used",
            f"{peak:.0f} MB; {alone:.0f} MB without the children that read files",
            "under 600 MB",
            peak < 600,
        ),
    ]


def split_processes(env, questions):
    """Two adapters and a worker on Redis and Postgres, into which the indexed documents are copied."""
    with ExitStack() as stack:
        slack, discord = stack.enter_context(SlackChat()), stack.enter_context(DiscordChat())
        postgres, redis = stack.enter_context(DurablePostgres()), stack.enter_context(Redis())
        times = stack.enter_context(NamedTemporaryFile("r"))
        shared = {
            "DATABASE_URL": postgres.create_database(),
            "REDIS_URL": redis.url,
            "MODEL_TIMES": times.name,
        }
        _copy(env, env | shared)
        # The cache stays on here, since looking in it and filling it is part of the overhead.
        env = env | SETTINGS | slack.env | discord.env | shared | {"FOOTNOTE_CACHE_HOURS": "24"}
        env["FOOTNOTE_HOME"] += "/split"
        app = stack.enter_context(App(read_settings(env)))
        stack.enter_context(Process(env, "worker", module="benchmarks.timed_models", quiet=True))
        memories = {
            name: stack.enter_context(Memory(stack.enter_context(Process(env, name.lower(), quiet=True))))
            for name in ("Slack", "Discord")
        }
        slack.ready()
        discord.ready()
        for question in questions[-5:]:
            discord.answer(question)
        settle(app)
        times.read()
        overheads = [reply_seconds(slack, q) - sum(map(float, times.read().split())) for q in questions[:-5]]
        assert not any(message.cached for message in rows(app, tables.messages))
        for _ in range(BURST):
            slack.ask(questions[0])
            discord.ask(questions[0])
        settle(app, slack)
        peaks = {name: memory.peak_mb for name, memory in memories.items()}
    typical, p95 = median(overheads) * 1000, percentile(overheads, 0.95) * 1000
    return [
        Row(
            "Event in to reply out on Redis + Postgres, less the models",
            f"median {typical:.0f} ms, p95 {p95:.0f} ms",
            "median under 60 ms",
            typical < 60,
        ),
        *(
            Row(f"Peak memory of the {name} adapter", f"{peak:.0f} MB", "under 150 MB", peak < 150)
            for name, peak in peaks.items()
        ),
    ]


def _copy(source_env, target_env):
    file = Path(source_env["FOOTNOTE_HOME"], "copy.backup")
    for step, env in ((export_to, source_env), (import_from, target_env)):
        database = Database(read_settings(env))
        step(database, file)
        database.close()


def _zipped(folder):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.iterdir()):
            archive.write(file, file.name)
    return content.getvalue()


def _open_jobs(app):
    with app.database.read() as connection:
        return connection.scalars(select(tables.jobs.c.kind).where(tables.jobs.c.request.is_not(None))).all()


def _is_uploading(app):
    return "indexing" in _open_jobs(app)
