"""A chat model behind the OpenAI API, whoever serves it."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessageParam

from core.breaker import Breaker
from core.errors import UnavailableError
from core.models.openai_client import detail_of, explained, make_client, message_of
from core.settings import OpenAISettings

log = logging.getLogger(__name__)

# The least that the model takes. The passages hold the answer, and thinking uses up the reply's room.
# Most of Ollama's models think as long at "low" as at "high", and some of OpenAI's have no "none".
LEAST_EFFORTS = ("none", "low")

_OVERFULL = re.compile(r"context[ _](?:length|size|window)|prompt is too long", re.IGNORECASE)
_OUTPUT_LIMIT = re.compile(r"output limit was reached", re.IGNORECASE)
_EFFORT = re.compile(
    r"reasoning[ _.]?(?:effort|value|is mandatory)|think value|support (?:thinking|reasoning)", re.IGNORECASE
)
_FORMAT = re.compile(r"response[ _]format|json[ _]schema|structured output", re.IGNORECASE)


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

    efforts: tuple[str, ...]  # the first is sent
    # Ollama ignores the newer name in silence, while reasoning models reject the older one aloud.
    limit: str = "max_tokens"
    structured: bool = True


class ChatModel:
    def __init__(self, settings: OpenAISettings, breaker: Breaker) -> None:
        assert settings.chat_model
        self._breaker = breaker
        self.context_tokens = settings.context_tokens
        self._model = settings.chat_model
        self._client = make_client(settings, settings.chat_seconds)
        effort = settings.reasoning_effort
        self._wants_least = effort == "least"
        self._dialect = _Dialect({"least": LEAST_EFFORTS, "default": ()}.get(effort, (effort,)))

    def complete(
        self, messages: Sequence[ChatCompletionMessageParam], schema: dict[str, object], reply_tokens: int
    ) -> Completion:
        """The reply follows the JSON schema only where the server can enforce that."""
        with self._breaker.guard(), explained(self._client, "chat", self._model, "FOOTNOTE_CHAT_MODEL"):
            return self._negotiate(messages, schema, reply_tokens)

    def close(self) -> None:
        self._client.close()

    def _negotiate(
        self, messages: Sequence[ChatCompletionMessageParam], schema: dict[str, object], reply_tokens: int
    ) -> Completion:
        dialect, is_guess = self._dialect, False
        while True:
            try:
                completion = self._ask(messages, schema, reply_tokens, dialect)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                complaint = f"{error.param} {error.code} {message_of(error)}"
                if _OUTPUT_LIMIT.search(complaint):
                    log.warning("The chat server said: %s", detail_of(error, self._client))
                    return Completion(
                        "", cut_off=True, refused=False, prompt_tokens=0, completion_tokens=reply_tokens
                    )
                if _OVERFULL.search(complaint):
                    log.info("The chat server said: %s", detail_of(error, self._client))
                    sentence = "The prompt does not fit the chat model's window."
                    raise ContextError(sentence, is_rejection=True) from error
                named = _without_the_named(complaint, dialect)
                # Some servers don't say what they dislike, so plainer requests are tried, just this once.
                following = named or _plainer(dialect)
                if following == dialect:
                    raise
                # Every new process finds the limit's name and the least effort in this way.
                is_routine = named and named.structured == dialect.structured and self._wants_least
                said = detail_of(error, self._client)
                log.log(logging.DEBUG if is_routine else logging.INFO, "The chat server said: %s", said)
                dialect, is_guess = following, is_guess or not named
            else:
                if not is_guess:
                    self._dialect = dialect
                return completion

    def _ask(
        self,
        messages: Sequence[ChatCompletionMessageParam],
        schema: dict[str, object],
        reply_tokens: int,
        dialect: _Dialect,
    ) -> Completion:
        # No temperature: some current models reject any but their own.
        options: dict[str, Any] = {dialect.limit: reply_tokens}
        if dialect.efforts:
            options["reasoning_effort"] = dialect.efforts[0]
        if dialect.structured:
            form = {"name": "answer", "strict": True, "schema": schema}
            options["response_format"] = {"type": "json_schema", "json_schema": form}
        completion: ChatCompletion = self._client.chat.completions.create(
            model=self._model, messages=messages, **options
        )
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


def _plainer(dialect: _Dialect) -> _Dialect:
    """The effort goes first, since replies are worse without the schema."""
    return replace(dialect, efforts=()) if dialect.efforts else replace(dialect, structured=False)


def _without_the_named(complaint: str, dialect: _Dialect) -> _Dialect | None:
    """None if the complaint names no parameter that can be changed."""
    if dialect.limit == "max_tokens" and "max_completion_tokens" in complaint:
        return replace(dialect, limit="max_completion_tokens")
    if dialect.structured and _FORMAT.search(complaint):
        return replace(dialect, structured=False)
    if dialect.efforts and _EFFORT.search(complaint):
        return replace(dialect, efforts=dialect.efforts[1:])
    return None
