"""The index that needs no server: this process's own copy, on disk."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from threading import Lock
from uuid import UUID

from filelock import BaseFileLock, FileLock, Timeout

from core.store import knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.index import changes
from kb.index.bm25 import Sparse
from kb.index.shard import Shard

# An open shard holds files and memory maps. Beyond this, the longest unused are closed.
OPEN_SHARDS = 32


@dataclass
class _Entry:
    lock: Lock = field(default_factory=Lock)
    shard: Shard | None = None

    def close(self) -> None:
        if self.shard:
            self.shard.close()
            self.shard = None


class EmbeddedIndex:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._slot, self._slot_lock = _claim_slot(folder)
        self._entries: dict[UUID, _Entry] = {}  # the most recently used last
        self._entries_lock = Lock()
        self.drop_deleted()

    def catch_up(self, kb: StoredKb) -> None:
        with self._current(kb):
            pass

    def search(self, kb: StoredKb, dense: Sequence[float] | None, sparse: Sparse, limit: int) -> list[UUID]:
        with self._current(kb) as shard:
            return shard.search(dense, sparse, limit)

    def close(self) -> None:
        for entry in list(self._entries.values()):
            with entry.lock:
                entry.close()
        self._slot_lock.release()

    @contextmanager
    def _current(self, kb: StoredKb) -> Iterator[Shard]:
        entry = self._entry(kb.id)
        with entry.lock:
            shard = entry.shard
            if shard is None or shard.embedding_model != kb.embedding_model:
                entry.close()
                shard = entry.shard = Shard(self._slot / str(kb.id), kb.embedding_model)
                self._apply_changes(kb, entry)
            elif shard.position.revision != kb.revision:
                self._apply_changes(kb, entry)
            yield shard

    def _apply_changes(self, kb: StoredKb, entry: _Entry) -> None:
        shard = entry.shard
        assert shard
        try:
            while (backlog := changes.backlog(self._database, kb, shard.position)) is None:
                shard.clear()
            if backlog.end == shard.position:
                return
            shard.begin()
            shard.remove(backlog.removed)
            for document_id in backlog.added:
                for batch in changes.points(self._database, kb, document_id):
                    shard.add(document_id, batch)
            shard.commit(backlog.end)
        except BaseException:
            # Half applied: the next use opens it again and so finds out.
            entry.close()
            raise

    def _entry(self, kb_id: UUID) -> _Entry:
        with self._entries_lock:
            entry = self._entries[kb_id] = self._entries.pop(kb_id, _Entry())
            if entry.shard is None:
                opened = [other for other in self._entries.values() if other.shard]
                for other in opened[: max(0, len(opened) + 1 - OPEN_SHARDS)]:
                    if other.lock.acquire(blocking=False):
                        other.close()
                        other.lock.release()
            return entry

    def drop_deleted(self) -> None:
        with self._database.read() as connection:
            existing = {str(kb.id) for kb in knowledge_bases.list_all(connection)}
        for folder in self._slot.iterdir():
            if folder.name not in existing:
                shutil.rmtree(folder, ignore_errors=True)


def _claim_slot(folder: Path) -> tuple[Path, BaseFileLock]:
    """The first folder that no other process holds. The lock ends with the process, however it ends."""
    for number in count():
        slot = folder / f"slot-{number}"
        slot.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / f"slot-{number}.lock", thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            break
    return slot, lock
