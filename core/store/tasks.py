"""How a knowledge base's slow commands stand, for a page that can't be sent their replies."""

from uuid import UUID

from sqlalchemy import Connection, or_, select

from core.jobs import Job, Task, indexing_thread, web_place
from core.store.tables import jobs


def unfinished(connection: Connection, kb_id: UUID, *actions: str) -> list[Task]:
    """Waiting or running, oldest first, wherever they were asked for."""
    query = select(jobs.c.request).filter_by(thread=indexing_thread(kb_id), kind="task", state="queued")
    requests = (
        Job.model_validate_json(row).request for row in connection.scalars(query.order_by("asked_at"))
    )
    return [task for task in requests if isinstance(task, Task) and task.action in actions]


def last_failure(connection: Connection, kb_id: UUID, *actions: str) -> str | None:
    """Of the dashboard's latest one, if it failed or waits for a service. Its key starts with its action."""
    is_one = or_(*(jobs.c.id.startswith(web_place(kb_id, action).job_id) for action in actions))
    latest = select(jobs.c.error).filter_by(thread=indexing_thread(kb_id)).where(is_one)
    error: str | None = connection.scalar(latest.order_by(jobs.c.asked_at.desc()).limit(1))
    return error
