"""Which message each document of a chat source is, and whose words it holds."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from hashlib import sha256
from uuid import UUID

from sqlalchemy import Connection, delete, select

from core import clock
from core.store import publishing, replaced, versions
from core.store.database import upsert
from core.store.tables import chat_posts, documents, forgotten_authors, replaced_versions, sources


@dataclass(frozen=True, slots=True)
class StoredPost:
    id: str
    part: str
    name: str
    url: str
    author: str
    asker: str
    version: str | None


_columns = [chat_posts.c[name] for name in StoredPost.__slots__]


def of_source(connection: Connection, source_id: UUID) -> dict[str, StoredPost]:
    rows = connection.execute(select(*_columns).filter_by(source_id=source_id))
    return {row.id: StoredPost(*row) for row in rows}


def names_in(connection: Connection, kb_id: UUID) -> dict[str, str]:
    """By address. A message that two sources follow has one name, and so one document."""
    named = select(chat_posts.c.url, chat_posts.c.name).join(sources).where(sources.c.kb_id == kb_id)
    return {row.url: row.name for row in connection.execute(named)}


def has(connection: Connection, source_id: UUID, post_id: str) -> bool:
    return (
        connection.execute(select(chat_posts).filter_by(source_id=source_id, id=post_id)).first() is not None
    )


def live_urls(connection: Connection, source_id: UUID) -> set[str]:
    return set(connection.scalars(select(documents.c.url).filter_by(source_id=source_id, status="indexed")))


def save(connection: Connection, source_id: UUID, posts: Iterable[StoredPost]) -> None:
    for post in posts:
        row = upsert(connection, chat_posts).values(source_id=source_id, **asdict(post))
        connection.execute(row.on_conflict_do_update(index_elements=["source_id", "id"], set_=asdict(post)))


def drop(connection: Connection, source_id: UUID, ids: Iterable[str]) -> None:
    for post_id in ids:
        connection.execute(delete(chat_posts).filter_by(source_id=source_id, id=post_id))


def drop_removed(connection: Connection, source_id: UUID) -> None:
    """A post that was indexed and has no document was removed by an admin, and its row keeps it out."""
    kept = select(documents.c.url).filter_by(source_id=source_id)
    connection.execute(delete(chat_posts).filter_by(source_id=source_id).where(chat_posts.c.url.not_in(kept)))


def erase_document(connection: Connection, kb_id: UUID, source_id: UUID, url: str) -> bool:
    names = set(connection.scalars(select(documents.c.filename).filter_by(source_id=source_id, url=url)))
    for filename in names:
        publishing.remove_own(connection, kb_id, filename, source_id)
    return bool(names)


def erase_all(connection: Connection, kb_id: UUID, source_id: UUID) -> None:
    for filename in {version.filename for version in versions.from_source(connection, source_id)}:
        publishing.remove_own(connection, kb_id, filename, source_id)
    connection.execute(delete(chat_posts).filter_by(source_id=source_id))


def erase_earlier_wordings(connection: Connection, kb_id: UUID, source_id: UUID) -> None:
    """What an author has edited away is not for an admin to restore."""
    own = select(documents.c.filename).filter_by(source_id=source_id)
    edited = select(replaced_versions.c.filename).filter_by(kb_id=kb_id)
    for filename in set(connection.scalars(edited.where(replaced_versions.c.filename.in_(own)))):
        replaced.erase_named(connection, kb_id, filename)


def forget(connection: Connection, person: str) -> int:
    """Erase their messages, and keep those so far from being read again. Return how many there were."""
    now = {"forgotten_at": clock.now()}
    row = upsert(connection, forgotten_authors).values(person_hash=_hash(person), **now)
    connection.execute(row.on_conflict_do_update(index_elements=["person_hash"], set_=now))
    return erase_of(connection, person)


def erase_of(connection: Connection, person: str) -> int:
    """Others' replies under their question go too, and come back without it at the next reading."""
    is_theirs = (chat_posts.c.author == person) | (chat_posts.c.asker == person)
    rows = connection.execute(select(chat_posts, sources.c.kb_id).join(sources).where(is_theirs)).all()
    erased = set()
    for row in rows:
        if erase_document(connection, row.kb_id, row.source_id, row.url) and row.author == person:
            erased.add(row.url)
    connection.execute(delete(chat_posts).where(is_theirs))
    return len(erased)


def forgotten(connection: Connection, people: Collection[str]) -> dict[str, datetime]:
    """When each of those who have been forgotten was."""
    times = {row.person_hash: row.forgotten_at for row in connection.execute(select(forgotten_authors))}
    return {person: times[_hash(person)] for person in people if _hash(person) in times}


def _hash(person: str) -> str:
    return sha256(person.encode()).hexdigest()
