"""Find room beside a structure's bases for their numbers and for 5′ and 3′."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.drawing.figure import Figure
from engine.drawing.geometry import Points, to_xy, touching_discs, unit
from engine.drawing.shapes import CAP_HEIGHT, STEP, Lines, Shape, text_width
from engine.drawing.symbols import centred, numbered_bases, numbers

_NUMBER_SIZE, _END_SIZE = 9.5, 13.0
_TURNS = np.radians([0, 25, -25, 50, -50, 75, -75, 100, -100, 130, -130, 155, -155, 180])
_TICK = 5.0
_GAP = 2.0


def outward(points: Points) -> Points:
    """By base: the direction that leads away from its loop or helix."""
    if len(points) < 2:
        return np.array([-1j])
    clockwise = (points.conj() * np.roll(points, -1)).imag.sum() >= -1e-6
    return unit(np.gradient(points)) * (-1j if clockwise else 1j)


def _room(centres: Points, half: complex, others: Points, other_halves: Points | complex = 0j) -> Floats:
    """For a box with this half-diagonal at each of `centres`, the distance to the nearest of `others`."""
    offsets, reach = centres[:, None] - others, half + other_halves
    across, down = np.abs(offsets.real) - np.real(reach), np.abs(offsets.imag) - np.imag(reach)
    return np.asarray(np.hypot(np.maximum(across, 0), np.maximum(down, 0)).min(axis=1, initial=np.inf))


def _neighbours(anchors: Points, others: Points, within: float) -> list[Ints]:
    """For each anchor, the indices of the `others` near it."""
    radii = np.concatenate([np.full(len(anchors), within), np.zeros(len(others))])
    a, b = touching_discs(np.concatenate([anchors, others]), radii)
    wanted = (a < len(anchors)) & (b >= len(anchors))
    order = np.argsort(a[wanted])
    return np.split(
        b[wanted][order] - len(anchors), np.searchsorted(a[wanted][order], range(1, len(anchors)))
    )


def base_labels(figure: Figure, points: Points, radius: float, obstacles: Points) -> list[Shape]:
    """Label both ends, the first base and every tenth; a number with no room is left out.

    `points` are the bases, discs of this `radius`; `obstacles` are other points to keep as clear of.
    """
    length, theme = len(points), figure.theme
    numbered = np.union1d([0], numbered_bases(length, figure.first_number, 10))
    bases = np.concatenate([[0, length - 1], numbered])
    texts = ["5′", "3′", *numbers(numbered, figure.first_number)]
    sizes = [_END_SIZE] * 2 + [_NUMBER_SIZE] * len(numbered)
    halves = np.array([text_width(t, s) + 1j * s * CAP_HEIGHT for t, s in zip(texts, sizes, strict=True)]) / 2
    wished = outward(points)[bases]
    wished[:2] = unit(points[[0, -1]] - points[[1, -2]]) if length > 1 else [-1, 1]

    obstacles = np.concatenate([points, obstacles])
    reach = 2 * STEP + 2 * halves.real.max()
    near_obstacles = _neighbours(points[bases], obstacles, reach)
    near_labels = _neighbours(points[bases], points[bases], 2 * reach)
    centres, ways = np.zeros(len(bases), dtype=complex), np.zeros(len(bases), dtype=complex)
    placed = np.zeros(len(bases), dtype=bool)
    for label, (base, half) in enumerate(zip(bases.tolist(), halves.tolist(), strict=True)):
        directions = wished[label] * np.exp(1j * _TURNS)
        edge = np.minimum(
            half.real / (np.abs(directions.real) + 1e-9), half.imag / (np.abs(directions.imag) + 1e-9)
        )
        spots = points[base] + directions * (radius + _TICK + _GAP + edge)
        others = near_labels[label][placed[near_labels[label]]]
        around = obstacles[near_obstacles[label][near_obstacles[label] != base]]
        room = np.minimum.reduce(
            [
                _room(spots, half, around) - radius,
                _room(points[base] + directions * (radius + _TICK), 0j, around) - radius + 2,
                _room(spots, half, centres[others], halves[others]) - _GAP,
            ]
        )
        best = (np.minimum(room, 4) - 0.6 * np.abs(_TURNS)).argmax()
        centres[label], ways[label], placed[label] = (
            spots[best],
            directions[best],
            label < 2 or room[best] > -1,
        )

    shown = np.flatnonzero(placed)[2:]
    ticks = points[bases[shown], None] + ways[shown, None] * [radius, radius + _TICK - 1]
    return [
        Lines(to_xy(ticks), theme.muted, 0.8),
        centred(to_xy(centres[shown]), theme.muted, [texts[label] for label in shown], _NUMBER_SIZE),
        centred(to_xy(centres[:2]), theme.ink, texts[:2], _END_SIZE, bold=True),
    ]
