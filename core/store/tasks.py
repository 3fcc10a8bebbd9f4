"""How a knowledge base's slow commands stand, for a page that can't be sent their replies."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection, or_, select

from core.jobs import Job, Task, indexing_thread
from core.outcomes import Notice, Outcome
from core.places import web_place
from core.store.tables import jobs


@dataclass(frozen=True, slots=True)
class TaskReport:
    lines: tuple[str, ...] = ()
    failure: str | None = None  # why it failed, or what it waits for


def unfinished(connection: Connection, kb_id: UUID, *actions: str) -> list[Task]:
    """Waiting or running, oldest first, wherever they were asked for."""
    query = select(jobs.c.request).filter_by(thread=indexing_thread(kb_id), kind="task", state="queued")
    requests = (
        Job.model_validate_json(row).request for row in connection.scalars(query.order_by("asked_at"))
    )
    return [task for task in requests if isinstance(task, Task) and task.action in actions]


def last_report(connection: Connection, kb_id: UUID, *actions: str) -> TaskReport:
    """Of the dashboard's latest one. Its job's key starts with its action."""
    is_one = or_(*(jobs.c.id.startswith(web_place(kb_id, action).job_id) for action in actions))
    query = select(jobs.c.error, jobs.c.outcome).filter_by(thread=indexing_thread(kb_id)).where(is_one)
    row = connection.execute(query.order_by(jobs.c.asked_at.desc()).limit(1)).first()
    if not (row and row.outcome):
        return TaskReport(failure=row.error if row else None)
    content = Outcome.model_validate_json(row.outcome).content
    return (
        TaskReport(content.lines)
        if isinstance(content, Notice)
        else TaskReport(failure=content.response.error)
    )
