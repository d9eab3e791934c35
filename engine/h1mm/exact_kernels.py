"""Recursions over one sequence in float64 logarithms, which cannot underflow.

`rows[k, counter, state]` is the log forward value at position `begin + k`, for counters up to `tops[t]`.
`transitions` is laid out as in `Model`, and `log_steps` is its logarithm.
"""

import math

import numpy as np

from engine.arrays import Floats, Ints
from engine.jit import inline, kernel

_SMALLEST_TRUSTED_SUM = 1e-250
_NEGLIGIBLE_POSTERIOR = 1e-30


@inline
def _best_arrival(
    log_steps: Floats, row: Floats, top: int, counter: int, state: int
) -> tuple[float, int, int]:
    """The log value of the best step into (state, counter) from `row`, and where it comes from."""
    best, best_counter, best_state = -np.inf, 0, 0
    for before in range(max(counter - 1, 0), min(counter + 1, top) + 1):
        for origin in range(row.shape[1]):
            value = row[before, origin] + log_steps[min(before, 1), counter - before + 1, origin, state]
            if value > best:
                best, best_counter, best_state = value, before, origin
    return best, best_counter, best_state


@inline
def _log_arrival(log_steps: Floats, row: Floats, top: int, counter: int, state: int) -> float:
    """The log of the sum over all steps into (state, counter) from `row`."""
    best = _best_arrival(log_steps, row, top, counter, state)[0]
    if best == -np.inf:
        return best
    total = 0.0
    for before in range(max(counter - 1, 0), min(counter + 1, top) + 1):
        for origin in range(row.shape[1]):
            value = row[before, origin] + log_steps[min(before, 1), counter - before + 1, origin, state]
            if value - best > -40.0:
                total += math.exp(value - best)
    return best + math.log(total)


@kernel
def fill_sums(
    transitions: Floats,
    log_steps: Floats,
    log_emission: Floats,
    symbols: Ints,
    tops: Ints,
    begin: int,
    rows: Floats,
) -> None:
    """Fill `rows[1:]` from `rows[0]`, summing over runs."""
    states = rows.shape[2]
    peaks = np.empty(rows.shape[1])
    relative = np.empty((rows.shape[1], states))
    arriving = np.empty(states)
    for k in range(1, len(rows)):
        row, top = rows[k - 1], tops[begin + k - 1]
        for before in range(top + 1):
            peak = -1e300
            for origin in range(states):
                peak = max(peak, row[before, origin])
            peaks[before] = peak
            for origin in range(states):
                relative[before, origin] = math.exp(row[before, origin] - peak)
        for counter in range(tops[begin + k] + 1):
            lowest, highest = max(counter - 1, 0), min(counter + 1, top)
            peak = max(peaks[lowest], peaks[min(lowest + 1, highest)], peaks[highest])
            arriving[:] = 0.0
            for before in range(lowest, highest + 1):
                ratio = math.exp(peaks[before] - peak)
                case, change = np.uint64(min(before, 1)), np.uint64(counter - before + 1)
                for origin in range(states):
                    reached = ratio * relative[before, origin]
                    for state in range(states):
                        arriving[state] += reached * transitions[case, change, origin, state]
            for state in range(states):
                if arriving[state] > _SMALLEST_TRUSTED_SUM:
                    value = peak + math.log(arriving[state])
                else:
                    value = _log_arrival(log_steps, row, top, counter, state)
                rows[k, counter, state] = value + log_emission[state, symbols[begin + k]]


@kernel
def fill_best(
    log_steps: Floats, log_emission: Floats, symbols: Ints, tops: Ints, begin: int, rows: Floats
) -> None:
    """Fill `rows[1:]` from `rows[0]`, keeping the best run."""
    for k in range(1, len(rows)):
        row, top = rows[k - 1], tops[begin + k - 1]
        for counter in range(tops[begin + k] + 1):
            for state in range(rows.shape[2]):
                best = _best_arrival(log_steps, row, top, counter, state)[0]
                rows[k, counter, state] = best + log_emission[state, symbols[begin + k]]


@kernel
def trace_best(log_steps: Floats, tops: Ints, begin: int, rows: Floats, states: Ints, counters: Ints) -> None:
    """Extend the best run, known at the last row, back to the first."""
    for k in range(len(rows) - 1, 0, -1):
        t = begin + k
        _, counters[t - 1], states[t - 1] = _best_arrival(
            log_steps, rows[k - 1], tops[t - 1], counters[t], states[t]
        )


@kernel
def trace_random(
    log_steps: Floats, tops: Ints, begin: int, rows: Floats, draws: Floats, states: Ints, counters: Ints
) -> None:
    """Extend random runs [run, position] back to the first row; `rows` hold no emissions."""
    for k in range(len(rows) - 1, 0, -1):
        t = begin + k
        for run in range(len(states)):
            counter, state = counters[run, t], states[run, t]
            remaining = draws[run, t]
            for before in range(max(counter - 1, 0), min(counter + 1, tops[t - 1]) + 1):
                for origin in range(rows.shape[2]):
                    value = log_steps[min(before, 1), counter - before + 1, origin, state]
                    value += rows[k - 1, before, origin]
                    if remaining >= 0 and value > -np.inf:
                        counters[run, t - 1], states[run, t - 1] = before, origin
                        remaining -= math.exp(value - rows[k, counter, state])


@kernel
def smooth(
    log_steps: Floats,
    log_emission: Floats,
    symbols: Ints,
    tops: Ints,
    begin: int,
    rows: Floats,
    endings: Floats,
    posterior: Floats,
    step_counts: Floats,
    state_visits: Floats,
    counter_visits: Floats,
) -> None:
    """Carry `posterior` (γ, [counter, state]) from the last row back to the first, adding up counts.

    `endings[t, state]` is the weight of runs that end at position t. `state_visits[t]` and
    `counter_visits[t]` get γ's two margins; the last column of the latter takes all higher counters.
    """
    states = rows.shape[2]
    earlier = np.empty_like(posterior)
    for k in range(len(rows) - 1, -1 if begin == 0 else 0, -1):
        t = begin + k
        earlier[:] = 0.0
        for counter in range(tops[t] + 1):
            for state in range(states):
                mass = posterior[counter, state] + (endings[t, state] if counter == 0 else 0.0)
                if mass < _NEGLIGIBLE_POSTERIOR:
                    continue
                state_visits[t, state] += mass
                counter_visits[t, min(counter, counter_visits.shape[1] - 1)] += mass
                if t == 0:
                    continue
                arrival = rows[k, counter, state] - log_emission[state, symbols[t]]
                for before in range(max(counter - 1, 0), min(counter + 1, tops[t - 1]) + 1):
                    case, change = min(before, 1), counter - before + 1
                    for origin in range(states):
                        log_share = rows[k - 1, before, origin] + log_steps[case, change, origin, state]
                        if log_share - arrival > -70.0:
                            share = mass * math.exp(log_share - arrival)
                            earlier[before, origin] += share
                            step_counts[case, change, origin, state] += share
        for counter in range(len(posterior)):
            for state in range(states):
                posterior[counter, state] = earlier[counter, state]
