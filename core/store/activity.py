"""What the job rows say about who has been asking, and where."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, func, select

from core.jobs import Job
from core.store.tables import jobs


@dataclass(frozen=True, slots=True)
class ThreadActivity:
    first_asker: str
    last_asked_at: datetime
    last_kind: str  # of its latest job


def in_thread(connection: Connection, session_id: str) -> ThreadActivity | None:
    """None unless the bot has spoken in the thread, or is about to."""
    here = (jobs.c.thread == session_id, jobs.c.state != "ignored")
    last = (
        select(column)
        .where(*here)
        .order_by(jobs.c.asked_at.desc())
        .limit(1)
        .correlate(None)
        .scalar_subquery()
        for column in (jobs.c.asked_at, jobs.c.kind)
    )
    row = connection.execute(
        select(jobs.c.asker, *last).where(*here).order_by(jobs.c.asked_at).limit(1)
    ).first()
    return ThreadActivity(*row) if row else None


def workspaces_of(connection: Connection, user: str) -> set[str]:
    """Where they have used the bot."""
    return set(connection.scalars(select(jobs.c.workspace).filter_by(asker=user).distinct()))


def minute_before(connection: Connection, job: Job) -> tuple[int, int]:
    """How many questions the job's user, and its whole workspace, asked in the minute up to and with it."""
    by_user, by_workspace = connection.execute(
        select(func.count().filter(jobs.c.asker == job.place.user), func.count()).where(
            jobs.c.workspace == job.place.workspace,
            jobs.c.kind.in_(("question", "say")),
            jobs.c.asked_at.between(job.asked_at - timedelta(minutes=1), job.asked_at),
        )
    ).one()
    return by_user, by_workspace
