from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

from core.models import scheduler
from core.models.scheduler import Scheduler
from tests.standins.waiting import wait_until


def test_batches_run_side_by_side_and_come_back_in_order():
    both = Barrier(2, timeout=30)

    def work(number):
        both.wait()
        return -number

    assert (
        Scheduler(2).at_once(work, range(4))
        == list(Scheduler(2).when_free(work, range(4)))
        == [0, -1, -2, -3]
    )


def upload_during_a_question(release_when):
    """The order in which things happened. The question holds one of two threads until it is released."""
    shared, happened, started, release = Scheduler(2), [], Event(), Event()

    def question(_):
        started.set()
        assert release.wait(30)
        happened.append("question")

    with ThreadPoolExecutor(2) as callers:
        callers.submit(shared.at_once, question, [0])
        assert started.wait(30)
        upload = callers.submit(lambda: list(shared.when_free(happened.append, ["upload"])))
        release_when(upload)
        release.set()
    return happened


def test_an_upload_waits_for_a_question(monkeypatch):
    waiting = Event()
    monkeypatch.setattr(scheduler, "LONGEST_WAIT_SECONDS", 60)
    monkeypatch.setattr(scheduler, "sleep", lambda _seconds: waiting.set())
    assert upload_during_a_question(lambda _upload: waiting.wait(5)) == ["question", "upload"]


def test_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(scheduler, "LONGEST_WAIT_SECONDS", 0)
    assert upload_during_a_question(lambda upload: upload.result(30)) == ["upload", "question"]


def test_a_keys_batches_wait_for_chat(monkeypatch):
    shared, happened, started, waiting = Scheduler(2), [], Event(), Event()
    monkeypatch.setattr(scheduler, "LONGEST_WAIT_SECONDS", 60)
    monkeypatch.setattr(scheduler, "sleep", lambda _seconds: waiting.set())

    def chat(_):
        started.set()
        waiting.wait(5)
        happened.append("chat")

    with ThreadPoolExecutor(1) as callers:
        callers.submit(shared.at_once, chat, [0])
        assert started.wait(30)
        with scheduler.for_key("a"):
            shared.at_once(happened.append, ["http"])
    assert happened == ["chat", "http"]


def test_keys_get_the_cores_in_rotation_however_many_threads_each_has():
    shared, happened, release = Scheduler(1), [], Event()

    def ask(key):
        with scheduler.for_key(key):
            shared.at_once(lambda _: (happened.append(key), release.wait(30)), [0])

    with ThreadPoolExecutor(5) as callers:
        for count, key in enumerate("aaaab", 1):
            callers.submit(ask, key)
            wait_until(
                lambda n=count: len(happened) + sum(map(len, list(shared._seats._waiting.values()))) == n
            )
        release.set()
    assert "".join(happened) == "aabaa"
