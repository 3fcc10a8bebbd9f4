"""What a kind of source has to offer, and which kind an address is."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Protocol, cast

from core.chats import OpenChannel
from core.errors import FootnoteError
from core.settings import Settings
from core.store.database import Database
from core.store.sources import StoredSource
from kb.sources import kinds
from kb.sources.listing import Listing
from kb.sources.locations import scheme_of

# These take addresses by their shape alone, so each service is asked before them.
_GENERAL = ("calendar", "folder", "git", "web")


@dataclass(frozen=True, slots=True)
class Sync:
    """One reading of one source."""

    source: StoredSource
    settings: Settings
    database: Database = field(repr=False)
    known_urls: set[str] = field(default_factory=set)  # of the documents that it has here
    open_channel: OpenChannel | None = field(default=None, repr=False)
    part: str | None = None  # the one item that is known to have changed; the others need not be asked for

    @property
    def allowed_hosts(self) -> frozenset[str] | None:
        """For an address that the user typed. None lets any be reached."""
        return None if self.source.trusted else self.settings.sources.allowed_hosts


class Connector(Protocol):
    """A module of `kb.sources.kinds`, whose name is the kind that is stored.

    One that reads with the operator's credentials is also a `Service`.
    """

    def locate(self, text: str, settings: Settings, *, trusted: bool) -> str | None:
        """The form in which to store it, or None if it is not of this kind. It makes no request."""

    def listed(self, sync: Sync) -> AbstractContextManager[Listing]:
        """Raises FootnoteError if nothing can be listed. Entries are read inside the block."""


class OtherKindError(Exception):
    """The source has turned out to be of another kind."""

    def __init__(self, kind: str, location: str) -> None:
        self.kind, self.location = kind, location


@dataclass(frozen=True, slots=True)
class Checked:
    """What `footnote doctor` says of a service's credentials."""

    is_fine: bool
    sentence: str  # with the fix, if one is needed


class Service(Connector, Protocol):
    def uses_credentials(self, location: str, settings: Settings) -> bool:
        """False if anyone could read it."""

    def check(self, settings: Settings) -> Checked | None:
        """Tries the credentials. None if there are none."""


@cache
def connectors() -> Mapping[str, Connector]:
    names = sorted((module.name for module in iter_modules(kinds.__path__)), key=_GENERAL.__contains__)
    return {name: cast(Connector, import_module(f"{kinds.__name__}.{name}")) for name in names}


def services() -> dict[str, Service]:
    return {name: cast(Service, each) for name, each in connectors().items() if hasattr(each, "check")}


def locate(text: str, settings: Settings, *, trusted: bool) -> tuple[str, str]:
    """The source's kind, and its location in the form that is stored."""
    for kind, connector in connectors().items():
        if location := connector.locate(text, settings, trusted=trusted):
            return kind, location
    hosted = [name_of(kind) for kind in services()]
    choices = ", ".join(
        ["a web page", "a sitemap", "a calendar", *(f"something in {name}" for name in hosted)]
    )
    if not trusted:
        raise FootnoteError(
            f"Give the http:// or https:// address of one of these: {choices}. Folders and git"
            " repositories are added with `footnote add` in a terminal."
        )
    raise FootnoteError(
        f"Footnote can't read {scheme_of(text)}:// addresses; give a folder, a git repository, or the http(s)"
        f" address of one of these: {choices}."
    )


def name_of(kind: str) -> str:
    """As people know a service. Its module may give a `NAME`."""
    return getattr(connectors()[kind], "NAME", kind.capitalize())


def refined(kind: str, location: str, *, crawl: bool, followed_as: str | None) -> tuple[str, str]:
    """The kind and location to follow. A kind whose module has `refined` may hand the address to another."""
    refine = getattr(connectors()[kind], "refined", None)
    return refine(location, crawl=crawl, followed_as=followed_as) if refine else (kind, location)


def takes_any_page(kind: str) -> bool:
    """Such a source's address may really be that of a service which is not set up."""
    return getattr(connectors().get(kind), "TAKES_ANY_PAGE", False)


def advice(location: str, settings: Settings) -> list[str]:
    """For a page that could not be read. A kind whose module has `advice` may know it for one of its own."""
    advisers = filter(None, (getattr(each, "advice", None) for each in connectors().values()))
    return [sentence for advise in advisers if (sentence := advise(location, settings))]
