"""Work that takes too long for a request."""

from uuid import uuid4

from bots.web.audit import actor_of
from bots.web.dashboard.visits import Visit
from core import clock
from core.jobs import Job, Task
from core.places import web_place
from kb import actions


def start(visit: Visit, task: Task, change: str) -> None:
    """The job is in SQL when this returns, so a restart does not lose it."""
    place = web_place(visit.kb.id, f"{task.action}-{uuid4().hex}")
    visit.services.queue.submit(Job(place=place, asked_at=clock.now(), request=task))
    with visit.services.database.write() as connection:
        actions.audit(connection, actor_of(visit.access, visit.kb), visit.kb, change)
