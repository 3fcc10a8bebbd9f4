"""Vectors of short texts, remembered, and put on one scale whatever the model."""

from collections import OrderedDict
from collections.abc import Sequence
from threading import Lock

import numpy as np

from core.models.embedding import Embedder
from core.models.last_layer import Matrix

# About 15 MB with the default model.
REMEMBERED = 10_000

# What a model gives to these is its zero. It is near 0 for some models, and over 0.7 for others.
_UNRELATED_QUESTIONS = (
    "How tall do sunflowers grow?",
    "Who composed this symphony?",
    "Can I pay the invoice by card?",
    "Why does my engine overheat?",
    "Where is the nearest pharmacy?",
    "What is a prime number?",
)
_UNRELATED_WORDS = ("sunflower", "symphony", "invoice", "engine", "pharmacy", "borrow", "narrow", "explain")


class Similarity:
    """Of one embedding model."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._known: OrderedDict[str, Matrix] = OrderedDict()
        self._lock = Lock()

    def of_questions(self, ours: Sequence[str], theirs: Sequence[str]) -> Matrix:
        """How alike each of ours is to each of theirs: 0 for unrelated, 1 for the same."""
        return self._alike(ours, theirs, _UNRELATED_QUESTIONS)

    def of_words(self, ours: Sequence[str], theirs: Sequence[str]) -> Matrix:
        return self._alike(ours, theirs, _UNRELATED_WORDS)

    def _alike(self, ours: Sequence[str], theirs: Sequence[str], unrelated: Sequence[str]) -> Matrix:
        vectors = self._vectors([*unrelated, *ours, *theirs])
        probes, first, second = np.split(vectors, [len(unrelated), len(unrelated) + len(ours)])
        zero = _products(probes, probes)[np.triu_indices(len(probes), 1)].mean()
        scaled: Matrix = (_products(first, second) - zero) / max(1 - zero, 1e-6)
        return scaled

    def _vectors(self, texts: Sequence[str]) -> Matrix:
        with self._lock:
            found = {text: self._known[text] for text in texts if text in self._known}
        if new := list(dict.fromkeys(text for text in texts if text not in found)):
            found |= zip(new, np.array(self._embedder.embed_queries(new), np.float32), strict=True)
        with self._lock:
            for text, vector in found.items():
                self._known[text] = vector
                self._known.move_to_end(text)
            while len(self._known) > REMEMBERED:
                self._known.popitem(last=False)
        return np.array([found[text] for text in texts])


def _products(first: Matrix, second: Matrix) -> Matrix:
    # einsum, because `@` would wake BLAS threads that then compete with the model's.
    products: Matrix = np.einsum("ik,jk->ij", first, second)
    return products
