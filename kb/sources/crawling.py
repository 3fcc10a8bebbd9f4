"""Fetching pages as a polite robot does."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urldefrag, urljoin, urlsplit

from protego import Protego
from selectolax.lexbor import LexborHTMLParser

from core.errors import FootnoteError
from kb.readers.limits import MAX_FILE_BYTES, MEGABYTE
from kb.sources.fetching import USER_AGENT, Fetcher, Response, UnreachableError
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


@dataclass(frozen=True, slots=True)
class Page:
    url: str  # after redirects
    content_type: str
    charset: str | None
    body: bytes


class Crawler:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._robots: dict[str, Protego | FootnoteError] = {}
        self._last_request = float("-inf")
        self._seconds = 0.0
        self._silences = 0

    def get(self, url: str) -> Page:
        final, response = self._follow(url, MAX_FILE_BYTES, obeying=True)
        if response.status == 410:
            raise GoneError("The page is gone for good (HTTP 410).")
        if response.status == 404:
            raise MissingError("There is no such page (HTTP 404).")
        to_sign_in = _SIGN_IN.search(urlsplit(final).path) and not _SIGN_IN.search(urlsplit(url).path)
        if response.status in (401, 403) or to_sign_in:
            raise FootnoteError("The site wants a sign-in or refuses robots; save the page and add the file.")
        if response.status != 200:
            raise FootnoteError(f"The site answered HTTP {response.status}; try again later.")
        return Page(final, response.content_type, response.charset, response.body)

    def subscription(self, url: str) -> Response:
        """A feed is made for programs to fetch, though its host's robots.txt keeps search engines off it."""
        return self._follow(url, MAX_FILE_BYTES, obeying=False)[1]

    def _follow(self, url: str, max_bytes: int, *, obeying: bool) -> tuple[str, Response]:
        for _ in range(MAX_REDIRECTS + 1):
            response = self._request(url, max_bytes, self._delay_if_allowed(url) if obeying else 0)
            if not (target := response.redirect or (obeying and _forwarded_to(url, response))):
                return url, response
            try:
                url = web_address(urljoin(url, target))
            except (FootnoteError, ValueError):
                raise FootnoteError("It redirects to something that is not an http(s) address.") from None
        raise FootnoteError(f"It redirects more than {MAX_REDIRECTS} times.")

    def _request(self, url: str, max_bytes: int, delay: float) -> Response:
        if self._silences >= MAX_SILENCES:
            raise UnreachableError("The site stopped answering; try again later.")
        if self._seconds > CRAWL_SECONDS:
            raise FootnoteError(f"Fetching the site took more than {CRAWL_SECONDS / 60:g} minutes.")
        started = time.monotonic()
        time.sleep(max(0, self._last_request + delay - started))
        try:
            response = self._fetcher.get(url, max_bytes)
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
        if response.status >= 500 or response.status == 429:
            raise FootnoteError(f"The site answered HTTP {response.status} for robots.txt; try again later.")
        return Protego.parse(response.body.decode("utf-8-sig", "replace") if response.status == 200 else "")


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
