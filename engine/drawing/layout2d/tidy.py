"""Finishing touches, each kept only if it leaves the drawing clear: square junctions, and which way is up."""

import numpy as np

from engine.arrays import Floats
from engine.drawing.geometry import Points, arc_points, arc_step, spread, touching_discs, unit, unit_bow
from engine.drawing.layout2d.circles import PAIR_WIDTH, SHORTEST_STEP, Circles
from engine.drawing.layout2d.quality import backbone_crossings
from engine.drawing.layout2d.tree import Tree

_LONGEST_STEP = 1.3
_MOST_SKEW = np.radians(18)
_PAGE_ASPECT = 1.5


def is_cloverleaf(tree: Tree) -> bool:
    """Whether the shape is a tRNA's: one stem into a junction of three or four unbranched arms."""
    junctions = tree.degree[1:][tree.degree[1:] > 2].tolist()
    return tree.length <= 110 and tree.degree[0] == 1 and junctions in ([4], [5])


def square_junctions(circles: Circles, points: Points) -> Points:
    """Set the helices of three- and four-way junctions at right angles, or as near as their runs allow."""
    tree = circles.tree
    for loop in (np.flatnonzero(np.isin(tree.degree[1:], (3, 4))) + 1).tolist():
        runs = tree.runs_of(loop)
        across = _pair_vectors(tree, loop, points)
        angles = np.angle(np.roll(across, -1) / across) % (2 * np.pi)
        square = np.full(len(runs), np.pi / 2)
        if len(runs) == 3:
            square[angles.argmax()] = np.pi
        for share in (1.0, 0.7, 0.4) if len(runs) == 4 else (1.0,):
            trial = _with_angles(circles, loop, points, angles + share * (square - angles))
            if trial is not None and _crowding(trial) <= _crowding(points) and not backbone_crossings(trial):
                points = trial
                break
    return points


def _crowding(points: Points) -> tuple[int, int]:
    """How many bases touch, and how many that are far apart in the sequence nearly do."""
    a, b = touching_discs(points, 0.75)
    distance = np.abs(points[a] - points[b])
    return int((distance < 0.84).sum()), int((b - a > 6).sum())


def _pair_vectors(tree: Tree, loop: int, points: Points) -> Points:
    """Across each pair of a loop, the closing one first, going round from 5' to 3'."""
    runs = tree.runs_of(loop)
    return np.asarray(points[tree.start[runs]] - points[np.roll(tree.start[runs] + tree.steps[runs], 1)])


def _with_angles(circles: Circles, loop: int, points: Points, angles: Floats) -> Points | None:
    """Reshape a junction to have these angles between its helices; None if its runs cannot reach."""
    tree = circles.tree
    runs, old_across = tree.runs_of(loop), _pair_vectors(tree, loop, points)
    steps, starts = tree.steps[runs], tree.start[runs]
    across = PAIR_WIDTH * unit(old_across[:1]) * np.exp(1j * (np.cumsum(angles) - angles))
    natural = unit(across) * np.exp(0.5j * angles)
    widest = circles.widest_bow(angles, runs)
    shortest = SHORTEST_STEP / arc_step(np.ones(len(runs)), steps, widest)

    # Project by turns on the chords that close the loop and on those that each run can span.
    chords = natural / arc_step(np.ones(len(runs)), steps, angles / 2 * steps / (steps + 1))
    for _ in range(30):
        misfit = chords.sum() + across.sum()
        chords = chords - misfit * steps / steps.sum()
        if abs(misfit) < 0.03:
            break
        skew = np.clip(np.angle(chords / natural), -_MOST_SKEW, _MOST_SKEW)
        chords = natural * np.exp(1j * skew) * np.clip(np.abs(chords), shortest, _LONGEST_STEP * steps)
    else:
        return None

    result = points.copy()
    ends = points[starts[0]] + np.cumsum(chords + np.append(0, across[1:]))
    for rank, child in enumerate(tree.children[loop]):
        branch = slice(tree.five[child], tree.three[child] + 1)
        turn = across[rank + 1] / old_across[rank + 1]
        result[branch] = ends[rank] + (points[branch] - points[branch.start]) * turn
    run, place = spread(steps - 1)
    bows = np.clip(unit_bow(np.abs(chords), steps), angles / 5, np.maximum(widest, angles / 5))
    result[starts[run] + place + 1] = arc_points(ends - chords, ends, steps, bows)
    return result


def as_in_textbooks(tree: Tree, points: Points) -> Points:
    """A cloverleaf with its acceptor stem up, its D arm on the left, and short ends in line with the stem."""
    five, three = tree.five[1], tree.three[1]
    points = (points / unit(points[[three]] - points[five])).conj()
    if max(five, tree.length - 1 - three) <= 6:
        straight = points.copy()
        straight[:five] = points[five] - 1j * np.arange(five, 0, -1)
        straight[three:] = points[three] - 1j * np.arange(tree.length - three)
        if _crowding(straight) <= _crowding(points):
            return straight
    return np.asarray(points)


def fit_to_page(points: Points, turns: int) -> Points:
    """Of `turns` equally spaced rotations, the one that fills a page best, if it is clearly the better."""
    rotations = np.exp(1j * np.pi * np.arange(turns) / turns)
    turned = rotations[:, None] * points
    page_height = np.maximum(np.ptp(turned.real, axis=1) / _PAGE_ASPECT, np.ptp(turned.imag, axis=1))
    best = page_height.argmin()
    if page_height[0] < max(28, 1.15 * page_height[best]):
        return points
    return np.asarray(turned[best] * (1 if 2 * best <= turns else -1))
