"""Qdrant's embedded engine, kept from what would kill the process: cut files and a full disk."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import qdrant_edge as edge

from core import disk
from core.language.text import one_line
from kb.index import integrity
from kb.index.integrity import ENGINE_FOLDER

# Saving only adds to files that hold the points already, so it may use some of the disk's reserve.
SAVING_BYTES = disk.RESERVE_BYTES // 4
# The engine reads each new file of vectors through, which on a tmpfs takes all of its 32 MB.
OPENING_BYTES = 48 * disk.MEGABYTE


class ShardError(Exception):
    """The shard is of no further use. SQL has everything that it held."""


class DiskFullError(ShardError):
    """The engine writes through memory maps, where a full disk is a SIGBUS and not an error."""


@contextmanager
def as_shard_error() -> Iterator[None]:
    try:
        yield
    except ShardError:
        raise
    except BaseException as error:
        # The engine raises a bare Exception, or Rust's panic, which is none and can't be imported.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise ShardError(one_line(str(error))) from error
        raise


def check_room(folder: Path, byte_count: int = 0) -> None:
    if not disk.has_room(folder, byte_count):
        raise DiskFullError("the disk is full")


class Engine:
    """Not thread-safe. Every failure is a ShardError."""

    def __init__(self, folder: Path, shard: edge.EdgeShard) -> None:
        self._folder = folder
        self._shard = shard
        self._files = integrity.survey(folder)
        self._is_flushed = True
        self._has_failed = False

    @classmethod
    def create(cls, folder: Path, config: edge.EdgeConfig) -> Self:
        with as_shard_error():
            check_room(folder, OPENING_BYTES)
            (folder / ENGINE_FOLDER).mkdir(parents=True, exist_ok=True)
            return cls(folder, edge.EdgeShard.create(str(folder / ENGINE_FOLDER), config))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with as_shard_error():
            check_room(folder, OPENING_BYTES)
            if not integrity.is_as_sealed(folder):
                raise ShardError("its files are not as they were saved")
            engine = cls(folder, edge.EdgeShard.load(str(folder / ENGINE_FOLDER)))
            integrity.seal(folder)  # Loading writes some of them anew.
            return engine

    @property
    def is_sound(self) -> bool:
        return not self._has_failed and integrity.is_untouched(self._files)

    def query(self, request: edge.QueryRequest) -> list[edge.ScoredPoint]:
        with self._guarded():
            return self._shard.query(request)

    def count(self, points: edge.Filter) -> int:
        with self._guarded():
            return self._shard.count(edge.CountRequest(filter=points))

    def update(self, operation: edge.UpdateOperation) -> None:
        with self._guarded():
            self._is_flushed = False
            self._shard.update(operation)
            self._files = integrity.survey(self._folder)

    def flush(self) -> None:
        if disk.free_bytes(self._folder) < SAVING_BYTES:
            raise DiskFullError("the disk is full")
        with self._guarded():
            self._shard.flush()
            self._is_flushed = True
            self._files = integrity.survey(self._folder)
            integrity.seal(self._folder)

    def close(self) -> None:
        if not self.is_sound or (not self._is_flushed and disk.free_bytes(self._folder) < SAVING_BYTES):
            # Closing writes, and so does being collected. A reference that is never given back stops both.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._shard))
            integrity.free_space_of(self._files)
            return
        with suppress(ShardError), as_shard_error():  # The next load finds out.
            self._shard.close()
            if self._is_flushed:
                integrity.seal(self._folder)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        if not self.is_sound:
            raise ShardError("its files were changed while it was open")
        try:
            with as_shard_error():
                yield
        except ShardError:
            self._has_failed = True
            raise
