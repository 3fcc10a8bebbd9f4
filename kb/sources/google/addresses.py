"""Drive's addresses, in the shapes that people paste and in the one that is stored."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from core.errors import FootnoteError
from core.settings import Settings
from kb.sources.locations import scheme_of, web_address

_OFFICE = "application/vnd.openxmlformats-officedocument"
_HOSTS = ("docs.google.com", "drive.google.com", "drive.usercontent.google.com")
_ID = r"[\w-]{10,200}"
# Which of a browser's accounts, or which organisation's, had it open.
_ACCOUNT = re.compile(r"^/a/[^/]+(?=/)|/u/\d+(?=/)")
_IN_PATH = re.compile(
    rf"/(?P<shape>document|spreadsheets|presentation|file)/d/(?P<id>{_ID})(?:/.*)?"
    rf"|/(?:corp/)?drive(?:/mobile)?/(?:folders|shared-drives)(?:/{_ID})*/(?P<folder>{_ID})/?",
    re.ASCII,
)
_IN_QUERY = {
    "/open": "unknown",
    "/uc": "file",
    "/download": "file",
    "/folderview": "folder",
    "/embeddedfolderview": "folder",
    "/spreadsheet/ccc": "spreadsheets",
}
# "Publish to the web" makes an ordinary page, which may show less than the file holds.
_PUBLISHED = re.compile(r"/d/e/|/d/[^/]+/pub(?:html)?/?$|^/forms/")


@dataclass(frozen=True, slots=True)
class Editor:
    """Docs, Sheets or Slides. Their Office formats say what is struck out or hidden; text and CSV don't."""

    shape: str
    mime_type: str
    extension: str
    exported_as: str


EDITORS = tuple(
    Editor(shape, f"application/vnd.google-apps.{kind}", extension, f"{_OFFICE}.{office}")
    for shape, kind, extension, office in (
        ("document", "document", "docx", "wordprocessingml.document"),
        ("spreadsheets", "spreadsheet", "xlsx", "spreadsheetml.sheet"),
        ("presentation", "presentation", "pptx", "presentationml.presentation"),
    )
)


@dataclass(frozen=True, slots=True)
class Address:
    shape: str  # an editor's, "file", "folder" or "unknown"
    id: str
    resource_key: str | None = None  # older items that are shared by link open only with it

    @property
    def url(self) -> str:
        url = {
            "file": f"https://drive.google.com/file/d/{self.id}",
            "folder": f"https://drive.google.com/drive/folders/{self.id}",
            "unknown": f"https://drive.google.com/open?id={self.id}",
        }.get(self.shape, f"https://docs.google.com/{self.shape}/d/{self.id}")
        if not self.resource_key:
            return url
        return f"{url}{'&' if '?' in url else '?'}resourcekey={self.resource_key}"


@dataclass(frozen=True, slots=True)
class Servers:
    api: str
    token: str
    docs: str


def servers(settings: Settings) -> Servers:
    def url(name: str, default: str) -> str:
        return (settings.sources.variables.get(f"FOOTNOTE_GOOGLE_{name}_URL", "").strip() or default).rstrip(
            "/"
        )

    return Servers(
        url("API", "https://www.googleapis.com"),
        url("TOKEN", "https://oauth2.googleapis.com/token"),
        url("DOCS", "https://docs.google.com"),
    )


def address_in(text: str) -> Address | None:
    """None if it is not Drive's."""
    if scheme_of(text) not in ("http", "https"):
        return None
    parts = urlsplit(web_address(text))
    query = dict(parse_qsl(parts.query.replace("&amp;", "&")))
    if parts.hostname in ("www.google.com", "google.com") and parts.path == "/url":
        return address_in(query.get("q") or query.get("url", ""))  # as copied out of a Doc or Gmail
    path = _ACCOUNT.sub("", parts.path)
    if parts.hostname not in _HOSTS or _PUBLISHED.search(path):
        return None
    key = query.get("resourcekey", "")
    key = key if re.fullmatch(r"[\w-]+", key, re.ASCII) else ""
    if found := _IN_PATH.fullmatch(path):
        return Address(found["shape"] or "folder", found["id"] or found["folder"], key or None)
    named = query.get("id") or query.get("key", "")
    if path in _IN_QUERY and re.fullmatch(_ID, named, re.ASCII):
        return Address(_IN_QUERY[path], named, key or None)
    raise FootnoteError(
        "That Google address is not of one folder, file, Doc, Sheet or Slides; in Drive, choose Share and"
        " then Copy link."
    )
