"""The index that needs no server: this process's own copy, on disk."""

import logging
import time
from collections import OrderedDict
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock
from uuid import UUID

from core.errors import UnavailableError
from core.store import knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.index.engine import ShardError
from kb.index.interface import Ranking, Search
from kb.index.replica import Replica
from kb.index.slots import idle_slots, own_slot
from kb.index.snapshots import Snapshots
from kb.index.stamp import drop_unless_for

log = logging.getLogger(__name__)

# An open shard holds files and memory maps. Beyond this, the longest unused are closed.
OPEN_SHARDS = 32
# Even the smallest holds 5 MB, and a small one opens again in a fraction of a question's time.
OPEN_SMALL_SHARDS = 8
# A build fails for want of memory or disk, which trying again at once would only make worse.
REST_SECONDS = 3600


class EmbeddedIndex:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder
        self._snapshots = Snapshots(folder)
        # By the folder's name, the most recently used last.
        self._replicas: OrderedDict[str, Replica] = OrderedDict()
        self._replicas_lock = Lock()
        self._building = Lock()
        self._resting_until = 0.0
        self._found_damaged: list[StoredKb] = []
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
        replicas = [(kb, self._known(str(kb.id))) for kb in existing]
        damaged = [kb for kb, replica in replicas if replica.is_damaged(kb)]
        self._found_damaged = list(damaged)
        return [
            f"The search index of {kb.name} can't be written, and is kept in memory."
            for kb, replica in replicas
            if replica.is_in_memory
        ] + [f"The search index of {kb.name} is damaged, and is about to be rebuilt." for kb in damaged]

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
        """For use: it becomes the most recently used, and others make room for it."""
        replica = self._known(name := str(kb.id))
        with self._replicas_lock:
            self._replicas.move_to_end(name)
        if not replica.kb:
            opened = [other for other in reversed(self._all_replicas()) if other.kb]
            small = [other for other in opened if other.is_quick_to_open]
            for other in {*opened[OPEN_SHARDS - 1 :], *small[OPEN_SMALL_SHARDS - 1 :]}:
                other.close_if_idle()
        return replica

    def _known(self, name: str) -> Replica:
        with self._replicas_lock:
            if name not in self._replicas:
                self._replicas[name] = Replica(self._database, self._slot / name, self._snapshots)
            return self._replicas[name]

    def _all_replicas(self) -> list[Replica]:
        with self._replicas_lock:
            return list(self._replicas.values())

    def _drop_deleted_here(self) -> None:
        self._snapshots.sweep(self._models)
        folders = list(self._slot.glob("*"))  # Before SQL is read, so that no new one is taken for deleted.
        models = self._models()
        for folder in folders:
            self._known(folder.name).drop_unless_for(models.get(folder.name))

    def _models(self) -> dict[str, str]:
        """Each knowledge base's embedding model, by the name of its folder."""
        with self._database.read() as connection:
            return {str(kb.id): kb.embedding_model for kb in knowledge_bases.list_all(connection)}
