"""Who is logged in to the dashboard. Only a token's hash is kept, so the table can't be used to log in."""

import secrets
from datetime import timedelta

from sqlalchemy import Connection, delete, insert, select

from core import clock
from core.store.keys import hash_of
from core.store.tables import dashboard_sessions

LIFETIME = timedelta(days=14)


def begin(connection: Connection, key_hash: str) -> str:
    """Return the new session's token."""
    now, token = clock.now(), secrets.token_urlsafe(32)
    connection.execute(delete(dashboard_sessions).where(dashboard_sessions.c.expires_at <= now))
    connection.execute(
        insert(dashboard_sessions).values(
            token_hash=hash_of(token), key_hash=key_hash, expires_at=now + LIFETIME
        )
    )
    return token


def key_hash_of(connection: Connection, token: str) -> str | None:
    key_hash: str | None = connection.scalar(
        select(dashboard_sessions.c.key_hash)
        .filter_by(token_hash=hash_of(token))
        .where(dashboard_sessions.c.expires_at > clock.now())
    )
    return key_hash


def end(connection: Connection, token: str) -> None:
    connection.execute(delete(dashboard_sessions).filter_by(token_hash=hash_of(token)))
