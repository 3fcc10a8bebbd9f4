"""Downloading one page, with the parts that Notion leaves out of a long one."""

import re
from collections import deque
from dataclasses import dataclass

from core.errors import FootnoteError
from kb.readers.limits import MAX_FILE_BYTES, MEGABYTE
from kb.sources.notion.addresses import address_of, ids_in, plain_id
from kb.sources.notion.api import Api, Json
from kb.sources.notion.dialect import Context, to_html
from kb.sources.notion.tree import Key, Tree, parent_of

_UNKNOWN = re.compile(r"^(\t*)(<unknown\b[^<>\n]*>)", re.MULTILINE)
_SYNCED = re.compile(r'<meta name="synced" content="([0-9a-f]{32}) ([^"]*)">')


@dataclass(frozen=True, slots=True)
class Body:
    html: str
    warnings: list[str]


def has_stale_synced_block(html: str, tree: Tree) -> bool:
    """An edit to a synced block changes the time of the original's page alone."""
    return any(_edited(("page", page_id), tree) != time for page_id, time in _SYNCED.findall(html))


def download(page_id: str, api: Api, tree: Tree) -> Body:
    warnings: list[str] = []
    originals: dict[str, str] = {}

    def name_of(kind: str, item_id: str) -> str | None:
        return (
            (tree.item((kind, item_id)) or {}).get("name") if kind == "user" else tree.title((kind, item_id))
        )

    def may_show_synced(address: str) -> bool:
        page = _page_of(address, tree)
        if page and (edited := _edited(page, tree)):
            originals[page[1]] = edited
            return True
        warnings.append("A synced block was left out, since its original is outside this source.")
        return False

    html = to_html(_markdown(page_id, api, tree, warnings), Context(name_of, may_show_synced))
    notes = "".join(f'\n<meta name="synced" content="{each} {time}">' for each, time in originals.items())
    return Body(html + notes, list(dict.fromkeys(warnings)))


def _edited(page: Key, tree: Tree) -> str | None:
    return (tree.item(page) or {}).get("last_edited_time") if tree.is_inside(page) else None


def _page_of(address: str, tree: Tree) -> Key | None:
    """A block's address has its page's id before its own, or has only its own."""
    ids = ids_in(address)
    if len(ids) != 1:
        return ("page", ids[0]) if ids else None
    key: Key | None = ("block", ids[0])
    while key and key[0] == "block" and tree.is_inside(key):
        key = parent_of(tree.item(key) or {})
    return key if key and key[0] == "page" else None


def _markdown(page_id: str, api: Api, tree: Tree, warnings: list[str]) -> str:
    first = api.get("page", page_id, "/markdown")
    if first is None or "markdown" not in first:
        raise FootnoteError("Notion lists the page but doesn't give its text; sync again later.")
    text, seen = str(first["markdown"]), {page_id}
    answers = deque([first])
    while answers:
        answer = answers.popleft()
        wanted = [plain_id(each) for each in answer.get("unknown_block_ids") or ()]
        if answer.get("truncated"):
            wanted += [each for _, tag in _UNKNOWN.findall(answer["markdown"]) for each in ids_in(tag)[-1:]]
            if not wanted:
                warnings.append("Notion gives only the start of this page; split it up.")
        parts = {}
        for block_id in dict.fromkeys(wanted):
            if block_id not in seen and (part := _part(block_id, api, tree)):
                parts[block_id] = part["markdown"]
                answers.append(part)
            seen.add(block_id)
        text = _filled(text, parts) if parts else text
        if len(text) > MAX_FILE_BYTES:
            raise FootnoteError(f"It is larger than {MAX_FILE_BYTES // MEGABYTE} MB; split it up.")
    return text


def _part(block_id: str, api: Api, tree: Tree) -> Json | None:
    """None for a block that is closed to the integration, or belongs to a page elsewhere."""
    if not tree.is_inside(("block", block_id)):
        return None
    kind = (tree.item(("block", block_id)) or {}).get("type", "")
    if kind in ("child_page", "child_database"):  # a document of its own
        return {"markdown": f'<{kind.removeprefix("child_")} url="{address_of(block_id)}"/>'}
    return None if kind == "link_to_page" else api.get("page", block_id, "/markdown")


def _filled(text: str, parts: dict[str, str]) -> str:
    left = dict(parts)

    def part_for(tag: re.Match[str]) -> str:
        part = left.pop(next(reversed(ids_in(tag[2])), ""), None)
        return tag[0] if part is None else "\n".join(tag[1] + line for line in part.split("\n"))

    return "\n".join([_UNKNOWN.sub(part_for, text), *left.values()])
