"""The dashboard's overview with a long history, which the baseline has stored and this release takes over.

The history is synthetic. It is spread evenly over 30 days, of which the page charts its usual 14.
`make bench` measures it on SQLite. For Postgres, give the command that runs the baseline:

    python -m benchmarks.overview BASELINE_COMMAND
"""

import os
import re
import shutil
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, chdir, closing
from datetime import timedelta
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from uuid import UUID

from sqlalchemy import insert, select, text

from benchmarks.black_box import CURRENT, run, served
from benchmarks.figures import Row, show
from core import clock
from core.settings import read_settings
from core.store import tables
from core.store.database import Database
from tests.helpers import PRODUCT_VARIABLES
from tests.servers import Postgres

INTERACTIONS = 50_000
DAYS = 30
OUTCOMES = {"answered": 89, "unknown": 10, "error": 1}
VOTED = 0.1
GAPS = 400
LOADS = 5
TIMES = 5


def measure(env, baseline):
    with TemporaryDirectory() as folder:
        old, new = (env | {"FOOTNOTE_HOME": f"{folder}/{name}"} for name in ("old", "new"))
        _fill(baseline, old)
        shutil.copytree(old["FOOTNOTE_HOME"], new["FOOTNOTE_HOME"], ignore=shutil.ignore_patterns("index"))
        yield _compare("SQLite", baseline, old, new)


def measure_on_postgres(env, baseline):
    with TemporaryDirectory() as folder, Postgres() as postgres:
        old = env | {"FOOTNOTE_HOME": folder, "DATABASE_URL": postgres.create_database()}
        _fill(baseline, old)
        server, _, name = old["DATABASE_URL"].rpartition("/")
        _execute(old, f"CREATE DATABASE upgraded TEMPLATE {name}")
        new = old | {"DATABASE_URL": f"{server}/upgraded"}
        run(CURRENT, new, "migrate")
        for each in (old, new):
            _execute(each, "VACUUM ANALYZE")  # as autovacuum would have
        yield _compare("Postgres", baseline, old, new)


def _compare(name, baseline, old_env, new_env):
    with ExitStack() as stack:
        clients = [
            stack.enter_context(served(*each))[0] for each in ((baseline, old_env), (CURRENT, new_env))
        ]
        path = clients[0].get("/dashboard").headers["Location"]
        before, now = (_figures(client.get(path).text) for client in clients)
        assert before == now, f"The overview's figures have changed: {before} and {now}"
        # In turns, so that other load on the machine slows both alike.
        rounds = [[_seconds(client, path) for client in clients] for _ in range(LOADS)]
    old, new = map(median, zip(*rounds, strict=True))
    return Row(
        f"The overview at {INTERACTIONS:,} interactions, on {name}",
        f"{old / new:.1f}× as fast as the baseline ({new * 1000:.0f} and {old * 1000:.0f} ms)",
        *((f"{TIMES}×", old / new >= TIMES) if name == "SQLite" else ()),
    )


def _seconds(client, path):
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return time.perf_counter() - started


def _figures(page):
    """The counts, the charts' tables and the gaps."""
    kinds = [re.findall(kind, page) for kind in ("<dd>.*</dd>", "<td>.*</td>", "<bdi>Is .*", r"See all \S+")]
    assert all(kinds)
    return kinds


def _execute(env, statement):
    with closing(Database(read_settings(env))) as database, database.read() as connection:
        connection.execute(text(statement))


def _fill(command, env):
    run(command, env, "migrate")
    (file := Path(env["FOOTNOTE_HOME"], "notes.md")).write_text("The final exam is held in room 101.")
    run(command, env, "add", file)
    with closing(Database(read_settings(env))) as database, database.write() as connection:
        kb_id = connection.scalar(select(tables.knowledge_bases.c.id))
        for table, rows in history(kb_id).items():
            connection.execute(insert(table), rows)


def history(kb_id):
    """The rows of each table, with only the columns that the baseline has. The gaps are grouped already."""
    random, rows, now = Random(0), defaultdict(list), clock.now()

    def new_id():
        return UUID(int=random.getrandbits(128), version=4)

    gap_ids = [new_id() for _ in range(GAPS)]
    for number in range(INTERACTIONS):
        at = now - timedelta(days=DAYS) * (1 - number / INTERACTIONS)
        [status] = random.choices(list(OUTCOMES), OUTCOMES.values())
        conversation, interaction = new_id(), new_id()
        topic = int(GAPS * random.random() ** 2)  # A few are asked often.
        rows[tables.conversations].append(
            {"id": conversation, "kb_id": kb_id, "session_id": f"slack:T1:C1:{number}", "status": "expired"}
            | {"message_count": 2, "created_at": at, "updated_at": at}
        )
        shared = {"conversation_id": conversation, "created_at": at}
        rows[tables.interactions].append(
            shared
            | {"id": interaction, "kb_id": kb_id, "status": status, "private": False, "revision": 1}
            | {"asker": f"slack:U{number % 500}", "workspace": "slack:T1"}
        )
        for role, content, took in (
            ("user", f"Is there a {random.choice(['form', 'rule', 'fee'])} for topic {topic}?", None),
            ("assistant", "A sentence of an answer. " * 16, int(random.lognormvariate(6, 0.5))),
        ):
            rows[tables.messages].append(
                shared
                | {"id": new_id(), "interaction_id": interaction, "role": role, "content": content}
                | {"response_time_ms": took, "cached": False, "degraded_mode": False}
            )
        is_miss = status == "unknown"
        if status == "answered" and random.random() < VOTED:
            is_miss = random.random() < 0.2
            rows[tables.votes].append(
                {"interaction_id": interaction, "voter": "slack:U1", "helpful": not is_miss, "created_at": at}
            )
        if is_miss:
            rows[tables.gap_entries].append(
                {"interaction_id": interaction, "gap_id": gap_ids[topic], "state": "open"}
                | {"checked_revision": 1, "changed_at": at}
            )
    return rows


if __name__ == "__main__":
    own = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(PRODUCT_VARIABLES) or name == "FOOTNOTE_MODEL_CACHE"
    }
    command = [Path(sys.argv[1]).absolute(), *sys.argv[2:]]
    with TemporaryDirectory() as elsewhere, chdir(elsewhere):  # away from any .env
        show(measure_on_postgres(own, command))
