"""Folders for embedded indexes. One can be open in one process only, so each process locks its own."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from filelock import FileLock

from core.errors import FootnoteError

log = logging.getLogger(__name__)


@contextmanager
def own_slot(folder: Path) -> Iterator[Path]:
    """The first that no other process holds. The lock ends with the process, however it ends."""
    with ExitStack() as held:
        try:
            slot = _claim(folder, held)
        except OSError as error:
            # As on a read-only file system. SQL has everything, so only the time to fill it is lost.
            problem = f"Can't write to {folder} ({error.strerror})"
            fix = "set FOOTNOTE_HOME to a folder you can write to"
            try:
                slot = Path(held.enter_context(TemporaryDirectory(prefix="footnote-index-")))
            except OSError:
                raise FootnoteError(f"{problem}; {fix}.") from error
            log.warning("%s, so the search index is rebuilt at every start; %s.", problem, fix)
        yield slot


def idle_slots(folder: Path) -> Iterator[Path]:
    """Those that no process holds. Each is locked until the next is asked for."""
    for slot in folder.glob("slot-*/"):
        with ExitStack() as held:
            try:
                held.enter_context(_lock(slot))
            except OSError:  # Held by another process, or not ours to write.
                continue
            yield slot


def _claim(folder: Path, held: ExitStack) -> Path:
    for number in count():
        slot = folder / f"slot-{number}"
        slot.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=slot).close()  # It may be another user's, after a run as root.
        try:
            held.enter_context(_lock(slot))
        except TimeoutError:
            continue
        break
    return slot


def _lock(slot: Path) -> FileLock:
    return FileLock(slot.with_suffix(".lock"), blocking=False, thread_local=False)
