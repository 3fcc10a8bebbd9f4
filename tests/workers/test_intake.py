"""From an adapter's call to a worker's waking."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest

from core.errors import UnavailableError
from core.jobs import Question
from core.store import jobs, tables
from tests.helpers import rows
from tests.standins.waiting import wait_until
from tests.workers.test_jobs import job
from workers.queue import DramatiqQueue
from workers.recording import Recorder


def test_of_jobs_that_come_together_each_is_new_once(on_each_database, app):
    recorder = Recorder(app.database)
    with ThreadPoolExecutor(8) as pool:
        were_new = list(pool.map(recorder.record, [job(str(n // 2)) for n in range(60)]))
    assert [sum(were_new[n : n + 2]) for n in range(0, 60, 2)] == [1] * 30
    assert len(rows(app, tables.jobs)) == 30


def test_a_failed_write_fails_everyone_whose_job_was_in_it(app, monkeypatch):
    def down(*_):
        raise UnavailableError("down")

    monkeypatch.setattr(jobs, "record", down)
    recorder = Recorder(app.database)
    with ThreadPoolExecutor(8) as pool:
        for attempt in [pool.submit(recorder.record, job(str(n))) for n in range(3)]:
            with pytest.raises(UnavailableError):
                attempt.result(30)


def test_a_job_that_cannot_be_stored_fails_alone(app):
    recorder = Recorder(app.database)
    unstorable = job("2").model_copy(update={"request": Question(text="half an emoji: \ud83d")})
    with ThreadPoolExecutor(3) as pool:
        with recorder._writing:  # As during another's write, so that the three share the next.
            first, bad, last = [pool.submit(recorder.record, j) for j in (job("1"), unstorable, job("3"))]
            wait_until(lambda: recorder._waiting.qsize() == 3, 30, "the jobs to wait")
        assert (first.result(30), last.result(30)) == (True, True)
        assert "surrogates" in str(bad.exception(30))
    assert len(rows(app, tables.jobs)) == 2


def test_a_slow_sign_of_work_holds_up_the_worker_but_not_the_acknowledgement(app):
    shown = Event()
    with closing(DramatiqQueue(app.database, app.broker)) as queue:
        queue.submit(job("1"), lambda: shown.wait(30), wait=False)
        assert (len(rows(app, tables.jobs)), app.broker.queues["answer"].qsize()) == (1, 0)
        shown.set()
    assert app.broker.queues["answer"].qsize() == 1


def test_a_waiting_worker_is_woken_and_need_not_poll(on_redis, app, make_app):
    consumer = app.broker.consume("answer", timeout=120_000)
    wait_until(lambda: app.redis.pubsub_channels(), 30, "the worker to listen")
    adapter = make_app()
    with ThreadPoolExecutor(1) as pool:
        taken = pool.submit(lambda: next(message for message in consumer if message))
        wait_until(lambda: app.redis.keys("*heartbeats*"), 30, "the worker to find the queue empty")
        DramatiqQueue(adapter.database, adapter.broker).send("question", "a job")
        assert taken.result(30).args[1] == "a job"
