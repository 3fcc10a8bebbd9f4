"""What every kind of source gives to a sync."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import PurePosixPath
from typing import NoReturn

from core.errors import FootnoteError

# Why a file was skipped, besides the readers' reasons. Each finishes "Skipped 3 files ...".
IGNORED = "that git ignores"
ENVIRONMENT = "of installed packages or a program's own data"


class GoneError(FootnoteError):
    """The source says positively that a document no longer exists."""


class MissingError(FootnoteError):
    """A document is not at its address. It may be gone, or the server may be set up wrongly."""


class DeclinedError(FootnoteError):
    """A document is left unread on purpose, which is no failure."""


@dataclass(frozen=True, slots=True)
class SourceEntry:
    name: str
    url: str | None  # what citations link to
    # The name to store it by, and its content. A page's type is known only once it is fetched.
    read: Callable[[], tuple[str, bytes]]
    # Anything that changes whenever its content does. Without one, it is fetched at every sync.
    version: str | None = None
    # Where only a request can tell the version: it is made when the entry's turn has come.
    look: "Callable[[], SourceEntry] | None" = None

    @property
    def fingerprint(self) -> str | None:
        """A new name or address is a change too."""
        return self.version and sha256(json.dumps([self.name, self.url, self.version]).encode()).hexdigest()


@dataclass(slots=True)
class Listing:
    entries: list[SourceEntry] = field(default_factory=list)
    # What must not be indexed, and why. A folder's name ends in a slash.
    skipped: dict[str, str] = field(default_factory=dict)
    unread_urls: set[str] = field(default_factory=set)  # may exist, but are past the page limit
    unread_folders: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # of parts that could not be listed
    advice: list[str] = field(default_factory=list)  # for whoever adds the source; a sync omits it
    is_complete: bool = True  # if not, nothing goes for being absent from it
    by_address: bool = False  # a document is known by its `url`, whatever it is called
    may_show_notices: bool = False  # as a site does, in a page's place, during maintenance
    by_links: bool = False  # so a page that shows a notice hides those behind it
    textless: set[str] = field(default_factory=set)  # the fingerprints of linked pages not worth reading
    has_loose_pictures: bool = False  # one may be a scanned notice, or a logo that is no failure


def refuse(error: FootnoteError) -> NoReturn:
    """The `read` of an entry that is already known to fail."""
    raise error


def told_apart(entries: Sequence[SourceEntry]) -> list[SourceEntry]:
    """A service lets two items have one name. Each of those gets a mark of its own address."""
    uses = Counter(entry.name for entry in entries)
    return [_marked(entry) if uses[entry.name] > 1 else entry for entry in entries]


def _marked(entry: SourceEntry) -> SourceEntry:
    path, mark = PurePosixPath(entry.name), sha256(str(entry.url).encode()).hexdigest()[:6]
    name = str(path.with_name(f"{path.stem} [{mark}]{path.suffix}"))
    return replace(entry, name=name, read=lambda: (name, entry.read()[1]))
