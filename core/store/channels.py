"""What admins have set for a channel: its knowledge base, and whether the bot speaks unprompted."""

from collections.abc import Collection
from uuid import UUID

from sqlalchemy import Connection, delete, func, select, update

from core.places import Place
from core.store.database import upsert
from core.store.knowledge_bases import StoredKb, stored, with_narrower
from core.store.tables import (
    auto_channels,
    channel_bindings,
    conversations,
    direct_choices,
    gap_entries,
    interactions,
    knowledge_bases,
)


def bound_kb(connection: Connection, workspace: str, channel_id: str, *, shared: bool) -> StoredKb | None:
    """A binding from before a channel was shared doesn't count: nobody meant it for outsiders."""
    query = (
        select(knowledge_bases).join(channel_bindings).filter_by(workspace=workspace, channel_id=channel_id)
    )
    row = connection.execute(query.where(channel_bindings.c.for_outsiders) if shared else query).first()
    return stored(connection, row) if row else None


def bind(
    connection: Connection, workspace: str, channel_id: str, kb_id: UUID, *, for_outsiders: bool = False
) -> None:
    values = {"kb_id": kb_id, "for_outsiders": for_outsiders}
    connection.execute(
        upsert(connection, channel_bindings)
        .values(workspace=workspace, channel_id=channel_id, **values)
        .on_conflict_do_update(index_elements=["workspace", "channel_id"], set_=values)
    )


def unbind(connection: Connection, workspace: str, channel_id: str) -> None:
    connection.execute(delete(channel_bindings).filter_by(workspace=workspace, channel_id=channel_id))


def bound_to(connection: Connection, workspace: str, kb_id: UUID) -> list[str]:
    query = select(channel_bindings.c.channel_id).filter_by(workspace=workspace, kb_id=kb_id)
    return list(connection.scalars(query.order_by("channel_id")))


def count_bound_to(connection: Connection, kb_ids: Collection[UUID]) -> int:
    """In all workspaces."""
    return connection.scalar(select(func.count()).where(channel_bindings.c.kb_id.in_(kb_ids))) or 0


def bindings_of(connection: Connection, kb_id: UUID) -> list[tuple[str, str, bool]]:
    """The workspace and the id of each channel that uses it, and whether that holds for outsiders."""
    rows = connection.execute(
        select(channel_bindings).filter_by(kb_id=kb_id).order_by("workspace", "channel_id")
    )
    return [(row.workspace, row.channel_id, row.for_outsiders) for row in rows]


def serves_outsiders(connection: Connection, kb_id: UUID) -> bool:
    users = channel_bindings.c.kb_id.in_(with_narrower(connection, kb_id))
    return (
        connection.execute(select(channel_bindings).where(users).filter_by(for_outsiders=True)).first()
        is not None
    )


def move_history(connection: Connection, place: Place, old_kb_id: UUID, new_kb_id: UUID) -> None:
    """A channel's conversations, so that its threads, buttons and gaps go on in its new knowledge base."""
    here = conversations.c.session_id.startswith(f"{place.platform}:{place.channel_id}:")
    connection.execute(update(conversations).filter_by(kb_id=old_kb_id).where(here).values(kb_id=new_kb_id))
    theirs = interactions.c.conversation_id.in_(select(conversations.c.id).filter_by(kb_id=new_kb_id))
    # Revisions are counted for each knowledge base.
    connection.execute(update(interactions).where(theirs).values(kb_id=new_kb_id, revision=0))
    in_gaps = gap_entries.c.interaction_id.in_(select(interactions.c.id).filter_by(kb_id=new_kb_id))
    connection.execute(update(gap_entries).where(in_gaps).values(checked_revision=0))


def is_auto(connection: Connection, workspace: str, channel_id: str) -> bool:
    query = select(auto_channels).filter_by(workspace=workspace, channel_id=channel_id)
    return connection.execute(query).first() is not None


def set_auto(connection: Connection, workspace: str, channel_id: str, *, on: bool) -> None:
    key = {"workspace": workspace, "channel_id": channel_id}
    if on:
        connection.execute(upsert(connection, auto_channels).values(**key).on_conflict_do_nothing())
    else:
        connection.execute(delete(auto_channels).filter_by(**key))


def bindings_in(connection: Connection, workspace: str) -> dict[str, UUID]:
    """Each bound channel's knowledge base."""
    rows = connection.execute(select(channel_bindings).filter_by(workspace=workspace))
    return {row.channel_id: row.kb_id for row in rows}


def chosen_for_direct(connection: Connection, person: str) -> str | None:
    channel_id: str | None = connection.scalar(select(direct_choices.c.channel_id).filter_by(person=person))
    return channel_id


def choose_for_direct(connection: Connection, person: str, channel_id: str) -> None:
    row = upsert(connection, direct_choices).values(person=person, channel_id=channel_id)
    connection.execute(row.on_conflict_do_update(index_elements=["person"], set_={"channel_id": channel_id}))
