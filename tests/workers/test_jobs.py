"""The runner and the sweeper, stepped by hand so that each failure falls exactly where it is meant to."""

from dataclasses import dataclass, field
from datetime import timedelta
from threading import Event

import pytest
from sqlalchemy import event, update

from core import clock
from core.errors import UnavailableError, UndeliverableError
from core.jobs import FileState, Indexing, Job, Question
from core.places import Place
from core.store import jobs, tables
from footnote.background import question_work, start_workers
from tests.helpers import add_file, execute, rows
from tests.running import settle
from tests.standins.waiting import wait_until
from workers import leases
from workers import runner as runner_module
from workers import sweeper as sweeper_module
from workers.queue import DramatiqQueue
from workers.runner import MOST_CRASHES, Runner
from workers.sweeper import Sweeper

pytestmark = pytest.mark.usefixtures("on_each_database")

BUS = "When does the bus leave?"


class Killed(BaseException):
    """Ends an attempt as a kill would: no handler of the product's sees it."""


@dataclass
class Platform:
    failures: list = field(default_factory=list)
    posts: list = field(default_factory=list)

    def deliver(self, job, content, since):
        if self.failures:
            raise self.failures.pop(0)
        self.posts.append((job.place.message_id, content, since))


def job(number, thread="t", request=None, age=timedelta(0)):
    place = Place(
        platform="terminal",
        workspace_id="w",
        channel_id="c",
        user_id="u",
        message_id=number,
        thread_id=thread,
        home=True,
    )
    return Job(place=place, asked_at=clock.now() - age, request=request or Question(text=BUS))


@pytest.fixture
def platform():
    return Platform()


@pytest.fixture
def queue(app):
    return DramatiqQueue(app.database, app.broker)


@pytest.fixture
def runner(app, queue, platform):
    add_file(app, "bus.md", "The bus leaves at eight.")
    return Runner(app.database, queue, question_work(app), {"terminal": platform}, app.tally)


def submitted(queue, new_job):
    queue.submit(new_job)
    return new_job.id


def let_time_pass(app):
    execute(app, update(tables.jobs).values(due_at=clock.now() - timedelta(seconds=1)))


def test_a_repeated_job_runs_once_and_keeps_no_text(app, queue, runner, platform):
    for _ in range(2):
        runner.run(submitted(queue, job("1")))
    [row] = rows(app, tables.jobs)
    assert (len(platform.posts), row.state, row.request, row.outcome) == (1, "posted", None, None)


def test_a_job_waits_for_the_earlier_ones_of_its_own_thread_only(queue, runner, platform):
    first, second, elsewhere = (submitted(queue, job(*ids)) for ids in (("1",), ("2",), ("3", "other")))
    assert [runner.run(job_id) for job_id in (second, elsewhere, first, second)] == [False, True, True, True]
    assert [number for number, *_ in platform.posts] == ["3", "1", "2"]


@pytest.mark.parametrize("failure", [Killed(), UnavailableError("down"), RuntimeError("bug")])
def test_an_answer_that_was_stored_is_posted_and_not_worked_out_again(app, queue, runner, platform, failure):
    platform.failures = [failure]
    job_id = submitted(queue, job("1"))
    try:
        runner.run(job_id)
    except Killed:
        assert rows(app, tables.jobs)[0].lease
    assert not runner.run(job_id)
    let_time_pass(app)
    runner.run(job_id)
    [(_, reply, since)] = platform.posts
    assert [row.id for row in rows(app, tables.interactions)] == [reply.response.interaction_id]
    assert since is not None


def test_a_worker_that_lost_its_lease_neither_stores_nor_posts(app, queue, runner, platform, monkeypatch):
    job_id = submitted(queue, job("1"))
    draft = app.pipeline.draft

    def overtaken(*arguments):
        monkeypatch.undo()
        let_time_pass(app)
        runner.run(job_id)
        return draft(*arguments)

    monkeypatch.setattr(app.pipeline, "draft", overtaken)
    runner.run(job_id)
    assert len(platform.posts) == len(rows(app, tables.interactions)) == 1


def test_a_slow_job_keeps_its_lease_for_as_long_as_the_chat_model_may_take(app, queue, platform, monkeypatch):
    runner = Runner(app.database, queue, question_work(app), {"terminal": platform}, app.tally, 600)
    monkeypatch.setitem(runner_module.LONGEST_RUN, "answer", timedelta(0))
    monkeypatch.setattr(leases, "RENEWAL_SECONDS", 0.05)
    due_times = set()

    def slow(*_):
        wait_until(
            lambda: due_times.add(rows(app, tables.jobs)[0].due_at) or len(due_times) > 2, 30, "renewals"
        )

    monkeypatch.setattr(platform, "deliver", slow)
    runner.run(submitted(queue, job("1")))
    assert rows(app, tables.jobs)[0].state == "posted"


def test_a_job_is_taken_early_only_from_a_worker_that_is_both_silent_and_disconnected(
    on_redis, app, queue, make_app
):
    def is_taken(silent_for):
        with app.database.write() as connection:
            jobs.extend(connection, lease, leases.LEASE - silent_for)
        Sweeper(app.database, queue).sweep()
        with app.database.write() as connection:
            return bool(jobs.claim(connection, lease.job.id, leases.LEASE))

    worker = make_app().broker
    worker.consume("answer")
    wait_until(lambda: app.redis.pubsub_channels(), 30, "the worker to listen")
    job_id = submitted(queue, job("1"))
    with app.database.write() as connection:
        lease = jobs.claim(connection, job_id, leases.LEASE)
    assert not is_taken(silent_for=leases.SILENCE)
    worker.close()
    wait_until(lambda: not app.redis.pubsub_channels(), 30, "the worker's connection to close")
    assert not is_taken(silent_for=timedelta(0))
    assert is_taken(silent_for=leases.SILENCE)


def test_a_job_that_keeps_killing_workers_ends_as_a_visible_error(app, queue, runner, platform, footnote):
    document = app.ingester.receive(app.knowledge_base("default").id, "bomb.md", b"Boom.")
    files = (FileState(name="bomb.md", status="pending", document_id=document.id),)
    job_id = submitted(queue, job("1", request=Indexing(kb_id=document.kb_id, files=files)))
    for _ in range(MOST_CRASHES):
        with app.database.write() as connection:
            assert jobs.claim(connection, job_id, timedelta(0))
    runner.run(job_id)
    assert platform.posts[0][1].response.status == "error"
    assert {row.filename: row.status for row in rows(app, tables.documents)}["bomb.md"] == "error"
    # Nothing proves that the file was the cause.
    assert "1 file of default, such as bomb.md" in footnote("doctor").stdout
    assert "bomb.md" in footnote("reindex").stdout
    assert {row.status for row in rows(app, tables.documents)} == {"indexed"}


def test_a_bug_is_an_error_reply_and_never_unknown(app, queue, runner, platform, monkeypatch):
    monkeypatch.setattr(app.pipeline, "draft", lambda *_: 1 / 0)
    runner.run(submitted(queue, job("1")))
    assert platform.posts[0][1].response.error == runner_module.OUR_FAULT


def test_an_old_question_gets_an_apology(queue, runner, platform):
    runner.run(submitted(queue, job("1", age=timedelta(days=2))))
    assert platform.posts[0][1].response.error.startswith("Sorry")


def test_a_reply_that_is_refused_for_good_does_not_block_its_thread(app, queue, runner, platform):
    platform.failures = [UndeliverableError("gone")]
    for job_id in [submitted(queue, job(number)) for number in "12"]:
        runner.run(job_id)
    assert sorted(row.state for row in rows(app, tables.jobs)) == ["failed", "posted"]


def test_a_restart_answers_what_the_queue_in_memory_lost(app, queue, runner, make_app, platform):
    queue.submit(job("1"))
    restarted = make_app()
    start_workers(restarted, {"terminal": platform}, uploads=False)
    settle(restarted)
    assert "eight" in platform.posts[0][1].response.answer


def test_the_sweeper_sends_a_dropped_job_again_and_then_leaves_sql_alone(app, queue, runner, monkeypatch):
    monkeypatch.setattr(sweeper_module, "BUSY_SECONDS", 0.01)
    monkeypatch.setattr(sweeper_module, "SHORTEST_WAIT", timedelta(0))
    asleep, statements = Event(), []
    wait = queue.activity.wait
    monkeypatch.setattr(queue.activity, "wait", lambda seconds: (asleep.set(), wait(seconds)))
    sweeper = Sweeper(app.database, queue)
    sweeper.start()
    assert asleep.wait(30)
    job_id = submitted(queue, job("1"))
    asleep.clear()
    wait_until(lambda: app.broker.queues["answer"].qsize() > 1, 30, "the job to be sent again")
    runner.run(job_id)
    assert asleep.wait(30)
    with app.database.read() as connection:
        event.listen(connection.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    sweeper.stop()
    assert statements == []
