"""The process that `isolation` starts, and the messages that pass between the two."""

import json
import math
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pkgutil import resolve_name
from typing import IO, Any

from core.errors import ShortageError, UnreadableFileError
from kb.lifeline import die_with_parent
from kb.readers.blocks import Reading
from kb.readers.unpacking import Member, open_zip

Reply = tuple[dict[str, Any], bytes]

_LENGTH_BYTES = 4
_GRACE_SECONDS = 5


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    header = pipe.read(_LENGTH_BYTES)
    message = pipe.read(int.from_bytes(header))
    if len(header) < _LENGTH_BYTES or len(message) < int.from_bytes(header):
        raise EOFError
    return message


def serve(reader: str, memory_limit: int, time_limit: float, lifeline: int) -> None:
    _limit_memory(memory_limit)
    die_with_parent(lifeline)
    # Whatever a library prints must not end up among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    tasks = _Tasks(resolve_name(reader))
    with suppress(EOFError, BrokenPipeError):
        while True:
            task, filename = json.loads(receive(sys.stdin.buffer))
            # The parent keeps the time. This ends a hung read whose parent is gone, where nothing else does.
            _set_alarm(math.ceil(time_limit) + _GRACE_SECONDS)
            for message in _reply(getattr(tasks, task), filename, receive(sys.stdin.buffer)):
                send(replies, message)
            _set_alarm(0)


class _Tasks:
    """What the parent may ask for. Each gives fields for JSON, and bytes to send after them."""

    def __init__(self, read: Callable[[str, bytes], Reading]) -> None:
        self._read = read
        self._members: Iterator[Member] = iter(())

    def read(self, filename: str, data: bytes) -> Reply:
        reading = self._read(filename, data)
        return {
            "blocks": [(b.kind, b.text, b.page, b.level, b.anchor) for b in reading.blocks],
            "chapter_id": reading.chapter_id,
            "page_count": reading.page_count,
            "warnings": reading.warnings,
            "dates": (reading.published_on, reading.saved_on),
        }, b""

    def read_glossary(self, filename: str, data: bytes) -> Reply:
        # Only now, because it loads the chunker's libraries.
        from kb.glossary.parsing import read_glossary

        glossary = read_glossary(filename, data)
        return asdict(glossary) if glossary else {}, b""

    def open_zip(self, _filename: str, data: bytes) -> Reply:
        archive = open_zip(data)
        self._members = archive.members
        return {"count": archive.count, "skipped": archive.skipped}, b""

    def next_member(self, _filename: str, _data: bytes) -> Reply:
        member = next(self._members)
        return {"name": member.name, "fault": member.error}, member.content


def _reply(task: Callable[[str, bytes], Reply], filename: str, data: bytes) -> tuple[bytes, bytes]:
    """JSON, not pickle: a child that a file has subverted must not be able to run code in the parent."""
    try:
        fields, content = task(filename, data)
        return json.dumps(fields).encode(), content
    except UnreadableFileError as error:
        is_shortage = isinstance(error, ShortageError) or isinstance(error.__cause__, ImportError)
        return json.dumps({"error": str(error), "is_shortage": is_shortage}).encode(), b""
    except MemoryError:
        return b'{"out_of_memory": true}', b""


def _limit_memory(limit: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # macOS refuses, and so does a host whose own limit is lower.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def _set_alarm(seconds: int) -> None:
    if sys.platform != "win32":
        signal.alarm(seconds)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), int(sys.argv[4]))
