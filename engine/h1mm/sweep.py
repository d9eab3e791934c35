"""The exact forward pass over one sequence, and the ways back through it.

A long sequence has L²/4 levels, too many to keep. The pass is then cut into segments: only each segment's
first row is kept, and the way back recomputes one segment at a time.
"""

import math
from collections.abc import Iterator
from threading import Event
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.h1mm import exact_kernels
from engine.h1mm.model import AnyModel

SEGMENT_CELLS = 4_000_000


class Stopped(Exception):
    """Raised inside a long computation once its `stop` event is set."""


def check_stop(stop: Event | None) -> None:
    if stop and stop.is_set():
        raise Stopped


class LogModel:
    """A model's tables as the exact kernels take them. A `silent` one emits symbol 0 with probability 1."""

    def __init__(self, model: AnyModel, stop: Event | None = None, silent: bool = False) -> None:
        self.stop = stop
        self.transitions = np.ascontiguousarray(model.transitions, float)
        self.highest_counter = model.highest_counter
        self.states = model.states
        self.end = model.end
        with np.errstate(divide="ignore"):
            self.log_steps = np.log(self.transitions)
            self.log_start = np.log(model.start)
            emission = np.ones((self.states, 1)) if silent else model.emission
            self.log_emission = np.log(np.ascontiguousarray(emission, float))


class Smoothed(NamedTuple):
    """Expected transitions [2, 3, from, to], and γ by [position, state] and by [position, counter]."""

    steps: Floats
    states: Floats
    counters: Floats


def counter_tops(length: int, highest_counter: int) -> Ints:
    """The highest counter at each position from which a run can still return to zero."""
    positions = np.arange(length, dtype=np.int64)
    return np.minimum(np.minimum(positions, positions[::-1]), highest_counter)


class Sweep:
    """The forward pass over `symbols`, summing over runs or, with `best`, keeping the best one.

    `at_zero[t, state]` is the log forward value with the counter at zero.
    """

    def __init__(self, model: LogModel, symbols: Ints, best: bool = False) -> None:
        self._model, self._best = model, best
        self._symbols = symbols.astype(np.uint16)
        length = len(symbols)
        self._tops = counter_tops(length, model.highest_counter)
        row = np.full((int(self._tops[length // 2]) + 1, model.states), -np.inf)
        row[0] = model.log_start + model.log_emission[:, symbols[0]]
        self._stride = max(SEGMENT_CELLS // row.size, math.isqrt(length))
        self._checkpoints: list[tuple[int, Floats]] = []
        self.at_zero = np.empty((length, model.states))
        for begin in range(0, max(length - 1, 1), self._stride):
            self._checkpoints.append((begin, row))
            self._last_segment = self._segment(begin, row)
            self.at_zero[begin : begin + len(self._last_segment)] = self._last_segment[:, 0]
            row = self._last_segment[-1].copy()

    def _segment(self, begin: int, first_row: Floats) -> Floats:
        model = self._model
        check_stop(model.stop)
        rows = np.empty((min(self._stride + 1, len(self._symbols) - begin), *first_row.shape))
        rows[0] = first_row
        arguments = (model.log_steps, model.log_emission, self._symbols, self._tops, begin, rows)
        if self._best:
            exact_kernels.fill_best(*arguments)
        else:
            exact_kernels.fill_sums(model.transitions, *arguments)
        return rows

    def _segments_backwards(self) -> Iterator[tuple[int, Floats]]:
        yield self._checkpoints[-1][0], self._last_segment
        for begin, row in reversed(self._checkpoints[:-1]):
            yield begin, self._segment(begin, row)

    def log_accepted(self) -> Floats:
        """For each position, the log probability of the symbols so far and of accepting there."""
        return np.asarray(np.logaddexp.reduce(self.at_zero[:, self._model.end > 0], axis=1))

    def smooth(self, weight_ending_at: Floats, counters: int = 1) -> Smoothed:
        """Posteriors over runs, of which this weight ends at each position; acceptance must be possible."""
        model, length = self._model, len(self._symbols)
        endings = np.zeros((length, model.states))
        ends = np.flatnonzero(weight_ending_at)
        log_shares = np.where(model.end > 0, self.at_zero[ends] - self.log_accepted()[ends, None], -np.inf)
        endings[ends] = weight_ending_at[ends, None] * np.exp(log_shares)
        result = Smoothed(
            np.zeros_like(model.transitions), np.zeros_like(endings), np.zeros((length, counters))
        )
        posterior = np.zeros(self._last_segment.shape[1:])
        for begin, rows in self._segments_backwards():
            exact_kernels.smooth(
                model.log_steps, model.log_emission, self._symbols, self._tops, begin, rows,
                endings, posterior, *result,
            )  # fmt: skip
        return result

    def best_run(self, final: int) -> tuple[Ints, Ints]:
        """The states and counters of the best run to `final`."""
        states = np.full(len(self._symbols), final, np.int64)
        counters = np.zeros_like(states)
        for begin, rows in self._segments_backwards():
            exact_kernels.trace_best(self._model.log_steps, self._tops, begin, rows, states, counters)
        return states, counters

    def random_runs(self, final: int, draws: Floats) -> tuple[Ints, Ints]:
        """States and counters [run, position] of a silent model's runs, given uniform draws of that shape."""
        states = np.full(draws.shape, final, np.int32)
        counters = np.zeros_like(states)
        for begin, rows in self._segments_backwards():
            exact_kernels.trace_random(
                self._model.log_steps, self._tops, begin, rows, draws, states, counters
            )
        return states, counters


def acceptance_sweep(model: AnyModel, longest: int, stop: Event | None = None) -> Sweep:
    """The pass with every emission set to 1: its `log_accepted()[L − 1]` is log Z(L)."""
    return Sweep(LogModel(model, stop, silent=True), np.zeros(longest, np.uint16))
