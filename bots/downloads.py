"""Fetching an attachment from a platform's file host, and from nowhere else."""

from collections.abc import Collection, Mapping
from urllib.parse import urljoin, urlsplit

from core.errors import FootnoteError, UnavailableError, UnreadableFileError
from core.jobs import Attachment
from kb.readers.limits import MAX_FILE_BYTES, check_byte_count
from kb.sources.fetching import Fetcher, Response, TooLargeError

# Enough for the largest file on a slow line.
DOWNLOAD_SECONDS = 900
MOST_REDIRECTS = 3


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def fetch(attachment: Attachment, origins: Collection[str], headers: Mapping[str, str]) -> Response:
    """A refusal comes back for the platform to explain, and so does a redirect that leaves `origins`."""
    check_byte_count(attachment.size or 0)
    if not attachment.url or origin(attachment.url) not in origins:
        raise UnreadableFileError(
            "It is a link to a file kept elsewhere; download it and attach the file itself."
        )
    url = attachment.url
    for _ in range(1 + MOST_REDIRECTS):
        response = _get(url, headers)
        if not response.redirect or origin(url := urljoin(url, response.redirect)) not in origins:
            break
    return response


def _get(url: str, headers: Mapping[str, str]) -> Response:
    try:
        response = Fetcher(url, None, DOWNLOAD_SECONDS).get(url, MAX_FILE_BYTES, {"Accept": "*/*", **headers})
    except TooLargeError as error:
        raise UnreadableFileError(str(error)) from error
    except FootnoteError as error:
        raise UnavailableError(f"The file was not downloaded. {error}") from error
    if response.status >= 500 or response.status == 429:
        raise UnavailableError(f"The file host answered {response.status}.")
    return response
