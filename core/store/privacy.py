"""Whose questions an admin may read. The others are only counted."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, false, func, select, true, update

from core.store.tables import interactions

WITHHELD = "(asked in private)"

_asked = interactions.c
# In a direct message, with a private command, or in a private channel.
IS_PRIVATE = _asked.private | func.coalesce(_asked.in_private_channel, false())


@dataclass(frozen=True, slots=True)
class Viewer:
    """An admin in a workspace's channel or, with neither, the operator."""

    workspace: str | None = None
    channel_id: str | None = None


OPERATOR_VIEW = Viewer()


def asked_in(kb_id: UUID, viewer: Viewer) -> ColumnElement[bool]:
    """A workspace's admins deal with its own questions and the operator's."""
    theirs = (_asked.workspace == viewer.workspace) | _asked.workspace.is_(None)
    return (_asked.kb_id == kb_id) & (theirs if viewer.workspace else true())


def is_readable(viewer: Viewer = OPERATOR_VIEW) -> ColumnElement[bool]:
    """A private question has no channel, so being in one shows only what all its members saw."""
    is_here = func.coalesce(_asked.channel_id, "") == viewer.channel_id if viewer.channel_id else false()
    return ~IS_PRIVATE | _asked.released | is_here


def set_released(connection: Connection, interaction_id: UUID, *, released: bool) -> None:
    connection.execute(update(interactions).filter_by(id=interaction_id).values(released=released))


def unclassified_channels(connection: Connection) -> list[tuple[str, str]]:
    """The workspace and the channel of questions that were stored before private channels were told apart."""
    unknown = (_asked.in_private_channel.is_(None), _asked.channel_id.is_not(None))
    rows = connection.execute(select(_asked.workspace, _asked.channel_id).where(*unknown).distinct())
    return [(row.workspace, row.channel_id) for row in rows]


def classify(connection: Connection, workspace: str, channel_id: str, *, is_private: bool) -> None:
    unknown = update(interactions).filter_by(
        workspace=workspace, channel_id=channel_id, in_private_channel=None
    )
    connection.execute(unknown.values(in_private_channel=is_private))
