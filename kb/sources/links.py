"""A page's links, and which of them a crawl takes."""

import re
from contextlib import suppress
from dataclasses import dataclass
from mimetypes import guess_type
from pathlib import PurePosixPath
from posixpath import normpath
from typing import Literal
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from core.errors import FootnoteError
from core.language.decoding import decode
from kb.readers.formats import HTML, IMAGE, named_format
from kb.sources.crawling import Page
from kb.sources.fetching import USER_AGENT
from kb.sources.locations import web_address

_TARGETS = {"a": "href", "area": "href", "frame": "src", "iframe": "src", "embed": "src", "object": "data"}
_NOFOLLOW = re.compile(r"\b(?:nofollow|none)\b", re.IGNORECASE)
# These say who came from where, or how a server's list of files is sorted. The page is the same.
_IDLE_PARAMETER = re.compile(
    r"(?i:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|_ga|_gl|phpsessid|jsessionid|replytocom)=.*"
    r"|C=[NMSD](?:;O=[AD])?|O=[AD]|"
)
_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_INDEX = re.compile(r"/(?:index|default)\.(?:[sx]?html?|php|aspx?|jsp)$", re.IGNORECASE)
_SCRIPTS = (".php", ".asp", ".aspx", ".jsp", ".cgi", ".cfm", ".pl", ".shtml")
_SITE_PARTS = (".css", ".js", ".mjs", ".xml", ".json", ".rss", ".atom")


@dataclass(frozen=True, slots=True)
class Area:
    """What lies under an address. Sites link to themselves with and without "www." and "https"."""

    site: str
    folder: str  # ends in a slash

    @classmethod
    def under(cls, address: str) -> "Area":
        path = _path(address)
        is_file = _suffix(address) in _SCRIPTS or named_format(f"file{_suffix(address)}") is HTML
        return cls(_site(address), (path.rpartition("/")[0] if is_file else path.rstrip("/")) + "/")

    def __contains__(self, address: str) -> bool:
        return _site(address) == self.site and f"{_path(address)}/".startswith(self.folder)

    def __str__(self) -> str:
        return self.site + self.folder


def area_of(typed: str, final: str) -> Area:
    """`final` is where the address leads: "/cs1/" may send one to "/cs1/home/", or to another host."""
    area = Area.under(typed)
    is_folder = identity(typed).partition("?")[0] == str(area).rstrip("/")
    return area if is_folder and final in area else Area.under(final)


def identity(address: str) -> str:
    """The same for each way to write one page's address."""
    query = "&".join(sorted(unquote(part) for part in _parameters(urlsplit(address).query)))
    return _site(address) + _INDEX.sub("", _path(address)).rstrip("/") + (f"?{query}" if query else "")


def leads_to(address: str) -> Literal["page", "file", "other"]:
    """By its extension. Only a request can tell what a "page" is; an "other" is not worth one."""
    suffix = _suffix(address)
    named = named_format(f"file{suffix}")
    if named is HTML or suffix in _SCRIPTS:
        return "page"
    if named is IMAGE or suffix in _SITE_PARTS:
        return "other"
    # A number is a version or a course, as in "/docs/3.1" and "/6.036".
    is_other = not suffix[1:].isdigit() and any(guess_type(f"file{suffix}"))
    return "file" if named else "other" if is_other else "page"


def links_in(page: Page) -> tuple[list[str], bool]:
    """Those to its own site that robots may follow, and whether it forbids following any."""
    if not page.is_html or not page.body:
        return [], False
    try:
        tree = LexborHTMLParser(decode(page.body, page.charset))
    except FootnoteError:  # Its reader says what is wrong with it.
        return [], False
    rules = tree.css(f"meta[name=robots i], meta[name={USER_AGENT} i]")
    said = ",".join([page.robots, *(rule.attrs.get("content") or "" for rule in rules)])
    # A rule with a colon is for another robot, or of another kind, as "max-image-preview:none" is.
    if any(_NOFOLLOW.search(rule) and ":" not in rule for rule in said.split(",")):
        return [], True
    base = page.url
    if tag := tree.css_first("base[href]"):
        with suppress(ValueError):
            base = urljoin(base, (tag.attrs.get("href") or "").strip())
    targets = dict.fromkeys(
        (node.attrs.get(_TARGETS[node.tag or ""]) or "").partition("#")[0].strip()
        for node in tree.css(",".join(_TARGETS))
        if "nofollow" not in (node.attrs.get("rel") or "").lower()
    )
    found = (_resolved(base, target, page.url) for target in targets if target)
    return list(dict.fromkeys(filter(None, found))), False


def _resolved(base: str, target: str, page: str) -> str | None:
    try:
        # Browsers take a backslash for a slash, so pages made on Windows get away with it.
        address = web_address(urljoin(base, target.replace("\\", "/")))
    except (FootnoteError, ValueError):
        return None
    if _site(address) != _site(page):
        return None
    parts, own = urlsplit(address), urlsplit(page)
    path, query = _SESSION.sub("", parts.path), "&".join(_parameters(parts.query))
    return own._replace(netloc=own.netloc.rpartition("@")[2], path=path, query=query).geturl()


def _parameters(query: str) -> list[str]:
    return [part for part in query.split("&") if not _IDLE_PARAMETER.fullmatch(part)]


def _site(address: str) -> str:
    parts = urlsplit(address)
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    return (parts.hostname or "").removeprefix("www.") + port


def _path(address: str) -> str:
    """As the server takes it, so that "%2e%2e" leads out of a folder here too."""
    return normpath("/" + unquote(_SESSION.sub("", urlsplit(address).path)).lstrip("/"))


def _suffix(address: str) -> str:
    path = urlsplit(address).path
    return "" if path.endswith("/") else PurePosixPath(unquote(path)).suffix.lower()
