"""Job rows. They own leases, attempts and the order within a thread; the queue only wakes a worker."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, exists, select, tuple_, update

from core import clock
from core.jobs import Job, Reply
from core.store.database import upsert
from core.store.tables import jobs

_OPEN = ("queued", "answered")


class LeaseLostError(Exception):
    """Another worker has taken the job over, so this one must not touch it again."""


@dataclass(frozen=True, slots=True)
class Lease:
    token: UUID
    job: Job
    attempt: int  # 1 for the first; a worker that was killed used one up too
    reply: Reply | None  # what an earlier attempt stored


@dataclass(frozen=True, slots=True)
class Waiting:
    id: str
    kind: str
    created_at: datetime
    due_at: datetime
    sent_at: datetime


def record(connection: Connection, job: Job) -> bool:
    """False if the job was recorded before."""
    now = clock.now()
    inserted = connection.scalar(
        upsert(connection, jobs)
        .values(
            id=job.id,
            kind=job.request.kind,
            thread=job.place.session_id,
            asked_at=job.asked_at,
            state="queued",
            request=job.model_dump_json(),
            attempts=0,
            due_at=now,
            sent_at=now,
            created_at=now,
        )
        .on_conflict_do_nothing()
        .returning(jobs.c.id)
    )
    return inserted is not None


def claim(connection: Connection, job_id: str, duration: timedelta) -> Lease | None:
    """None if the job has ended, is held or paused, or must wait for its turn in the thread."""
    now, token = clock.now(), uuid4()
    row = connection.execute(
        update(jobs)
        .where(jobs.c.id == job_id, jobs.c.state.in_(_OPEN), _is_next_in_thread(now))
        # A clock that runs behind the adapter's must not hold up the first attempt.
        .where((jobs.c.attempts == 0) | (jobs.c.due_at <= now))
        .values(lease=token, due_at=now + duration, attempts=jobs.c.attempts + 1)
        .returning(jobs.c.request, jobs.c.attempts, jobs.c.reply)
    ).first()
    if row is None:
        return None
    reply = Reply.model_validate_json(row.reply) if row.reply else None
    return Lease(token, Job.model_validate_json(row.request), row.attempts, reply)


def extend(connection: Connection, lease: Lease, duration: timedelta) -> None:
    _update_held(connection, lease, due_at=clock.now() + duration)


def save_reply(connection: Connection, lease: Lease, reply: Reply) -> None:
    _update_held(connection, lease, state="answered", reply=reply.model_dump_json())


def pause(connection: Connection, lease: Lease, duration: timedelta, error: str) -> None:
    _update_held(connection, lease, lease=None, due_at=clock.now() + duration, error=error)


def finish(connection: Connection, lease: Lease, error: str | None = None) -> None:
    """The row stays, to recognise a repeat, but keeps none of the text."""
    state = "failed" if error else "posted"
    _update_held(connection, lease, state=state, error=error, lease=None, request=None, reply=None)


def waiting(connection: Connection, thread: str | None = None) -> list[Waiting]:
    """The open jobs whose turn it is, oldest first, held or not."""
    query = select(jobs.c.id, jobs.c.kind, jobs.c.created_at, jobs.c.due_at, jobs.c.sent_at).where(
        jobs.c.state.in_(_OPEN), _is_next_in_thread(clock.now())
    )
    if thread:
        query = query.where(jobs.c.thread == thread)
    return [Waiting(*row) for row in connection.execute(query.order_by(jobs.c.asked_at))]


def mark_sent(connection: Connection, job: Waiting) -> bool:
    """False if another process's sweeper got there first."""
    sent = update(jobs).filter_by(id=job.id, sent_at=job.sent_at).values(sent_at=clock.now())
    return connection.execute(sent).rowcount == 1


def _is_next_in_thread(now: datetime) -> ColumnElement[bool]:
    other = jobs.alias("other")
    running = other.c.lease.is_not(None) & (other.c.due_at > now)
    earlier = tuple_(other.c.asked_at, other.c.id) < tuple_(jobs.c.asked_at, jobs.c.id)
    is_held = jobs.c.lease.is_not(None) & (jobs.c.due_at > now)
    return is_held | ~exists().where(
        other.c.state.in_(_OPEN), other.c.thread == jobs.c.thread, other.c.id != jobs.c.id, earlier | running
    )


def _update_held(connection: Connection, held: Lease, /, **values: Any) -> None:
    changed = connection.execute(update(jobs).filter_by(id=held.job.id, lease=held.token).values(**values))
    if changed.rowcount == 0:
        raise LeaseLostError(held.job.id)
