"""What admins have set for a channel: its knowledge base, and whether the bot speaks unprompted."""

from uuid import UUID

from sqlalchemy import Connection, delete, select

from core.store.database import upsert
from core.store.knowledge_bases import StoredKb
from core.store.tables import auto_channels, channel_bindings, knowledge_bases


def bound_kb(connection: Connection, workspace: str, channel_id: str, *, shared: bool) -> StoredKb | None:
    """A binding from before a channel was shared doesn't count: nobody meant it for outsiders."""
    query = (
        select(knowledge_bases).join(channel_bindings).filter_by(workspace=workspace, channel_id=channel_id)
    )
    row = connection.execute(query.where(channel_bindings.c.for_outsiders) if shared else query).first()
    return StoredKb(**row._asdict()) if row else None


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


def is_auto(connection: Connection, workspace: str, channel_id: str) -> bool:
    query = select(auto_channels).filter_by(workspace=workspace, channel_id=channel_id)
    return connection.execute(query).first() is not None


def set_auto(connection: Connection, workspace: str, channel_id: str, *, on: bool) -> None:
    key = {"workspace": workspace, "channel_id": channel_id}
    if on:
        connection.execute(upsert(connection, auto_channels).values(**key).on_conflict_do_nothing())
    else:
        connection.execute(delete(auto_channels).filter_by(**key))
