"""Asking a site whether a page has changed, and fetching it only then."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial

from core.store.documents import hash_of
from kb.sources.crawling import Crawler, Page, UnchangedError
from kb.sources.links import links_in
from kb.sources.listing import DeclinedError, SourceEntry
from kb.sources.locations import without_credentials
from kb.sources.notes import Notes
from kb.sources.pages import UNSUPPORTED, cited, named_content, page_name


@dataclass(frozen=True, slots=True)
class Seen:
    """What is kept of a page, to stand for it while it does not change."""

    final: str  # where its address led, without credentials
    is_html: bool
    is_media: bool
    digest: str
    conditions: dict[str, str]
    links: list[str] | None  # None if nobody looked
    forbids_following: bool = False
    bare_since: str | None = None  # when it lost all its links; `links` are then those that it had


class Visits:
    def __init__(self, crawler: Crawler, notes: Notes) -> None:
        self._crawler = crawler
        self._notes = notes

    def last(self, address: str) -> Seen | None:
        note = self._notes.get(cited(address))
        return Seen(**note) if note else None

    def remember(self, address: str, seen: Seen) -> None:
        """A link's token is not kept, so a page that has one is fetched every time."""
        links = seen.links and [without_credentials(link) for link in seen.links]
        if links != seen.links:
            seen = replace(seen, links=links, conditions={})
        self._notes.put(cited(address), asdict(seen))

    def visit(self, address: str, *, with_links: bool = False) -> tuple[Seen, Page | None]:
        """There is no page if it is as it was last seen."""
        last = self.last(address)

        def conditions(url: str) -> dict[str, str]:
            # A redirect that now leads elsewhere may lead to an older file.
            is_usable = last and last.final == cited(url) and not (with_links and last.links is None)
            return last.conditions if last and is_usable else {}

        try:
            page = self._crawler.get(address, conditions)
        except UnchangedError:
            assert last
            return last, None
        links, forbids = links_in(page) if with_links else (None, False)
        digest = f"{hash_of(page.body)} {page.content_type} {page.charset}"
        is_media = page.content_type.startswith(("image/", "audio/", "video/", "font/"))
        return Seen(cited(page.url), page.is_html, is_media, digest, page.conditions, links, forbids), page

    def content(self, url: str, address: str, page: Page | None) -> tuple[str, bytes]:
        """An unchanged page is fetched after all if its document is not here."""
        return named_content(url, page or self._crawler.get(address))

    def entry(
        self,
        url: str,
        address: str,
        check: Callable[[Seen], None] = lambda _seen: None,
        *,
        with_links: bool = False,
    ) -> SourceEntry:
        """Of a page that is cited by `url`, and is asked for when its turn has come."""

        def look() -> SourceEntry:
            seen, page = self.visit(address, with_links=with_links)
            self.remember(address, seen)
            check(seen)
            if seen.is_media:  # a site's pictures are its artwork
                raise DeclinedError(UNSUPPORTED)
            return SourceEntry(page_name(url), url, partial(self.content, url, address, page), seen.digest)

        return SourceEntry(page_name(url), url, partial(self.content, url, address, None), look=look)
