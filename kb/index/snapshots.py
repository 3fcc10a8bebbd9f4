"""The last build of each large knowledge base. Nobody opens it: the processes of a machine copy it."""

import errno
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from filelock import FileLock

from core import disk
from core.store.knowledge_bases import StoredKb
from kb.index import graph, integrity
from kb.index.integrity import CHECKSUMS, ENGINE_FOLDER, ZEROS
from kb.index.stamp import Stamp, drop_unless_for, read_stamp, write_stamp

# About a tenth of a core that others want. With less, `footnote add` would hang on a busy machine.
NICENESS = 10
SNAPSHOTS = "built"


class Snapshots:
    """Failures are OSErrors. None loses anything but time."""

    def __init__(self, index_folder: Path) -> None:
        self._folder = index_folder / SNAPSHOTS
        self._scratch = index_folder / "building"
        self._child: subprocess.Popen[bytes] | None = None
        self._starting = Lock()
        self.is_stopped = False

    def stamp(self, kb: StoredKb) -> Stamp | None:
        return read_stamp(self._folder / str(kb.id), kb.embedding_model)

    def copy_to(self, kb: StoredKb, target: Path) -> None:
        with self._lock():
            if stamp := self.stamp(kb):
                copy_engine(self._folder / str(kb.id), target, stamp)
                if not integrity.is_as_sealed(target):
                    shutil.rmtree(self._folder / str(kb.id))
                    raise OSError("the last build was damaged")
                write_stamp(target, stamp)

    def build(self, kb: StoredKb, copy: Path, stamp: Stamp) -> None:
        """Give a copy of a shard its graph, and make it the snapshot. `copy` is in the workshop."""
        self._run_child(copy / ENGINE_FOLDER)
        integrity.seal(copy)
        write_stamp(copy, replace(stamp, built_at=stamp.position.revision, changed=0))
        self._folder.mkdir(exist_ok=True)
        with self._lock():
            swap_in(copy, self._folder / str(kb.id))

    @contextmanager
    def workshop(self) -> Iterator[Path | None]:
        """An empty folder that goes at the end, or None while a build on this machine has it."""
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(self._scratch.with_suffix(".lock"), blocking=False))
            except TimeoutError:
                yield None
                return
            shutil.rmtree(self._scratch, ignore_errors=True)  # What a killed process left.
            self._scratch.mkdir(exist_ok=True)
            held.callback(shutil.rmtree, self._scratch, ignore_errors=True)
            # A new name, since outside Linux a killed process's child runs on to its end.
            yield Path(held.enter_context(TemporaryDirectory(dir=self._scratch)))

    def sweep(self, read_models: Callable[[], Mapping[str, str]]) -> None:
        """Remove what a killed build left, and the snapshots that no knowledge base's model goes with."""
        with suppress(OSError):
            if self._scratch.exists():
                with self.workshop():
                    pass
            if any(self._folder.glob("*")):
                with self._lock():
                    models = read_models()
                    for folder in self._folder.iterdir():
                        drop_unless_for(folder, models.get(folder.name))

    def stop(self) -> None:
        """End this process's build, and start no other."""
        with self._starting:
            self.is_stopped = True
            if self._child:
                self._child.kill()

    def _lock(self) -> FileLock:
        """Held while a snapshot is copied, replaced or removed."""
        return FileLock(self._folder.with_suffix(".lock"))

    def _run_child(self, engine_folder: Path) -> None:
        # -P keeps the modules beside the program off its import path.
        command = [sys.executable, "-P", graph.__file__, str(engine_folder), str(NICENESS)]
        with self._starting:
            if self.is_stopped:
                raise InterruptedError
            # In a session of its own, so that Ctrl-C reaches only this process, which then ends it.
            child = self._child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
            )
        with child:
            assert child.stderr
            try:
                complaints = child.stderr.read().decode(errors="replace").splitlines()
                status = child.wait()
            finally:
                child.kill()
        if status:
            raise ChildProcessError(complaints[-1] if complaints else f"it ended with status {status}")


def copy_engine(source: Path, target: Path, stamp: Stamp) -> None:
    """A shard's files without the stamp, which may be written once they are on disk."""
    if not disk.has_room(target, stamp.size * disk.PASSAGE_BYTES):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    shutil.copytree(source / ENGINE_FOLDER, target / ENGINE_FOLDER, copy_function=_copy_with_holes)
    shutil.copy(source / CHECKSUMS, target)


def swap_in(new: Path, place: Path) -> None:
    """What was there is left beside `new`, to go with the workshop."""
    with suppress(FileNotFoundError):
        place.rename(new.with_suffix(".old"))
    new.rename(place)


def _copy_with_holes(source: str, target: str) -> None:
    """The engine reserves over 100 MB that it has never written to, and a plain copy would fill them."""
    with Path(source).open("rb") as original, Path(target).open("wb") as copy:
        while block := original.read(len(ZEROS)):
            if block == ZEROS:
                copy.seek(len(block), os.SEEK_CUR)
            else:
                copy.write(block)
        copy.truncate()
        copy.flush()
        os.fsync(copy.fileno())
