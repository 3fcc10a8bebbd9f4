"""Taking a closed gap's answer back to the recent public threads that asked for it."""

from collections.abc import Collection
from uuid import UUID

from sqlalchemy import Connection, select

from core import clock
from core.jobs import Job, LateAnswer
from core.places import Place
from core.protocols import JobQueue
from core.store import gaps, tables
from core.store.database import Database
from core.store.privacy import OPERATOR_VIEW, Viewer


def unposted(
    connection: Connection, kb_id: UUID, gap_ids: Collection[UUID], viewer: Viewer = OPERATOR_VIEW
) -> list[Job]:
    """A job for each thread and gap that has had none."""
    wanted = [_job(kb_id, thread) for thread in gaps.threads(connection, kb_id, gap_ids, viewer)]
    known = select(tables.jobs.c.id).where(tables.jobs.c.id.in_([job.id for job in wanted]))
    made = set(connection.scalars(known))
    return [job for job in wanted if job.id not in made]


def post(database: Database, queue: JobQueue, kb_id: UUID, gap_ids: Collection[UUID]) -> int:
    """In every workspace. Return how many posts are on their way."""
    with database.read() as connection:
        waiting = unposted(connection, kb_id, gap_ids)
    for job in waiting:
        queue.submit(job)
    return len(waiting)


def _job(kb_id: UUID, thread: gaps.AskingThread) -> Job:
    message_id = f"{thread.thread_id}:{thread.gap_id}"
    place = Place.in_channel(
        thread.workspace, thread.channel_id, thread_id=thread.thread_id, message_id=message_id
    )
    return Job(place=place, asked_at=clock.now(), request=LateAnswer(kb_id=kb_id, gap_id=thread.gap_id))
