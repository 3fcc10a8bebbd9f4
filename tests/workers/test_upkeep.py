"""Letting go of questions: with age, and through `footnote forget`."""

from datetime import timedelta
from threading import Event
from uuid import uuid4

import pytest
from sqlalchemy import update

from core import clock
from core.errors import UnavailableError
from core.jobs import Job, Question, Task
from core.places import Place
from core.schemas import Citation, QueryResponse
from core.store import cache, conversations, jobs, tables
from tests.helpers import execute, rows
from workers.upkeep import repeating, tidy

LEASE = timedelta(minutes=1)


def job_for(text, user="U1", route="thread", request=None):
    place = Place(
        platform="slack",
        workspace_id="T1",
        channel_id="C1",
        user_id=user,
        message_id=str(uuid4()),
        thread_id="t",
        route=route,
    )
    return Job(place=place, asked_at=clock.now(), request=request or Question(text=text))


def exchange(app, job, ending="posted"):
    """Store what a worker does: the job, a cache entry and, unless it kept silent, the exchange."""
    kb, text, place = app.knowledge_base("default"), job.request.text, job.place
    citation = Citation(
        source_document="a.md",
        page=None,
        chunk_id=uuid4(),
        relevance_score=1,
        chapter_id="a",
        section_heading=None,
        excerpt="Yes.",
        url=None,
    )
    with app.database.write() as connection:
        jobs.record(connection, job)
        jobs.finish(connection, jobs.claim(connection, job.id, LEASE), ending)
        key = cache.Key(kb.id, kb.revision, "scope", text, text)
        cache.put(connection, key, cache.CacheEntry(text, "Yes.", [citation], 1), None, timedelta(hours=24))
        if ending == "posted":
            response = QueryResponse(
                status="answered",
                answer=f"On {text}: yes.",
                citations=[citation],
                interaction_id=uuid4(),
                conversation_id=conversations.advance(
                    connection, kb.id, place.session_id, app.settings.limits
                ),
            )
            asker = conversations.Asker(place.user, place.workspace, place.is_private)
            conversations.record(
                connection, conversations.Asked(kb.id, text, None, asker, clock.now()), response
            )


def record(app, job):
    with app.database.write() as connection:
        return jobs.record(connection, job)


def everything(app):
    return str([tuple(row) for table in tables.metadata.sorted_tables for row in rows(app, table)])


@pytest.fixture
def tidy_after(monkeypatch):
    start = clock.now()

    def run(app, *, at_once=False, **time):
        """Unless the clock jumps there `at_once`, upkeep has been running for the last few days."""
        for days_before in [0] if at_once else [4, 3, 2, 1, 0]:
            now = start + timedelta(**time) - timedelta(days=days_before)
            if at_once or now >= clock.now() or not days_before:
                monkeypatch.setattr(clock, "now", lambda now=now: now)
                tidy(app.database, app.settings)

    return run


def test_a_conversation_expires_then_its_cache_entry_and_after_90_days_it_goes(
    on_each_database, app, tidy_after
):
    exchange(app, job_for("parking"))
    tidy_after(app, minutes=29)
    assert rows(app, tables.conversations)[0].status == "active"
    tidy_after(app, hours=1)
    assert (rows(app, tables.conversations)[0].status, len(rows(app, tables.response_cache))) == (
        "expired",
        1,
    )
    tidy_after(app, hours=25)
    assert rows(app, tables.response_cache) == []

    history = (tables.conversations, tables.interactions, tables.messages, tables.citations, tables.jobs)
    tidy_after(app, days=89)
    assert [len(rows(app, table)) for table in history] == [1, 1, 2, 1, 1]
    record(app, job_for("still open"))
    execute(app, update(tables.jobs).values(created_at=clock.now() - timedelta(days=89)))
    tidy_after(app, days=91)
    assert [len(rows(app, table)) for table in history] == [0, 0, 0, 0, 1]
    assert "still open" in everything(app)


def test_retention_can_be_switched_off_or_be_shorter_than_the_cache(on_each_database, make_app, tidy_after):
    app = make_app(FOOTNOTE_RETENTION_DAYS="0")
    exchange(app, job_for("parking"))
    execute(app, update(tables.response_cache).values(expires_at=clock.now() + timedelta(days=9999)))
    tidy_after(app, days=5000)
    assert [len(rows(app, table)) for table in (tables.messages, tables.response_cache)] == [2, 1]
    tidy_after(make_app(FOOTNOTE_RETENTION_DAYS="1"), days=2)
    assert "parking" not in everything(app)


@pytest.mark.parametrize("has_run_before", [True, False])
def test_a_clock_that_is_far_ahead_for_a_while_erases_nothing(
    on_each_database, app, tidy_after, has_run_before
):
    exchange(app, job_for("parking"))
    if has_run_before:
        tidy_after(app, at_once=True, hours=1)
    for days, hours in [(100, 0), (100, 0), (100, 1), (101, 0), (400, 0), (1, 0), (100, 0)]:
        tidy_after(app, at_once=True, days=days, hours=hours)
    assert len(rows(app, tables.interactions)) == 1


def test_a_job_that_was_held_under_a_wrong_clock_does_not_wait_for_that_day(app, tidy_after):
    tidy_after(app, at_once=True, days=100)
    record(app, job := job_for("parking"))
    with app.database.write() as connection:
        jobs.claim(connection, job.id, LEASE)
    tidy_after(app, at_once=True, hours=1)
    with app.database.write() as connection:
        assert jobs.claim(connection, job.id, LEASE)


@pytest.mark.parametrize("days", [[100, 101, 102, 103], [100, 107, 114, 121]], ids=["always on", "weekly"])
def test_after_a_long_downtime_old_questions_still_go(app, tidy_after, days):
    exchange(app, job_for("parking"))
    left = []
    for day in days:
        tidy_after(app, at_once=True, days=day)
        left.append(len(rows(app, tables.interactions)))
    assert left == [1, 1, 1, 0]


@pytest.mark.parametrize("failure", [UnavailableError("down"), RuntimeError("bug")])
def test_a_chore_that_failed_is_done_again(failure):
    failures, done = [failure], Event()

    def chore():
        if failures:
            raise failures.pop()
        done.set()

    with repeating(chore, timedelta(milliseconds=1)):
        assert done.wait(30)


def test_forgetting_leaves_no_trace_of_the_user_and_keeps_the_others(on_each_database, app, footnote):
    exchange(app, job_for("secret in a thread"))
    exchange(app, job_for("parking", user="U2"))
    exchange(app, job_for("secret in private", route="private"))
    exchange(app, job_for("secret that got no reply"), ending="ignored")
    record(app, job_for("secret that waits"))

    assert footnote("forget", "slack:U1").stdout == "Erased 3 questions of slack:U1.\n"
    assert [word for word in ("secret", "U1") if word in everything(app)] == []
    assert sorted(row.content for row in rows(app, tables.messages)) == ["On parking: yes.", "parking"]
    assert [row.message_count for row in rows(app, tables.conversations)] == [2]


def test_a_forgotten_question_is_not_stored_by_its_worker_or_by_a_repeat(on_each_database, app, footnote):
    job = job_for("secret")
    record(app, job)
    with app.database.write() as connection:
        lease = jobs.claim(connection, job.id, LEASE)
    footnote("forget", "U1")
    with pytest.raises(jobs.LeaseLostError), app.database.write() as connection:
        jobs.save_job(connection, lease)
    assert not record(app, job)


def test_forgetting_spares_work_on_documents_and_of_a_stranger_only_leaves_a_hash(app, footnote):
    exchange(app, job_for("parking", user="U2"))
    record(app, job_for("", request=Task(kb_id=app.knowledge_base("default").id, action="sync")))
    before = everything(app)
    assert footnote("forget", "U1").stdout == "No question of slack:U1 is stored.\n"
    # They may have written in a channel that is followed later.
    [note] = rows(app, tables.forgotten_authors)
    assert "U1" not in str(note)
    assert everything(app).replace(f"{tuple(note)}, ", "") == before


def test_a_user_can_be_named_by_a_bare_id_or_a_mention(footnote):
    for user, spellings in {
        "slack:U0123": ["U0123", "Slack:u0123", "<@U0123|name>", " @U0123 "],
        "slack:WABC": ["slack:WABC"],
        "discord:456": ["456", "discord: 456", "<@!456>"],
    }.items():
        assert {footnote("forget", typed).stdout for typed in spellings} == {
            f"No question of {user} is stored.\n"
        }
    for typed in ("", "Wendy", "slack:456", "discord:U0123", "teams:456", "slack:"):
        assert "is not a user's id" in footnote("forget", typed).stderr
