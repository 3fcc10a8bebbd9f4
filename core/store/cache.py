"""Cached responses. A row without content is a reservation: some process is working that answer out."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import Connection, Float, LargeBinary, delete, select, type_coerce, update

from core import clock
from core.schemas import Citation
from core.store.database import upsert
from core.store.tables import knowledge_bases, response_cache

_RESERVED = ""
_NEAREST = 10
_column = response_cache.c


@dataclass(frozen=True, slots=True)
class Key:
    kb_id: UUID
    revision: int
    scope: str
    question: str
    query_hash: str


@dataclass(frozen=True, slots=True)
class CacheEntry:
    query_hash: str
    answer: str
    citations: list[Citation]  # of an unknown response, its suggestions
    confidence: float


def get(connection: Connection, query_hash: str) -> CacheEntry | None:
    row = connection.execute(
        select(_column.response_content, _column.citations_json, _column.confidence_score).where(
            _column.query_hash == query_hash,
            _column.response_content != _RESERVED,
            _column.expires_at > clock.now(),
        )
    ).first()
    return CacheEntry(query_hash, row[0], [Citation(**fields) for fields in row[1]], row[2]) if row else None


def near(connection: Connection, key: Key, vector: list[float], cosine: float) -> list[tuple[str, str]]:
    """The hash and question of the scope's entries that are at least this close, the closest first."""
    import numpy as np  # Adapters import this module, and must stay small.

    in_scope = select(_column.query_hash, _column.question).where(
        _column.kb_id == key.kb_id,
        _column.scope == key.scope,
        _column.query_embedding.is_not(None),
        _column.expires_at > clock.now(),
    )
    if connection.dialect.name == "postgresql":
        # Not in WHERE, where it might meet another scope's vector of another length.
        distance = _column.query_embedding.op("<=>", return_type=Float)(vector).label("distance")
        rows = connection.execute(in_scope.add_columns(distance).order_by(distance).limit(_NEAREST)).all()
        cosines = np.array([1 - row[2] for row in rows])
    else:
        packed = type_coerce(_column.query_embedding, LargeBinary)
        rows = connection.execute(in_scope.add_columns(packed)).all()
        vectors = np.frombuffer(b"".join(row[2] for row in rows), np.float32)
        cosines = vectors.reshape(len(rows), len(vector)) @ np.array(vector, np.float32)
    return [(rows[i][0], rows[i][1]) for i in np.argsort(-cosines)[:_NEAREST] if cosines[i] >= cosine]


def put(
    connection: Connection, key: Key, entry: CacheEntry, vector: list[float] | None, lifetime: timedelta
) -> None:
    """Store an entry, unless the documents have changed since it was worked out."""
    # The shared lock puts this wholly before or after a removal, whose `retire` then misses nothing.
    revision = select(knowledge_bases.c.revision).filter_by(id=key.kb_id).with_for_update(read=True)
    if connection.scalar(revision) != key.revision:
        return
    row = _empty_row(key, lifetime) | {
        "query_embedding": vector,
        "response_content": entry.answer,
        "citations_json": [citation.model_dump(mode="json") for citation in entry.citations],
        "confidence_score": entry.confidence,
    }
    connection.execute(
        upsert(connection, response_cache)
        .values(row)
        .on_conflict_do_update(index_elements=["query_hash"], set_=row)
    )


def count_hit(connection: Connection, query_hash: str) -> None:
    connection.execute(
        update(response_cache).filter_by(query_hash=query_hash).values(hit_count=_column.hit_count + 1)
    )


def reserve(connection: Connection, key: Key, lease: timedelta) -> datetime | None:
    """Take an empty or expired place. The time that comes back tells this reservation from later ones."""
    exists = select(knowledge_bases.c.id).filter_by(id=key.kb_id).with_for_update(read=True, key_share=True)
    if not connection.scalar(exists):
        return None
    row = _empty_row(key, lease)
    reserved_at: datetime | None = connection.scalar(
        upsert(connection, response_cache)
        .values(row)
        .on_conflict_do_update(
            index_elements=["query_hash"], set_=row, where=_column.expires_at <= clock.now()
        )
        .returning(_column.created_at)
    )
    return reserved_at


def reserved_until(connection: Connection, key: Key) -> datetime | None:
    until: datetime | None = connection.scalar(
        select(_column.expires_at).filter_by(query_hash=key.query_hash, response_content=_RESERVED)
    )
    return until


def renew(connection: Connection, key: Key, reserved_at: datetime, lease: timedelta) -> None:
    connection.execute(
        update(response_cache)
        .filter_by(query_hash=key.query_hash, response_content=_RESERVED, created_at=reserved_at)
        .values(expires_at=clock.now() + lease)
    )


def release(connection: Connection, key: Key, reserved_at: datetime) -> None:
    connection.execute(
        delete(response_cache).filter_by(
            query_hash=key.query_hash, response_content=_RESERVED, created_at=reserved_at
        )
    )


def retire(connection: Connection, kb_id: UUID) -> None:
    """Delete a knowledge base's entries. Call it after raising the revision, in the same transaction."""
    connection.execute(delete(response_cache).filter_by(kb_id=kb_id))


def delete_expired(connection: Connection) -> int:
    return connection.execute(delete(response_cache).where(_column.expires_at <= clock.now())).rowcount


def _empty_row(key: Key, lifetime: timedelta) -> dict[str, object]:
    now = clock.now()
    return {
        "query_hash": key.query_hash,
        "kb_id": key.kb_id,
        "scope": key.scope,
        "question": key.question,
        "query_embedding": None,
        "response_content": _RESERVED,
        "citations_json": [],
        "confidence_score": 0,
        "hit_count": 0,
        "created_at": now,
        "expires_at": now + lifetime,
    }
