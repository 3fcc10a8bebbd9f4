"""Weighing several signals into one chance."""

import math
from collections.abc import Mapping, Sequence

# In log-odds, which is what a reranker gives.
EVEN_ODDS = 0.0


def chance_from(weights: Sequence[float], signals: Sequence[float]) -> float:
    log_odds = sum(weight * signal for weight, signal in zip(weights, signals, strict=True))
    return (1 + math.tanh(log_odds / 2)) / 2


def weighed(weights: Mapping[str, float], signals: Mapping[str, float]) -> float:
    """The chance, from weights that go by the signals' names."""
    return chance_from(list(weights.values()), [signals[name] for name in weights])


def log_odds(chance: float) -> float:
    """A stored chance is rounded, and 0 and 1 have none."""
    chance = min(max(chance, 0.0001), 0.9999)
    return math.log(chance / (1 - chance))
