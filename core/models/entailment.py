"""A cross-encoder: whether one English text follows from another, or goes against it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.models.encoder import Encoder

ENTAILMENT_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"


class Inference(NamedTuple):
    """Probabilities that add up to 1, in the order of the model's outputs."""

    contradiction: float
    entailment: float
    neutral: float


class Entailment:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """One for each pair of a premise and a statement."""
        found = {}
        for position, tokens in self._encoder.run(self._encoder.tokenize(pairs)):
            hidden = np.tanh(self._encoder.apply_head("classifier.dense", tokens[0]))
            logits = self._encoder.apply_head("classifier.out_proj", hidden)
            odds = np.exp(logits - logits.max())
            found[position] = Inference(*map(float, odds / odds.sum()))
        return [found[position] for position in range(len(pairs))]
