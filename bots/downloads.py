"""Fetching an attachment from a platform's file host, and from nowhere else."""

from collections.abc import Collection, Mapping
from urllib.parse import urlsplit

from core.errors import FootnoteError, UnavailableError, UnreadableFileError
from core.jobs import Attachment
from kb.readers.limits import MAX_FILE_BYTES, check_byte_count
from kb.sources.fetching import Fetcher, Response, TooLargeError

# Enough for the largest file on a slow line.
DOWNLOAD_SECONDS = 900


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def fetch(attachment: Attachment, origins: Collection[str], headers: Mapping[str, str]) -> Response:
    """Refusals and redirects come back with their status, for the platform to explain.

    A redirect is not followed, because it would carry the token to a host that nobody has checked.
    """
    check_byte_count(attachment.size or 0)
    if not attachment.url or origin(attachment.url) not in origins:
        raise UnreadableFileError(
            "It is a link to a file kept elsewhere; download it and attach the file itself."
        )
    fetcher = Fetcher(attachment.url, None, DOWNLOAD_SECONDS)
    try:
        response = fetcher.get(attachment.url, MAX_FILE_BYTES, {"Accept": "*/*", **headers})
    except TooLargeError as error:
        raise UnreadableFileError(str(error)) from error
    except FootnoteError as error:
        raise UnavailableError(f"The file was not downloaded. {error}") from error
    if response.status >= 500 or response.status == 429:
        raise UnavailableError(f"The file host answered {response.status}.")
    return response
