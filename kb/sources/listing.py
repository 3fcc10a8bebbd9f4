"""What every kind of source gives to a sync."""

from collections.abc import Callable
from dataclasses import dataclass, field

from core.errors import FootnoteError


class GoneError(FootnoteError):
    """The source lists a document, yet says positively that it no longer exists."""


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
    unread_urls: set[str] = field(default_factory=set)  # listed, but past the page limit
    warnings: list[str] = field(default_factory=list)
    # Parts that could not be listed. While there is one, a missing document may still exist.
    failures: list[str] = field(default_factory=list)
