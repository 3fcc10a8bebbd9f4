"""A space of Confluence Cloud, or a page with all that is below it, as a source."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NoReturn
from urllib.parse import urlsplit

from core.errors import FootnoteError
from core.settings import Settings
from kb.files import document_name
from kb.sources.confluence.addresses import Content, content_at
from kb.sources.confluence.api import (
    BATCH,
    EMAIL,
    SITE,
    TOKEN,
    UNREADABLE,
    Api,
    Item,
    UnseenError,
    account_in,
    named_site,
)
from kb.sources.confluence.storage import page_html
from kb.sources.connector import Checked, Sync
from kb.sources.listing import GoneError, Listing, SourceEntry, told_apart
from kb.sources.locations import scheme_of, web_address

_DEPTH = 5  # levels of a tree that are asked for at once
_DISCARDED = ("trashed", "deleted", "archived")
_CURRENT = {"status": "current", "sort": "id"}  # in an order that an edit meanwhile doesn't change


def locate(text: str, settings: Settings, *, trusted: bool) -> str | None:
    """Only on the operator's site. Any other address is a web page's, and gets no token."""
    site = named_site(settings)
    if not (site and settings.sources.variables.get(TOKEN) and scheme_of(text) in ("http", "https")):
        return None
    address = web_address(text)
    content = content_at(address) if _is_on(site, address) else None
    return content.address(site) if content else None


def uses_credentials(location: str, settings: Settings) -> bool:
    return True


def advice(location: str, settings: Settings) -> str | None:
    """For an address that could not be read as a web page."""
    parts, site = urlsplit(location), named_site(settings)
    is_named = site is not None and _is_on(site, location)
    if not parts.path.startswith("/wiki") or not (
        is_named or (parts.hostname or "").endswith(".atlassian.net")
    ):
        return None
    if is_named and settings.sources.variables.get(TOKEN):
        return "Open the Confluence page or space, and give the address that the browser then shows."
    return f"For a Confluence site that needs a sign-in, set {SITE} to that site, with {EMAIL} and {TOKEN}."


def check(settings: Settings) -> Checked | None:
    if not any(settings.sources.variables.get(name) for name in (SITE, EMAIL, TOKEN)):
        return None
    try:
        with _understood():
            api = Api(account_in(settings))
            api.get("/spaces", {"limit": 1})
            if not (pages := api.get("/pages", {"limit": 1, "status": "current"})["results"]):
                raise api.unseen("any page")
            # Each of these needs a scope of its own.
            api.get(f"/pages/{int(pages[0]['id'])}/descendants", {"limit": 1})
            api.names_of([author] if (author := pages[0].get("authorId")) else [])
    except FootnoteError as error:
        return Checked(False, str(error))
    return Checked(True, f"Reads {api.account.site} as {api.account.email}.")


@contextmanager
def listed(sync: Sync) -> Iterator[Listing]:
    account, location = account_in(sync.settings), sync.source.location
    if not _is_on(account.site, location) or not (content := content_at(location)):
        raise FootnoteError(f"The token is for {account.site}; to read this site, name it in {SITE}.")
    api = Api(account)
    try:
        with _understood():
            pages = {page["id"]: page for page in _pages(api, content)}
            entries = told_apart([_entry(api, content, page) for page in pages.values()])
    except GoneError as error:
        if not sync.known_urls:
            raise
        entries = [SourceEntry(url, url, partial(_raise, error)) for url in sorted(sync.known_urls)]
    yield Listing(entries, by_address=True)


def _is_on(site: str, address: str) -> bool:
    return urlsplit(address).netloc.removesuffix(":443") == urlsplit(site).netloc


def _raise(error: FootnoteError) -> NoReturn:
    raise error


@contextmanager
def _understood() -> Iterator[None]:
    """An answer of another shape fails this source, and not the sync of all the others."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise FootnoteError(UNREADABLE) from error


def _pages(api: Api, content: Content) -> Iterator[Item]:
    """With their versions, and without their bodies."""
    if content.type == "space":
        yield from api.each(f"/spaces/{_space_id(api, content.space_key)}/pages", _CURRENT)
        return
    root_id = content.id or _titled_id(api, content)
    if content.type in ("page", "blogpost"):
        yield _published(api.get(f"/{content.type}s/{root_id}"))
    if content.type != "blogpost":
        ids = _ids_below(api, content.type, root_id)
        for start in range(0, len(ids), BATCH):
            yield from api.each("/pages", {"id": ",".join(ids[start : start + BATCH]), **_CURRENT})


def _space_id(api: Api, key: str) -> int:
    # A space whose key was changed has the new one in its addresses, and the first one in the API.
    for query in ({"keys": key}, {}):
        with suppress(UnseenError):
            for space in api.each("/spaces", query):
                if query or key.lower() in (
                    space["key"].lower(),
                    (space.get("currentActiveAlias") or "").lower(),
                ):
                    return int(space["id"])
    raise api.unseen(f"the space {key}")


def _titled_id(api: Api, content: Content) -> str:
    query = {"title": content.title, **_CURRENT}
    if page := next(api.each(f"/spaces/{_space_id(api, content.space_key)}/pages", query), None):
        return str(int(page["id"]))
    raise api.unseen(f'a page called "{content.title}"')


def _ids_below(api: Api, root_type: str, root_id: str) -> list[str]:
    """Of pages, which may lie below folders, whiteboards, databases and links too."""
    types = {root_id: root_type}
    waiting = [root_id]
    while waiting:
        parent = waiting.pop()
        for item in api.each(f"/{types[parent]}s/{parent}/descendants", {"depth": _DEPTH}):
            if (item_id := str(int(item["id"]))) not in types and item["type"].isalpha():
                types[item_id] = item["type"]
                if item["depth"] >= _DEPTH and item["status"] == "current":
                    waiting.append(item_id)
    return [item_id for item_id, kind in types.items() if kind == "page" and item_id != root_id]


def _published(page: Item) -> Item:
    if page["status"] in _DISCARDED:
        raise GoneError("The page is archived or in the trash; restore it in Confluence to have it read.")
    if page["status"] != "current":
        raise FootnoteError("The page is a draft; publish it in Confluence first.")
    return page


def _entry(api: Api, content: Content, page: Item) -> SourceEntry:
    page_id, site, is_post = int(page["id"]), api.account.site, content.type == "blogpost"
    name = document_name(re.sub(r"[/\\]", "-", page["title"]) + ".html")
    # Without the title, so that a page which is renamed is still known by it.
    if space := re.match(r"/spaces/[\w~%:@.-]+", (page.get("_links") or {}).get("webui") or ""):
        url = f"{site}/wiki{space[0]}/{'blog' if is_post else 'pages'}/{page_id}"
    else:
        url = Content("page", str(page_id)).address(site)

    def read() -> tuple[str, bytes]:
        with _understood():
            path = f"/{'blogposts' if is_post else 'pages'}/{page_id}"
            whole = _published(api.get(path, {"body-format": "storage"}))
            storage, changed_at = whole["body"]["storage"]["value"], whole["version"].get("createdAt") or ""
            return name, page_html(whole["title"], storage, changed_at, api.names_of).encode()

    # A live doc changes as it is typed, so its version's time counts as well as its number.
    return SourceEntry(name, url, read, f"{page['version']['number']} {page['version'].get('createdAt')}")
