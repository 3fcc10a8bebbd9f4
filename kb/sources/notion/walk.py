"""Finding the pages under a root.

Notion can't list a tree, and its search lags. So pages are found in their parents' text: in the stored
copy of a parent that is known, and in the download of one that is new or changed. The listing therefore
grows while it is read.
"""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NoReturn

from core import clock
from core.errors import FootnoteError
from kb.files import document_name
from kb.sources.listing import GoneError, Listing, MissingError, SourceEntry
from kb.sources.notion.addresses import address_of
from kb.sources.notion.api import CONNECTING, Api, Json
from kb.sources.notion.dialect import children_in, page_html
from kb.sources.notion.pages import download, has_stale_synced_block
from kb.sources.notion.properties import labelled_values, title_of, unstruck
from kb.sources.notion.tree import Key, Tree, key_of, parent_of

# An edit's time is rounded down to the minute, so a second edit in that minute would go unnoticed.
# The other minute allows for a clock that is fast.
SETTLING = timedelta(minutes=2)
RECENT_ITEMS = 1000
TITLE_CHARS = 80

_ABSENCES = {
    "trash": (GoneError, "It is in Notion's trash."),
    "outside": (GoneError, "It was moved out of the page that is followed."),
    "unseen": (
        MissingError,
        f"It was deleted, moved away or closed to the integration; if not, {CONNECTING}.",
    ),
}


@dataclass(frozen=True, slots=True)
class Copy:
    """A page as it is stored here."""

    name: str
    html: str


class Walk:
    def __init__(self, api: Api, root_id: str, copies: Mapping[str, Copy]) -> None:
        self._api = api
        self._root_id = root_id
        self._copies = copies
        self._tree = Tree(api, root_id)
        self._started = clock.now()
        self._visited: set[Key] = set()
        self._inside: set[Key] = set()
        self._holders = {copy.name: item_id for item_id, copy in copies.items()}
        # Whatever is known stays, until Notion has said where it is now.
        self._listing = Listing(by_address=True, unread_urls=set(map(address_of, copies)))

    def listing(self) -> Listing:
        root = self._tree.identify(self._root_id)
        if self._tree.item(root) is None:
            raise FootnoteError(
                f"Notion doesn't show that page to the integration; {CONNECTING}. For a linked view, add the"
                " original database. A page of another workspace has to be exported, and added as a zip."
            )
        if not self._copies and not self._tree.is_inside(root):
            raise FootnoteError("That page is in Notion's trash; restore it first.")
        self._visit([root, *(key for copy in self._copies.values() for key in children_in(copy.html))])
        for item_id in self._copies:
            self._visit_known(item_id)
        self._visit_recent()
        if root[0] == "database" and self._inside == {root}:
            self._listing.warnings.append("It may be a linked view; add the original database instead.")
        return self._listing

    def _visit_known(self, item_id: str) -> None:
        try:
            self._visit([self._tree.identify(item_id)])
        except FootnoteError as error:
            self._listing.failures.append(str(error))

    def _visit_recent(self) -> None:
        """For a page that appears without an edit to its parent, as one does that is opened up again."""
        try:
            found = [(item, parent_of(item)) for item in self._api.recent(RECENT_ITEMS)]
        except FootnoteError as error:
            self._listing.failures.append(str(error))
            return
        self._visit(key_of(item) for item, parent in found if parent in self._inside)

    def _visit(self, keys: Iterable[Key]) -> None:
        waiting, found = deque(keys), []
        while waiting:
            if (key := waiting.popleft()) in self._visited:
                continue
            self._visited.add(key)
            try:
                if self._tree.is_inside(key):
                    self._inside.add(key)
                found.append(key)
                for inner in self._contents(key):
                    waiting.append(inner)
            except FootnoteError as error:
                is_query = key[0] == "data_source" and key in self._inside
                self._listing.failures.append(f"{self._tree.title(key)}: {error}" if is_query else str(error))
        # Only now, when the rows that they relate to need no request of their own.
        for key in found:
            try:
                if key[0] in ("page", "database"):
                    self._list(key)
            except FootnoteError as error:
                self._listing.failures.append(str(error))

    def _contents(self, key: Key) -> Iterator[Key]:
        if key not in self._inside:
            return
        if key[0] == "database":
            for source in (self._tree.item(key) or {}).get("data_sources", ()):
                yield key_of({"object": "data_source", **source})
        elif key[0] == "data_source":
            for row in self._api.rows(key[1]):
                # A wiki lists its databases among its rows.
                yield self._tree.note(row) if row["object"] == "page" and "parent" in row else key_of(row)

    def _list(self, key: Key) -> None:
        position, item, url = self._tree.position(key), self._tree.item(key) or {}, address_of(key[1])
        if position.state != "inside":
            if url in self._listing.unread_urls:
                kind, sentence = _ABSENCES[position.state]
                self._listing.entries.append(
                    SourceEntry(self._copies[key[1]].name, url, _raising(kind(sentence)))
                )
        elif key[0] == "page":
            self._listing.entries.append(self._page(key[1], item, self._name(key[1], position.titles)))
        elif description := unstruck(item.get("description") or ()).strip():
            name, html = self._name(key[1], position.titles), page_html(title_of(item), [description], "")
            self._listing.entries.append(SourceEntry(name, url, lambda: (name, _encoded(html)), html))
        self._listing.unread_urls.discard(url)

    def _page(self, page_id: str, page: Json, name: str) -> SourceEntry:
        tree, parent = self._tree, parent_of(page)
        is_row = parent and parent[0] == "data_source"
        columns = (tree.item(parent) or {}).get("properties", {}) if parent and is_row else {}
        values = labelled_values(
            page, columns, lambda other: tree.title(key_of({"object": "page", "id": other}))
        )

        def read() -> tuple[str, bytes]:
            body = download(page_id, self._api, tree)
            self._listing.warnings += [f"{name}: {warning}" for warning in body.warnings]
            self._visit(children_in(body.html))
            return name, _encoded(page_html(title_of(page), values, body.html))

        edited, copy = page.get("last_edited_time"), self._copies.get(page_id)
        is_settled = edited and datetime.fromisoformat(edited) + SETTLING <= self._started
        is_stale = copy and has_stale_synced_block(copy.html, tree)
        # A formula or a rollup changes without an edit.
        version = json.dumps([edited, title_of(page), values]) if is_settled and not is_stale else None
        return SourceEntry(name, address_of(page_id), read, version)

    def _name(self, item_id: str, titles: Iterable[str]) -> str:
        """Of pages with one title and parent, the first keeps the plain name, whichever come later."""
        stem = "/".join(title.replace("/", "-")[:TITLE_CHARS].strip(". ") or "Untitled" for title in titles)
        names = [document_name(f"{stem}{mark}.html") for mark in ("", f" [{item_id[-6:]}]", f" [{item_id}]")]
        name = min(names, key=lambda each: (self._holders.get(each) != item_id, each in self._holders))
        self._holders[name] = item_id
        return name


def _encoded(html: str) -> bytes:
    return f'<!doctype html>\n<meta charset="utf-8">\n{html}\n'.encode(errors="replace")


def _raising(error: FootnoteError) -> Callable[[], NoReturn]:
    def read() -> NoReturn:
        raise error

    return read
