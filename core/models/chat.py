"""A chat model behind the OpenAI API, whoever serves it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessageParam

from core.breaker import Breaker
from core.errors import UnavailableError
from core.models.openai_client import explained, make_client
from core.settings import OpenAISettings

# Someone is waiting in a chat, and a quoted answer is always there to fall back on.
TIMEOUT_SECONDS = 45

_OVERFULL = re.compile(r"context[ _](?:length|size|window)|prompt is too long", re.IGNORECASE)


class ContextError(UnavailableError):
    """The prompt and its reply don't fit the model's window."""


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    cut_off: bool
    refused: bool
    prompt_tokens: int  # 0 where the server doesn't count
    completion_tokens: int


@dataclass(frozen=True, slots=True)
class _Dialect:
    """What a server accepts. No server says so in advance, so this is learnt from its refusals."""

    # Ollama ignores the newer name in silence, while reasoning models reject the older one aloud.
    limit: str = "max_tokens"
    structured: bool = True


class ChatModel:
    def __init__(self, settings: OpenAISettings, breaker: Breaker) -> None:
        assert settings.chat_model
        self._breaker = breaker
        self.context_tokens = settings.context_tokens
        self._model = settings.chat_model
        self._client = make_client(settings, TIMEOUT_SECONDS)
        self._dialect = _Dialect()

    def complete(
        self, messages: Sequence[ChatCompletionMessageParam], schema: dict[str, object], reply_tokens: int
    ) -> Completion:
        """The reply follows the JSON schema only where the server can enforce that."""
        with self._breaker.guard(), explained("chat", self._model, "FOOTNOTE_CHAT_MODEL"):
            completion = self._negotiate(messages, schema, reply_tokens)
            choice, usage = completion.choices[0], completion.usage
            if not isinstance(choice.message.content, str | None):
                raise TypeError("the content is not text")
            return Completion(
                choice.message.content or "",
                cut_off=choice.finish_reason in ("length", "content_filter"),
                refused=bool(choice.message.refusal),
                prompt_tokens=int(usage.prompt_tokens or 0) if usage else 0,
                completion_tokens=int(usage.completion_tokens or 0) if usage else 0,
            )

    def close(self) -> None:
        self._client.close()

    def _negotiate(
        self, messages: Sequence[ChatCompletionMessageParam], schema: dict[str, object], reply_tokens: int
    ) -> ChatCompletion:
        dialect = self._dialect
        while True:
            # No temperature: some current models reject any but their own.
            options: dict[str, Any] = {dialect.limit: reply_tokens}
            if dialect.structured:
                form = {"name": "answer", "strict": True, "schema": schema}
                options["response_format"] = {"type": "json_schema", "json_schema": form}
            try:
                completion: ChatCompletion = self._client.chat.completions.create(
                    model=self._model, messages=messages, **options
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                dialect = _after(error, dialect)
            else:
                self._dialect = dialect
                return completion


def _after(error: openai.APIStatusError, dialect: _Dialect) -> _Dialect:
    """What to try next. Servers word their complaints freely, so the format is blamed for any other."""
    if _OVERFULL.search(error.message):
        raise ContextError("The prompt does not fit the chat model's window.", is_rejection=True) from error
    if dialect.limit == "max_tokens" and "max_completion_tokens" in error.message:
        return replace(dialect, limit="max_completion_tokens")
    if dialect.structured:
        return replace(dialect, structured=False)
    raise error
