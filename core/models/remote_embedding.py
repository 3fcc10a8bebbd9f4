"""Texts as vectors, by a server that speaks the OpenAI API."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache

import numpy as np

from core.errors import UnavailableError
from core.models.embedding import REMEMBERED_QUERIES, Embedding
from core.models.openai_client import explained, make_client
from core.settings import OpenAISettings

TIMEOUT_SECONDS = 20
# OpenAI allows 2,048 inputs and 300,000 tokens a request, and 8,192 tokens an input.
# A token holds at least one byte, so limits in bytes are safe without its tokenizer.
REQUEST_INPUTS = 2048
REQUEST_BYTES = 300_000
INPUT_BYTES = 8192


class RemoteEmbedder:
    def __init__(
        self,
        model: str,
        settings: OpenAISettings,
        guard: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self._guard = guard
        self._model = model
        self._client = make_client(settings, TIMEOUT_SECONDS)
        self._query = lru_cache(REMEMBERED_QUERIES)(lambda text: self.embed_queries([text])[0])

    def embed_query(self, text: str) -> list[float]:
        return list(self._query(text))

    def embed_queries(self, texts: Sequence[str]) -> list[list[float]]:
        return [made.vector for made in self.embed_passages(texts)]

    def embed_passages(self, texts: Sequence[str]) -> list[Embedding]:
        return [embedding for batch in _requests(texts) for embedding in self._embed(batch)]

    def close(self) -> None:
        self._client.close()

    def _embed(self, texts: list[str]) -> list[Embedding]:
        with self._guard(), explained(self._client, "embedding", self._model, "FOOTNOTE_EMBEDDING_MODEL"):
            response = self._client.embeddings.create(model=self._model, input=texts)
            vectors = np.array(
                [item.embedding for item in sorted(response.data, key=lambda item: item.index)], float
            )
        if len(vectors) != len(texts):
            raise UnavailableError("The embedding server left some texts out; check OPENAI_BASE_URL.")
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not np.all(lengths > 0):
            raise UnavailableError(
                "The embedding server sent an empty vector; check FOOTNOTE_EMBEDDING_MODEL."
            )
        vectors /= lengths
        # The server counts tokens for the whole request only, so each text gets its share.
        per_character = (response.usage.prompt_tokens if response.usage else 0) / sum(map(len, texts))
        return [
            Embedding(vector.tolist(), round(len(text) * per_character))
            for text, vector in zip(texts, vectors, strict=True)
        ]


def _requests(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        encoded = text.encode()[:INPUT_BYTES] or b" "
        if len(batch) == REQUEST_INPUTS or size + len(encoded) > REQUEST_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(encoded.decode(errors="ignore"))
        size += len(encoded)
    if batch:
        yield batch
