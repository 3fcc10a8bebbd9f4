"""Where Notion's items lie, and so whether they are under a source's root."""

from dataclasses import dataclass
from typing import Literal

from kb.sources.notion.addresses import plain_id
from kb.sources.notion.api import Api, Json
from kb.sources.notion.properties import title_of

Key = tuple[str, str]  # an item's kind and id


@dataclass(frozen=True, slots=True)
class Position:
    state: Literal["inside", "outside", "trash", "unseen"]
    titles: tuple[str, ...] = ()  # from the root's to its own


def key_of(item: Json) -> Key:
    return item["object"], plain_id(item["id"])


def parent_of(item: Json) -> Key | None:
    parent = item.get("parent") or {}
    kind = parent.get("type", "").removesuffix("_id")
    is_item = kind in ("page", "block", "database", "data_source")
    return (kind, plain_id(parent[f"{kind}_id"])) if is_item else None


class Tree:
    """Each item is asked for once in a sync. What a search says of it may be out of date, and isn't used."""

    def __init__(self, api: Api, root_id: str) -> None:
        self._api = api
        self._root_id = root_id
        self._items: dict[Key, Json | None] = {}

    def item(self, key: Key) -> Json | None:
        if key not in self._items:
            self._items[key] = self._api.get(*key)
        return self._items[key]

    def note(self, item: Json) -> Key:
        self._items[key_of(item)] = item
        return key_of(item)

    def identify(self, item_id: str) -> Key:
        """An address doesn't say whether it is a page's or a database's."""
        keys = [("page", item_id), ("database", item_id)]
        noted = next((key for key in keys if self._items.get(key)), None)
        return noted or next((key for key in keys if self.item(key)), keys[0])

    def position(self, key: Key) -> Position:
        titles: list[str] = []
        passed: set[Key] = set()
        step: Key | None = key
        while step and step not in passed:
            passed.add(step)
            if (item := self.item(step)) is None:
                return Position("unseen")
            if item.get("in_trash") or item.get("archived"):
                return Position("trash")
            if step[0] in ("page", "database"):
                titles.append(title_of(item))
            if step[1] == self._root_id:
                return Position("inside", tuple(reversed(titles)))
            step = parent_of(item)
        return Position("outside")

    def is_inside(self, key: Key) -> bool:
        return self.position(key).state == "inside"

    def title(self, key: Key) -> str | None:
        """Only of what is under the root."""
        return next(reversed(self.position(key).titles), None)
