"""A web page, or the pages of a sitemap, as a source."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from mimetypes import guess_extension
from pathlib import PurePosixPath
from string import punctuation
from typing import NoReturn
from urllib.parse import quote, unquote, urljoin, urlsplit

from core.calendar import starts_as_calendar
from core.errors import FootnoteError
from core.language.decoding import decode
from core.language.text import counted
from core.settings import Settings
from kb.files import document_name
from kb.readers.formats import IMAGE, named_format
from kb.sources.connector import OtherKindError, Reading
from kb.sources.crawling import Crawler, Page
from kb.sources.fetching import Fetcher
from kb.sources.listing import DeclinedError, Entry, GoneError, Listing, MissingError
from kb.sources.locations import (
    as_calendar,
    is_repository,
    scheme_of,
    shown,
    web_address,
    without_credentials,
)
from kb.sources.sitemaps import MAX_ADDRESSES, Sitemap, read_sitemap

MAX_SITEMAPS = 100

_UNSUPPORTED = "This type of file is not supported."
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SPEAKS_FOR_ITSELF = (BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE, b"%PDF", b"{\\rtf")
_EXTENSIONS = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/csv": ".csv",
    "application/json": ".json",
    "message/rfc822": ".eml",
    "application/pdf": ".pdf",
    "application/zip": ".zip",
    "application/epub+zip": ".epub",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
}


def locate(text: str, settings: Settings, *, trusted: bool) -> str | None:
    if scheme_of(text) not in ("http", "https"):
        return None
    return None if is_repository(address := web_address(text)) else address


@contextmanager
def listed(reading: Reading) -> Iterator[Listing]:
    location = reading.source.location
    crawler = Crawler(Fetcher(location, reading.allowed_hosts))
    listing = list_site(crawler, location, reading.known_urls, reading.settings.sources.page_limit)
    listing.by_address = listing.may_show_notices = True
    yield listing


def list_site(crawler: Crawler, location: str, known_urls: Collection[str], page_limit: int) -> Listing:
    own_url = _cited(location)
    was_sitemap = any(known != own_url for known in known_urls)
    listing = Listing()
    addresses = {}
    try:
        first = crawler.get(location)
    except (GoneError, MissingError) as error:
        if not known_urls:
            raise
        if not was_sitemap:
            return Listing([Entry(_name(own_url), own_url, partial(_raise, error))])
        listing.failures.append(f"{shown(location)}: {error}")
    else:
        if not was_sitemap and starts_as_calendar(first.body[:200].decode("utf-8-sig", "replace")):
            # Its address is then a secret, which must not be shown or cited.
            raise OtherKindError("calendar", as_calendar(location))
        if (sitemap := read_sitemap(first.body)) is None:
            # A site that is down for maintenance answers every address with the same notice.
            if was_sitemap:
                raise FootnoteError("The address no longer gives a sitemap.")
            return Listing([Entry(_name(own_url), own_url, partial(_named_content, own_url, first))])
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

    def read(url: str) -> tuple[str, bytes]:
        page = crawler.get(addresses[url])
        if (final := _cited(page.url)) != url and final in addresses:
            raise MissingError("It redirects to another page of the sitemap.")
        if page.content_type.startswith("image/"):  # a site's pictures are its artwork
            raise DeclinedError(_UNSUPPORTED)
        return _named_content(url, page)

    listing.entries = [Entry(_name(url), url, partial(read, url)) for url in urls[:page_limit]]
    return listing


def _raise(error: FootnoteError) -> NoReturn:
    raise error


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
                pages.setdefault(_cited(address), address)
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


def _cited(address: str) -> str:
    return quote(without_credentials(address), safe=punctuation)


def _name(url: str) -> str:
    """Such as "example.com/guide/install", to which `_named_content` adds an extension."""
    parts = urlsplit(url)
    path = parts.path.rstrip("/") or "/index"
    return document_name(unquote(parts.netloc + path + (f"?{parts.query}" if parts.query else "")))


def _named_content(url: str, page: Page) -> tuple[str, bytes]:
    """The readers go by the extension, which an address may lack or have wrong, as in "/guide/node.js"."""
    name = _name(url)
    in_path = PurePosixPath(urlsplit(url).path).suffix
    # Servers send most kinds of file as plain text or plain bytes.
    guessed = in_path if named_format(f"file{in_path}") or in_path.lower() == ".zip" else ".txt"
    extension = _EXTENSIONS.get(page.content_type, guessed)
    if page.content_type.startswith(("image/", "audio/", "video/", "font/")):
        extension = guess_extension(page.content_type) or ""
        if named_format(f"file{extension}") is not IMAGE:
            raise DeclinedError(_UNSUPPORTED)
    has_it = name.lower().endswith((".html", ".htm") if extension == ".html" else extension.lower())
    return name if has_it else document_name(name + extension), _with_charset(page)


def _with_charset(page: Page) -> bytes:
    """The original is read again later without its headers, so a byte-order mark has to speak for them."""
    body, charset = page.body, page.charset
    # Some servers name a charset for every file.
    is_text = page.content_type.startswith("text/") or page.content_type.endswith(("xml", "json", "yaml"))
    if not charset or not is_text or body.startswith(_SPEAKS_FOR_ITSELF):
        return body
    if b"\0" in body and not charset.startswith(("utf-16", "utf-32")):
        return body
    text = decode(body, charset)
    return body if text.isascii() and b"\0" not in body else text.encode("utf-8-sig")
