"""The few settings, fitted after the network, that turn its scores into a prediction."""

import math
from dataclasses import dataclass


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


def confidence_inputs(expected_f1: float, familiarity: float) -> tuple[float, float, float]:
    clipped = min(max(expected_f1, 0.01), 0.995)
    return 1.0, math.log(clipped / (1 - clipped)), familiarity


@dataclass(frozen=True)
class Calibration:
    """Pairs of values are for an unfamiliar and a familiar sequence; others get a blend."""

    pair_weights: tuple[float, ...] = (1.0, 1.0)
    """The weight of s(i, j)."""
    thresholds: tuple[float, ...] = (0.25, 0.35)
    """The probability above which a pair is worth predicting."""
    knot_threshold: float = 0.4
    confidence_weights: tuple[float, ...] = (0.0, 1.0, 0.0)
    """A logistic regression of the true F1 on `confidence_inputs`."""

    def pair_weight(self, familiarity: float) -> float:
        return self.pair_weights[0] * (1 - familiarity) + self.pair_weights[1] * familiarity

    def threshold(self, familiarity: float) -> float:
        return self.thresholds[0] * (1 - familiarity) + self.thresholds[1] * familiarity

    def confidence(self, expected_f1: float, familiarity: float) -> float:
        inputs = confidence_inputs(expected_f1, familiarity)
        return sigmoid(
            sum(weight * value for weight, value in zip(self.confidence_weights, inputs, strict=True))
        )
