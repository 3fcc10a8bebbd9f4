"""A chat model behind the OpenAI API, whoever serves it."""

from collections.abc import Sequence

from openai.types.chat import ChatCompletionMessageParam

from core.models.openai_client import explained, make_client
from core.settings import OpenAISettings

# Someone is waiting in a chat, and a quoted answer is always there to fall back on.
TIMEOUT_SECONDS = 45


class ChatModel:
    def __init__(self, settings: OpenAISettings) -> None:
        assert settings.chat_model
        self._model = settings.chat_model
        self._client = make_client(settings, TIMEOUT_SECONDS)

    def complete(self, messages: Sequence[ChatCompletionMessageParam]) -> str:
        with explained("chat", self._model, "FOOTNOTE_CHAT_MODEL"):
            # No temperature or token limit: some current models reject either.
            completion = self._client.chat.completions.create(model=self._model, messages=messages)
            return completion.choices[0].message.content or ""

    def close(self) -> None:
        self._client.close()
