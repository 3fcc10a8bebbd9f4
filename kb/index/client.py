"""The connection to a Qdrant server, and its failures as sentences."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from qdrant_client import QdrantClient
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from core.errors import FootnoteError, UnavailableError
from core.language.text import one_line
from core.settings import QdrantSettings

# A question waits this long before the embedded index takes over.
READ_SECONDS = 5
# A write is answered only once it is searchable.
WRITE_SECONDS = 30
DETAIL_CHARS = 200
# The first that can count IDF within one knowledge base. Older ones ignore the request in silence.
OLDEST_VERSION = (1, 19)

_NOT_QDRANT = "What answers at QDRANT_URL is not Qdrant's HTTP API, which is usually on port 6333."


class ServerError(UnavailableError):
    """Qdrant's failure, as opposed to the database's."""


def connect(settings: QdrantSettings) -> QdrantClient:
    """Sends nothing yet."""
    key = settings.api_key
    if key and not (key.isascii() and key.isprintable()):
        raise FootnoteError("QDRANT_API_KEY holds a character that no key has; copy it again.")
    assert settings.url
    # The address in the browser's bar is the dashboard's.
    url = re.sub(r"/dashboard/?(#.*)?$", "", settings.url)
    with suppress(ValueError):
        if re.match(r"https?://[^/:]", url):
            return QdrantClient(
                url=url,
                port=443 if url.startswith("https:") else 6333,
                # As `api_key`, it would print a warning on a private network's plain HTTP.
                headers={"api-key": key} if key else None,
                timeout=READ_SECONDS,
                check_compatibility=False,
                # Only finished vectors are sent, so the client need not comb them for texts to embed.
                cloud_inference=True,
            )
    raise FootnoteError("QDRANT_URL must look like http://host:6333.")


def version_problem(version: str) -> str | None:
    numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if not numbers or numbers >= OLDEST_VERSION:
        return None
    return (
        f"Qdrant {version} weighs keywords by all knowledge bases together, which makes searches worse;"
        f" upgrade the server at QDRANT_URL to {OLDEST_VERSION[0]}.{OLDEST_VERSION[1]} or later."
    )


@contextmanager
def explained(settings: QdrantSettings) -> Iterator[None]:
    try:
        yield
    except UnexpectedResponse as error:
        raise _refusal(error, settings) from None
    except ResponseHandlingException as error:
        if isinstance(error.source, ValueError):
            raise ServerError(_NOT_QDRANT) from None
        cause = _shown(str(error.source) or type(error.source).__name__, settings)
        raise ServerError(f"Qdrant did not answer ({cause}); check QDRANT_URL and the server.") from None
    except AssertionError:  # The client's way to say that the JSON holds no result.
        raise ServerError(_NOT_QDRANT) from None
    except QdrantException:
        raise ServerError("The server at QDRANT_URL is limiting requests; raise its rate limit.") from None


def _refusal(error: UnexpectedResponse, settings: QdrantSettings) -> ServerError:
    status = error.status_code or 0
    if status in (401, 403):
        return ServerError(
            "Qdrant refused QDRANT_API_KEY; set it to a key that may create collections and write."
            if settings.api_key
            else "Qdrant asks for a key; set QDRANT_API_KEY."
        )
    try:
        detail = f"{status}: {_shown(error.structured()['status']['error'], settings)}"
    except (ValueError, LookupError, TypeError):
        if status < 500 and status != 429:
            return ServerError(_NOT_QDRANT)
        detail = str(status)
    return ServerError(
        f"Qdrant answered with an error ({detail}); check the server at QDRANT_URL.",
        is_rejection=status in (400, 404, 422),
    )


def _shown(detail: str, settings: QdrantSettings) -> str:
    if settings.api_key:
        detail = detail.replace(settings.api_key, "…")
    return one_line(detail)[:DETAIL_CHARS].rstrip(".")
