"""A chat model behind the OpenAI API, whoever serves it."""

from collections.abc import Sequence

import openai
from openai.types.chat import ChatCompletionMessageParam

from core.errors import UnavailableError
from core.settings import OpenAISettings

# Someone is waiting in a chat, and a quoted answer is always there to fall back on.
TIMEOUT_SECONDS = 45
RETRIES = 1


class ChatModel:
    def __init__(self, settings: OpenAISettings) -> None:
        assert settings.chat_model
        self._model = settings.chat_model
        self._client = openai.OpenAI(
            # Local servers need no key, but the SDK insists on one.
            api_key=settings.api_key or "none",
            base_url=settings.base_url or "https://api.openai.com/v1",
            timeout=TIMEOUT_SECONDS,
            max_retries=RETRIES,
        )

    def complete(self, messages: Sequence[ChatCompletionMessageParam]) -> str:
        try:
            # No temperature or token limit: some current models reject either.
            completion = self._client.chat.completions.create(model=self._model, messages=messages)
            return completion.choices[0].message.content or ""
        except openai.AuthenticationError as error:
            raise UnavailableError("The chat server refused the key; check OPENAI_API_KEY.") from error
        except openai.NotFoundError as error:
            raise UnavailableError(
                f"The chat server has no model {self._model}; check FOOTNOTE_CHAT_MODEL and OPENAI_BASE_URL."
            ) from error
        except openai.APIStatusError as error:
            raise UnavailableError(f"The chat server answered {error.status_code} ({error.code}).") from error
        except openai.APIError as error:
            raise UnavailableError("The chat server did not answer; check OPENAI_BASE_URL.") from error
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise UnavailableError("The chat server sent no completion; check OPENAI_BASE_URL.") from error

    def close(self) -> None:
        self._client.close()
