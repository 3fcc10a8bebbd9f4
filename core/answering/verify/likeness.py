"""How near two texts are by their vectors, which is all that can be told across languages."""

from collections.abc import Sequence

import numpy as np

from core.models.embedding import Embedder

_UNRELATED = "Purple giraffes hum quietly beneath the frozen volcano."


def likeness(embedder: Embedder, text: str, others: Sequence[str]) -> float:
    """The best cosine, rescaled: some models put even unrelated texts at 0.7."""
    vectors = np.array(embedder.embed_queries([text, _UNRELATED, *others]))
    floor = max(0.0, float(np.mean(vectors[2:] @ vectors[1])))
    return (float(np.max(vectors[2:] @ vectors[0])) - floor) / max(1 - floor, 1e-6)


def closest(embedder: Embedder, text: str, others: Sequence[str]) -> int:
    vectors = np.array(embedder.embed_queries([text, *others]))
    return int(np.argmax(vectors[1:] @ vectors[0]))
