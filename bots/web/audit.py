"""A key as the audit log names it."""

from bots.web.access import Access
from core.store import keys
from core.store.knowledge_bases import OPERATOR, StoredKb
from kb.actions import Actor


def actor_of(access: Access, kb: StoredKb | None) -> Actor:
    return Actor(kb.owner if kb else OPERATOR, key=access.key_id[: keys.ID_CHARS])
