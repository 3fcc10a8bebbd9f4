"""Texts as vectors, by a local model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from core.models.encoder import Encoder

# The cache and the search both want a question's vector, and one run should do for both.
REMEMBERED_QUERIES = 64


@dataclass(frozen=True, slots=True)
class Embedding:
    vector: list[float]  # of length 1
    token_count: int


class Embedder(Protocol):
    def embed_query(self, text: str) -> list[float]: ...

    def embed_queries(self, texts: Sequence[str]) -> list[list[float]]: ...

    def embed_passages(self, texts: Sequence[str]) -> list[Embedding]: ...


class LocalEmbedder:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._query = lru_cache(REMEMBERED_QUERIES)(lambda text: self.embed_queries([text])[0])

    def embed_query(self, text: str) -> list[float]:
        return list(self._query(text))

    def embed_queries(self, texts: Sequence[str]) -> list[list[float]]:
        prefixed = [self._encoder.query_prefix + text for text in texts]
        return [made.vector for made in self._embed(prefixed, urgent=True)]

    def embed_passages(self, texts: Sequence[str]) -> list[Embedding]:
        return self._embed([self._encoder.passage_prefix + text for text in texts], urgent=False)

    def _embed(self, texts: Sequence[str], *, urgent: bool) -> list[Embedding]:
        found = {}
        for position, tokens in self._encoder.run(self._encoder.tokenize(texts), urgent=urgent):
            pooled = tokens[0] if self._encoder.pool_first_token else tokens.mean(axis=0)
            found[position] = Embedding((pooled / np.linalg.norm(pooled)).tolist(), len(tokens))
        return [found[position] for position in range(len(texts))]
