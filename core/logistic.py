"""Weighing several signals into one chance."""

import math
from collections.abc import Sequence


def chance_from(weights: Sequence[float], signals: Sequence[float]) -> float:
    log_odds = sum(weight * signal for weight, signal in zip(weights, signals, strict=True))
    return (1 + math.tanh(log_odds / 2)) / 2
