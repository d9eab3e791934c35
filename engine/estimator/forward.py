"""The recurrent network's forward pass without torch: folding starts at once and holds no GIL.

It mirrors `engine.estimator.learning.recurrent`. Matrices are stored as (columns / 16, inputs + 1, 16),
with the bias as the last input. Activations have one row a base, and spare rows up to a multiple of 4.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.estimator import words
from engine.estimator.words import MEMORY_ROWS, MEMORY_WIDTH, WIDTH
from engine.jit import inline, kernel
from engine.simd import LANES, load, maximum, minimum, splat, store

_HIDDEN = WIDTH // 2
_PAIR_COLUMNS = 2 * words.PAIR_RANK + 2 * words.KNOT_RANK


class Weights(NamedTuple):
    """Layers of one kind are stacked on the first axis."""

    words: Floats
    memory: Ints  # int8, or no rows
    memory_scale: Floats
    modulation: Floats
    taps: Floats
    convolution_out: Floats
    gates: Floats  # both directions' input weights, side by side
    recurrent: Floats  # (layers, 2, hidden, 4 · hidden), not packed
    recurrence_out: Floats
    pair_sides: Floats  # left and right of s(i, j), then of the knot score
    attention: Floats  # (WIDTH,)

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Any]) -> "Weights":
        def get(name: str) -> Floats:
            return np.asarray(tensors[f"network.{name}"], dtype=np.float32)

        def linear(name: str) -> Floats:
            return np.vstack([get(f"{name}.weight").T, get(f"{name}.bias")])

        def lstm(name: str) -> Floats:
            return np.vstack(
                [get(f"{name}.weight_ih_l0").T, get(f"{name}.bias_ih_l0") + get(f"{name}.bias_hh_l0")]
            )

        def packed(*matrices: Floats) -> Floats:
            return np.hstack(matrices).reshape(len(matrices[0]), -1, LANES).swapaxes(0, 1)

        def stacked(layers: list[Any]) -> Floats:
            return np.ascontiguousarray(layers)

        convolutions = [f"convolutions.{index}" for index in range(len(words.DILATIONS))]
        recurrences = [f"recurrences.{index}" for index in range(len(words.DILATIONS) - 1)]
        ways = ("ahead", "back")
        return cls(
            get("words.weight"),
            np.array(tensors.get("memory", np.zeros((0, MEMORY_WIDTH))), dtype=np.int8),
            np.array(tensors.get("memory_scale", np.zeros(MEMORY_WIDTH)), dtype=np.float32),
            stacked([packed(linear(f"{name}.modulation")) for name in convolutions]),
            stacked([packed(linear(f"{name}.taps")) for name in convolutions]),
            stacked([packed(linear(f"{name}.out")) for name in convolutions]),
            stacked([packed(*(lstm(f"{name}.{way}") for way in ways)) for name in recurrences]),
            stacked([[get(f"{name}.{way}.weight_hh_l0").T for way in ways] for name in recurrences]),
            stacked([packed(linear(f"{name}.out")) for name in recurrences]),
            np.ascontiguousarray(packed(linear("pairs.sides"), linear("knots.sides"))),
            get("head.attention.weight")[0],
        )


@kernel
def _linear(inputs: Floats, matrix: Floats, outputs: Floats, add: np.bool_) -> None:
    """outputs = (or +=) inputs · matrix + bias, four rows by 16 columns at a time.

    A plain True or False for `add` would be compiled as a kernel of its own.
    """
    depth, width = inputs.shape[1], outputs.shape[1]
    for first in range(0, len(outputs), 64):
        for panel in range(len(matrix)):
            start = panel * (depth + 1) * LANES
            for row in range(first, min(first + 64, len(outputs)), 4):
                a = b = c = d = load(matrix, start + depth * LANES)
                for k in range(depth):
                    column = load(matrix, start + k * LANES)
                    a = a + column * splat(inputs[np.uintp(row), k])
                    b = b + column * splat(inputs[np.uintp(row + 1), k])
                    c = c + column * splat(inputs[np.uintp(row + 2), k])
                    d = d + column * splat(inputs[np.uintp(row + 3), k])
                place = row * width + panel * LANES
                if add:
                    a, b = a + load(outputs, place), b + load(outputs, place + width)
                    c, d = c + load(outputs, place + 2 * width), d + load(outputs, place + 3 * width)
                store(outputs, place, a)
                store(outputs, place + width, b)
                store(outputs, place + 2 * width, c)
                store(outputs, place + 3 * width, d)


@kernel
def _normalise(features: Floats, normalised: Floats, length: int) -> None:
    for i in range(length):
        mean = variance = np.float32(0)
        for channel in range(WIDTH):
            mean += features[i, channel]
        mean /= np.float32(WIDTH)
        for channel in range(WIDTH):
            variance += (features[i, channel] - mean) * (features[i, channel] - mean)
        scale = np.float32(1 / np.sqrt(variance / WIDTH + 1e-5))
        for channel in range(0, WIDTH, LANES):
            place = i * WIDTH + channel
            store(normalised, place, (load(features, place) + splat(-mean)) * splat(scale))


@inline
def _all(value: float) -> Any:
    return splat(np.float32(value))


@inline
def _tanh(x: Any) -> Any:
    """Lambert's continued fraction, good to 1e-4."""
    x = minimum(maximum(x, _all(-4.97)), _all(4.97))
    square = x * x
    top = _all(135135) + square * (_all(17325) + square * (_all(378) + square))
    return x * top / (_all(135135) + square * (_all(62370) + square * (_all(3150) + square * _all(28))))


@inline
def _sigmoid(x: Any) -> Any:
    return _all(0.5) + _all(0.5) * _tanh(_all(0.5) * x)


@kernel
def _lstm(gates: Floats, recurrent: Floats, hidden: Floats, length: int, way: int) -> None:
    """One way: read its half of `gates` (rows, 8 · hidden), write its half of `hidden` (rows, WIDTH)."""
    state = np.zeros((3, _HIDDEN), dtype=np.float32)  # cell, last output, new output
    for step in range(length):
        i = length - 1 - step if way else step
        for unit in range(0, _HIDDEN, LANES):
            place = (2 * i + way) * 4 * _HIDDEN + unit
            admit, keep = load(gates, place), load(gates, place + _HIDDEN)
            update, emit = load(gates, place + 2 * _HIDDEN), load(gates, place + 3 * _HIDDEN)
            for k in range(_HIDDEN):
                last, row = splat(state[1, k]), k * 4 * _HIDDEN + unit
                admit = admit + last * load(recurrent, row)
                keep = keep + last * load(recurrent, row + _HIDDEN)
                update = update + last * load(recurrent, row + 2 * _HIDDEN)
                emit = emit + last * load(recurrent, row + 3 * _HIDDEN)
            cell = _sigmoid(keep) * load(state, unit) + _sigmoid(admit) * _tanh(update)
            store(state, unit, cell)
            store(state, 2 * _HIDDEN + unit, _sigmoid(emit) * _tanh(cell))
        for unit in range(0, _HIDDEN, LANES):
            store(state, _HIDDEN + unit, load(state, 2 * _HIDDEN + unit))
            store(hidden, i * WIDTH + way * _HIDDEN + unit, load(state, _HIDDEN + unit))


@kernel
def _convolve(weights: Weights, layer: int, inputs: Floats, features: Floats, length: int) -> None:
    reach = words.DILATIONS[layer]
    mean = np.zeros((4, WIDTH), dtype=np.float32)
    modulation = np.empty((4, 2 * WIDTH), dtype=np.float32)
    taps = np.zeros((len(features), 3 * WIDTH), dtype=np.float32)
    hidden = np.empty_like(features)
    for i in range(length):
        for channel in range(0, WIDTH, LANES):
            values = load(inputs, i * WIDTH + channel)
            store(mean, channel, load(mean, channel) + values * _all(1 / length))
            for tap in range(3):
                reader = i + (1 - tap) * reach
                if 0 <= reader < length:
                    store(taps, (3 * reader + tap) * WIDTH + channel, values)
    _linear(mean, weights.modulation[layer], modulation, np.bool_(False))
    _linear(taps, weights.taps[layer], hidden, np.bool_(False))
    for i in range(length):
        for channel in range(0, WIDTH, LANES):
            gain, shift = load(modulation, channel) + _all(1), load(modulation, WIDTH + channel)
            store(
                hidden,
                i * WIDTH + channel,
                maximum(load(hidden, i * WIDTH + channel) * gain + shift, _all(0)),
            )
    _linear(hidden, weights.convolution_out[layer], features, np.bool_(True))


@kernel
def _rotated(sides: Floats, first: np.int64, rank: np.int64, length: int) -> Floats:
    side = np.empty((length, rank), dtype=np.float32)
    turns = np.ones(words.ROTATED_PLANES, dtype=np.complex128)
    steps = np.exp(1j * words.ROTATION_RATES)
    for i in range(length):
        for channel in range(0, rank, LANES):
            store(side, i * rank + channel, load(sides, i * _PAIR_COLUMNS + first + channel))
        for plane in range(words.ROTATED_PLANES):
            turned = complex(side[i, plane], side[i, words.ROTATED_PLANES + plane]) * turns[plane]
            side[i, plane], side[i, words.ROTATED_PLANES + plane] = turned.real, turned.imag
            turns[plane] *= steps[plane]
    return side


@kernel
def forward(weights: Weights, rows: Ints) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """From `word_rows`: the pooled features (WIDTH,), then left and right (n, rank) of both pair scores."""
    length = len(rows)
    features = np.zeros((-(-length // 4) * 4, WIDTH), dtype=np.float32)
    for i in range(length):
        for column in range(4):
            for channel in range(0, WIDTH, LANES):
                word = load(weights.words, rows[i, column] * WIDTH + channel)
                store(features, i * WIDTH + channel, load(features, i * WIDTH + channel) + word)
        for table in range(2 if len(weights.memory) else 0):
            recalled = weights.memory[table * MEMORY_ROWS + rows[i, 4 + table]]
            target = features[i, table * (WIDTH - MEMORY_WIDTH) :]
            for channel in range(MEMORY_WIDTH):
                target[channel] += np.float32(recalled[channel]) * weights.memory_scale[channel]

    inputs, hidden = np.zeros_like(features), np.zeros_like(features)
    gates = np.empty((len(features), 8 * _HIDDEN), dtype=np.float32)
    for layer in range(len(words.DILATIONS)):
        if layer:
            _normalise(features, inputs, length)
            _linear(inputs, weights.gates[layer - 1], gates, np.bool_(False))
            for way in range(2):
                _lstm(gates, weights.recurrent[layer - 1, way], hidden, length, way)
            _linear(hidden, weights.recurrence_out[layer - 1], features, np.bool_(True))
        _normalise(features, inputs, length)
        _convolve(weights, layer, inputs, features, length)
    _normalise(features, inputs, length)

    pooled, attention = np.zeros(WIDTH), 0.0
    for i in range(length):
        logit = np.float32(0)
        for channel in range(WIDTH):
            logit += inputs[i, channel] * weights.attention[channel]
        weight = np.exp(np.float64(logit))
        attention += weight
        for channel in range(WIDTH):
            pooled[channel] += weight * inputs[i, channel]
    sides = np.empty((len(features), _PAIR_COLUMNS), dtype=np.float32)
    _linear(inputs, weights.pair_sides, sides, np.bool_(False))
    pair, knot = np.int64(words.PAIR_RANK), np.int64(words.KNOT_RANK)
    return (
        pooled / attention,
        _rotated(sides, 0 * pair, pair, length),
        _rotated(sides, pair, pair, length),
        _rotated(sides, 2 * pair, knot, length),
        _rotated(sides, 2 * pair + knot, knot, length),
    )
