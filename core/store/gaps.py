"""Gaps: the groups that kb/feedback/gaps.py has made of the misses, and how each opens and closes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from sqlalchemy import (
    Connection,
    exists,
    func,
    select,
    update,
)

from core import clock
from core.places import Place
from core.store.database import upsert
from core.store.misses import MOST_QUESTIONS, Miss, by_gap, is_a_miss, is_unsettled, misses_in
from core.store.privacy import OPERATOR_VIEW, Viewer, asked_in
from core.store.tables import (
    citations,
    document_changes,
    documents,
    gap_entries,
    interactions,
    knowledge_bases,
    messages,
    question_messages,
)

# An answer in an older thread would only puzzle it.
RECENT = timedelta(days=14)
MOST_THREADS = 20

_entry = gap_entries.c


@dataclass(frozen=True, slots=True)
class AskingThread:
    gap_id: UUID
    workspace: str  # such as "slack:T0123"
    channel_id: str
    thread_id: str


def members_of(connection: Connection, kb_id: UUID, gap_id: UUID) -> list[Miss]:
    return misses_in(connection, kb_id, OPERATOR_VIEW, _entry.state == "open", _entry.gap_id == gap_id)


def asked_openly(connection: Connection) -> list[tuple[UUID, Place]]:
    """The unsettled questions that came in a channel's messages, and where. The latest come first."""
    asked, origin = interactions.c, question_messages.c
    has_message = exists().where(origin.interaction_id == asked.id, origin.read_at.is_not(None))
    rows = connection.execute(
        select(asked.id, asked.workspace, asked.channel_id, asked.thread_id)
        .outerjoin(gap_entries, _entry.interaction_id == asked.id)
        .where(is_a_miss(), is_unsettled(), has_message, asked.thread_id.is_not(None))
        .order_by(asked.created_at.desc())
        .limit(MOST_QUESTIONS)
    )
    return [
        (row.id, Place.in_channel(row.workspace, row.channel_id, thread_id=row.thread_id)) for row in rows
    ]


def dismiss(connection: Connection, kb_id: UUID, gap_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> bool:
    """False if it was not open. Whoever asks again opens a new one."""
    return _change(connection, kb_id, gap_id, viewer, "open", state="dismissed", changed_at=clock.now())


def undismiss(connection: Connection, kb_id: UUID, gap_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> bool:
    """False if it was not dismissed."""
    return _change(connection, kb_id, gap_id, viewer, "dismissed", state="open", changed_at=clock.now())


def dismissed_ids(connection: Connection, kb_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> list[UUID]:
    return list(by_gap(misses_in(connection, kb_id, viewer, _entry.state == "dismissed")))


def asked_in_thread(connection: Connection, kb_id: UUID, thread: AskingThread) -> str | None:
    """The thread's own wording of a closed gap, which may be shown there."""
    here = [interactions.c.channel_id == thread.channel_id, interactions.c.thread_id == thread.thread_id]
    closed = [_entry.gap_id == thread.gap_id, _entry.state == "closed"]
    misses = misses_in(connection, kb_id, Viewer(thread.workspace, thread.channel_id), *closed, *here)
    return misses[0].question if misses else None


def threads(
    connection: Connection, kb_id: UUID, gap_ids: Collection[UUID], viewer: Viewer = OPERATOR_VIEW
) -> list[AskingThread]:
    """The recent public threads that asked these closed gaps, the latest first."""
    asked = interactions.c
    where = (_entry.gap_id, asked.workspace, asked.channel_id, asked.thread_id)
    rows = connection.execute(
        select(*where)
        .join(interactions, asked.id == _entry.interaction_id)
        .where(asked_in(kb_id, viewer), _entry.gap_id.in_(gap_ids), _entry.state == "closed")
        .where(~asked.private, asked.thread_id.is_not(None), asked.created_at >= clock.now() - RECENT)
        .group_by(*where)
        .order_by(func.max(asked.created_at).desc())
        .limit(MOST_THREADS)
    )
    return [AskingThread(*row) for row in rows]


def unsettled(connection: Connection, kb_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> list[Miss]:
    """Those in an open gap and those in none yet, the oldest first."""
    return misses_in(connection, kb_id, viewer, is_unsettled())


def behind_their_documents(connection: Connection) -> list[UUID]:
    """The knowledge bases that have changed since one of their open gaps was last checked."""
    asked = interactions.c
    checked = func.coalesce(_entry.checked_revision, asked.revision)
    behind = (
        select(asked.kb_id)
        .join(knowledge_bases)
        .outerjoin(gap_entries, _entry.interaction_id == asked.id)
        .where(is_a_miss(), is_unsettled(), checked < knowledge_bases.c.revision)
    )
    return list(connection.scalars(behind.distinct()))


def enter(connection: Connection, gap_ids: Mapping[Miss, UUID]) -> None:
    """Questions that were erased meanwhile, or grouped by another process, are passed over."""
    wanted = select(interactions.c.id).where(interactions.c.id.in_([miss.interaction_id for miss in gap_ids]))
    present = set(connection.scalars(wanted.with_for_update(read=True, key_share=True)))
    rows = [
        {"interaction_id": miss.interaction_id, "gap_id": gap_id, "checked_revision": miss.checked_revision}
        for miss, gap_id in gap_ids.items()
        if miss.interaction_id in present
    ]
    if rows:
        entry = upsert(connection, gap_entries).values(state="open", changed_at=clock.now())
        connection.execute(entry.on_conflict_do_nothing(), rows)


def miss_of(connection: Connection, kb_id: UUID, interaction_id: UUID) -> Miss | None:
    return next(iter(misses_in(connection, kb_id, OPERATOR_VIEW, interactions.c.id == interaction_id)), None)


def close(
    connection: Connection, kb_id: UUID, gap_id: UUID, filename: str, viewer: Viewer = OPERATOR_VIEW
) -> None:
    revision = select(knowledge_bases.c.revision).filter_by(id=kb_id).scalar_subquery()
    closing = {"closed_by": filename, "changed_at": clock.now(), "checked_revision": revision}
    _change(connection, kb_id, gap_id, viewer, "open", state="closed", **closing)


def closed_by_older_versions(connection: Connection, kb_id: UUID) -> list[Miss]:
    """Those whose closing file has had a new version since, which may no longer answer them."""
    log = document_changes.c
    is_newer = (
        select(log.revision)
        .join(documents, documents.c.id == log.document_id)
        .where(log.kb_id == kb_id, log.revision > _entry.checked_revision)
        .where(documents.c.filename == _entry.closed_by, documents.c.kind != "answer")
    )
    outdated = (_entry.state == "closed", is_newer.exists())
    # There are seldom any, which the entries alone tell quickly.
    if connection.scalar(select(_entry.gap_id).where(*outdated).limit(1)) is None:
        return []
    return misses_in(connection, kb_id, OPERATOR_VIEW, *outdated)


def confirm_closed(connection: Connection, kb_id: UUID, gap_id: UUID, filename: str, revision: int) -> None:
    _change(connection, kb_id, gap_id, OPERATOR_VIEW, "closed", closed_by=filename, checked_revision=revision)


def reopen(connection: Connection, kb_id: UUID, gap_id: UUID, revision: int) -> None:
    opening = {"closed_by": None, "checked_revision": revision, "changed_at": clock.now()}
    _change(connection, kb_id, gap_id, OPERATOR_VIEW, "closed", state="open", **opening)


def mark_checked(connection: Connection, kb_id: UUID, gap_id: UUID, revision: int) -> None:
    _change(connection, kb_id, gap_id, OPERATOR_VIEW, "open", checked_revision=revision)


def rejected_excerpts(connection: Connection, interaction_ids: Collection[UUID]) -> list[str]:
    cited = select(citations.c.excerpt).join_from(citations, messages).join_from(messages, interactions)
    voted_down = (interactions.c.id.in_(interaction_ids), interactions.c.status == "answered")
    return list(connection.scalars(cited.where(*voted_down)))


def _change(
    connection: Connection, kb_id: UUID, gap_id: UUID, viewer: Viewer, was: str, /, **values: object
) -> bool:
    in_scope = select(interactions.c.id).where(
        interactions.c.id == _entry.interaction_id, asked_in(kb_id, viewer)
    )
    change = update(gap_entries).where(_entry.gap_id == gap_id, _entry.state == was, in_scope.exists())
    return connection.execute(change.values(values)).rowcount > 0
