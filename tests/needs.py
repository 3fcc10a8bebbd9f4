"""What some tests need from outside the repository. Without it they skip, or fail when CI is set."""

import json
import os
import shutil
from functools import cache
from pathlib import Path

import pytest

# Not named FOOTNOTE_…, since the tests clear those. Resolved now, since they also change folder.
SHARED = (
    Path(os.environ.get("TEST_DATA") or Path(__file__).resolve().parents[2] / "shared").expanduser().resolve()
)
missed_specifications = set()


def unavailable(reason):
    __tracebackhide__ = True
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(*names):
    """The path of the first of these programs that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or unavailable(f"{names[0]} is not on PATH")


def shared(path):
    """A file or folder of the public data."""
    if not (SHARED / path).exists():
        unavailable(f"{path} is not in {SHARED}; TEST_DATA can name another folder")
    return SHARED / path


@cache
def specification(path):
    """What a stand-in checks each request against. Without it the tests go on, and the run reports it."""
    if (SHARED / path).exists():
        return json.loads((SHARED / path).read_bytes())
    missed_specifications.add(path)
    return None
