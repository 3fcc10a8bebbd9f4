"""A calendar's address as a source. The address is the password to the calendar, so nothing repeats it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn
from urllib.parse import unquote, urlsplit

from core.calendar import starts_as_calendar
from core.errors import FootnoteError
from core.language.decoding import decode
from core.settings import Settings
from kb.files import document_name
from kb.sources.connector import Sync
from kb.sources.crawling import Crawler
from kb.sources.fetching import Fetcher
from kb.sources.listing import GoneError, Listing, SourceEntry
from kb.sources.locations import as_calendar, is_calendar, scheme_of, web_address

_FOLD = re.compile(r"\n[ \t]")
# Google stamps every event with the time of the download, which would make each sync a change.
_STAMP = re.compile(r"^DTSTAMP[:;].*\n", re.MULTILINE | re.IGNORECASE)
_NAME = re.compile(r"^X-WR-CALNAME[^:\n]*:(.*\w.*)", re.MULTILINE | re.IGNORECASE)
_ENTRY = re.compile(r"^BEGIN:V(?:EVENT|TODO)", re.MULTILINE | re.IGNORECASE)
_TOKEN = re.compile(r"[A-Za-z0-9]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ADVICE = "copy its iCal or feed address again from the calendar's settings"


def locate(text: str, settings: Settings, *, trusted: bool) -> str | None:
    scheme = scheme_of(text)
    if scheme in ("webcal", "webcals"):
        return as_calendar(web_address(f"https{text.strip()[len(scheme) :]}"))
    if scheme in ("http", "https") and is_calendar(address := web_address(text)):
        return as_calendar(address)
    return None


@contextmanager
def listed(sync: Sync) -> Iterator[Listing]:
    location = sync.source.location
    yield list_calendar(Crawler(Fetcher(location, sync.allowed_hosts)), location)


def list_calendar(crawler: Crawler, location: str) -> Listing:
    response = crawler.subscription(location.partition("#")[0])
    if response.status in (401, 403, 404, 410):
        raise FootnoteError(
            f"The calendar's address is wrong or was reset (HTTP {response.status}); {_ADVICE}."
        )
    if response.status != 200:
        raise FootnoteError(f"The calendar's server answered HTTP {response.status}; try again later.")
    text = decode(response.body, response.charset) if response.body else ""
    if not starts_as_calendar(text):
        raise FootnoteError(f"The address gives no calendar; {_ADVICE}.")
    parts = urlsplit(location)
    text = _STAMP.sub("", _FOLD.sub("", text))
    # Some feeds give their own address, or put its token in each event's link.
    for token in _TOKEN.findall(unquote(f"{parts.path} {parts.query}")):
        text = text.replace(token, "hidden")
    title = named[1] if (named := _NAME.search(text)) else f"{parts.hostname} calendar"
    name = document_name(
        " ".join(title.replace("\\", "").replace("/", " ").split())[:100].strip(". ") + ".ics"
    )
    is_empty = not _ENTRY.search(text) and text.rstrip().upper().endswith("END:VCALENDAR")
    return Listing(
        [SourceEntry(name, None, _no_events if is_empty else lambda: (name, text.encode("utf-8-sig")))]
    )


def _no_events() -> NoReturn:
    raise GoneError("The calendar has no events; add it once it has some.")
