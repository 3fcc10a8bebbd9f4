"""Entering what a key has changed in the audit log."""

import logging

from sqlalchemy import Connection

from bots.commands.appointing import OPERATOR_ID
from bots.web.access import Access
from core.store import admins, keys
from core.store.knowledge_bases import StoredKb

log = logging.getLogger(__name__)


def log_change(connection: Connection, access: Access, kb: StoredKb, action: str) -> None:
    """In the process's log too, since no `/kb log` shows the operator's own knowledge bases."""
    key = access.key_id[: keys.ID_CHARS]
    admins.log_change(connection, kb.owner, OPERATOR_ID, f"{action} (key {key})")
    log.info("Key %s %s.", key, action)
