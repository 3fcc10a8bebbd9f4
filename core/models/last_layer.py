"""A classifier's last layer, worked out for the first token alone.

A classifier reads no other token's vector, so this gives the same score for a sixth less work.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

# Formula 7.1.26 of Abramowitz and Stegun's Handbook of Mathematical Functions. It errs by under 2e-7.
_ERF_SCALE = 0.3275911
_ERF_TERMS = np.array([1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592, 0], np.float32)
_ACTIVATIONS: dict[str, Callable[[Matrix], Matrix]] = {
    "gelu": lambda x: (x / 2 * (1 + _erf(x / math.sqrt(2)))).astype(np.float32),
    "gelu_new": lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
    "relu": lambda x: np.maximum(x, 0),
}


class LastLayer:
    def __init__(self, file: Path, heads: int, activation: str, epsilon: float) -> None:
        with np.load(file) as weights:
            self._weights: dict[str, Matrix] = dict(weights)
        self._heads, self._activation, self._epsilon = heads, _ACTIVATIONS[activation], epsilon

    def first_tokens(self, batch: Sequence[Matrix]) -> Matrix:
        """One vector for each input, from those that the layer below gives for all its tokens."""
        first = np.array([tokens[0] for tokens in batch])
        attended = self._normalised("attention.output", first, self._attention(first, batch))
        inner = self._activation(self._dense("intermediate.dense", attended))
        return self._normalised("output", attended, inner)

    def _attention(self, first: Matrix, batch: Sequence[Matrix]) -> Matrix:
        """The one query is taken through the keys' weights, so no token's key or value has to be made."""
        keys, values = (
            self._weights[f"attention.self.{part}.weight"].reshape(self._heads, -1, first.shape[1])
            for part in ("key", "value")
        )
        queries = self._dense("attention.self.query", first).reshape(len(batch), self._heads, -1)
        sought = np.einsum("bhd,hdi->bhi", queries / math.sqrt(queries.shape[2]), keys)
        mixed = np.array([_mixed(*pair) for pair in zip(sought, batch, strict=True)])
        found: Matrix = np.vecdot(values, mixed[:, :, None]).reshape(first.shape)
        return found + self._weights["attention.self.value.bias"]

    def _normalised(self, name: str, before: Matrix, vectors: Matrix) -> Matrix:
        summed = before + self._dense(f"{name}.dense", vectors)
        summed -= summed.mean(axis=1, keepdims=True)
        scaled: Matrix = summed / np.sqrt(summed.var(axis=1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]

    def _dense(self, name: str, vectors: Matrix) -> Matrix:
        return dense(self._weights, name, vectors)


def dense(weights: dict[str, Matrix], name: str, vectors: Matrix) -> Matrix:
    """Of one vector, or of one in each row."""
    # vecdot, because `@` would wake BLAS threads that then compete with the model's.
    weight = weights[f"{name}.weight"]
    product: Matrix = np.vecdot(weight[:, None] if vectors.ndim > 1 else weight, vectors).T.copy()
    return product + weights[f"{name}.bias"]


def _erf(x: Matrix) -> Matrix:
    """numpy has none, and Python's would be called for each number."""
    erf: Matrix = np.sign(x) * (1 - np.polyval(_ERF_TERMS, 1 / (1 + _ERF_SCALE * abs(x))) * np.exp(-x * x))
    return erf


def _mixed(sought: Matrix, tokens: Matrix) -> Matrix:
    """For each head, the tokens' mean, weighted by how well they fit what it seeks."""
    fits = np.vecdot(tokens, sought[:, None])
    shares = np.exp(fits - fits.max(axis=1, keepdims=True))
    mixed: Matrix = np.einsum("ht,ti->hi", shares / shares.sum(axis=1, keepdims=True), tokens)
    return mixed
