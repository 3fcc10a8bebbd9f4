"""A folder on this machine as a source."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from core.errors import FootnoteError, UnreadableFileError
from core.language.text import clean
from core.settings import Settings
from kb.files import document_name, is_clutter, is_environment, is_wanted, read_file
from kb.readers.selection import HIDDEN, skipped_among
from kb.secrets import why_secret
from kb.sources.connector import Sync
from kb.sources.ignoring import Ignored
from kb.sources.listing import ENVIRONMENT, IGNORED, Listing, SourceEntry
from kb.sources.locations import scheme_of

_LINK = "linked to a folder, to somewhere outside or to what is skipped"
# What `python -m venv .` or conda puts beside the documents.
_ENVIRONMENT_PARTS = ("bin", "conda-meta", "etc", "include", "lib", "lib64", "pyvenv.cfg", "scripts", "share")
_SECOND = 10**9
# Longer than a file system's clock stands still: some keep whole seconds, and FAT every other one.
_FINE_TICK, _COARSE_TICK = _SECOND // 10, 3 * _SECOND


def locate(text: str, settings: Settings, *, trusted: bool) -> str | None:
    if not trusted or scheme_of(text):
        return None
    location = str(Path(text).expanduser().resolve())
    if clean(location) != location:
        raise FootnoteError("The folder's path has characters that can't be stored; rename the folder.")
    return location


@contextmanager
def listed(sync: Sync) -> Iterator[Listing]:
    yield list_folder(Path(sync.source.location), sync.settings.home)


def list_folder(root: Path, home: Path) -> Listing:
    """`home` is Footnote's own folder, which holds the text of every knowledge base."""
    listing = Listing(has_loose_pictures=True)
    try:
        root = root.resolve()
        paths = {path: _name(root, path) for path in _walk(root, home.resolve(), listing)}
    except OSError as error:
        raise FootnoteError(f"The folder can't be read on this machine ({error.strerror}).") from error
    listing.skipped |= skipped_among(paths.values())
    paths = {path: name for path, name in paths.items() if name not in listing.skipped}
    for path, name in paths.items():
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        # A broken link inside the folder fails, as any file that can't be read does.
        is_broken = target != path and target.is_relative_to(root) and not os.path.lexists(target)
        if target == path or is_broken or (target in paths and not why_secret(target.name, b"")):
            listing.entries.append(SourceEntry(name, None, partial(_read, name, path), _version(path)))
        else:
            listing.skipped[name] = _LINK
    return listing


def _walk(root: Path, home: Path, listing: Listing) -> Iterator[Path]:
    """The files that are neither hidden, ignored nor installed. The others are noted in the listing."""
    waiting = [(root, Ignored.above(root))]
    while waiting:
        folder, ignored = waiting.pop()
        try:
            with os.scandir(folder) as scan:
                children = {child.name: child.is_dir(follow_symlinks=False) for child in scan}
            if folder != root and (folder == home or is_environment(folder.name, children)):
                listing.skipped[f"{_name(root, folder)}/"] = ENVIRONMENT
                continue
            ignored = ignored.inside(folder)
        except UnreadableFileError:
            raise FootnoteError(
                f"The ignore rules in {clean(str(folder))} are not text; mend them."
            ) from None
        except OSError as error:
            if folder == root:
                raise
            listing.failures.append(f"Can't read {clean(str(error.filename or folder))} ({error.strerror}).")
            listing.unread_folders.add(_name(root, folder))
            continue
        holds_environment = "pyvenv.cfg" in children or "conda-meta" in children
        subfolders = []
        for child, is_folder in sorted(children.items()):
            path = folder / child
            name = _name(root, path) + "/" * is_folder
            if child == "node_modules" or (holds_environment and child.lower() in _ENVIRONMENT_PARTS):
                listing.skipped[name] = ENVIRONMENT
            elif is_clutter(child):
                continue
            elif not is_wanted(child):
                listing.skipped[name] = HIDDEN
            elif ignored.has(path, is_folder=is_folder):
                listing.skipped[name] = IGNORED
            elif is_folder:
                subfolders.append((path, ignored))
            elif os.path.isdir(path):  # noqa: PTH112  (it never raises)
                listing.skipped[name] = _LINK
            else:
                yield path
        waiting.extend(reversed(subfolders))


def _name(root: Path, path: Path) -> str:
    return document_name(path.relative_to(root).as_posix())


def _version(path: Path) -> str | None:
    """None for a file so fresh that a further edit could leave its times as they are."""
    now = time.time_ns()
    try:
        stat = path.stat()
    except OSError:  # Reading it gives the reason.
        return None
    # Tools such as rsync set the time of modification back, but none can set that of the change.
    latest = max(stat.st_mtime_ns, stat.st_ctime_ns)
    tick = _FINE_TICK if stat.st_mtime_ns % _SECOND else _COARSE_TICK
    if now - latest < tick:
        return None
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


def _read(name: str, path: Path) -> tuple[str, bytes]:
    return name, read_file(path)
