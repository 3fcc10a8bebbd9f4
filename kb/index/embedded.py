"""The index that needs no server: this process's own copy, on disk."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from uuid import UUID

from core.store import knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.index import changes
from kb.index.bm25 import Sparse
from kb.index.shard import Shard, is_outdated
from kb.index.slots import idle_slots, own_slot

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
        self._folder = folder
        self._entries: dict[str, _Entry] = {}  # by the folder's name, the most recently used last
        self._entries_lock = Lock()
        with ExitStack() as held:
            self._slot = held.enter_context(own_slot(folder))
            self._drop_deleted_here()
            self._held = held.pop_all()

    def catch_up(self, kb: StoredKb) -> None:
        with self._current(kb):
            pass

    def search(self, kb: StoredKb, dense: Sequence[float] | None, sparse: Sparse, limit: int) -> list[UUID]:
        with self._current(kb) as shard:
            return shard.search(dense, sparse, limit)

    def drop_deleted(self) -> None:
        self._drop_deleted_here()
        for slot in idle_slots(self._folder):
            models = self._models()
            for folder in slot.glob("*"):
                _drop_unless_current(folder, models.get(folder.name))

    def close(self) -> None:
        for entry in list(self._entries.values()):
            with entry.lock:
                entry.close()
        self._held.close()

    @contextmanager
    def _current(self, kb: StoredKb) -> Iterator[Shard]:
        entry = self._entry(str(kb.id))
        with entry.lock:
            shard = entry.shard
            if shard is None or shard.embedding_model != kb.embedding_model:
                entry.close()
                shard = entry.shard = Shard(self._slot / str(kb.id), kb.embedding_model)
            self._apply_changes(kb, entry)
            yield shard

    def _apply_changes(self, kb: StoredKb, entry: _Entry) -> None:
        shard = entry.shard
        assert shard
        try:
            # Asked even at the same revision, which a restored backup may reach by other changes.
            while (backlog := changes.backlog(self._database, kb, shard.position)) is None:
                shard.clear()
            if backlog.end == shard.position or shard.position.revision == kb.revision:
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

    def _entry(self, name: str) -> _Entry:
        with self._entries_lock:
            entry = self._entries[name] = self._entries.pop(name, _Entry())
            if entry.shard is None:
                opened = [other for other in self._entries.values() if other.shard]
                for other in opened[: max(0, len(opened) + 1 - OPEN_SHARDS)]:
                    if other.lock.acquire(blocking=False):
                        other.close()
                        other.lock.release()
            return entry

    def _drop_deleted_here(self) -> None:
        folders = list(self._slot.glob("*"))  # Before SQL is read, so that no new one is taken for deleted.
        models = self._models()
        for folder in folders:
            model = models.get(folder.name)
            with self._entries_lock:
                entry = self._entries.setdefault(folder.name, _Entry())
            with entry.lock:
                if not entry.shard or entry.shard.embedding_model != model:
                    entry.close()
                    _drop_unless_current(folder, model)

    def _models(self) -> dict[str, str]:
        """Each knowledge base's embedding model, by the name of its folder."""
        with self._database.read() as connection:
            return {str(kb.id): kb.embedding_model for kb in knowledge_bases.list_all(connection)}


def _drop_unless_current(folder: Path, embedding_model: str | None) -> None:
    if embedding_model is None or is_outdated(folder, embedding_model):
        shutil.rmtree(folder, ignore_errors=True)
