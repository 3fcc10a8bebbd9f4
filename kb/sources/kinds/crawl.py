"""A site as a source: the pages and files that links lead to, under one address."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from core import clock
from core.errors import FootnoteError
from core.language.text import counted
from core.settings import Settings
from kb.readers import READER_VERSION
from kb.readers.selection import UNSUPPORTED
from kb.sources.connector import OtherKindError, Sync
from kb.sources.crawling import Crawler, LockedError, Page
from kb.sources.fetching import Fetcher
from kb.sources.frontier import Frontier, Link
from kb.sources.kinds.web import is_calendar
from kb.sources.links import Area, area_of, identity, leads_to
from kb.sources.listing import DeclinedError, GoneError, Listing, MissingError, SourceEntry, refuse
from kb.sources.notes import Notes
from kb.sources.pages import cited, named_content, page_name
from kb.sources.removal import DOUBT_HOURS
from kb.sources.sitemaps import read_sitemap
from kb.sources.visits import Seen, Visits

TAKES_ANY_PAGE = True
# Broken links and copies give no page, and there must be an end to them too.
REQUESTS_PER_PAGE = 3

_MOVED = "It redirects to another page of the site."
_NO_PAGE = GoneError | MissingError | DeclinedError | LockedError


def locate(text: str, settings: Settings, *, trusted: bool) -> str | None:
    """No address is of this kind by its shape. A web page becomes it when a crawl is asked for."""
    return None


@contextmanager
def listed(sync: Sync) -> Iterator[Listing]:
    location, notes = sync.source.location, Notes(sync.database, sync.source.id)
    visits = Visits(Crawler(Fetcher(location, sync.allowed_hosts)), notes)
    before = notes.get("area")
    start: tuple[Seen, Page | None] | FootnoteError
    try:
        start = visits.visit(location, with_links=True)
    except (GoneError, MissingError) as error:
        if not before:
            raise
        start, area = error, Area(*before)
    else:
        if not before and not _is_home_page(*start, location, sync.known_urls):
            raise OtherKindError("web", location)
        area = area_of(location, start[0].final)
        if before and sync.known_urls and area != Area(*before):
            raise FootnoteError(
                f"The address now leads out of {Area(*before)}, so nothing was changed. If the site has"
                " moved, remove the source and add it again."
            )
        notes.put("area", [area.site, area.folder])
    with TemporaryDirectory(prefix="footnote-crawl-") as scratch:
        limit = sync.settings.sources.page_limit
        listing = _Walk(visits, area, sync.known_urls, limit, Path(scratch)).from_(location, start)
        subject = f"textless for reader {READER_VERSION}"
        listing.textless = {mark for entry in listing.entries if (mark := entry.fingerprint)}
        listing.textless &= set(notes.get(subject) or ())
        yield listing
        notes.put(subject, sorted(listing.textless))
    if listing.is_complete:
        notes.drop_unused()


def _is_home_page(seen: Seen, page: Page | None, location: str, known_urls: Collection[str]) -> bool:
    """As opposed to a file, a calendar or a sitemap, which has no links to follow."""
    was_sitemap = any(known != cited(location) for known in known_urls)
    return seen.is_html and not was_sitemap and not (page and (is_calendar(page) or read_sitemap(page.body)))


class _Walk:
    """Pages are fetched here, for their links, and wait on disk. Files are fetched as they are indexed."""

    def __init__(
        self, visits: Visits, area: Area, known_urls: Collection[str], limit: int, scratch: Path
    ) -> None:
        self._visits = visits
        self._area = area
        self._limit = limit
        self._scratch = scratch
        # A page keeps the address that it was first cited by, however later links write it.
        self._known = {identity(url): url for url in sorted(known_urls)}
        self._frontier = Frontier(area, self._known)
        self._listing = Listing(by_address=True, may_show_notices=True, by_links=True)
        self._taken: dict[str, SourceEntry] = {}
        self._refused: dict[str, SourceEntry] = {}
        self._passed: set[str] = set()  # they lead to another page, or are a copy of one
        self._digests: set[str] = set()
        self._closed_pages = 0

    def from_(self, location: str, start: tuple[Seen, Page | None] | FootnoteError) -> Listing:
        first = Link(is_new=False, steps=0, number=0, address=location)
        if isinstance(start, FootnoteError):
            self._listing.is_complete = False
            self._fail(first, start)
        else:
            self._take(first, *start)
        requests, is_cut = 0, False
        while not is_cut and (link := self._frontier.pop()):
            key, kind = identity(cited(link.address)), leads_to(link.address)
            if key in self._taken or key in self._passed:
                continue
            if kind == "other" and key not in self._known:
                self._listing.skipped[page_name(cited(link.address))] = UNSUPPORTED
            elif len(self._taken) >= self._limit or requests >= REQUESTS_PER_PAGE * self._limit:
                is_cut = True
            elif kind == "file":
                self._taken[key] = self._file(link.address)
            else:
                requests += 1
                self._visit(link)
        return self._conclude(is_cut=is_cut)

    def _visit(self, link: Link) -> None:
        try:
            seen, page = self._visits.visit(link.address, with_links=True)
        except FootnoteError as error:
            self._fail(link, error)
        else:
            self._take(link, seen, page)

    def _take(self, link: Link, seen: Seen, page: Page | None) -> None:
        asked = identity(cited(link.address))
        # A file may well be kept on another host.
        url = seen.final if seen.is_html else cited(link.address)
        key = identity(url)
        if url not in self._area:
            self._fail(link, LockedError(f"It redirects to a page outside {self._area}."))
            return
        seen = _with_lost_links(seen, self._visits.last(link.address))
        self._visits.remember(url, seen)
        if key != asked and asked in self._known:
            self._fail(link, MissingError(_MOVED))
        else:
            self._visits.remember(link.address, seen)
        # A server that gives one page for any address would make relative links ever longer.
        is_copy = seen.digest in self._digests and key not in self._known
        is_passed = key in self._taken or is_copy or seen.is_media
        self._passed.add(asked)
        if not is_passed or seen.bare_since:
            self._frontier.add(seen.links or (), url, link.steps)
        if is_passed:
            return
        self._digests.add(seen.digest)
        self._closed_pages += seen.forbids_following
        url = self._known.get(key, url)
        read = partial(self._visits.content, url, link.address, None)
        if page:
            name, content = named_content(url, page)
            (file := self._scratch / str(len(self._taken))).write_bytes(content)
            read = partial(_read, name, file)
        self._taken[key] = SourceEntry(page_name(url), url, read, seen.digest)

    def _fail(self, link: Link, error: FootnoteError) -> None:
        """What the page linked to when it was last read is still looked for."""
        is_known = identity(cited(link.address)) in self._known
        if last := self._visits.last(link.address):
            self._frontier.add(last.links or (), link.address, link.steps)
        if not isinstance(error, _NO_PAGE) or (is_known and isinstance(error, LockedError)):
            self._listing.is_complete = False
        self._refuse(link.address, error if is_known else _excused(error))

    def _refuse(self, address: str, error: FootnoteError) -> None:
        key = identity(cited(address))
        url = self._known.get(key, cited(address))
        self._refused[key] = SourceEntry(page_name(url), url, partial(refuse, error))

    def _file(self, address: str) -> SourceEntry:
        if known := self._known.get(identity(cited(address))):
            return self._visits.entry(known, address)
        entry = self._visits.entry(cited(address), address)

        def look() -> SourceEntry:
            assert entry.look
            try:
                return entry.look()
            except FootnoteError as error:
                raise _excused(error) from None

        return replace(entry, look=look)

    def _conclude(self, *, is_cut: bool) -> Listing:
        listing, taken = self._listing, self._taken
        listing.is_complete &= not is_cut
        refused = {key: entry for key, entry in self._refused.items() if key not in taken}
        if not listing.is_complete:
            # The links can't say which pages are gone, so each that was not reached is asked.
            unreached = {
                key: url for key, url in self._known.items() if key not in taken and key not in refused
            }
            taken |= {
                key: self._visits.entry(url, url, partial(_check_place, key), with_links=True)
                for key, url in unreached.items()
            }
        keys = sorted(taken, key=lambda key: key not in self._known)
        room = self._limit - len(refused.keys() & self._known.keys()) if is_cut else self._limit
        listing.entries = [*(taken[key] for key in keys[: max(room, 1)]), *refused.values()]
        listing.unread_urls = {taken[key].url or "" for key in keys[max(room, 1) :]}
        if is_cut or listing.unread_urls:
            listing.warnings.append(
                f"Stopped at the limit of {counted(self._limit, 'page')}; FOOTNOTE_CRAWL_PAGES raises it."
            )
        listing.advice = self._advice()
        return listing

    def _advice(self) -> list[str]:
        advice, outside = [], self._frontier.outside
        if self._closed_pages:
            advice.append(f"The links of {counted(self._closed_pages, 'page')} were not followed (nofollow).")
        if self._frontier.endless:
            example = page_name(cited(min(self._frontier.endless)))
            advice.append(f"Left out the further pages of what looks like a calendar, such as {example}.")
        files = [address for address in outside if leads_to(address) == "file"]
        if missed := files or (outside if len(self._taken) == 1 else ()):
            advice.append(
                f"Left out {counted(len(missed), 'link')} outside {self._area}, such as"
                f" {page_name(cited(min(missed)))}; add those, or crawl from a shorter address."
            )
        return advice


def _with_lost_links(seen: Seen, last: Seen | None) -> Seen:
    """A page that has lost every link may be a notice in any language, so its old ones hold for a while."""
    if not (last and last.links) or (seen.links and not seen.bare_since):
        return seen
    since = last.bare_since or clock.now().isoformat()
    if clock.now() - datetime.fromisoformat(since) >= timedelta(hours=DOUBT_HOURS):
        return replace(seen, links=[], bare_since=None)
    return replace(seen, links=last.links, bare_since=since)


def _check_place(key: str, seen: Seen) -> None:
    if seen.is_html and identity(seen.final) != key:
        raise MissingError(_MOVED)


def _excused(error: FootnoteError) -> FootnoteError:
    """Course sites link to slides that are not up yet and to locked solutions, which is no failure."""
    return DeclinedError(str(error)) if isinstance(error, _NO_PAGE) else error


def _read(name: str, file: Path) -> tuple[str, bytes]:
    return name, file.read_bytes()
