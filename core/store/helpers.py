"""The people and groups whom "Ask a human" calls, for each knowledge base and workspace."""

from uuid import UUID

from sqlalchemy import Connection, delete, select

from core.places import Appointee
from core.store.database import upsert
from core.store.tables import helpers


def of(connection: Connection, kb_id: UUID, workspace: str) -> list[Appointee]:
    query = select(helpers.c.kind, helpers.c.platform_id).filter_by(kb_id=kb_id, workspace=workspace)
    rows = connection.execute(query.order_by(helpers.c.kind.desc(), "platform_id"))
    return [Appointee(*row) for row in rows]


def add(connection: Connection, kb_id: UUID, workspace: str, who: Appointee) -> None:
    row = upsert(connection, helpers).values(_key(kb_id, workspace, who))
    connection.execute(row.on_conflict_do_nothing())


def remove(connection: Connection, kb_id: UUID, workspace: str, who: Appointee) -> bool:
    return connection.execute(delete(helpers).filter_by(**_key(kb_id, workspace, who))).rowcount == 1


def _key(kb_id: UUID, workspace: str, who: Appointee) -> dict[str, object]:
    return {"kb_id": kb_id, "workspace": workspace, "kind": who.kind, "platform_id": who.platform_id}
