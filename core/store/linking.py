"""What an admin does with links: making one of a gap, looking through them, and undoing one."""

from collections import defaultdict
from uuid import UUID

from sqlalchemy import Connection, func, select

from core.errors import FootnoteError
from core.language.wording import ask_the_same, normalised
from core.passages import Chunk
from core.schemas import Citation, Link
from core.store import browsing, chunks, gap_reports, gaps, knowledge_bases, links, tables
from core.store.privacy import OPERATOR_VIEW, Viewer, asked_in, is_readable
from core.store.tables import interactions, linked_wordings, messages

_link, _wording = tables.links.c, linked_wordings.c


def link_gap(
    connection: Connection, kb_id: UUID, gap_id: UUID, chunk_id: UUID | None, viewer: Viewer = OPERATOR_VIEW
) -> Link | None:
    """Link it to this chunk, or else to its likeliest section, and close it. None if it is not open."""
    knowledge_bases.lock(connection, kb_id)
    if not (gap := gap_reports.get(connection, kb_id, gap_id, viewer)):
        return None
    chunk, excerpt = _chosen(connection, kb_id, gap.suggestions, chunk_id)
    unsettled = gaps.unsettled(connection, kb_id, viewer)
    members = [miss for miss in unsettled if miss.gap_id == gap_id]
    # Those asked since the report was made would otherwise come up as a gap that is answered already.
    wordings = {miss.question for miss in members}
    latecomers = [
        miss
        for miss in unsettled
        if not miss.gap_id and any(ask_the_same(miss.question, wording) for wording in wordings)
    ]
    gaps.enter(connection, dict.fromkeys(latecomers, gap_id))
    questions = {miss.interaction_id: miss.question for miss in members + latecomers}
    link_id = links.create(connection, kb_id, chunk, excerpt, questions)
    gaps.close(connection, kb_id, gap_id, chunk.filename, viewer)
    return get(connection, kb_id, link_id, viewer)


def undo(connection: Connection, kb_id: UUID, link_id: UUID) -> Link | None:
    """None if the knowledge base has no such link."""
    link = get(connection, kb_id, link_id)
    return link if links.remove(connection, kb_id, link_id) else None


def get(connection: Connection, kb_id: UUID, link_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> Link | None:
    return next(iter(list_in(connection, kb_id, viewer, only=link_id)), None)


def list_in(
    connection: Connection, kb_id: UUID, viewer: Viewer = OPERATOR_VIEW, *, only: UUID | None = None
) -> list[Link]:
    """The newest first, each with those of its questions that the viewer may read."""
    wanted = [_link.kb_id == kb_id, *([_link.id == only] if only else [])]
    asked = connection.execute(
        select(_link.id, func.coalesce(interactions.c.standalone, messages.c.content))
        .join_from(tables.links, linked_wordings)
        .join(interactions, interactions.c.id == _wording.interaction_id)
        .join(messages, (messages.c.interaction_id == interactions.c.id) & (messages.c.role == "user"))
        .where(*wanted, asked_in(kb_id, viewer), is_readable(viewer))
        .order_by(interactions.c.created_at)
    )
    questions: dict[UUID, dict[str, str]] = defaultdict(dict)
    for link_id, question in asked:
        questions[link_id].setdefault(normalised(question), question)
    count = select(func.count(_wording.wording.distinct())).where(_wording.link_id == _link.id)
    rows = connection.execute(
        select(tables.links, count.scalar_subquery().label("wording_count"))
        .where(*wanted)
        .order_by(_link.created_at.desc())
    )
    return [
        Link(
            id=row.id,
            kb_id=kb_id,
            questions=list(questions[row.id].values())[: 1 + gap_reports.WORDINGS_SHOWN],
            wording_count=row.wording_count,
            source_document=row.filename,
            section_heading=row.headings[-1] if row.headings else None,
            excerpt=row.landmark,
            created_at=row.created_at,
        )
        for row in rows
    ]


def _chosen(
    connection: Connection, kb_id: UUID, suggested: list[Citation], chunk_id: UUID | None
) -> tuple[Chunk, str]:
    """The live chunk, and the part of it that answers where that is known."""
    citation = next((each for each in suggested if chunk_id in (None, each.chunk_id)), None)
    if not (citation or chunk_id):
        raise FootnoteError("No section was suggested for this gap; teach its answer, or add a document.")
    if citation:
        chunk = browsing.cited_chunk(connection, kb_id, citation)
    else:
        chunk = next(iter(chunks.live(connection, kb_id, filter(None, [chunk_id])).values()), None)
    if chunk is None:
        raise FootnoteError(
            "That section has been changed or removed; ask the question again to see what is closest now."
        )
    return chunk, citation.excerpt if citation else ""
