"""Poses in which no two helices cross, though they may still be too close."""

import numpy as np

from engine.arrays import Bools, Ints
from engine.drawing.layout2d.circles import Circles, Pose
from engine.drawing.layout2d.contacts import crossed_helices
from engine.drawing.layout2d.tree import Tree

_MAX_PATHS = 3_000


def near_ideal(circles: Circles, ideal: Pose) -> Pose:
    """As near to `ideal` as a straight move from the fan can come."""
    return advance(circles, fan(circles, ideal), ideal, retreat=0.75)


def advance(circles: Circles, pose: Pose, goal: Pose, retreat: float = 0.5) -> Pose:
    """Move from an uncrossed `pose` to `goal`, holding back the loops that lie between helices that cross."""
    tree = circles.tree
    turn = goal.direction - pose.direction
    own_turn = turn - turn[tree.parent]
    shares = np.ones(tree.size)
    for attempt in range(40):
        direction = pose.direction + tree.down(own_turn * shares[tree.parent])
        trial = Pose(pose.radius + shares * (goal.radius - pose.radius), direction)
        held = _loops_between(tree, *crossed_helices(circles, trial))
        held[0] &= attempt > 2  # Every domain waits on the exterior, so it is the last to be held back.
        held[tree.loop[circles.angles(direction) <= 0]] = True
        if not held.any():
            return trial
        shares[held] *= retreat if attempt < 25 else 0
    return pose


def _loops_between(tree: Tree, a: Ints, b: Ints) -> Bools:
    """By loop: whether it is on the way from a loop in `a` to its fellow in `b`."""
    stride = len(a) // _MAX_PATHS + 1
    a, b, between = a[::stride], b[::stride], np.zeros(tree.size, dtype=bool)
    while len(a):
        between[a] = between[b] = True
        apart = a != b
        a, b = np.minimum(a, b)[apart], tree.parent[np.maximum(a, b)[apart]]
    return between


def fan(circles: Circles, pose: Pose) -> Pose:
    """Give each subtree a wedge of directions of its own, so that none cross, whatever their lengths."""
    tree = circles.tree
    hairpins = np.append(0, np.cumsum([not children for children in tree.children]))
    middle = (hairpins[:-1] + hairpins[tree.end]) / 2
    domains = np.array(tree.children[0])
    room = circles.angles(pose.direction)[tree.loop == 0]
    wedges = np.minimum(np.minimum(room, np.roll(room, 1)), np.pi)
    rank = np.searchsorted(domains, np.arange(tree.size), side="right") - 1
    domain = domains[rank]
    share = (middle - middle[domain]) / (hairpins[tree.end] - hairpins[:-1])[domain]
    direction = pose.direction[domain] + wedges[rank] * share
    direction[0] = 0
    return Pose(pose.radius, direction)
