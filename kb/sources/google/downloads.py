"""Downloads from docs.google.com: what is shared by public link, and exports too large for the API."""

from collections.abc import Callable, Mapping
from email.utils import collapse_rfc2231_value
from urllib.parse import urlencode, urljoin, urlsplit

from core.errors import FootnoteError
from kb.sources.fetching import Fetcher, Response
from kb.sources.google.addresses import EDITORS, Address
from kb.sources.listing import GoneError
from kb.sources.service_client import RefusedError, ServiceClient

NAME = "Google Drive"
_REDIRECTS = 5
_CONTENT_HOSTS = (".googleusercontent.com", ".usercontent.google.com", ".drive.google.com")


class NotOfferedError(FootnoteError):
    """Google showed a page, such as its sign-in, in the file's place."""


def public_file(docs: str, address: Address) -> tuple[Address, str, bytes]:
    """Its address as it has turned out to be, its name and its content. No credentials are sent."""
    key = {"resourcekey": address.resource_key} if address.resource_key else {}
    urls = {
        editor.shape: f"{docs}/{editor.shape}/d/{address.id}/export?"
        + urlencode({"format": editor.extension, **key})
        for editor in EDITORS
    } | {"file": f"{docs}/uc?" + urlencode({"export": "download", "id": address.id, **key})}
    for shape, url in urls.items():
        if address.shape in (shape, "unknown"):
            try:
                response = download(docs, url)
            except NotOfferedError:
                continue
            return Address(shape, address.id, address.resource_key), _filename(response), response.body
    raise NotOfferedError("Google does not give it out without a sign-in.")


def download(docs: str, url: str, headers: Callable[[], Mapping[str, str]] = dict) -> Response:
    """Only the first request has the `headers`: the address that it is sent on to is signed."""
    for _ in range(_REDIRECTS):
        if not _is_googles(docs, url):
            break
        try:
            response = ServiceClient(NAME, Fetcher(docs, None), headers).get(url)
        except RefusedError as error:
            if error.response.status == 410:
                raise GoneError("It was deleted from Google Drive.") from None
            if not error.response.redirect:
                break
            url, headers = urljoin(url, error.response.redirect), dict
        else:
            if response.headers.get_content_disposition() == "attachment":
                return response
            break
    raise NotOfferedError("Google showed a page in the file's place.")


def _is_googles(docs: str, url: str) -> bool:
    """The sign-in's host is not among these."""
    parts = urlsplit(url)
    is_content = parts.scheme == "https" and f".{parts.netloc}".endswith(_CONTENT_HOSTS)
    return is_content or url.startswith(f"{docs}/")


def _filename(response: Response) -> str:
    names = [
        value for name, value in response.headers.get_params([], "Content-Disposition") if name == "filename"
    ]
    # An export is named twice, and only the encoded name has its spaces and accents.
    if encoded := [name for name in names if isinstance(name, tuple)]:
        return collapse_rfc2231_value(encoded[0])
    return names[0].encode("latin-1", "replace").decode(errors="replace") if names else "untitled"
