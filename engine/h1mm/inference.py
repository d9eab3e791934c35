"""Using a model: scoring, decoding, sampling and comparing. All of it is exact, in float64."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from threading import Event
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import AhmmError
from engine.h1mm.limits import MAX_LENGTH, MAX_TOTAL_SYMBOLS, require_range
from engine.h1mm.model import AnyModel, Model
from engine.h1mm.observations import Observations
from engine.h1mm.sweep import LogModel, Sweep, acceptance_sweep

_MOST_COUNTERS_KEPT = 200


def _scores(model: AnyModel, sequences: Iterable[Ints], longest: int, stop: Event | None) -> Iterator[float]:
    log_model = LogModel(model, stop)
    log_accepted = acceptance_sweep(model, longest, stop).log_accepted()

    @lru_cache(maxsize=1 << 16)
    def score_of(packed: bytes) -> float:
        sequence = np.frombuffer(packed, np.uint16)
        log_joint = Sweep(log_model, sequence).log_accepted()[-1]
        return (
            min(0.0, float(log_joint - log_accepted[len(sequence) - 1])) if log_joint > -np.inf else -np.inf
        )

    return (score_of(sequence.astype(np.uint16).tobytes()) for sequence in sequences)


def score(model: AnyModel, observations: Observations, stop: Event | None = None) -> Floats:
    """Each sequence's log-likelihood in nats, given acceptance at its length; −∞ if it is impossible."""
    sequences = observations.over(model.symbols).sequences
    return np.fromiter(_scores(model, sequences, max(map(len, sequences)), stop), float)


@dataclass(frozen=True, eq=False)
class Decoding:
    """The most probable run of one sequence (`states`, `counters`), and the posterior over all its runs.

    `state_posterior` is [position, state] and `counter_posterior` [position, counter]; the last column of
    the latter includes all higher counters. `log_run_probability` is the run's share of the likelihood.
    """

    states: Ints
    counters: Ints
    log_likelihood: float
    log_run_probability: float
    state_posterior: Floats
    counter_posterior: Floats


def decode(model: Model, observations: Observations, stop: Event | None = None) -> Iterator[Decoding | None]:
    """Viterbi over (state, counter) and the posterior, for each sequence; None for an impossible one."""
    sequences = observations.over(model.symbols).sequences
    log_model = LogModel(model, stop)
    log_accepted = acceptance_sweep(model, max(map(len, sequences)), stop).log_accepted()

    def decoded(sequence: Ints) -> Decoding | None:
        best = Sweep(log_model, sequence, best=True)
        if (log_best := float(best.log_accepted()[-1])) == -np.inf:
            return None
        states, counters = best.best_run(model.final)
        sums, length = Sweep(log_model, sequence), len(sequence)
        kept = min((length - 1) // 2, model.highest_counter, _MOST_COUNTERS_KEPT) + 1
        smoothed = sums.smooth((np.arange(length) == length - 1).astype(float), kept)
        log_joint = float(sums.log_accepted()[-1])
        log_likelihood = min(0.0, log_joint - float(log_accepted[length - 1]))
        return Decoding(
            states,
            counters,
            log_likelihood,
            min(0.0, log_best - log_joint),
            smoothed.states,
            smoothed.counters,
        )

    return map(decoded, sequences)


class Sample(NamedTuple):
    """Sampled sequences, with the hidden runs that emitted them as [sequence, position]."""

    observations: Observations
    states: Ints
    counters: Ints


def sample(model: Model, count: int, length: int, seed: int = 0, stop: Event | None = None) -> Sample:
    """Draw accepting runs exactly, with no rejection, so that rare acceptance costs nothing."""
    require_range("the length", length, 1, MAX_LENGTH)
    require_range(f"the number of sequences of {length:,} symbols", count, 1, MAX_TOTAL_SYMBOLS // length)
    require_range("the seed", seed, 0, 2**63)
    sweep = acceptance_sweep(model, length, stop)
    if sweep.log_accepted()[-1] == -np.inf:
        raise AhmmError(f"the model has no accepting run of length {length:,}")
    random = np.random.default_rng(seed)
    states, counters = sweep.random_runs(model.final, random.random((count, length)))
    codes = np.empty(states.shape, np.uint16)
    for state, probabilities in enumerate(model.emission):
        here = states == state
        codes[here] = random.choice(len(probabilities), int(here.sum()), p=probabilities)
    lines = tuple(range(1, count + 1))
    first_uses = np.zeros(len(model.symbols), np.int64)
    used, first_places = np.unique(codes, return_index=True)
    first_uses[used] = first_places // length + 1
    names = tuple(map(str, lines))
    observations = Observations(
        model.symbols, tuple(codes), names, lines, tuple(first_uses.tolist()), "sample"
    )
    return Sample(observations, states, counters)


class Divergence(NamedTuple):
    """A Kullback–Leibler divergence in nats a sequence. The standard error is 0 where it is exact."""

    nats: float
    standard_error: float


def kl_divergence(
    truth: Model,
    other: AnyModel,
    length: int,
    samples: int = 20_000,
    seed: int = 0,
    stop: Event | None = None,
) -> Divergence:
    """KL(truth ‖ other) over sequences of this length: a sum over all if they are at most `samples`."""
    require_range("the number of samples", samples, 2, MAX_TOTAL_SYMBOLS)
    require_range("the seed", seed, 0, 2**62)
    # Seeds of its own: a model is often fitted to a sample with this very seed, and would look too good.
    drawn = sample(truth, samples, length, 2**63 - seed, stop).observations
    if any(
        count and symbol not in other.symbols
        for symbol, count in zip(drawn.symbols, drawn.symbol_counts(), strict=True)
    ):
        return Divergence(math.inf, 0.0)
    shared = [symbol for symbol in truth.symbols if symbol in other.symbols]
    exact = len(shared) == len(truth.symbols) and length * math.log(len(shared)) <= math.log(samples)
    if exact:
        drawn = Observations.of(product(shared, repeat=length))
    own = score(truth, drawn, stop)
    differences = own[own > -np.inf] - score(other, drawn, stop)[own > -np.inf]
    if np.isinf(differences).any():
        return Divergence(math.inf, 0.0)
    if exact:
        return Divergence(max(0.0, float(np.exp(own[own > -np.inf]) @ differences)), 0.0)
    return Divergence(float(differences.mean()), float(differences.std(ddof=1)) / math.sqrt(samples))


def reached_states(model: Model, observations: Observations | None = None) -> Bools:
    """[case, state]: where accepting runs, as long as these sequences, take at least one step in 1,000.

    The data say almost nothing about the other rows of a fitted model.
    """
    lengths = np.arange(2, 41) if observations is None else np.minimum(observations.lengths, 300)
    sweep = acceptance_sweep(model, int(lengths.max()))
    steps = sweep.smooth(np.bincount(lengths - 1) * (sweep.log_accepted() > -np.inf).astype(float)).steps
    return np.asarray(steps.sum(axis=(1, 3)) >= 1e-3 * steps.sum())
