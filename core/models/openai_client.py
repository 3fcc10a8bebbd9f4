"""The OpenAI SDK's client, and its failures as sentences."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

import openai

from core.errors import FootnoteError, UnavailableError
from core.language.text import clean, one_line, shorten
from core.settings import OpenAISettings

log = logging.getLogger(__name__)

RETRIES = 1
MESSAGE_CHARS = 300
# Local servers need no key, but the SDK insists on one.
_NO_KEY = "none"
_BAD_REQUEST = (400, 413, 422)
# A proxy may repeat its own key to the server behind it, or an address with a password.
_SECRETS = re.compile(r"\bsk-[\w*.-]{6,}|(?<=Bearer )\S+|(?<=://)[^/\s@]+(?=@)")


def make_client(settings: OpenAISettings, timeout_seconds: float) -> openai.OpenAI:
    if not (settings.api_key or settings.base_url):
        raise FootnoteError("A model named openai:… needs OPENAI_API_KEY or OPENAI_BASE_URL.")
    return openai.OpenAI(
        api_key=settings.api_key or _NO_KEY,
        base_url=settings.base_url or "https://api.openai.com/v1",
        timeout=timeout_seconds,
        max_retries=RETRIES,
    )


@contextmanager
def explained(client: openai.OpenAI, role: str, model: str, variable: str) -> Iterator[None]:
    """Wraps a call and the reading of its result. `variable` is the setting that names the model."""
    try:
        yield
    except openai.APIError as error:
        sentence, detail = _sentence(error, role, model, variable), detail_of(error, client)
        log.warning("A call to the %s server failed: %s", role, detail)
        is_rejection = isinstance(error, openai.APIStatusError) and error.status_code in _BAD_REQUEST
        failure = UnavailableError(sentence, is_rejection=is_rejection)
        # For `footnote doctor`. It may name the operator's hosts, so it is not in the sentence for the chat.
        failure.add_note(detail)
        raise failure from error
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise UnavailableError(f"The {role} server's reply makes no sense; check OPENAI_BASE_URL.") from error


def message_of(error: openai.APIError) -> str:
    """The server's words, or the connection's."""
    said = error.body.get("message") if isinstance(error.body, dict) else None
    return str(said or error.body or (error.__cause__ and str(error.__cause__)) or error.message)


def detail_of(error: openai.APIError, client: openai.OpenAI) -> str:
    """The same on one short line, without secrets."""
    text = message_of(error)
    if client.api_key != _NO_KEY:
        text = text.replace(client.api_key, "[hidden]")
    return shorten(one_line(clean(_SECRETS.sub("[hidden]", text))), MESSAGE_CHARS)


def _sentence(error: openai.APIError, role: str, model: str, variable: str) -> str:
    if isinstance(error, openai.APITimeoutError) and role == "chat":
        return "The chat server did not answer in time; check OPENAI_BASE_URL or raise FOOTNOTE_CHAT_SECONDS."
    if not isinstance(error, openai.APIStatusError):
        return f"The {role} server did not answer; check OPENAI_BASE_URL."
    if error.code == "insufficient_quota":
        return f"The {role} account is out of credit; check its billing."
    return {
        401: f"The {role} server refused the key; check OPENAI_API_KEY.",
        404: f"The {role} server has no model {model}; check {variable} and OPENAI_BASE_URL.",
        429: f"The {role} server is limiting the rate of requests; try again in a minute.",
    }.get(error.status_code, f"The {role} server answered {error.status_code}.")
