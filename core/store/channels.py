"""Which channels an admin has bound to which knowledge base."""

from uuid import UUID

from sqlalchemy import Connection, select

from core.store.database import upsert
from core.store.knowledge_bases import StoredKb
from core.store.tables import channel_bindings, knowledge_bases


def bound_kb(connection: Connection, workspace: str, channel_id: str) -> StoredKb | None:
    row = connection.execute(
        select(knowledge_bases).join(channel_bindings).filter_by(workspace=workspace, channel_id=channel_id)
    ).first()
    return StoredKb(**row._asdict()) if row else None


def bind(connection: Connection, workspace: str, channel_id: str, kb_id: UUID) -> None:
    connection.execute(
        upsert(connection, channel_bindings)
        .values(workspace=workspace, channel_id=channel_id, kb_id=kb_id)
        .on_conflict_do_update(index_elements=["workspace", "channel_id"], set_={"kb_id": kb_id})
    )
