"""The OpenAI SDK's client, and its failures as sentences."""

from collections.abc import Iterator
from contextlib import contextmanager

import openai

from core.errors import FootnoteError, UnavailableError
from core.settings import OpenAISettings

RETRIES = 1
_BAD_REQUEST = (400, 413, 422)


def make_client(settings: OpenAISettings, timeout_seconds: float) -> openai.OpenAI:
    if not (settings.api_key or settings.base_url):
        raise FootnoteError("A model named openai:… needs OPENAI_API_KEY or OPENAI_BASE_URL.")
    return openai.OpenAI(
        # Local servers need no key, but the SDK insists on one.
        api_key=settings.api_key or "none",
        base_url=settings.base_url or "https://api.openai.com/v1",
        timeout=timeout_seconds,
        max_retries=RETRIES,
    )


@contextmanager
def explained(role: str, model: str, variable: str) -> Iterator[None]:
    """Wraps a call and the reading of its result. `variable` is the setting that names the model."""
    try:
        yield
    except openai.AuthenticationError as error:
        raise UnavailableError(f"The {role} server refused the key; check OPENAI_API_KEY.") from error
    except openai.NotFoundError as error:
        raise UnavailableError(
            f"The {role} server has no model {model}; check {variable} and OPENAI_BASE_URL."
        ) from error
    except openai.APIStatusError as error:
        if error.code == "insufficient_quota":
            raise UnavailableError(f"The {role} account is out of credit; check its billing.") from error
        sentence = f"The {role} server answered {error.status_code} ({error.code})."
        raise UnavailableError(sentence, is_rejection=error.status_code in _BAD_REQUEST) from error
    except openai.APIError as error:
        raise UnavailableError(f"The {role} server did not answer; check OPENAI_BASE_URL.") from error
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise UnavailableError(f"The {role} server's reply makes no sense; check OPENAI_BASE_URL.") from error
