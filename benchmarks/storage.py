"""What a passage and a question take up in Postgres, indexes included.

python -m benchmarks.storage SET_FOLDER
"""

import json
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from sqlalchemy import func, select, text

from core import clock
from core.jobs import Job, Question
from core.places import Place
from core.settings import read_settings
from core.store import tables
from core.store.database import Database
from core.store.schema import migrate
from footnote.background import start_workers
from footnote.wiring import App
from tests.running import settle
from tests.servers import Postgres
from workers.silent import SilentReplier

FILES = 40
QUESTIONS = 500
# A cached answer is stored like any other, and is quicker to get.
DISTINCT = 20


def size(app, *names):
    with app.database.read() as connection:
        connection.execute(text("VACUUM FULL"))
        return sum(connection.scalar(select(func.pg_total_relation_size(name))) for name in names)


def main(folder):
    questions = [
        json.loads(line)["question"] for line in (folder / "questions.jsonl").read_text().splitlines()
    ]
    with Postgres() as postgres, TemporaryDirectory() as home:
        variables = {"DATABASE_URL": postgres.create_database(), "FOOTNOTE_HOME": home}
        rates = dict.fromkeys(["FOOTNOTE_USER_RATE", "FOOTNOTE_WORKSPACE_RATE"], str(QUESTIONS))
        settings = read_settings(variables | rates)
        migrate(Database(settings))
        with App(settings) as app:
            app.download_models()
            kb = app.knowledge_base("default")
            for file in sorted((folder / "docs").iterdir())[:FILES]:
                app.ingester.add(kb.id, file.name, file.read_bytes())
            with app.database.read() as connection:
                passages = connection.scalar(select(func.count()).select_from(tables.chunks))
            stored = size(app, "documents", "originals", "chunks", "chunk_vectors")
            print(f"{stored / passages / 1e3:.1f} kB a passage, with its vector and its share of the file")

            start_workers(app, {"terminal": SilentReplier()}, uploads=False)
            for question in islice(cycle(questions[:DISTINCT]), QUESTIONS):
                ids = dict.fromkeys(["workspace_id", "channel_id", "user_id"], "X0123456789")
                place = Place(platform="terminal", message_id=uuid4().hex[:17], home=True, **ids)
                app.queue.submit(Job(place=place, asked_at=clock.now(), request=Question(text=question)))
            settle(app)
            stored = size(app, "conversations", "interactions", "messages", "citations", "jobs")
            print(f"{stored / QUESTIONS / 1e3:.1f} kB a question, with its answer, citations and job")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
