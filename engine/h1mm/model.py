"""The hidden one-counter Markov model, and the ordinary HMM it is compared with."""

from dataclasses import dataclass
from typing import final

import numpy as np

from engine.arrays import Bools, Floats
from engine.h1mm.limits import MAX_LENGTH

AT_ZERO, POSITIVE = 0, 1
DOWN, STAY, UP = 0, 1, 2
CHANGE_NAMES = ("-1", "0", "+1")
# Every (case, change) that exists: a counter at zero cannot go down.
MOVES = ((AT_ZERO, STAY), (AT_ZERO, UP), (POSITIVE, DOWN), (POSITIVE, STAY), (POSITIVE, UP))


@final
@dataclass(frozen=True, eq=False)
class Model:
    """A hidden one-counter Markov model. States are numbered from 0 here and in model files.

    Every state on a run emits, so L symbols are L − 1 steps from (`initial`, 0) to (`final`, 0).
    `transitions[case, change + 1, from, to]` holds A0 in case 0 (counter at zero) and A+ in case 1.
    `emission[state, symbol]` is B. Runs whose counter passes `counter_cap` are not accepted.
    """

    symbols: tuple[str, ...]
    initial: int
    final: int
    transitions: Floats
    emission: Floats
    counter_cap: int | None = None

    @property
    def states(self) -> int:
        return len(self.emission)

    @property
    def start(self) -> Floats:
        """The probability of starting in each state."""
        return np.asarray(np.arange(self.states) == self.initial, float)

    @property
    def end(self) -> Floats:
        """1 for each state in which a run may end."""
        return np.asarray(np.arange(self.states) == self.final, float)

    @property
    def highest_counter(self) -> int:
        return MAX_LENGTH if self.counter_cap is None else self.counter_cap

    @property
    def free_parameters(self) -> int:
        """How many numbers a fit with this many states and symbols chooses."""
        return self.states * (5 * self.states - 2 + len(self.symbols) - 1)


@final
@dataclass(frozen=True, eq=False)
class Hmm:
    """An ordinary HMM: it starts anywhere, ends anywhere, and its counter stays at zero.

    `transitions` is laid out as in `Model`, so that both share the kernels; only [AT_ZERO, STAY] is used.
    """

    symbols: tuple[str, ...]
    start: Floats
    transitions: Floats
    emission: Floats

    @property
    def states(self) -> int:
        return len(self.emission)

    @property
    def end(self) -> Floats:
        return np.ones(self.states)

    @property
    def highest_counter(self) -> int:
        return 0

    @property
    def free_parameters(self) -> int:
        return self.states * (self.states - 1 + len(self.symbols) - 1) + self.states - 1


AnyModel = Model | Hmm


def possible_transitions(states: int) -> Bools:
    """Which entries of `Model.transitions` may be above zero."""
    possible = np.ones((2, 3, states, states), bool)
    possible[AT_ZERO, DOWN] = False
    return possible


def row_totals(transitions: Floats) -> Floats:
    """The total that leaves each state in each case, [case, 1, from, 1]."""
    return np.asarray(transitions.sum(axis=(1, 3), keepdims=True))


def normalised_transitions(weights: Floats) -> Floats:
    """Scale each state's weights in each case to sum to 1; a row of zeros stays so."""
    return weights / np.maximum(row_totals(weights), 1e-300)


def normalised_rows(weights: Floats) -> Floats:
    """Scale the last axis to sum to 1; a row of zeros stays so."""
    return np.asarray(weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300))
