"""A reader that misbehaves as its file's name asks, and otherwise reports on its own process."""

import os
import re
from pathlib import Path

from kb.readers.blocks import Block, Reading


def read(filename, data):
    if filename == "announce and hang":
        with Path(data.decode()).open("w") as pipe:
            print("reading", file=pipe, flush=True)
            _hang()
    if filename == "hang":
        _hang()
    if filename == "crash":
        os.abort()
    if filename == "eat":
        bytearray(8 * 1024**3)
    os.write(1, b"noise from a library\n")
    return Reading([Block("text", str(os.getpid()))], warnings=tuple(os.environ))


def _hang():
    re.match("(a+)+$", "a" * 100 + "b")
