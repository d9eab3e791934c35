"""A drawing in which every loop is a circle and every helix a straight ladder that points at its centre.

A run of unpaired bases follows its loop's circle. Given too little of the circle, it bows outwards to keep
steps of length 1; given too much, its steps stretch. Angles grow clockwise on screen, from 5' to 3'.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.drawing.geometry import Points, arc_points, arc_step, spread, unit_bow
from engine.drawing.layout2d.tree import Tree

PAIR_WIDTH = 1.7
MIN_RADIUS = PAIR_WIDTH / 2 + 0.05
SHORTEST_STEP = 0.93
UP = -np.pi / 2

# How far a run may lean towards a helix of 1, 2, 3 or more pairs and still clear the loop at its far end.
_LEAN = np.radians([0, -25, 0, 20, 32])
_WIDEST_BOW = np.radians(150)
_BENDS = np.radians([180, 150, 135, 120, 90])


class Pose(NamedTuple):
    """By loop: its circle's radius, and the direction of its helix from the parent's centre to its own."""

    radius: Floats
    direction: Floats


def half_angle(radius: Floats) -> Floats:
    """Half the angle that a pair takes up on a circle."""
    return np.asarray(np.arcsin(PAIR_WIDTH / 2 / radius))


def apothem(radius: Floats) -> Floats:
    """The distance from a circle's centre to the middle of a pair on it."""
    return np.asarray(np.sqrt(radius**2 - (PAIR_WIDTH / 2) ** 2))


def _step_angle(radius: Floats, step: Floats | float = 1.0) -> Floats:
    return np.asarray(2 * np.arcsin(step / 2 / radius))


def _radius_where(angle_used: Callable[[Floats], Floats], angle: Floats | float, largest: Floats) -> Floats:
    """The radii at which `angle_used`, which falls as they grow, equals `angle`."""
    low, high = np.full_like(largest, MIN_RADIUS), largest + MIN_RADIUS
    for _ in range(24):
        middle = np.sqrt(low * high)
        too_small = angle_used(middle) > angle
        low, high = np.where(too_small, middle, low), np.where(too_small, high, middle)
    return high


class Circles:
    """The geometry of one tree in any pose. A run's `angle` is that between the helices either side of it."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._wrap = np.pi * (tree.before == tree.loop) + np.pi * (tree.after == tree.loop)
        self._wrap[-1] = 2 * np.pi
        shorter = np.minimum(tree.pairs[tree.before], tree.pairs[tree.after])
        self._lean = np.minimum(_LEAN[np.minimum(shorter, 4)], 3 / tree.steps)

        steps = np.bincount(tree.loop, tree.steps)
        self._round_radius = _radius_where(
            lambda radius: steps * _step_angle(radius) + tree.degree * 2 * half_angle(radius),
            2 * np.pi,
            steps + tree.degree * PAIR_WIDTH,
        )
        # A lone pair stands clear of large circles, which would otherwise touch beside it.
        stand_off = np.clip(0.25 * (self._round_radius - 1.4), 0, 0.42)
        stand_off[0] = 0.42
        self._lead = np.where(tree.pairs == 1, stand_off[tree.parent], 0.0)
        self.helix_length = tree.pairs - 1 + self._lead + np.where(tree.pairs == 1, stand_off, 0.0)
        self.ideal_radius, self._angle = self._ideal_loops()

    def _ideal_loops(self) -> tuple[Floats, Floats]:
        """Round loops with even steps, except that a helix goes straight on through a loop if it can."""
        tree, radius = self.tree, self._round_radius.copy()
        angle = tree.steps * _step_angle(radius)[tree.loop] + 2 * half_angle(radius)[tree.loop]
        angle *= (2 * np.pi / np.bincount(tree.loop, angle))[tree.loop]
        first = np.flatnonzero((tree.degree[tree.loop] == 2) & (tree.before == tree.loop))
        is_short = tree.steps[first] <= tree.steps[first + 1]
        short, long = first + ~is_short, first + is_short
        bends = np.broadcast_to(_BENDS[:, None], (len(_BENDS), len(first)))
        step = np.where(tree.steps[short] == 1, 1.15, np.where(tree.steps[short] < tree.steps[long], 1.06, 1))
        radii = _radius_where(
            lambda radius: tree.steps[short] * _step_angle(radius, step) + 2 * half_angle(radius),
            bends,
            np.broadcast_to(tree.steps[short] + 2 * PAIR_WIDTH, bends.shape),
        )
        fits = (self.widest_step(radii, 2 * np.pi - bends, long) >= SHORTEST_STEP) & (bends >= angle[short])
        chosen = np.flatnonzero(fits.any(axis=0))
        bend = fits.argmax(axis=0)[chosen]
        radius[tree.loop[first[chosen]]] = radii[bend, chosen]
        angle[short[chosen]], angle[long[chosen]] = _BENDS[bend], 2 * np.pi - _BENDS[bend]
        return radius, angle

    def ideal(self, sweep: float) -> Pose:
        """Every loop as it would be alone; the exterior turns through `sweep`, or at most a whole circle."""
        tree, radius, angle = self.tree, self.ideal_radius.copy(), self._angle.copy()
        radius[0] *= max(2 * np.pi / sweep, 1)
        exterior = tree.loop == 0
        angle[exterior] = tree.steps[exterior] * _step_angle(radius[:1]) + 2 * half_angle(radius[:1])

        turned = np.cumsum(angle) - angle
        first_run = np.searchsorted(tree.loop[:-1], tree.loop[:-1])
        turn = np.zeros(tree.size)
        inward = np.flatnonzero(tree.after[:-1] != tree.loop[:-1])
        turn[tree.after[inward]] = (turned + angle)[inward] - turned[first_run[inward]]
        last = tree.before[-1]
        tails = (tree.length - 1 - tree.three[last] - tree.five[1]) * _step_angle(radius[:1])[0]
        turn += np.where(tree.parent == 0, UP - (turn[last] + tails) / 2, -np.pi)
        turn[0] = 0
        return Pose(radius, tree.down(turn))

    def angles(self, direction: Floats) -> Floats:
        """By run: its angle."""
        return np.asarray(direction[self.tree.after] - direction[self.tree.before] + self._wrap)

    def centres(self, pose: Pose) -> Points:
        """By loop: its centre."""
        inset = apothem(pose.radius)
        distance = inset + self.helix_length + inset[self.tree.parent]
        distance[0] = 0
        return self.tree.down(distance * np.exp(1j * pose.direction))

    def circle_step(self, radius: Floats, angle: Floats) -> Floats:
        """By run: its step if it follows the circle."""
        return np.asarray(2 * radius * np.sin((angle / 2 - half_angle(radius)) / self.tree.steps))

    def widest_bow(self, angle: Floats, runs: Ints | slice = slice(None)) -> Floats:
        """The most that these runs may bow without touching the helices beside them."""
        steps = self.tree.steps[runs]
        return np.asarray(
            np.clip((self._lean[runs] + angle / 2) * steps / np.maximum(steps - 1, 1), 0, _WIDEST_BOW)
        )

    def widest_step(self, radius: Floats, angle: Floats, runs: Ints | slice = slice(None)) -> Floats:
        """The step of these runs when they bow as far as they may, or the gap between their ends if less."""
        on_circle = angle / 2 - half_angle(radius)
        bow = np.maximum(on_circle, self.widest_bow(angle, runs))
        chord = 2 * radius * np.sin(on_circle)
        step = arc_step(chord, self.tree.steps[runs], bow)
        return np.where(on_circle < np.pi / 2, np.minimum(step, chord), step)

    def _bows(self, radius: Floats, angle: Floats) -> tuple[Floats, Floats]:
        """By run: the bow that it has, and the bow of its part of the circle."""
        on_circle = angle / 2 - half_angle(radius)
        bow = np.minimum(unit_bow(2 * radius * np.sin(on_circle), self.tree.steps), self.widest_bow(angle))
        bow[-1] = on_circle[-1]
        return np.maximum(bow, on_circle), on_circle

    def bulge(self, radius: Floats, angle: Floats) -> Floats:
        """By run: how far it stands outside the circle."""
        bow, on_circle = self._bows(radius, angle)
        return np.asarray(
            radius * np.sin(np.maximum(on_circle, 0)) * (np.tan(bow / 2) - np.tan(on_circle / 2))
        )

    def bases(self, pose: Pose) -> Points:
        """By base: its position."""
        tree, centres = self.tree, self.centres(pose)
        points = np.empty(tree.length, dtype=complex)

        helix, rank = spread(tree.pairs[1:])
        helix += 1
        along = apothem(pose.radius)[tree.parent[helix]] + self._lead[helix] + rank
        for bases, side in ((tree.five[helix] + rank, -0.5j), (tree.three[helix] - rank, 0.5j)):
            offset = (along + side * PAIR_WIDTH) * np.exp(1j * pose.direction[helix])
            points[bases] = centres[tree.parent[helix]] + offset

        radius = pose.radius[tree.loop]
        bow, on_circle = self._bows(radius, self.angles(pose.direction))
        leaving = pose.direction[tree.before] - np.pi * (tree.before == tree.loop) + half_angle(radius)
        reaching = leaving + 2 * on_circle
        starts, ends = (centres[tree.loop] + radius * np.exp(1j * at) for at in (leaving, reaching))
        run, rank = spread(tree.steps[:-1] - 1)
        points[tree.start[run] + rank + 1] = arc_points(starts[:-1], ends[:-1], tree.steps[:-1], bow[:-1])

        step = min(_step_angle(radius[-1]), 2 * on_circle[-1] / tree.steps[-1])
        head, tail = np.arange(tree.five[1]), np.arange(tree.start[-1] + 1, tree.length)
        points[head] = radius[-1] * np.exp(1j * (reaching[-1] - (tree.five[1] - head) * step))
        points[tail] = radius[-1] * np.exp(1j * (leaving[-1] + (tail - tree.start[-1]) * step))
        return points
