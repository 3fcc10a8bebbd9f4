"""A web page, or the pages of a sitemap, as a source."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from urllib.parse import urljoin

from core.calendar import starts_as_calendar
from core.errors import FootnoteError
from core.language.text import counted
from core.settings import Settings
from kb.sources.connector import OtherKindError, Sync
from kb.sources.crawling import Crawler, Page
from kb.sources.fetching import Fetcher
from kb.sources.links import area_of, identity, leads_to
from kb.sources.listing import GoneError, Listing, MissingError, SourceEntry, refuse
from kb.sources.locations import (
    as_calendar,
    is_repository,
    scheme_of,
    shown,
    web_address,
)
from kb.sources.notes import Notes
from kb.sources.pages import cited, page_name
from kb.sources.sitemaps import MAX_ADDRESSES, Sitemap, read_sitemap
from kb.sources.visits import Seen, Visits

TAKES_ANY_PAGE = True
MAX_SITEMAPS = 100


def locate(text: str, settings: Settings, *, trusted: bool) -> str | None:
    if scheme_of(text) not in ("http", "https"):
        return None
    return None if is_repository(address := web_address(text)) else address


def refined(location: str, *, crawl: bool, followed_as: str | None) -> tuple[str, str]:
    if followed_as == "calendar":
        return "calendar", as_calendar(location)
    # A crawl stays one, or adding it again would remove its other pages.
    return "crawl" if crawl or followed_as == "crawl" else "web", location


@contextmanager
def listed(sync: Sync) -> Iterator[Listing]:
    location, notes = sync.source.location, Notes(sync.database, sync.source.id)
    crawler = Crawler(Fetcher(location, sync.allowed_hosts))
    limit = sync.settings.sources.page_limit
    listing = list_site(crawler, Visits(crawler, notes), location, sync.known_urls, limit)
    listing.by_address = listing.may_show_notices = True
    yield listing
    notes.drop_unused()


def is_calendar(page: Page) -> bool:
    return starts_as_calendar(page.body[:200].decode("utf-8-sig", "replace"))


def list_site(
    crawler: Crawler, visits: Visits, location: str, known_urls: Collection[str], page_limit: int
) -> Listing:
    own_url = cited(location)
    was_sitemap = any(known != own_url for known in known_urls)
    listing = Listing()
    addresses = {}
    try:
        seen, first = visits.visit(location, with_links=True)
    except (GoneError, MissingError) as error:
        if not known_urls:
            raise
        if not was_sitemap:
            return Listing([SourceEntry(page_name(own_url), own_url, partial(refuse, error))])
        listing.failures.append(f"{shown(location)}: {error}")
    else:
        if not was_sitemap and first and is_calendar(first):
            # Its address is then a secret, which must not be shown or cited.
            raise OtherKindError("calendar", as_calendar(location))
        if first is None or (sitemap := read_sitemap(first.body)) is None:
            # A site that is down for maintenance answers every address with the same notice.
            if was_sitemap:
                raise FootnoteError("The address no longer gives a sitemap.")
            visits.remember(location, seen)
            read = partial(visits.content, own_url, location, first)
            entry = SourceEntry(page_name(own_url), own_url, read, seen.digest)
            return Listing([entry], advice=_more_to_crawl(location, seen))
        addresses = _pages(crawler, first.url, sitemap, listing.failures)
    if known_urls and not addresses and not listing.failures:
        listing.failures.append(f"{shown(location)}: There is no document in it.")
    if listing.failures:
        # The sitemap can't say which pages are gone, so each is asked.
        addresses |= {url: url for url in sorted(known_urls) if url not in addresses}
    # Pages that are already indexed go first, so that the limit holds from one sync to the next.
    urls = sorted(addresses, key=lambda url: url not in known_urls)
    listing.unread_urls = set(urls[page_limit:])
    if listing.unread_urls:
        listing.warnings.append(
            f"Left out {counted(len(listing.unread_urls), 'page')} past the limit of {page_limit:,};"
            " FOOTNOTE_CRAWL_PAGES raises it."
        )

    def check(url: str, seen: Seen) -> None:
        if seen.final != url and seen.final in addresses:
            raise MissingError("It redirects to another page of the sitemap.")

    listing.entries = [visits.entry(url, addresses[url], partial(check, url)) for url in urls[:page_limit]]
    return listing


def _more_to_crawl(location: str, seen: Seen) -> list[str]:
    area = area_of(location, seen.final)
    linked = {identity(link) for link in seen.links or () if link in area and leads_to(link) != "other"}
    if not (count := len(linked - {identity(location), identity(seen.final)})):
        return []
    return [
        f"Only this page was read. It links to {count:,} more under {area}; to crawl them, add it again"
        " with --crawl (in chat or the dashboard, choose “crawl”)."
    ]


def _pages(crawler: Crawler, location: str, first: Sitemap, failures: list[str]) -> dict[str, str]:
    """The address to fetch each page from, by the address to cite."""
    pages: dict[str, str] = {}
    seen = {location}

    def collect(base: str, sitemap: Sitemap) -> None:
        for listed in sitemap.addresses:
            if len(seen) > MAX_SITEMAPS or len(pages) > MAX_ADDRESSES:
                raise _TooManyError
            try:
                address = web_address(urljoin(base, listed))
            except (FootnoteError, ValueError):
                failures.append(f"{shown(base)}: It lists something that is not an http(s) address.")
                continue
            if not sitemap.is_index:
                pages.setdefault(cited(address), address)
            elif address not in seen:
                seen.add(address)
                try:
                    collect(address, _inner_sitemap(crawler, address))
                except FootnoteError as error:
                    failures.append(f"{shown(address)}: {error}")

    try:
        collect(location, first)
    except _TooManyError:
        failures.append(
            f"It has more than {MAX_SITEMAPS} sitemaps or {MAX_ADDRESSES:,} pages; add a part of it."
        )
    return pages


class _TooManyError(Exception):
    pass


def _inner_sitemap(crawler: Crawler, address: str) -> Sitemap:
    if (sitemap := read_sitemap(crawler.get(address).body)) is None:
        raise FootnoteError("It is not a sitemap.")
    return sitemap
