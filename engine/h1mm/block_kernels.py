"""The fast E-step: forward and backward passes over `WIDTH` sequences at once, in float32.

A *level* is the values of all states at one position and counter value. Each level has its own power of
two, since in a long sequence the counter values that matter can be e^1000 times less likely than others.
Values too small for their level are rounded off. The backward value of a cell bounds the harm that this
can do, so a sequence whose backward values grow too large is reported as unsafe, and counts for nothing.

Arrays named in `lanes` style are float32 [rows, WIDTH]; level `first[t] + counter` owns `states` rows.
"""

import math
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.h1mm.lanes import WIDTH, exponent_of, larger, load, spread, store, two_to_the, zero_below
from engine.jit import inline, kernel

_LOWEST_EXPONENT = -64.0
_NEGLIGIBLE = 2.0**_LOWEST_EXPONENT
_LARGEST_SAFE_BACKWARD = 2.0**40


@inline
def _ratio(exponent: Any, reference: Any) -> Any:
    return two_to_the(larger(exponent - reference, spread(_LOWEST_EXPONENT)))


@inline
def _source_exponent(exponents: Floats, first: Ints, t: int, counter: int) -> Any:
    """The largest exponent among the levels that lead to this one."""
    lowest = first[t - 1] + max(counter - 1, 0)
    highest = min(first[t - 1] + counter + 1, first[t] - 1)
    middle = min(lowest + 1, highest)
    return larger(larger(load(exponents, lowest), load(exponents, middle)), load(exponents, highest))


@kernel
def _forward(
    transitions: Floats, start: Floats, emitted: Floats, first: Ints, forward: Floats, exponents: Floats
) -> None:
    states = len(start)
    for state in range(states):
        store(forward, state, spread(start[state]) * load(emitted, state))
    store(exponents, 0, spread(0.0))
    for t in range(1, len(first) - 1):
        for counter in range(first[t + 1] - first[t]):
            level = first[t] + counter
            reference = _source_exponent(exponents, first, t, counter)
            for state in range(states):
                store(forward, level * states + state, spread(0.0))
            for before in range(max(counter - 1, 0), min(counter + 2, first[t] - first[t - 1])):
                source = first[t - 1] + before
                ratio = _ratio(load(exponents, source), reference)
                case, change = np.uint64(min(before, 1)), np.uint64(counter - before + 1)
                for state in range(states):
                    arriving = spread(0.0)
                    for origin in range(states):
                        step = spread(transitions[case, change, origin, state])
                        arriving = arriving + step * load(forward, source * states + origin)
                    row = level * states + state
                    store(forward, row, load(forward, row) + ratio * arriving)
            total = spread(_NEGLIGIBLE)
            for state in range(states):
                total = total + load(forward, level * states + state) * load(emitted, t * states + state)
            shift = exponent_of(total)
            store(exponents, level, reference + shift)
            scale = two_to_the(spread(0.0) - shift)
            for state in range(states):
                value = load(forward, level * states + state) * scale * load(emitted, t * states + state)
                store(forward, level * states + state, zero_below(value, spread(_NEGLIGIBLE)))


@kernel
def _backward(
    transitions: Floats,
    emitted: Floats,
    endings: Floats,
    first: Ints,
    forward: Floats,
    exponents: Floats,
    steps: Floats,
    visits: Floats,
    peak: Floats,
) -> None:
    """Fill `steps` (expected transitions, each divided by its probability), `visits` (γ) and `peak`."""
    states, length = transitions.shape[2], len(first) - 1
    widest = np.max(first[1:] - first[:-1])
    # Positions t and t + 1 take turns in the two halves of these.
    backward = np.empty((2 * widest * states, WIDTH), np.float32)
    references = np.empty((2 * widest, WIDTH), np.float32)
    for t in range(length - 1, -1, -1):
        here, ahead = t % 2 * widest, (t + 1) % 2 * widest
        levels_ahead = first[t + 2] - first[t + 1] if t + 1 < length else 0
        for counter in range(first[t + 1] - first[t]):
            level = first[t] + counter
            for state in range(states):
                ending = load(endings, t * states + state) if counter == 0 else spread(0.0)
                store(backward, (here + counter) * states + state, ending)
            for after in range(max(counter - 1, 0), min(counter + 2, levels_ahead)):
                ratio = _ratio(load(exponents, level), load(references, ahead + after))
                case, change = min(counter, 1), after - counter + 1
                for origin in range(states):
                    leaving = spread(0.0)
                    reached = ratio * load(forward, level * states + origin)
                    step_row = ((case * 3 + change) * states + origin) * states
                    for state in range(states):
                        onward = load(backward, (ahead + after) * states + state)
                        step = transitions[np.uint64(case), np.uint64(change), origin, state]
                        leaving = leaving + spread(step) * onward
                        store(steps, step_row + state, load(steps, step_row + state) + reached * onward)
                    row = (here + counter) * states + origin
                    store(backward, row, load(backward, row) + ratio * leaving)
            reference = _source_exponent(exponents, first, t, counter) if t else spread(0.0)
            store(references, here + counter, reference)
            scale = two_to_the(reference - load(exponents, level))
            largest = load(peak, 0)
            for state in range(states):
                row, visit = (here + counter) * states + state, t * states + state
                value = load(backward, row)
                store(visits, visit, load(visits, visit) + value * load(forward, level * states + state))
                largest = larger(value * scale, largest)
                store(backward, row, zero_below(value * scale * load(emitted, visit), spread(_NEGLIGIBLE)))
            store(peak, 0, largest)


@kernel
def _level_starts(length: int, cap: int) -> Ints:
    first = np.zeros(length + 1, np.int64)
    for t in range(length):
        first[t + 1] = first[t] + min(t, length - 1 - t, cap) + 1
    return first


@kernel
def count_blocks(
    transitions: Floats,
    emission: Floats,
    start: Floats,
    end: Floats,
    cap: int,
    symbols: Ints,
    offsets: Ints,
    lengths: Ints,
    weights: Floats,
    chosen: Ints,
    step_counts: Floats,
    symbol_counts: Floats,
    start_counts: Floats,
) -> Floats:
    """Add the chosen blocks' expected counts to the last three arrays, which are float64.

    Block b is `symbols[offsets[b]:offsets[b + 1]]`, [position, WIDTH], with `lengths[b]` and `weights[b]`.
    Returns each sequence's log P(symbols, accept), [chosen, WIDTH], or NaN where it was unsafe.
    """
    states = len(start)
    longest = 0
    for block in chosen:
        longest = max(longest, offsets[block + 1] - offsets[block])
    levels = _level_starts(longest, cap)[-1]
    forward = np.empty((levels * states, WIDTH), np.float32)
    exponents = np.empty((levels, WIDTH), np.float32)
    emitted = np.empty((longest * states, WIDTH), np.float32)
    endings, visits = np.empty_like(emitted), np.empty_like(emitted)
    steps = np.empty((transitions.size, WIDTH), np.float32)
    peak = np.empty((1, WIDTH), np.float32)
    step_totals = np.zeros(transitions.size)
    log_joint = np.empty((len(chosen), WIDTH))

    for index, block in enumerate(chosen):
        offset, length = offsets[block], offsets[block + 1] - offsets[block]
        first = _level_starts(length, cap)
        for t in range(length):
            for state in range(states):
                for lane in range(WIDTH):
                    emitted[np.uint64(t * states + state), lane] = emission[state, symbols[offset + t, lane]]
                store(endings, t * states + state, spread(0.0))
                store(visits, t * states + state, spread(0.0))
        _forward(transitions, start, emitted, first, forward, exponents)

        for lane in range(WIDTH):
            last = lengths[block, lane] - 1
            accepted = 0.0
            for state in range(states):
                accepted += forward[first[last] * states + state, lane] * end[state]
            peak[0, lane] = 0.0 if accepted > 0 else np.inf
            if accepted > 0:
                log_joint[index, lane] = math.log(accepted) + exponents[first[last], lane] * math.log(2.0)
                for state in range(states):
                    endings[last * states + state, lane] = end[state] * weights[block, lane] / accepted
        for row in range(len(steps)):
            store(steps, row, spread(0.0))
        _backward(transitions, emitted, endings, first, forward, exponents, steps, visits, peak)

        for lane in range(WIDTH):
            if not peak[0, lane] <= _LARGEST_SAFE_BACKWARD * weights[block, lane]:
                log_joint[index, lane] = np.nan
                for row in range(len(steps)):
                    steps[row, lane] = 0.0
                continue
            for t in range(lengths[block, lane]):
                symbol = symbols[offset + t, lane]
                for state in range(states):
                    symbol_counts[state, symbol] += visits[np.uint64(t * states + state), lane]
            for state in range(states):
                start_counts[state] += visits[state, lane]
        for row in range(len(steps)):
            total = np.float32(0.0)
            for lane in range(WIDTH):
                total += steps[row, lane]
            step_totals[row] += total

    flat_counts, flat_transitions = step_counts.ravel(), transitions.ravel()
    for row in range(len(steps)):
        flat_counts[row] += step_totals[row] * flat_transitions[row]
    return log_joint
