"""Keeping the last of the disk for questions."""

import shutil
from pathlib import Path

from core.errors import NoRoomError
from core.settings import Settings

MEGABYTE = 2**20
# Uploads and the index leave this free. It holds more than a thousand questions and their replies.
RESERVE_BYTES = 4 * MEGABYTE
# A passage and its vector in SQL and in the index, with a margin.
PASSAGE_BYTES = 8 * 1024


def free_bytes(path: Path) -> int:
    """On the disk that holds the path, or will once it is made."""
    while True:
        try:
            return shutil.disk_usage(path).free
        except OSError:
            if path == path.parent:
                raise
            path = path.parent


def has_room(path: Path, byte_count: int = 0) -> bool:
    return free_bytes(path) >= byte_count + RESERVE_BYTES


def check_room(settings: Settings, byte_count: int = 0) -> None:
    """Raise NoRoomError unless so many more bytes fit. A Postgres server looks after its own disk."""
    url = settings.database_url or f"sqlite:///{settings.home / 'footnote.db'}"
    if url.startswith("sqlite:///"):
        check_room_beside(Path(url.removeprefix("sqlite:///")), byte_count)


def check_room_beside(database: Path, byte_count: int) -> None:
    if not has_room(database, byte_count):
        raise NoRoomError(
            f"The server's disk is too full for this ({free_bytes(database) / MEGABYTE:.1f} MB free,"
            f" {(byte_count + RESERVE_BYTES) / MEGABYTE:.1f} MB needed); free some space and try again."
        )
