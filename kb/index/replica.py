"""One knowledge base's shard in this process, kept in step with SQL while threads search it."""

import logging
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Lock, RLock
from typing import TypeVar
from uuid import UUID

from core import disk
from core.store import chunks
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.index import changes, inspection
from kb.index.changes import Backlog
from kb.index.engine import OPENING_BYTES, DiskFullError, ShardError
from kb.index.interface import Search
from kb.index.memory_shard import MemoryShard
from kb.index.shard import Shard, needs_build
from kb.index.snapshots import Snapshots, copy_engine, swap_in
from kb.index.stamp import drop_unless_for, read_stamp

log = logging.getLogger(__name__)

T = TypeVar("T")
AnyShard = Shard | MemoryShard

# After the engine has failed on new files too, trying again at once would only hold up the searches.
REST_SECONDS = 3600
SMALL_PASSAGES = 10_000


class Replica:
    """A writer holds `_writer` throughout, but `_engine` only for a batch at a time.

    So a search waits for a writer only if it needs a revision that the shard has not reached.
    A shard that fails is made again from SQL: on disk, and if that fails too, in memory.
    """

    def __init__(self, database: Database, folder: Path, snapshots: Snapshots) -> None:
        self._database = database
        self._folder = folder
        self._snapshots = snapshots
        self._writer = RLock()
        self._engine = Lock()
        self._shard: AnyShard | None = None
        self._in_memory_until: float | None = None  # at the least; None while it is on disk
        self.kb: StoredKb | None = None  # as it was when the shard last followed it, and None while closed

    @property
    def needs_build(self) -> bool:
        shard = self._shard
        return bool(shard and needs_build(shard.stamp))

    @property
    def is_in_memory(self) -> bool:
        return isinstance(self._shard, MemoryShard)

    @property
    def is_quick_to_open(self) -> bool:
        shard = self._shard
        return isinstance(shard, Shard) and shard.stamp.size < SMALL_PASSAGES

    def is_damaged(self, kb: StoredKb) -> bool:
        with self._engine:
            if self._shard:
                return not self._shard.is_sound
        # While it is being opened or closed, its files differ from their checksums.
        with self._if_idle() as is_idle:
            return is_idle and not self._shard and inspection.is_damaged(self._folder, kb)

    def search(self, kb: StoredKb, search: Search, *, save: bool) -> list[UUID]:
        if (current := self._shard) and self._has_reached(current, kb):
            with self._engine, suppress(ShardError):  # It is met again below, and mended.
                if current is self._shard:
                    return current.search(search)

        def run(shard: AnyShard) -> list[UUID]:
            with self._engine:
                return shard.search(search)

        return self._with_current(kb, run, save=save)

    def catch_up(self, kb: StoredKb) -> None:
        if self._shard or not self._is_nearly_current(kb):
            self.open(kb)

    def open(self, kb: StoredKb) -> None:
        """Have a sound shard at the knowledge base's revision."""

        def check(shard: AnyShard) -> None:
            if not shard.is_sound:
                raise ShardError("its files were changed while it was open")

        self._with_current(kb, check, save=True)

    def mend(self) -> None:
        """Replace a damaged shard before a question meets it, and one in memory once the disk has room."""
        with self._if_idle() as is_idle:
            if not (is_idle and (kb := self.kb) and (shard := self._shard)):
                return
            if self._in_memory_until is not None:
                # Well over what it takes, so that it doesn't move to and fro.
                has_room = disk.has_room(
                    self._folder, 2 * OPENING_BYTES + shard.stamp.size * disk.PASSAGE_BYTES
                )
                if has_room and time.monotonic() >= self._in_memory_until:
                    self._in_memory_until = None
                    self._abandon()
                    self.open(kb)
            elif self.is_damaged(kb):
                self.open(kb)

    def preload(self, kb: StoredKb, document_id: UUID) -> None:
        def run(shard: AnyShard) -> None:
            self._settle_hidden(shard, [])
            # Another attempt may have published it already, and then it must not be hidden.
            if not changes.is_published(self._database, document_id):
                with self._engine:
                    shard.hide(document_id)
                self._add(shard, kb, document_id)

        self._with_current(kb, run, save=False)

    def build(self, kb: StoredKb, workshop: Path) -> None:
        """Get a newer graph: another process's, if there is one. Searches and changes go on meanwhile."""
        self._adopt(kb, workshop / "theirs")
        with self._writer:
            self.open(kb)
            if not (self._shard and needs_build(stamp := self._shard.stamp)):
                return
            copy_engine(self._folder, workshop / "copy", stamp)
        self._snapshots.build(kb, workshop / "copy", stamp)
        self._adopt(kb, workshop / "ours")

    def save_if_idle(self) -> None:
        with self._if_idle() as is_idle, self._engine, suppress(ShardError):  # That is for `mend`.
            if is_idle and self._shard:
                self._shard.save()

    def close_if_idle(self) -> None:
        with self._if_idle() as is_idle:
            if is_idle:
                self.close()

    def close(self) -> None:
        with self._writer:
            with self._engine, suppress(ShardError):  # Unsaved, it is made again at its next use.
                if self._shard:
                    self._shard.save()
            self._abandon()

    def drop_unless_for(self, embedding_model: str | None) -> None:
        with self._writer:
            if not (self._shard and self._shard.stamp.embedding_model == embedding_model):
                self._abandon()
                drop_unless_for(self._folder, embedding_model)

    def _has_reached(self, shard: AnyShard, kb: StoredKb) -> bool:
        stamp = shard.stamp
        return (
            stamp.embedding_model == kb.embedding_model
            and stamp.position.revision >= kb.revision
            # Asked even at the same revision, which a restored backup may reach by other changes.
            and changes.is_in_log(self._database, kb, stamp.position)
        )

    def _is_nearly_current(self, kb: StoredKb) -> bool:
        """Opening a shard costs more the larger it is, so a small change is left to the next search."""
        for stamp in (read_stamp(self._folder, kb.embedding_model), self._snapshots.stamp(kb)):
            if stamp and not needs_build(stamp) and changes.are_few(self._database, kb, stamp.position):
                return True
        return False

    def _with_current(self, kb: StoredKb, work: Callable[[AnyShard], T], *, save: bool) -> T:
        with self._writer:
            for is_afresh in (False, True):
                try:
                    with self._current(kb, save=save) as shard:
                        return work(shard)
                except ShardError as error:
                    is_full = isinstance(error, DiskFullError)
                    if is_full or is_afresh:
                        log.warning(
                            "The search index of %s is kept in memory (%s);"
                            " check FOOTNOTE_HOME and its disk.",
                            kb.name,
                            error,
                        )
                        self._in_memory_until = time.monotonic() + (0 if is_full else REST_SECONDS)
                        break
                    log.warning("Rebuilding the damaged search index of %s (%s).", kb.name, error)
                    shutil.rmtree(self._folder, ignore_errors=True)
            if not read_stamp(self._folder, kb.embedding_model):
                shutil.rmtree(self._folder, ignore_errors=True)
            with self._current(kb, save=save) as shard:
                return work(shard)

    @contextmanager
    def _current(self, kb: StoredKb, *, save: bool) -> Iterator[AnyShard]:
        with self._writer:
            shard = self._best_start(kb)
            while (backlog := changes.backlog(self._database, kb, shard.stamp.position)) is None:
                shard = self._start_afresh(kb)
            try:
                if shard.stamp.position.revision < kb.revision:
                    self._apply(shard, kb, backlog)
                if save:
                    with self._engine:
                        shard.save()
                yield shard
            except BaseException:
                self._abandon()  # Perhaps half applied: the next use opens it again and so finds out.
                raise

    def _best_start(self, kb: StoredKb) -> AnyShard:
        """Its own shard, unless the snapshot is further on: after a crash, or in a new slot."""
        shard = self._shard
        if not (shard and shard.stamp.embedding_model == kb.embedding_model):
            shard = self._open(kb)
        self.kb = kb
        if self._has_snapshot_after(kb, shard.stamp.position.revision):
            return self._start_afresh(kb)
        return shard

    def _start_afresh(self, kb: StoredKb) -> AnyShard:
        self._abandon()
        shutil.rmtree(self._folder, ignore_errors=True)
        if self._has_snapshot_after(kb, 0):
            with suppress(OSError):  # The copy then has no stamp, and SQL has everything.
                self._snapshots.copy_to(kb, self._folder)
        return self._open(kb)

    def _has_snapshot_after(self, kb: StoredKb, revision: int) -> bool:
        stamp = self._snapshots.stamp(kb)
        return self._in_memory_until is None and bool(
            stamp and stamp.built_at > revision and changes.is_in_log(self._database, kb, stamp.position)
        )

    def _adopt(self, kb: StoredKb, spare: Path) -> None:
        """Change over to a newer snapshot, having first brought a copy of it up to date."""
        if not ((own := self._shard) and self._has_snapshot_after(kb, own.stamp.built_at)):
            return
        self._snapshots.copy_to(kb, spare)
        with closing(Shard(spare, kb.embedding_model)) as shard:
            backlog = changes.backlog(self._database, kb, shard.stamp.position)
            if not (shard.stamp.built_at and backlog):
                return
            self._apply(shard, kb, backlog)
            shard.save()
        with self._writer:
            if self._shard is own:
                self._abandon()
                swap_in(spare, self._folder)
                self._open(kb)

    def _apply(self, shard: AnyShard, kb: StoredKb, backlog: Backlog) -> None:
        if backlog.end == shard.stamp.position:
            return
        preloaded = self._settle_hidden(shard, backlog.added)
        for document_id in backlog.removed:
            with self._engine:
                shard.remove(document_id)
        for document_id in backlog.added:
            if document_id != preloaded or document_id in backlog.removed:
                self._add(shard, kb, document_id)
        with self._engine:
            shard.move_to(backlog.end)

    def _add(self, shard: AnyShard, kb: StoredKb, document_id: UUID) -> None:
        for batch in changes.points(self._database, kb, document_id):
            with self._engine:
                shard.add(document_id, batch)

    def _settle_hidden(self, shard: AnyShard, published: Sequence[UUID]) -> UUID | None:
        """Reveal and return the preloaded document if it was published as it was then, or else remove it."""
        if not shard.stamp.hidden:
            return None
        hidden = UUID(shard.stamp.hidden)
        with self._database.read() as connection:
            chunk_ids = chunks.ids_of(connection, hidden)
        with self._engine:
            if not (is_kept := hidden in published and shard.holds(chunk_ids)):
                shard.remove(hidden)
            shard.hide(None)
        return hidden if is_kept else None

    def _open(self, kb: StoredKb) -> AnyShard:
        self._abandon()
        model, is_on_disk = kb.embedding_model, self._in_memory_until is None
        self._shard, self.kb = Shard(self._folder, model) if is_on_disk else MemoryShard(model), kb
        return self._shard

    def _abandon(self) -> None:
        with self._engine:
            shard, self._shard, self.kb = self._shard, None, None
            if shard:
                shard.close()

    @contextmanager
    def _if_idle(self) -> Iterator[bool]:
        is_idle = self._writer.acquire(blocking=False)
        try:
            yield is_idle
        finally:
            if is_idle:
                self._writer.release()
