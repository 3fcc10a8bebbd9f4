"""What every kind of source gives to a sync."""

from collections.abc import Callable
from dataclasses import dataclass, field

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
class Entry:
    name: str
    url: str | None  # what citations link to
    # The name to store it by, and its content. A page's type is known only once it is fetched.
    read: Callable[[], tuple[str, bytes]]


@dataclass(slots=True)
class Listing:
    entries: list[Entry] = field(default_factory=list)
    # What must not be indexed, and why. A folder's name ends in a slash.
    skipped: dict[str, str] = field(default_factory=dict)
    unread_urls: set[str] = field(default_factory=set)  # may exist, but are past the page limit
    unread_folders: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # of parts that could not be listed
