"""Keeping a process small where glibc manages its memory."""

import ctypes
import os
import sys
from contextlib import suppress

# The caches of small blocks would lie between the large ones that the models free, so that those could never
# be joined and used again.
_TUNABLES = "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0"
# Each thread's own heap would keep the most that it has ever held.
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}
# A mark of its own, because glibc hides its settings from a program with privileges.
_RESTARTED = "_FOOTNOTE_RESTARTED"


def restart_with_small_heap() -> None:
    """glibc reads these settings only when a program starts. The operator's own come later, and so win."""
    if sys.platform == "linux" and sys.executable and _RESTARTED not in os.environ:
        tunables = ":".join(filter(None, [_TUNABLES, os.environ.get("GLIBC_TUNABLES")]))
        variables = _ONE_HEAP | os.environ | {"GLIBC_TUNABLES": tunables, _RESTARTED: "1"}
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], variables)


def give_back() -> None:
    """After work that needed much memory for a moment. glibc would keep it for the process."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # Another C library has no such call.
            ctypes.CDLL(None).malloc_trim(0)
