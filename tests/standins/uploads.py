"""A file that a user attaches. Tests may give a Path, `(name, bytes)` or `(name, bytes, content_type)`."""

import mimetypes
from pathlib import Path
from typing import NamedTuple


class Upload(NamedTuple):
    name: str
    content: bytes
    content_type: str


def as_upload(file):
    name, content, *stated_type = (file.name, file.read_bytes()) if isinstance(file, Path) else file
    guessed_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return Upload(name, content, stated_type[0] if stated_type else guessed_type)
