"""What a key may see and do."""

from dataclasses import dataclass
from hmac import compare_digest
from uuid import UUID

from sqlalchemy import Connection

from bots.web.errors import RefusedError, not_found
from bots.web.services import Services
from core.store import keys, knowledge_bases
from core.store.knowledge_bases import StoredKb


@dataclass(frozen=True, slots=True)
class Access:
    key_hash: str
    key_id: str  # names the key in sessions and votes, where its hash should not show
    kb_id: UUID | None = None  # None: every knowledge base
    ask_only: bool = False

    @property
    def is_operator(self) -> bool:
        return self.kb_id is None and not self.ask_only

    def check_manager(self) -> None:
        if self.ask_only:
            raise RefusedError(403, "This key may only ask; use one that was made without --ask-only.")

    def check_operator(self) -> None:
        self.check_manager()
        if self.kb_id:
            raise RefusedError(403, "This key is for one knowledge base; use one that was made without --kb.")

    def knowledge_base(self, connection: Connection, kb_id: UUID) -> StoredKb:
        kb = knowledge_bases.get(connection, kb_id) if self.kb_id in (None, kb_id) else None
        if kb is None:
            raise not_found("knowledge base")
        return kb

    def knowledge_bases(self, connection: Connection) -> list[StoredKb]:
        return [kb for kb in knowledge_bases.list_all(connection) if self.kb_id in (None, kb.id)]

    def narrowed(self, connection: Connection, kb_id: UUID | None) -> UUID | None:
        """The knowledge base that a listing covers: the one asked for, else the key's. None is all."""
        return self.knowledge_base(connection, kb_id).id if kb_id else self.kb_id


def access_for_key(services: Services, key: str) -> Access | None:
    return access_for_hash(services, keys.hash_of(key.strip()))


def access_for_hash(services: Services, key_hash: str) -> Access | None:
    """None for a key that is unknown or revoked. FOOTNOTE_API_KEY works while the database is down."""
    configured = services.settings.api_key
    if configured and compare_digest(key_hash, keys.hash_of(configured)):
        return Access(key_hash, "operator")
    with services.database.read() as connection:
        stored = keys.find(connection, key_hash)
    return Access(key_hash, stored.id.hex, stored.kb_id, stored.ask_only) if stored else None
