"""Fetching an attachment from a platform's file host, and from nowhere else."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from core.errors import UnavailableError, UnreadableFileError
from core.jobs import Attachment
from kb.readers.limits import MAX_FILE_BYTES, check_byte_count

TIMEOUT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Download:
    status: int
    content_type: str = ""
    content: bytes = b""


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the token to a host that nobody has checked."""

    def redirect_request(self, *_arguments: Any) -> None:
        return None


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def fetch(attachment: Attachment, origins: Collection[str], headers: Mapping[str, str]) -> Download:
    """Refusals and redirects come back with their status, for the platform to explain."""
    check_byte_count(attachment.size or 0)
    if not attachment.url or origin(attachment.url) not in origins:
        raise UnreadableFileError(
            "It is a link to a file kept elsewhere; download it and attach the file itself."
        )
    request = Request(attachment.url, headers={"User-Agent": "Footnote", **headers})
    try:
        with build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS) as response:
            content = response.read(MAX_FILE_BYTES + 1)
            check_byte_count(len(content))
            if response.length:
                raise UnavailableError("The file's download was cut short.")
            return Download(response.status, response.headers.get_content_type(), content)
    except HTTPError as error:
        error.close()
        if error.code >= 500 or error.code == 429:
            raise UnavailableError(f"The file host answered {error.code}.") from error
        return Download(error.code)
    except (OSError, HTTPException) as error:
        raise UnavailableError(f"The file host can't be reached ({error}).") from error
