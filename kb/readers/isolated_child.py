"""The process that `isolation` starts, and the messages that pass between the two."""

import json
import math
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name
from typing import IO

from core.errors import UnreadableFileError
from kb.readers.blocks import Reading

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
    _die_with_parent(lifeline)
    # Whatever a library prints must not end up among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    read = resolve_name(reader)
    with suppress(EOFError, BrokenPipeError):
        while True:
            filename = json.loads(receive(sys.stdin.buffer))
            # The parent keeps the time. This ends a hung read whose parent is gone, where nothing else does.
            _set_alarm(math.ceil(time_limit) + _GRACE_SECONDS)
            send(replies, _reply(read, filename, receive(sys.stdin.buffer)))
            _set_alarm(0)


def _reply(read: Callable[[str, bytes], Reading], filename: str, data: bytes) -> bytes:
    """JSON, not pickle: a child that a file has subverted must not be able to run code in the parent."""
    try:
        reading = read(filename, data)
        reply = {
            "blocks": [(b.kind, b.text, b.page, b.level, b.anchor) for b in reading.blocks],
            "chapter_id": reading.chapter_id,
            "page_count": reading.page_count,
            "warnings": reading.warnings,
            "dates": (reading.published_on, reading.saved_on),
        }
        return json.dumps(reply).encode()
    except UnreadableFileError as error:
        return json.dumps({"error": str(error)}).encode()
    except MemoryError:
        return b'{"out_of_memory": true}'


def _limit_memory(limit: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # macOS refuses, and so does a host whose own limit is lower.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def _die_with_parent(lifeline: int) -> None:
    """Have the kernel kill this process group when the pipe closes, even in the midst of C code.

    PR_SET_PDEATHSIG would fire when the thread that started the child ends, not the process.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _set_alarm(seconds: int) -> None:
    if sys.platform != "win32":
        signal.alarm(seconds)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), int(sys.argv[4]))
