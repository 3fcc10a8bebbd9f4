"""An OpenAI-compatible server: /v1/chat/completions, /v1/embeddings and /v1/models.

    with OpenAIStandIn(profile="openai", context_window=128_000) as server:
        server.env                      OPENAI_BASE_URL, OPENAI_API_KEY (also `.base_url`, `.api_key`)
        server.queue("Friday [1].", Reply("Cut sh", finish_reason="length"))    each is used once
        server.reply_with(lambda body: "...")       when the queue is empty; a str, a Reply or a function
        server.chats                    the bodies of the chat requests that were answered
        server.embedded                 every text that was embedded
        server.queue(BadRequest("Why"))     a 400 in place of a reply; OUTPUT_LIMIT is one that OpenAI gives
        server.out_of_quota = True      429 insufficient_quota
        server.retire("gpt-6-luna")     404 model_not_found; `server.chat_models` is a set to add to

`profile` and `context_window` can be changed at any time. The profiles:

    "openai"                accepts every parameter
    "reasoning"             rejects `max_tokens`, and a `temperature` other than 1
    "always_reasoning"      the same, and rejects the `reasoning_effort` "none"
    "no_reasoning"          rejects `reasoning_effort`
    "ollama"                needs no key, ignores `max_completion_tokens`, doesn't report an overfull context;
                            thinks for `thinking_tokens` of the limit, unless `reasoning_effort` is "none"
    "ollama_plain"          the same, but rejects any other effort, since its model can't think
    "no_response_format"    rejects `response_format`

A client can't know these in advance, so meeting one is not a violation; nor is a wrong key or model.
A token is four characters. A reply function runs on the server's thread: to block, use `faults.hold`.
Routes for `.faults` and `.calls` are the paths.
"""

import base64
import hashlib
import json
import math
import re
import struct
import time
from collections import deque
from typing import NamedTuple

from tests.standins.server import RejectionError, StandIn, json_response

REASONING = ("reasoning", "always_reasoning")
OLLAMA = ("ollama", "ollama_plain")
PROFILES = ("openai", *REASONING, "no_reasoning", *OLLAMA, "no_response_format")
ROLES = ("system", "developer", "user", "assistant", "tool")
EMBEDDING_MODELS = ("text-embedding-3-small", "text-embedding-ada-002")
DIMENSIONS = 1536
MAX_INPUTS = 2048
MAX_INPUT_TOKENS = 8192
MAX_REQUEST_TOKENS = 300_000
CHARACTERS_PER_TOKEN = 4


class Reply(NamedTuple):
    content: str | None
    finish_reason: str = "stop"
    usage: dict | None = None
    refusal: str | None = None


class BadRequest(NamedTuple):
    message: str


OUTPUT_LIMIT = BadRequest(
    "Could not finish the message because max_tokens or model output limit was reached."
    " Please try again with higher max_tokens."
)


def count_tokens(text):
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


def embed(text, dimensions=DIMENSIONS):
    """A unit vector of hashed words, so that texts which share words are near."""
    vector = [0.0] * dimensions
    for word in re.findall(r"\w+", text.lower()) or [text]:
        slot = int.from_bytes(hashlib.sha256(word.encode()).digest()[:4], "big")
        vector[slot % dimensions] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


def _error_body(message, code, kind, param=None):
    return {"error": {"message": message, "type": kind, "param": param, "code": code}}


def _refused(status, code, message, param=None, kind="invalid_request_error"):
    return RejectionError(code, json_response(_error_body(message, code, kind, param), status))


def _malformed(message, param=None, code="invalid_value"):
    body = _error_body(message, code, "invalid_request_error", param)
    return RejectionError(code, json_response(body, 400), violation=message)


def _prompt_of(messages):
    if not isinstance(messages, list) or not messages:
        raise _malformed("'messages' must be a non-empty array.", "messages")
    texts = []
    for index, message in enumerate(messages):
        if not isinstance(message, dict) or message.get("role") not in ROLES:
            raise _malformed(f"Supported roles are {ROLES}.", f"messages[{index}].role")
        content = message.get("content")
        if isinstance(content, list) and all(isinstance(part, dict) and "type" in part for part in content):
            content = "".join(part.get("text", "") for part in content)
        if not isinstance(content, str):
            raise _malformed("Expected a string or an array of parts.", f"messages[{index}].content")
        texts.append(content)
    return "\n".join(texts)


class OpenAIStandIn(StandIn):
    def __init__(self, profile="openai", context_window=128_000):
        super().__init__()
        self.profile = profile
        self.context_window = context_window
        self.api_key = "sk-stand-in"
        self.out_of_quota = False
        self.thinking_tokens = 0
        self.chat_models = {"gpt-6-luna", "gpt-6.1-terra"}
        self.embedding_models = set(EMBEDDING_MODELS)
        self.chats = []
        self.embedded = []
        self._queued = deque()
        self._standing_reply = None

    @property
    def base_url(self):
        return f"{self.url}/v1"

    @property
    def env(self):
        key = {} if self.profile in OLLAMA else {"OPENAI_API_KEY": self.api_key}
        return {"OPENAI_BASE_URL": self.base_url, **key}

    def queue(self, *replies):
        self._queued.extend(replies)

    def reply_with(self, reply):
        self._standing_reply = reply

    def retire(self, model):
        with self.lock:
            self.chat_models.discard(model)
            self.embedding_models.discard(model)

    def fault_response(self, fault):
        if fault.status != 429:
            return json_response(_error_body("The server had an error.", None, "server_error"), fault.status)
        seconds = 0.01 if fault.retry_after is None else fault.retry_after
        headers = {"Retry-After": str(math.ceil(seconds)), "retry-after-ms": str(round(seconds * 1000))}
        return json_response(
            _error_body("Rate limit reached.", "rate_limit_exceeded", "requests"), 429, headers
        )

    def respond(self, call):
        assert self.profile in PROFILES, f"unknown profile {self.profile}"
        if self.profile not in OLLAMA and call.headers.get("Authorization") != f"Bearer {self.api_key}":
            raise _refused(401, "invalid_api_key", "Incorrect API key provided.")
        if call.method == "GET" and call.path.startswith("/v1/models"):
            return json_response(self._models(call.path.removeprefix("/v1/models").strip("/")))
        handler = {"/v1/chat/completions": self._chat, "/v1/embeddings": self._embeddings}.get(call.path)
        if not handler or call.method != "POST":
            raise _refused(404, "unknown_url", f"Unknown request URL: {call.method} {call.path}.")
        try:
            call.body = json.loads(call.raw)
        except ValueError:
            raise _malformed("We could not parse the JSON body of your request.") from None
        if self.out_of_quota:
            quota = "insufficient_quota"
            raise _refused(429, quota, "You exceeded your current quota.", kind=quota)
        return json_response(handler(call.body))

    def _require_model(self, name, known):
        if not name:
            raise _malformed("You must provide a model parameter.", "model")
        if name not in known:
            raise _refused(
                404, "model_not_found", f"The model `{name}` does not exist or you lack access to it."
            )

    def _models(self, name):
        models = {
            model: {"id": model, "object": "model", "created": 0, "owned_by": "system", "shutdown_date": None}
            for model in sorted(self.chat_models | self.embedding_models)
        }
        if not name:
            return {"object": "list", "data": list(models.values())}
        self._require_model(name, models)
        return models[name]

    def _check_parameters(self, body):
        if body.get("stream"):
            raise _malformed("The stand-in does not model streaming.", "stream")
        if self.profile in REASONING and "max_tokens" in body:
            message = (
                "Unsupported parameter: 'max_tokens' is not supported with this model."
                " Use 'max_completion_tokens' instead."
            )
            raise _refused(400, "unsupported_parameter", message, "max_tokens")
        if self.profile in REASONING and body.get("temperature") not in (None, 1):
            message = "Unsupported value: 'temperature' only supports the default (1) with this model."
            raise _refused(400, "unsupported_value", message, "temperature")
        effort = body.get("reasoning_effort")
        if self.profile == "always_reasoning" and effort == "none":
            message = "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
            raise _refused(400, "unsupported_value", message, "reasoning_effort")
        if self.profile == "no_reasoning" and effort:
            raise _refused(400, None, "Unrecognized request argument supplied: reasoning_effort")
        if self.profile == "ollama_plain" and effort not in (None, "none"):
            raise _refused(400, None, f'"{body["model"]}" does not support thinking')
        if self.profile == "no_response_format" and "response_format" in body:
            message = "Invalid parameter: 'response_format' is not supported with this model."
            raise _refused(400, "unsupported_parameter", message, "response_format")
        if self.profile not in OLLAMA and body.get("max_tokens") and body.get("max_completion_tokens"):
            raise _malformed("Set only one of 'max_tokens' and 'max_completion_tokens'.", "max_tokens")

    def _next_reply(self, body):
        reply = self._queued.popleft() if self._queued else self._standing_reply
        if reply is None:
            raise _malformed("No reply is scripted: call queue() or reply_with().", code="unscripted")
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, BadRequest):
            raise _refused(400, None, reply.message)
        return reply if isinstance(reply, Reply) else Reply(reply)

    def _chat(self, body):
        self._require_model(body.get("model"), self.chat_models)
        prompt = _prompt_of(body.get("messages"))
        self._check_parameters(body)
        if (body.get("response_format") or {}).get("type") == "json_object" and "json" not in prompt.lower():
            raise _malformed("'messages' must contain the word 'json' to use 'json_object'.", "messages")
        limit = body.get("max_tokens")
        prompt_tokens = count_tokens(prompt)
        if self.profile not in OLLAMA:
            limit = limit or body.get("max_completion_tokens")
            if prompt_tokens + (limit or 0) > self.context_window:
                message = f"This model's maximum context length is {self.context_window} tokens."
                raise _malformed(message, "messages", "context_length_exceeded")
        self.chats.append(body)
        content, finish_reason, usage, refusal = self._next_reply(body)
        if limit and self.profile == "ollama" and body.get("reasoning_effort") != "none":
            limit = max(1, limit - self.thinking_tokens)
        if limit and count_tokens(content or "") > limit:
            content, finish_reason = content[: limit * CHARACTERS_PER_TOKEN], "length"
        counted = {
            "prompt_tokens": min(prompt_tokens, self.context_window),
            "completion_tokens": count_tokens(content or ""),
        }
        message = {"role": "assistant", "content": content, "refusal": refusal}
        return {
            "id": f"chatcmpl-{len(self.chats)}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": usage or {**counted, "total_tokens": sum(counted.values())},
        }

    def _embeddings(self, body):
        self._require_model(body.get("model"), self.embedding_models)
        texts = body["input"] if isinstance(body.get("input"), list) else [body.get("input")]
        if not 1 <= len(texts) <= MAX_INPUTS or not all(isinstance(text, str) and text for text in texts):
            raise _malformed(f"'input' must be 1 to {MAX_INPUTS} non-empty strings.", "input")
        tokens = [count_tokens(text) for text in texts]
        if max(tokens) > MAX_INPUT_TOKENS:
            raise _malformed(f"This model's maximum context length is {MAX_INPUT_TOKENS} tokens.", "input")
        if sum(tokens) > MAX_REQUEST_TOKENS:
            raise _malformed(f"Max {MAX_REQUEST_TOKENS} tokens per request.", code="max_tokens_per_request")
        if "dimensions" in body and body["model"] == "text-embedding-ada-002":
            raise _malformed("This model does not support specifying dimensions.", "dimensions")
        self.embedded.extend(texts)
        vectors = [embed(text, body.get("dimensions", DIMENSIONS)) for text in texts]
        if body.get("encoding_format") == "base64":
            vectors = [base64.b64encode(struct.pack(f"<{len(v)}f", *v)).decode() for v in vectors]
        return {
            "object": "list",
            "model": body["model"],
            "data": [{"object": "embedding", "index": i, "embedding": v} for i, v in enumerate(vectors)],
            "usage": {"prompt_tokens": sum(tokens), "total_tokens": sum(tokens)},
        }
