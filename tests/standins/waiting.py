"""Waiting for something to become true, in place of sleeping."""

import threading
import time

DEFAULT_TIMEOUT = 20.0
# Stand-ins wake waiters at once; the poll is for state elsewhere, such as a database or another process.
POLL_SECONDS = 0.02

_change = threading.Condition()


def announce_change():
    with _change:
        _change.notify_all()


def wait_until(predicate, timeout=DEFAULT_TIMEOUT, what="the condition", *, details=None):
    """Return the predicate's first true value. `details()` adds to the message on a time-out."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while not (value := predicate()):
        if time.monotonic() >= deadline:
            raise AssertionError(f"Waited {timeout:g} s for {what}." + (f"\n{details()}" if details else ""))
        with _change:
            _change.wait(POLL_SECONDS)
    return value
