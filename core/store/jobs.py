"""Job rows. They own leases, attempts and the order within a thread; the queue only wakes a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from secrets import randbits
from typing import Any, Literal
from uuid import UUID, uuid1

from sqlalchemy import ColumnElement, Connection, Executable, case, exists, func, select, tuple_, update

from core import clock
from core.jobs import Job, Task
from core.outcomes import Notice, Outcome
from core.places import Place
from core.store.database import upsert_in
from core.store.tables import jobs

_OPEN = ("queued", "answered")
Ending = Literal["posted", "failed", "ignored"]
# The node of its leases' tokens, so that others can tell which process holds a job.
THIS_PROCESS = randbits(48)


class LeaseLostError(Exception):
    """Another worker has taken the job over, so this one must not touch it again."""


@dataclass(frozen=True, slots=True)
class Lease:
    token: UUID
    job: Job
    attempt: int  # 1 for the first
    crashes: int  # earlier attempts that ended without a word, as when a worker is killed
    outcome: Outcome | None  # what an earlier attempt stored


@dataclass(frozen=True, slots=True)
class Waiting:
    id: str
    kind: str
    created_at: datetime
    due_at: datetime
    sent_at: datetime
    lease: UUID | None

    @property
    def holder(self) -> int | None:
        """The process, if it is known. An older release's tokens are all random."""
        return self.lease.node if self.lease and self.lease.version == 1 else None


def record(connection: Connection, job: Job) -> bool:
    """False if the job was recorded before. One that was passed over in silence can still be asked for."""
    now = clock.now()
    values = {"asked_at": job.asked_at, "state": "queued", "attempts": 0, "crashes": 0, **_columns(job)}
    values |= dict.fromkeys(["due_at", "sent_at", "created_at"], now)
    identity = {"id": job.id, "workspace": job.place.workspace, "asker": job.place.user}
    statement = _recording(connection.dialect.name, tuple(values), unprompted=job.is_unprompted)
    return connection.scalar(statement, identity | values) is not None


def amend(connection: Connection, job: Job) -> None:
    """Unless a worker has taken the job already."""
    connection.execute(update(jobs).filter_by(id=job.id, attempts=0).values(**_columns(job)))


def claim(connection: Connection, job_id: str, duration: timedelta) -> Lease | None:
    """None if the job has ended, is held or paused, or must wait for its turn in the thread."""
    now, token = clock.now(), uuid1(THIS_PROCESS)
    row = connection.execute(
        update(jobs)
        .where(jobs.c.id == job_id, jobs.c.state.in_(_OPEN), _is_next_in_thread(now))
        # A clock that runs behind the adapter's must not hold up the first attempt.
        .where((jobs.c.attempts == 0) | (jobs.c.due_at <= now))
        .values(lease=token, due_at=now + duration, attempts=jobs.c.attempts + 1)
        .values(crashes=jobs.c.crashes + case((jobs.c.lease.is_(None), 0), else_=1))
        .returning(jobs.c.request, jobs.c.attempts, jobs.c.crashes, jobs.c.outcome)
    ).first()
    if row is None:
        return None
    outcome = Outcome.model_validate_json(row.outcome) if row.outcome else None
    return Lease(token, Job.model_validate_json(row.request), row.attempts, row.crashes, outcome)


def extend(connection: Connection, lease: Lease, duration: timedelta) -> None:
    _update_held(connection, lease, due_at=clock.now() + duration)


def save_outcome(connection: Connection, lease: Lease, outcome: Outcome) -> None:
    _update_held(connection, lease, state="answered", outcome=outcome.model_dump_json())


def save_job(connection: Connection, lease: Lease) -> None:
    """Keep what the attempt has changed in the job, such as the thread it opened."""
    _update_held(connection, lease, **_columns(lease.job))


def hand_on(connection: Connection, lease: Lease, next_stage: Job) -> None:
    """Give the job up, to be claimed afresh as its next stage."""
    now = clock.now()
    _update_held(
        connection, lease, lease=None, attempts=0, crashes=0, due_at=now, sent_at=now, **_columns(next_stage)
    )


def pause(connection: Connection, lease: Lease, duration: timedelta, error: str) -> None:
    _update_held(connection, lease, lease=None, due_at=clock.now() + duration, error=error)


def finish(connection: Connection, lease: Lease, state: Ending, error: str | None = None) -> None:
    """The row stays, to recognise a repeat, but keeps none of the text.

    Only the dashboard's tasks keep their report, which was posted nowhere.
    """
    is_unposted = lease.job.place.platform == "web" and isinstance(lease.job.request, Task)
    report = _report(connection, lease) if is_unposted else None
    _update_held(connection, lease, state=state, error=error, lease=None, request=None, outcome=report)


def waiting(connection: Connection, *, thread: str | None = None, kinds: Sequence[str] = ()) -> list[Waiting]:
    """The open jobs whose turn it is, oldest first, held or not."""
    query = select(*jobs.c["id", "kind", "created_at", "due_at", "sent_at", "lease"]).where(
        jobs.c.state.in_(_OPEN), _is_next_in_thread(clock.now())
    )
    if thread:
        query = query.where(jobs.c.thread == thread)
    if kinds:
        query = query.where(jobs.c.kind.in_(kinds))
    return [Waiting(*row) for row in connection.execute(query.order_by(jobs.c.asked_at))]


def session_of(connection: Connection, place: Place) -> str | None:
    """The conversation in which the place's message was answered, if it was."""
    query = select(jobs.c.thread).where(jobs.c.id == place.job_id, jobs.c.kind.in_(("question", "say")))
    session_id: str | None = connection.scalar(query)
    return session_id


def open_count(connection: Connection, workspace: str | None = None) -> int:
    query = select(func.count()).where(jobs.c.state.in_(_OPEN))
    return connection.scalar(query.where(jobs.c.workspace == workspace) if workspace else query) or 0


def end_lease(connection: Connection, job: Waiting) -> Waiting:
    """Unless it has been extended or given up since it was read."""
    now = clock.now()
    ended = update(jobs).filter_by(id=job.id, lease=job.lease, due_at=job.due_at).values(due_at=now)
    return replace(job, due_at=now) if connection.execute(ended).rowcount else job


def mark_sent(connection: Connection, job: Waiting) -> bool:
    """False if another process's sweeper got there first."""
    sent = update(jobs).filter_by(id=job.id, sent_at=job.sent_at).values(sent_at=clock.now())
    return connection.execute(sent).rowcount == 1


@cache
def _recording(dialect: str, renewed: tuple[str, ...], *, unprompted: bool) -> Executable:
    """Built once, because building it takes longer than running it, and a burst of events waits on this."""
    row = upsert_in(dialect, jobs)
    if unprompted:
        return row.on_conflict_do_nothing().returning(jobs.c.id)
    passed_over = (jobs.c.state == "ignored") & (jobs.c.asker == row.excluded.asker)
    afresh = {name: row.excluded[name] for name in renewed}
    return row.on_conflict_do_update(index_elements=["id"], set_=afresh, where=passed_over).returning(
        jobs.c.id
    )


def _report(connection: Connection, lease: Lease) -> str | None:
    """Without the disagreements, which quote documents."""
    if not (stored := connection.scalar(select(jobs.c.outcome).filter_by(id=lease.job.id))):
        return None
    content = Outcome.model_validate_json(stored).content
    return Outcome(
        content=Notice(lines=content.lines) if isinstance(content, Notice) else content
    ).model_dump_json()


def _columns(job: Job) -> dict[str, str]:
    return {"kind": job.request.kind, "thread": job.thread, "request": job.model_dump_json()}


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
