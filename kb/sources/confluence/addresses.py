"""What an address on a Confluence site points at, in each of the shapes that people paste."""

import re
from base64 import b64decode
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, quote_plus, unquote, unquote_plus, urlsplit

_ID = "[0-9]{1,19}"
_PAGE = re.compile(rf"/spaces/[^/]+/(?:pages/(?:edit(?:-v2)?/)?|history/)({_ID})(?:/.*)?")
_POST = re.compile(rf"/spaces/([^/]+)/blog/(?:\d{{4}}/\d\d/\d\d/|edit-v2/)?({_ID})(?:/[^/]*)?")
_HOLDER = re.compile(rf"/spaces/([^/]+)/(folder|whiteboard|database|embed)/({_ID})(?:/.*)?")
_SPACE = re.compile(r"/(?:spaces|display)/([^/]+)(?:/overview|/pages)?")
_TITLED = re.compile(r"/display/([^/]+)/([^/]+)")
_SHORT = re.compile(r"/x/([A-Za-z0-9_-]{1,11})")


@dataclass(frozen=True, slots=True)
class Content:
    type: str  # "space", or a type of content as the API names it, such as "page" or "folder"
    id: str = ""
    space_key: str = ""
    title: str = ""  # of a page whose address has no id

    def address(self, site: str) -> str:
        """One for all the shapes, so that a page is not followed twice."""
        key = quote(self.space_key, safe=":@")
        if self.type == "space":
            return f"{site}/wiki/spaces/{key}"
        if self.title:
            return f"{site}/wiki/display/{key}/{quote_plus(self.title)}"
        if self.type == "page":
            return f"{site}/wiki/pages/viewpage.action?pageId={self.id}"
        return f"{site}/wiki/spaces/{key}/{self.type.removesuffix('post')}/{self.id}"


def content_at(address: str) -> Content | None:
    """None for anything else on the site, such as an attachment or a Jira issue."""
    parts = urlsplit(address)
    path = parts.path.removeprefix("/wiki").rstrip("/")
    if re.fullmatch(r"/(?:pages|spaces)/\w+\.action", path):
        return _from_query(dict(parse_qsl(parts.query)))
    if match := _PAGE.fullmatch(path):
        return Content("page", match[1])
    if match := _POST.fullmatch(path):
        return Content("blogpost", match[2], unquote(match[1]))
    if match := _HOLDER.fullmatch(path):
        return Content(match[2], match[3], unquote(match[1]))
    if match := _SPACE.fullmatch(path):
        return Content("space", space_key=unquote(match[1]))
    if match := _TITLED.fullmatch(path):
        return Content("page", space_key=unquote(match[1]), title=unquote_plus(match[2]))
    if match := _SHORT.fullmatch(path):
        return Content("page", _id_in(match[1]))
    return None


def _from_query(query: dict[str, str]) -> Content | None:
    if re.fullmatch(_ID, page_id := query.get("pageId") or query.get("draftId", "")):
        return Content("page", page_id)
    if code := query.get("urlIdentifier"):
        return Content("page", _id_in(code)) if _SHORT.fullmatch(f"/x/{code}") else None
    if page_id or not (key := query.get("spaceKey") or query.get("key")):
        return None
    title = query.get("title", "")
    return Content("page" if title else "space", space_key=key, title=title)


def _id_in(code: str) -> str:
    """A short link is the id's bytes, lowest first, in base 64 and without the zeros at its end."""
    return str(int.from_bytes(b64decode(code.ljust(12, "A"), altchars=b"_-"), "little"))
