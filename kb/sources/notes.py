"""What a connector keeps from one sync to the next, so as not to fetch again what has not changed."""

from hashlib import sha256
from typing import Any
from uuid import UUID

from core.store import source_notes
from core.store.database import Database


class Notes:
    """Each is JSON, and is stored at once, so that a sync which is cut short keeps what it has learned."""

    def __init__(self, database: Database, source_id: UUID) -> None:
        self._database = database
        self._source_id = source_id
        with database.read() as connection:
            self._notes = source_notes.of_source(connection, source_id)
        self._unused = set(self._notes)

    def get(self, subject: str) -> Any:
        self._unused.discard(key := _key(subject))
        return self._notes.get(key)

    def put(self, subject: str, note: object) -> None:
        if self.get(subject) != note:
            with self._database.write() as connection:
                source_notes.put(connection, self._source_id, _key(subject), note)
            self._notes[_key(subject)] = note

    def drop_unused(self) -> None:
        if self._unused:
            with self._database.write() as connection:
                source_notes.remove(connection, self._source_id, self._unused)


def _key(subject: str) -> str:
    return sha256(subject.encode()).hexdigest()
