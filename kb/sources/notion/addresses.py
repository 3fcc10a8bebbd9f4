"""Notion's addresses. All that counts in one is an id, which is kept as 32 hexadecimal digits."""

import re
from urllib.parse import parse_qs, urlsplit

from core.errors import FootnoteError

_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}(?![0-9a-f])")
_ADDRESS = re.compile(
    r"(?:(?:https?|notion)://)?(?P<host>(?:[\w-]+\.)*notion\.(?:so|site|com))(?P<rest>[/?#]\S*)?"
)


def plain_id(text: str) -> str:
    return text.replace("-", "").lower()


def ids_in(text: str) -> list[str]:
    return [plain_id(found) for found in _ID.findall(text.lower())]


def address_of(item_id: str) -> str:
    """Without the title, so that it outlasts a new name or place."""
    return f"https://www.notion.so/{item_id}"


def pasted_id(text: str) -> str | None:
    """None if it is no address of a workspace's page."""
    match = _ADDRESS.fullmatch(text.strip().lower())
    if not match:
        return None
    host, rest = match["host"], match["rest"] or ""
    parts = urlsplit(f"//{host}{rest}")
    # A row that is open beside its database is in `p`. The id in `v` is a view's, and a fragment a block's.
    opened = parse_qs(parts.query).get("p", [""])[0]
    if found := ids_in(opened) or ids_in(parts.path.rstrip("/").rpartition("/")[2]):
        return found[-1]
    if (host.endswith(".com") and not host.startswith("app.")) or parts.path.startswith(("/help", "/blog")):
        return None  # Notion's own site
    raise FootnoteError(
        "That Notion address has no page id in it. Open the page in Notion itself, and choose Share, then"
        " Copy link; or export it (•••, Export, Markdown & CSV) and add the zip."
    )
