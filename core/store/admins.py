"""Appointed admins, and the record of who changed what."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import Connection, case, delete, select

from core import clock
from core.places import Appointee
from core.store.database import upsert
from core.store.knowledge_bases import OPERATOR
from core.store.tables import admins, audit_log

_ELSEWHERE = "changed the knowledge base of a private channel"


@dataclass(frozen=True, slots=True)
class LoggedChange:
    user_id: str
    action: str
    created_at: datetime


def appointed(connection: Connection, workspace: str) -> list[Appointee]:
    query = select(admins.c.kind, admins.c.platform_id).filter_by(workspace=workspace)
    return [
        Appointee(*row) for row in connection.execute(query.order_by(admins.c.kind.desc(), "platform_id"))
    ]


def appoint(connection: Connection, workspace: str, who: Appointee) -> None:
    row = upsert(connection, admins).values(workspace=workspace, kind=who.kind, platform_id=who.platform_id)
    connection.execute(row.on_conflict_do_nothing())


def dismiss(connection: Connection, workspace: str, who: Appointee) -> bool:
    row = delete(admins).filter_by(workspace=workspace, kind=who.kind, platform_id=who.platform_id)
    return connection.execute(row).rowcount == 1


def log_change(
    connection: Connection,
    workspace: str,
    user_id: str,
    action: str,
    private_channel: str | None = None,
    entry_id: UUID | None = None,
) -> None:
    row = upsert(connection, audit_log).values(
        id=entry_id or uuid4(),
        workspace=workspace,
        user_id=user_id,
        action=action,
        private_channel=private_channel,
        created_at=clock.now(),
    )
    connection.execute(row.on_conflict_do_nothing())


def recent_changes(
    connection: Connection, workspace: str, count: int, channel_id: str = ""
) -> list[LoggedChange]:
    """Even the name of a private channel's document is shown only in that channel."""
    log = audit_log.c
    action = case((log.private_channel != channel_id, _ELSEWHERE), else_=log.action)
    # The terminal's log also has what keys did to the operator's knowledge bases.
    workspaces = [workspace, OPERATOR] if workspace == f"terminal:{OPERATOR}" else [workspace]
    query = select(log.user_id, action, log.created_at).where(log.workspace.in_(workspaces))
    return [
        LoggedChange(*row) for row in connection.execute(query.order_by(log.created_at.desc()).limit(count))
    ]
