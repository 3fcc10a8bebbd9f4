"""The Drive API, as the service account sees it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TypeVar

from pydantic import AliasPath, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from core.errors import FootnoteError
from core.settings import Settings
from kb.readers.limits import check_byte_count
from kb.sources.fetching import Fetcher, Response
from kb.sources.google.account import Account, NoAccessError
from kb.sources.google.addresses import EDITORS, Address, Editor, servers
from kb.sources.google.downloads import NAME, NotOfferedError, download
from kb.sources.service_client import RefusedError, ServiceClient

_FIELDS = (
    "id,name,mimeType,version,md5Checksum,size,trashed,resourceKey,shortcutDetails(targetId),"
    "capabilities(canListChildren)"
)
_THROTTLED = {"rateLimitExceeded", "userRateLimitExceeded", "dailyLimitExceeded"}
_TOO_LARGE = "exportSizeLimitExceeded"
_NO_DOWNLOADS = "Its owner has turned off downloads; in its sharing settings, let viewers download it."
_ADVICE = {
    "accessNotConfigured": "The Google Drive API is off in the project of {email}; enable it in the Google"
    " Cloud console, under APIs & Services.",
    "cannotDownloadFile": _NO_DOWNLOADS,
    "cannotExportFile": _NO_DOWNLOADS,
    "cannotDownloadAbusiveFile": "Google has marked it as malware or spam; replace it.",
    "downloadQuotaExceeded": "It has been downloaded too often today; sync again tomorrow.",
}


class _Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


_R = TypeVar("_R", bound=_Reply)


class Item(_Reply):
    id: str
    name: str
    mime_type: str
    version: str | None = None
    checksum: str | None = Field(None, validation_alias="md5Checksum")
    size: int = 0
    trashed: bool = False
    resource_key: str | None = None
    target: str | None = Field(None, validation_alias=AliasPath("shortcutDetails", "targetId"))
    can_list: bool = Field(True, validation_alias=AliasPath("capabilities", "canListChildren"))

    @property
    def is_folder(self) -> bool:
        return self.mime_type == "application/vnd.google-apps.folder"

    @property
    def editor(self) -> Editor | None:
        return next((editor for editor in EDITORS if editor.mime_type == self.mime_type), None)

    @property
    def address(self) -> Address:
        shape = self.editor.shape if self.editor else "folder" if self.is_folder else "file"
        return Address(shape, self.id, self.resource_key)


class FileList(_Reply):
    files: list[Item]
    next_page_token: str | None = None
    incomplete_search: bool = False


class _Exports(_Reply):
    export_links: dict[str, str] = {}


class Drive:
    def __init__(self, settings: Settings) -> None:
        self._account = Account(settings)
        self._servers = servers(settings)
        self._root = f"{self._servers.api}/drive/v3"
        self._key_header: dict[str, str] = {}
        self._client = ServiceClient(
            NAME, Fetcher(self._root, None), self._headers, lambda response: _reason(response) in _THROTTLED
        )
        self.email = self._account.email

    def check(self) -> None:
        with self._about(None):
            self._client.json(f"{self._root}/about", {"fields": "user(emailAddress)"})

    def item(self, address: Address) -> Item:
        with self._about(address):
            return self._get(Item, f"files/{address.id}", {"fields": _FIELDS})

    def pages(self, folder: Item) -> Iterator[FileList]:
        query = {
            "q": f"'{folder.id}' in parents and trashed = false",
            "fields": f"nextPageToken,incompleteSearch,files({_FIELDS})",
            "pageSize": "1000",
            "includeItemsFromAllDrives": "true",
        }
        tokens = set()
        while True:
            with self._about(folder.address):
                page = self._get(FileList, "files", query)
            yield page
            if not (token := page.next_page_token):
                return
            if token in tokens:
                raise FootnoteError(f"{NAME} repeats itself in the list of files; try again later.")
            tokens.add(token)
            query["pageToken"] = token

    def content(self, item: Item) -> bytes:
        with self._about(item.address):
            if item.editor:
                return self._export(item, item.editor.exported_as)
            check_byte_count(item.size)
            query = {"alt": "media", "supportsAllDrives": "true"}
            return self._client.get(f"{self._root}/files/{item.id}", query).body

    def _export(self, item: Item, mime_type: str) -> bytes:
        try:
            return self._client.get(f"{self._root}/files/{item.id}/export", {"mimeType": mime_type}).body
        except RefusedError as error:
            if _reason(error.response) != _TOO_LARGE:
                raise
        # The API exports 10 MB at most. The link behind the editor's own Download has no such limit.
        links = self._get(_Exports, f"files/{item.id}", {"fields": "exportLinks"}).export_links
        with suppress(NotOfferedError):
            return download(self._servers.docs, links.get(mime_type, ""), self._headers).body
        raise FootnoteError("It is too large for Google to export; split it up, or shrink its pictures.")

    def _get(self, kind: type[_R], path: str, query: Mapping[str, str]) -> _R:
        found = self._client.json(f"{self._root}/{path}", {**query, "supportsAllDrives": "true"})
        try:
            return kind.model_validate(found)
        except ValidationError:
            raise FootnoteError(f"{NAME} gave an answer that can't be read; try again later.") from None

    def _headers(self) -> dict[str, str]:
        return self._account.headers() | self._key_header

    @contextmanager
    def _about(self, address: Address | None) -> Iterator[None]:
        """Requests inside carry its resource key, and a refusal names the fix."""
        self._key_header = {}
        if address and address.resource_key:
            self._key_header["X-Goog-Drive-Resource-Keys"] = f"{address.id}/{address.resource_key}"
        try:
            yield
        except RefusedError as error:
            if advice := _ADVICE.get(_reason(error.response)):
                raise NoAccessError(advice.format(email=self.email)) from None
            if address and error.response.status in (403, 404):
                raise NoAccessError(
                    f"It is not shared with Footnote, or no longer exists; in Drive, share it with"
                    f" {self.email} as a viewer."
                ) from None
            raise


def _reason(response: Response) -> str:
    with suppress(ValueError, LookupError, TypeError):
        return str(json.loads(response.body)["error"]["errors"][0]["reason"])
    return ""
