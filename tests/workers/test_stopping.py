"""A process that is told to stop leaves its uploads for the next one."""

from threading import Event

import pytest

from core import clock
from core.errors import UnavailableError
from core.jobs import FileState, Indexing, Job
from core.places import web_place
from core.store import tables
from footnote.background import start_workers
from tests.helpers import rows, search
from tests.running import settle
from workers import pool, runner

MANUAL = "".join(f"## Valve {n}\n\nTurn valve {n} to the left.\n\n" for n in range(3)).encode()


def submit_upload(app):
    kb_id = app.knowledge_base("default").id
    document = app.ingester.receive(kb_id, "manual.md", MANUAL)
    files = (FileState(name="manual.md", status="pending", document_id=document.id),)
    request = Indexing(kb_id=kb_id, files=files)
    app.queue.submit(Job(place=web_place(kb_id, str(document.id)), asked_at=clock.now(), request=request))


def test_an_upload_that_outlasts_its_process_is_finished_by_the_next(on_each_database, make_app, monkeypatch):
    monkeypatch.setattr(pool, "UPLOAD_DRAIN_SECONDS", 0)
    monkeypatch.setattr(runner, "HAND_OVER", runner.timedelta(0))
    first, begun, ending, ended = make_app(), Event(), Event(), Event()

    def embedding(_texts):
        begun.set()
        ending.wait(60)
        raise RuntimeError("cannot schedule new futures after interpreter shutdown")

    run = runner.Runner.run
    with monkeypatch.context() as patch:
        patch.setattr(first.models.embedder(first.settings.embedding_model), "embed_passages", embedding)
        patch.setattr(runner.Runner, "run", lambda *arguments: run(*arguments) and ended.set())
        start_workers(first, first.repliers, questions=False)
        submit_upload(first)
        assert begun.wait(60)
        first.close()
        ending.set()
        assert ended.wait(60)

    second = make_app()
    assert [row.status for row in rows(second, tables.documents)] == ["processing"]
    start_workers(second, second.repliers, questions=False)
    settle(second)
    assert len(search(second, "valve")) == 3
    assert [(row.state, row.crashes) for row in rows(second, tables.jobs)] == [("posted", 0)]


def test_a_thread_that_outlives_its_app_records_nothing(app):
    kb_id, ingester = app.knowledge_base("default").id, app.ingester
    app.close()
    with pytest.raises(UnavailableError, match="stopping"):
        ingester.add(kb_id, "manual.md", MANUAL)
