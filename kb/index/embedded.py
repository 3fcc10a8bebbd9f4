"""The index that needs no server: this process's own copy, on disk."""

import logging
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock
from uuid import UUID

from core.errors import UnavailableError
from core.store import knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.index.engine import ShardError
from kb.index.inspection import is_damaged
from kb.index.interface import Ranking, Search
from kb.index.replica import Replica
from kb.index.slots import idle_slots, own_slot
from kb.index.snapshots import Snapshots
from kb.index.stamp import drop_unless_for

log = logging.getLogger(__name__)

# An open shard holds files and memory maps. Beyond this, the longest unused are closed.
OPEN_SHARDS = 32
# A build fails for want of memory or disk, which trying again at once would only make worse.
REST_SECONDS = 3600


class EmbeddedIndex:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder
        self._snapshots = Snapshots(folder)
        self._replicas: dict[str, Replica] = {}  # by the folder's name, the most recently used last
        self._replicas_lock = Lock()
        self._building = Lock()
        self._resting_until = 0.0
        self._found_damaged: list[StoredKb] = []  # among those that are not open
        # Saving holds the GIL for tens of milliseconds, so where `tend` will do it, no question does.
        self._is_tended = False
        with ExitStack() as held:
            self._slot = held.enter_context(own_slot(folder))
            self._drop_deleted_here()
            self._held = held.pop_all()

    def catch_up(self, kb: StoredKb) -> None:
        replica = self._replica(kb)
        replica.catch_up(kb)
        self._build_if_needed(replica)

    def search(self, kb: StoredKb, search: Search) -> Ranking:
        return Ranking(self._replica(kb).search(kb, search, save=not self._is_tended))

    def preload(self, kb_id: UUID, document_id: UUID) -> None:
        if not self._is_tended:
            return
        with suppress(UnavailableError):  # The next search meets the cause, and reports it.
            with self._database.read() as connection:
                kb = knowledge_bases.get(connection, kb_id)
            if kb:
                self._replica(kb).preload(kb, document_id)

    def tend(self) -> None:
        self._is_tended = True
        for replica in self._all_replicas():
            replica.save_if_idle()
            replica.mend()
        while self._found_damaged:
            kb = self._found_damaged.pop()
            self._replica(kb).open(kb)
        for replica in self._all_replicas():
            self._build_if_needed(replica)

    def problems(self) -> list[str]:
        with self._database.read() as connection:
            existing = knowledge_bases.list_all(connection)
        found, closed = [], []
        for kb in existing:
            replica = self._replicas.get(str(kb.id))
            if replica and replica.kb:
                if replica.is_in_memory:
                    found.append(f"The search index of {kb.name} can't be written, and is kept in memory.")
                if replica.is_sound:
                    continue
            elif is_damaged(self._slot / str(kb.id), kb):
                closed.append(kb)
            else:
                continue
            found.append(f"The search index of {kb.name} is damaged, and is about to be rebuilt.")
        self._found_damaged = closed
        return found

    def drop_deleted(self) -> None:
        self._drop_deleted_here()
        for slot in idle_slots(self._folder):
            models = self._models()
            for folder in slot.glob("*"):
                drop_unless_for(folder, models.get(folder.name))

    def close(self) -> None:
        self._snapshots.stop()
        with self._building:
            for replica in self._all_replicas():
                replica.close()
        self._held.close()

    def _build_if_needed(self, replica: Replica) -> None:
        with self._building:
            kb = replica.kb
            if not (kb and replica.needs_build) or time.monotonic() < self._resting_until:
                return
            try:
                with self._snapshots.workshop() as workshop:
                    if workshop:
                        log.info("Building the search index of %s.", kb.name)
                        replica.build(kb, workshop)
            except (OSError, ShardError) as error:
                self._resting_until = time.monotonic() + REST_SECONDS
                if not self._snapshots.is_stopped:
                    log.warning(
                        "Searches of %s are slower, since its index could not be built (%s);"
                        " check the memory, FOOTNOTE_HOME and its disk.",
                        kb.name,
                        error,
                    )

    def _replica(self, kb: StoredKb) -> Replica:
        replica = self._named(str(kb.id))
        if not replica.kb:
            opened = [other for other in self._all_replicas() if other.kb]
            for other in opened[: max(0, len(opened) + 1 - OPEN_SHARDS)]:
                other.close_if_idle()
        return replica

    def _named(self, name: str) -> Replica:
        with self._replicas_lock:
            known = self._replicas.pop(name, None)
            self._replicas[name] = known or Replica(self._database, self._slot / name, self._snapshots)
            return self._replicas[name]

    def _all_replicas(self) -> list[Replica]:
        with self._replicas_lock:
            return list(self._replicas.values())

    def _drop_deleted_here(self) -> None:
        self._snapshots.sweep(self._models)
        folders = list(self._slot.glob("*"))  # Before SQL is read, so that no new one is taken for deleted.
        models = self._models()
        for folder in folders:
            replica = self._replicas.get(folder.name) or self._named(folder.name)
            replica.drop_unless_for(models.get(folder.name))

    def _models(self) -> dict[str, str]:
        """Each knowledge base's embedding model, by the name of its folder."""
        with self._database.read() as connection:
            return {str(kb.id): kb.embedding_model for kb in knowledge_bases.list_all(connection)}
