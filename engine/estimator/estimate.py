"""From a model's weights and a sequence to the parameters that the decoder needs."""

from typing import NamedTuple, Protocol

import numpy as np

from engine.arrays import Floats, Ints
from engine.decoder.parameters import Parameters
from engine.decoder.tables import TABLE_SIZE, Tables
from engine.estimator.forward import Weights, forward
from engine.estimator.model_file import Tensors
from engine.estimator.words import word_rows

Factors = tuple[Floats, Floats]
"""Two arrays of shape (n, rank): a pair's score is left[i] · right[j]."""


class Estimate(NamedTuple):
    """Only the `full` architecture gives more than the parameters. `familiarity` is a logit."""

    parameters: Parameters
    pair_factors: Factors | None = None
    knot_factors: Factors | None = None
    familiarity: float | None = None


class Estimator(Protocol):
    tables: Tables

    def estimate(self, codes: Ints, remembered: Ints | None = None) -> Estimate:
        """`remembered`, of the same shape (n,), is shown to the k-mer memory in place of `codes`."""


class _RecurrentEstimator:
    def __init__(self, tensors: Tensors) -> None:
        def joined(part: str) -> Floats:
            layers = [tensors[f"network.{name}.{part}"] for name in ("head.logits", "familiarity")]
            return np.concatenate(layers, dtype=np.float64)

        self.tables = Tables(tensors["costs"].reshape(5), tensors["context"].reshape(TABLE_SIZE))
        self._weights = Weights.from_tensors(tensors)
        self._matrix = joined("weight") * tensors["network.head.norm.weight"]
        self._bias = joined("bias") + joined("weight") @ tensors["network.head.norm.bias"]

    def estimate(self, codes: Ints, remembered: Ints | None = None) -> Estimate:
        rows = word_rows(codes)
        if remembered is not None:
            rows[:, 4:] = word_rows(remembered)[:, 4:]
        pooled, *sides = forward(self._weights, rows)
        pooled -= pooled.sum() / len(pooled)
        logits = self._matrix @ pooled / np.sqrt(pooled @ pooled / len(pooled) + 1e-5) + self._bias
        odds = np.exp(logits[:25])
        delta, alpha, beta, *_, p_leave, q_leave = odds.tolist()
        emissions = odds[3:23].reshape(5, 4)
        stem = 1 + alpha + beta
        transitions = (
            delta / (1 + delta),
            alpha / stem,
            beta / stem,
            p_leave / (1 + p_leave),
            q_leave / (1 + q_leave),
        )
        parameters = Parameters(
            (*transitions, *(emissions / emissions.sum(axis=1, keepdims=True)).ravel().tolist())
        )
        if not len(self._weights.memory):
            return Estimate(parameters)
        return Estimate(parameters, (sides[0], sides[1]), (sides[2], sides[3]), float(logits[25]))


def new_estimator(architecture: str, tensors: Tensors) -> Estimator:
    if architecture.startswith("paper"):
        from engine.estimator.learning.paper_estimator import PaperEstimator

        return PaperEstimator(architecture, tensors)
    return _RecurrentEstimator(tensors)
