"""Fetching pages as a polite robot does."""

import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from urllib.parse import urldefrag, urljoin, urlsplit

from protego import Protego
from selectolax.lexbor import LexborHTMLParser

from core import clock
from core.errors import FootnoteError
from kb.readers.limits import MAX_FILE_BYTES, MEGABYTE
from kb.sources.backoff import wait_after
from kb.sources.fetching import USER_AGENT, Fetcher, Response, UnreachableError, unzipped
from kb.sources.listing import DeclinedError, GoneError, MissingError
from kb.sources.locations import web_address

MAX_REDIRECTS = 10
MAX_ROBOTS_BYTES = 5 * MEGABYTE
LONGEST_DELAY_SECONDS = 10
# Time spent on the network by one reading of a source. Indexing does not count.
CRAWL_SECONDS = 3600
# After this many requests in a row with no answer, the site is down.
MAX_SILENCES = 5
# A longer page has something of its own to say, even if it then moves on.
MAX_FORWARDING_BYTES = 4096

_REFRESH = re.compile(r"""\s*\d(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)
_SIGN_IN = re.compile(r"\b(?:log[-_]?in|sign[-_]?in|sso|oauth2?|saml|authorize)\b", re.IGNORECASE)


# The headers that ask for an address only if it has changed.
Conditions = Callable[[str], Mapping[str, str]]


class LockedError(FootnoteError):
    """The page is not for everyone."""


class UnchangedError(Exception):
    """The page is as the conditions of the request described it."""


def _unconditional(_url: str) -> Mapping[str, str]:
    return {}


@dataclass(frozen=True, slots=True)
class Page:
    url: str  # after redirects
    content_type: str
    charset: str | None
    body: bytes
    conditions: dict[str, str]  # with which to ask for it next time
    robots: str  # its X-Robots-Tag

    @property
    def is_html(self) -> bool:
        return self.content_type in ("text/html", "application/xhtml+xml")


class Crawler:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._robots: dict[str, Protego | FootnoteError] = {}
        self._last_request = float("-inf")
        self._seconds = 0.0
        self._silences = 0
        self._resting: set[str | None] = set()  # hosts that want a longer pause than a sync makes

    def get(self, url: str, conditions: Conditions = _unconditional) -> Page:
        final, response = self._follow(url, MAX_FILE_BYTES, conditions, obeying=True)
        if response.status == 304 and conditions(final):
            raise UnchangedError
        if response.status == 410:
            raise GoneError("The page is gone for good (HTTP 410).")
        if response.status == 404:
            raise MissingError("There is no such page (HTTP 404).")
        to_sign_in = _SIGN_IN.search(urlsplit(final).path) and not _SIGN_IN.search(urlsplit(url).path)
        if response.status in (401, 403) or to_sign_in:
            raise LockedError("The site wants a sign-in or refuses robots; save the page and add the file.")
        if response.status != 200:
            raise FootnoteError(f"The site answered HTTP {response.status}; try again later.")
        robots = ",".join(response.headers.get_all("X-Robots-Tag", []))
        # The file itself may be compressed, as sitemap.xml.gz is.
        body = unzipped(response.body, MAX_FILE_BYTES)
        return Page(final, response.content_type, response.charset, body, _conditions(response), robots)

    def subscription(self, url: str) -> Response:
        """A feed is made for programs to fetch, though its host's robots.txt keeps search engines off it."""
        return self._follow(url, MAX_FILE_BYTES, obeying=False)[1]

    def _follow(
        self, url: str, max_bytes: int, conditions: Conditions = _unconditional, *, obeying: bool
    ) -> tuple[str, Response]:
        for _ in range(MAX_REDIRECTS + 1):
            delay = self._delay_if_allowed(url) if obeying else 0
            response = self._patiently(url, max_bytes, conditions(url), delay)
            if not (target := response.redirect or (obeying and _forwarded_to(url, response))):
                return url, response
            try:
                url = web_address(urljoin(url, target))
            except (FootnoteError, ValueError):
                raise FootnoteError("It redirects to something that is not an http(s) address.") from None
        raise FootnoteError(f"It redirects more than {MAX_REDIRECTS} times.")

    def _patiently(self, url: str, max_bytes: int, headers: Mapping[str, str], delay: float) -> Response:
        """Waits when the site asks for that. If waiting does not help, the site is left alone."""
        host, tries, pause = urlsplit(url).hostname, 0, 0.0
        while host not in self._resting:
            response = self._request(url, max_bytes, headers, max(delay, pause))
            if response.status != 429 and (response.status != 503 or response.retry_after is None):
                return response
            if (wait := wait_after(tries := tries + 1, response.retry_after)) is None:
                self._resting.add(host)
            pause = wait or 0
        raise FootnoteError(f"{host} limits our requests or is busy; try again later.")

    def _request(self, url: str, max_bytes: int, headers: Mapping[str, str], delay: float) -> Response:
        if self._silences >= MAX_SILENCES:
            raise UnreachableError("The site stopped answering; try again later.")
        if self._seconds > CRAWL_SECONDS:
            raise FootnoteError(f"Fetching the site took more than {CRAWL_SECONDS / 60:g} minutes.")
        started = time.monotonic()
        time.sleep(max(0, self._last_request + delay - started))
        try:
            response = self._fetcher.get(url, max_bytes, headers)
        except UnreachableError:
            self._silences += 1
            raise
        finally:
            self._last_request = time.monotonic()
            self._seconds += self._last_request - started
        self._silences = 0
        return response

    def _delay_if_allowed(self, url: str) -> float:
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            try:
                self._robots[address] = self._read_robots(address)
            except FootnoteError as error:
                self._robots[address] = error
        if isinstance(robots := self._robots[address], FootnoteError):
            raise robots
        if not robots.can_fetch(url, USER_AGENT):
            raise DeclinedError("The site's robots.txt forbids reading it; save the page and add the file.")
        return min(robots.crawl_delay(USER_AGENT) or 0, LONGEST_DELAY_SECONDS)

    def _read_robots(self, address: str) -> Protego:
        _, response = self._follow(address, MAX_ROBOTS_BYTES, obeying=False)
        # By the standard, a missing file allows everything and a failing server nothing.
        if response.status >= 500:
            raise FootnoteError(f"The site answered HTTP {response.status} for robots.txt; try again later.")
        return Protego.parse(response.body.decode("utf-8-sig", "replace") if response.status == 200 else "")


def _conditions(response: Response) -> dict[str, str]:
    if (tag := response.headers.get("ETag", "")) and tag.isprintable():
        # Apache adds this to the tag of what it compresses, and then does not know the tag again.
        plain = re.sub(r'-(?:gzip|br)"$', '"', tag)
        return {"If-None-Match": tag if plain == tag else f"{tag}, {plain}"}
    modified = response.headers.get("Last-Modified", "")
    with suppress(ValueError, TypeError):
        # It counts whole seconds, so it would hide a second edit within the second of this answer.
        now = parsedate_to_datetime(response.headers["Date"]) if "Date" in response.headers else clock.now()
        if modified.isprintable() and (now - parsedate_to_datetime(modified)).total_seconds() >= 1:
            return {"If-Modified-Since": modified}
    return {}


def _forwarded_to(url: str, response: Response) -> str | None:
    """Static hosts can't redirect, so a page that has moved leaves a stub with a refresh tag."""
    if (response.status, response.content_type) != (200, "text/html") or len(
        response.body
    ) > MAX_FORWARDING_BYTES:
        return None
    tag = LexborHTMLParser(response.body.decode(errors="replace")).css_first("meta[http-equiv=refresh i]")
    refresh = _REFRESH.match(tag.attrs.get("content") or "") if tag else None
    target = refresh[1].strip() if refresh else ""
    with suppress(ValueError):  # following it gives the reason
        if urldefrag(urljoin(url, target)).url == url:
            return None
    return target or None
