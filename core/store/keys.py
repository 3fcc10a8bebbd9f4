"""Keys to the HTTP API. Only their hashes are kept."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from uuid import UUID, uuid4

from sqlalchemy import Connection, delete, insert, select

from core import clock
from core.store.tables import api_keys

# It lets people and secret scanners tell what the string is.
PREFIX = "fn_"
# How much of a key's id names it in listings and logs.
ID_CHARS = 8


@dataclass(frozen=True, slots=True)
class StoredKey:
    id: UUID
    name: str
    key_hash: str
    kb_id: UUID | None  # None: every knowledge base
    ask_only: bool
    created_at: datetime


def hash_of(key: str) -> str:
    """A key is 256 random bits, so a slow hash would add nothing."""
    return sha256(key.encode(errors="surrogatepass")).hexdigest()


def create(connection: Connection, name: str, kb_id: UUID | None = None, *, ask_only: bool = False) -> str:
    """Return the key itself, which can't be had again."""
    key = PREFIX + secrets.token_hex(32)
    connection.execute(
        insert(api_keys).values(
            id=uuid4(),
            name=name,
            key_hash=hash_of(key),
            kb_id=kb_id,
            ask_only=ask_only,
            created_at=clock.now(),
        )
    )
    return key


def find(connection: Connection, key_hash: str) -> StoredKey | None:
    row = connection.execute(select(api_keys).filter_by(key_hash=key_hash)).first()
    return StoredKey(**row._asdict()) if row else None


def list_all(connection: Connection) -> list[StoredKey]:
    return [StoredKey(**row._asdict()) for row in connection.execute(select(api_keys).order_by("created_at"))]


def revoke(connection: Connection, key_id: UUID) -> None:
    connection.execute(delete(api_keys).filter_by(id=key_id))
