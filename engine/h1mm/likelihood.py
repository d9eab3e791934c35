"""The likelihood conditioned on acceptance, and its gradient with respect to the logits."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from engine.arrays import Floats, Ints
from engine.h1mm.expectation import Acceptance, Blocks, Counts, acceptance, expected_counts, total_counts
from engine.h1mm.model import Hmm, Model
from engine.threads import ordered_map

Kind = TypeVar("Kind", Model, Hmm)

# No fitted probability goes below this, so that new data are never impossible merely by being new.
FLOOR = 1e-8
# Fixed, so that sums are taken in the same order whatever the number of threads.
_PARTS = 16


@dataclass(frozen=True)
class Evaluation(Generic[Kind]):
    """A model with its E-step."""

    model: Kind
    counts: Counts
    accepted: Acceptance

    @property
    def score(self) -> float:
        """The mean log-likelihood of a sequence."""
        return (self.counts.log_joint - self.accepted.log_total) / self.counts.sequences


def evaluate(model: Kind, blocks: Blocks, chosen: Ints | None = None, threads: int = 1) -> Evaluation[Kind]:
    """The E-step over the `chosen` blocks, or over all of them on this many threads."""
    if chosen is None and len(blocks.symbols) > 500:
        parts = [np.arange(part, len(blocks), _PARTS) for part in range(min(_PARTS, len(blocks)))]
        counts = total_counts(ordered_map(lambda part: expected_counts(model, blocks, part), parts, threads))
    else:
        counts = expected_counts(model, blocks, chosen)
    return Evaluation(model, counts, acceptance(model, counts.ending_at, blocks.stop))


def _joined(transitions: Floats, emission: Floats, start: Floats) -> Floats:
    return np.concatenate([transitions.ravel(), emission.ravel(), start])


class Parameters(Generic[Kind]):
    """A model's probabilities that are above zero, as one vector. Its zeros therefore stay zeros."""

    def __init__(self, model: Kind) -> None:
        self._template: Kind = model
        states = model.states
        case, _, origin, _ = np.indices(model.transitions.shape, float)
        emitter = np.indices(model.emission.shape, float)[0]
        rows = _joined(case * states + origin, 2 * states + emitter, np.full(states, 3.0 * states))
        self._size = len(rows)
        self._free = np.flatnonzero(_joined(model.transitions, model.emission, model.start))
        self._rows = rows[self._free].astype(np.intp)

    def of(self, model: Kind) -> Floats:
        return _joined(model.transitions, model.emission, model.start)[self._free]

    def row_sums(self, values: Floats) -> Floats:
        """For each entry, the sum over the distribution that it belongs to."""
        return np.asarray(np.bincount(self._rows, values)[self._rows], float)

    def normalised(self, weights: Floats, floor: float = FLOOR) -> Floats:
        floored = np.maximum(weights / self.row_sums(weights), floor)
        return np.asarray(floored / self.row_sums(floored))

    def model(self, probabilities: Floats) -> Kind:
        template = self._template
        values = np.zeros(self._size)
        values[self._free] = probabilities
        steps = template.transitions.size
        transitions = values[:steps].reshape(template.transitions.shape)
        emission = values[steps : -template.states].reshape(template.emission.shape)
        if isinstance(template, Hmm):
            return Hmm(template.symbols, values[-template.states :], transitions, emission)
        return replace(template, transitions=transitions, emission=emission)

    def seen(self, counts: Counts) -> Floats:
        """Each entry's expected uses given the data."""
        return _joined(counts.steps, counts.symbols, counts.starts)[self._free]

    def expected(self, accepted: Acceptance) -> Floats:
        """Each transition's expected uses given acceptance alone; zero for the other entries."""
        values = np.zeros(self._size)
        values[: accepted.steps.size] = accepted.steps.ravel()
        return values[self._free]

    def gradient(self, evaluation: Evaluation[Kind]) -> Floats:
        """The gradient of `evaluation.score` with respect to the logits."""
        excess = self.seen(evaluation.counts) - self.expected(evaluation.accepted)
        return (excess - self.of(evaluation.model) * self.row_sums(excess)) / evaluation.counts.sequences
