"""Turn a helix, with all that hangs from it, in a layout of shape (n, 2). Angles are clockwise, in radians."""

import numpy as np

from engine.arrays import Floats
from engine.drawing.geometry import Points, arc_points, to_points, to_xy, unit, unit_bow
from engine.drawing.layout2d.tree import Tree
from engine.drawing.shapes import STEP
from engine.rna import Structure


def rotate_all(xy: Floats, angle: float) -> Floats:
    """Turn the whole drawing about its middle."""
    points = to_points(xy)
    return to_xy(points.mean() + (points - points.mean()) * np.exp(1j * angle))


def rotate_helix(structure: Structure, xy: Floats, base: int, angle: float) -> Floats:
    """Swing the helix that holds `base`, or closes its loop, round the loop that it stands on.

    The unpaired bases either side follow. A base that no helix encloses turns the whole drawing.
    """
    points = to_points(xy)
    tree, helix = _helix_of(structure, base)
    if tree is None:
        return rotate_all(xy, angle)
    five, three = int(tree.five[helix]), int(tree.three[helix])
    pivot, turned = _pivot(tree, helix, points), points.copy()
    turned[five : three + 1] = pivot + (points[five : three + 1] - pivot) * np.exp(1j * angle)
    handedness = 1 if (points.conj() * np.roll(points, -1)).imag.sum() >= 0 else -1
    beside = (tree.loop == tree.parent[helix]) & ((tree.before == helix) | (tree.after == helix))
    for run in np.flatnonzero(beside[:-1]).tolist():
        span = slice(tree.start[run], tree.start[run] + tree.steps[run] + 1)
        turned[span][1:-1] += _arc(turned[span], points[span], handedness) - _arc(
            points[span], points[span], handedness
        )
    if helix == tree.after[-1]:
        turned[:five] += turned[five] - points[five]
    if helix == tree.before[-1]:
        turned[three + 1 :] += turned[three] - points[three]
    return to_xy(turned)


def drag_angle(
    structure: Structure, xy: Floats, base: int, start: tuple[float, float], end: tuple[float, float]
) -> float:
    """The angle for `rotate_helix` that follows a drag from `start` to `end`, both in scene coordinates."""
    points = to_points(xy)
    tree, helix = _helix_of(structure, base)
    pivot = STEP * (points.mean() if tree is None else _pivot(tree, helix, points))
    return float(np.angle((complex(*end) - pivot) * np.conj(complex(*start) - pivot)))


def drag_helix(
    structure: Structure, xy: Floats, base: int, start: tuple[float, float], end: tuple[float, float]
) -> Floats:
    """The layout after dragging `base` from `start` to `end`, both in scene coordinates."""
    return rotate_helix(structure, xy, base, drag_angle(structure, xy, base, start, end))


def _helix_of(structure: Structure, base: int) -> tuple[Tree | None, int]:
    """The innermost helix that encloses `base`, or no tree if turning it means turning everything."""
    if not structure.pairs:
        return None, 0
    tree = Tree(structure)
    helix = int(np.flatnonzero((tree.five <= base) & (base <= tree.three)).max(initial=0))
    return (None, 0) if helix == 0 or (helix == 1 and tree.degree[0] == 1) else (tree, helix)


def _pivot(tree: Tree, helix: int, points: Points) -> complex:
    """The middle of the loop that the helix stands on or, on the exterior, the helix's own foot."""
    if tree.parent[helix] == 0:
        return complex(points[tree.five[helix]] + points[tree.three[helix]]) / 2
    runs = tree.runs_of(tree.parent[helix])
    around = [
        points[start : start + steps + 1]
        for start, steps in zip(tree.start[runs], tree.steps[runs], strict=True)
    ]
    return complex(np.concatenate(around).mean())


def _arc(run: Points, before: Points, handedness: int) -> Points:
    """Evenly spaced bases between the ends of `run`: an arc about as bowed as `before`, or more if it must be."""
    steps = np.array([len(run) - 1])
    old_bow = abs(np.angle(unit(before[-1:] - before[0]) / unit(before[1:2] - before[0])))
    bow = np.maximum(unit_bow(np.abs(run[-1:] - run[0]), steps), 0.4 * old_bow)
    return arc_points(run[:1], run[-1:], steps, handedness * bow)
