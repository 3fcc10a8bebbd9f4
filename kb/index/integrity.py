"""Noticing that a shard's files have been changed, which the engine must never be the first to find out.

It maps them into memory and checks nothing, so a cut file kills the process, and a zeroed one finds nothing.
"""

import errno
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple
from zlib import crc32

ENGINE_FOLDER = "shard"
CHECKSUMS = "checksums.json"
ZEROS = bytes(2**16)
# Only a build makes larger files, and they are never written again, so their checksums can be remembered.
# A smaller one may change through its memory map without getting a new time.
_LARGEST_WRITTEN_BYTES = 32 * 2**20


class FileState(NamedTuple):
    inode: int
    size: int
    modified_ns: int


def survey(folder: Path) -> dict[str, FileState]:
    """Each of the engine's files, by its path."""
    paths = (
        f"{parent}{os.sep}{name}" for parent, _, names in os.walk(folder / ENGINE_FOLDER) for name in names
    )
    return {path: state for path in paths if (state := _state(path))}


def is_untouched(files: Mapping[str, FileState]) -> bool:
    """Quick enough for every search, since it reads no file."""
    return all(_state(path) == state for path, state in files.items())


def seal(folder: Path) -> None:
    """Record what the files hold now."""
    sealed = json.dumps(_checksums(folder))
    with suppress(OSError, ValueError):
        if (folder / CHECKSUMS).read_text() == sealed:
            return
    # In one step, since `footnote doctor` may be reading it.
    (draft := folder / f"{CHECKSUMS}.new").write_text(sealed)
    draft.replace(folder / CHECKSUMS)


def is_as_sealed(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / CHECKSUMS).read_bytes()) == _checksums(folder))
    except (OSError, ValueError):
        return False


def free_space_of(files: Mapping[str, FileState]) -> None:
    """Deleting is not enough for files that are still mapped."""
    for path, known in files.items():
        with suppress(OSError):
            if (state := _state(path)) and state.inode == known.inode:
                os.truncate(path, 0)


def _state(path: str) -> FileState | None:
    try:
        found = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return FileState(found.st_ino, found.st_size, found.st_mtime_ns)


def _checksums(folder: Path) -> dict[str, str]:
    found = {}
    for path, state in sorted(survey(folder).items()):
        checksum = _remembered_checksum if state.size > _LARGEST_WRITTEN_BYTES else _checksum
        found[os.path.relpath(path, folder)] = checksum(path, state)
    return found


def _checksum(path: str, state: FileState) -> str:
    """Blocks of zeros are left out, so that the engine's large holes need not be read."""
    value = 0
    with Path(path).open("rb", buffering=0) as file:
        while (start := _next_block(file)) is not None and (block := file.read(len(ZEROS))):
            if block != ZEROS[: len(block)]:
                value = crc32(block, crc32(start.to_bytes(8), value))
    return f"{state.size}:{value:08x}"


_remembered_checksum = lru_cache(_checksum)


def _next_block(file: BinaryIO) -> int | None:
    """Move to the next block that is not a hole, and return where it starts."""
    start = file.tell()
    if hasattr(os, "SEEK_DATA"):
        try:
            start = max(start, file.seek(start, os.SEEK_DATA) // len(ZEROS) * len(ZEROS))
        except OSError as error:
            if error.errno == errno.ENXIO:
                return None
    return file.seek(start)
