"""Which loops and helices of a pose are close to one another."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.drawing.geometry import Points, crossing_segments, touching_discs, unit
from engine.drawing.layout2d.circles import PAIR_WIDTH, Circles, Pose, apothem

CLEARANCE = 1.3
"""The room, in steps, between the centres of bases in different branches."""


class Contacts(NamedTuple):
    """Each is between the centre of `loop` and the point a `share` of the way from `other` to its parent.

    `normal` points from that point to the centre, `distance` away; less than `needed` is too close.
    `is_loop` is 1 where the obstacle is the circle of `other`, and 0 where it is its helix. `spare` is how
    much more distance the two could have, were the backbone between them straight.
    """

    loop: Ints
    other: Ints
    share: Floats
    is_loop: Floats
    normal: Points
    distance: Floats
    needed: Floats
    spare: Floats


def find_contacts(circles: Circles, pose: Pose, bulges: Floats, margin: float) -> Contacts:
    """Every loop that is within `margin` of being too close to another loop or to a helix."""
    tree, centres, inset = circles.tree, circles.centres(pose), apothem(pose.radius)
    reach, heading = pose.radius + bulges, np.exp(1j * pose.direction)
    length = np.append(0, circles.helix_length[1:])
    span = inset + length + inset[tree.parent]
    limbs = centres - heading * length / 2, reach + length / 2 + PAIR_WIDTH / 2 + (CLEARANCE + margin) / 2
    a, b = touching_discs(*limbs)

    # Three ways to meet: the two circles, a's circle and b's helix, b's circle and a's helix.
    apart, has_helix = tree.parent[b] != a, a > 0
    loop = np.concatenate([a[apart], a[apart], b[has_helix]])
    other = np.concatenate([b[apart], b[apart], a[has_helix]])
    is_loop = np.arange(len(loop)) < apart.sum()
    back = ((centres[other] - centres[loop]) * heading[other].conj()).real
    back = np.where(is_loop, 0, np.clip(back, inset[other], (inset + length)[other]))
    offset = centres[loop] - centres[other] + back * heading[other]
    needed = reach[loop] + np.where(is_loop, reach[other], PAIR_WIDTH / 2) + CLEARANCE

    # Neighbours along one branch cannot be further apart than the way between them.
    depth = tree.down(span)
    way = np.abs(depth[loop] - depth[other] + back)
    in_line = np.maximum(loop, other) < tree.end[np.minimum(loop, other)]
    most = np.where(in_line, way - 0.15 * np.minimum(way, 6), np.inf)
    needed = np.minimum(needed, most)

    distance = np.maximum(np.abs(offset), 1e-9)
    found = Contacts(
        loop, other, back / span[other], 1.0 * is_loop, unit(offset), distance, needed, most - needed
    )
    close = distance < needed + margin
    return Contacts(*(column[close] for column in found))


def crossed_helices(circles: Circles, pose: Pose) -> tuple[Ints, Ints]:
    """Every two helices whose lines from centre to centre cross."""
    tree, centres = circles.tree, circles.centres(pose)
    # A huge exterior's spokes are cut short, or each would have to be tested against every helix.
    spokes = max(pose.radius[0] - 20, 0) * np.exp(1j * pose.direction)
    starts = np.where(tree.parent == 0, spokes, centres[tree.parent])
    a, b = crossing_segments(starts[1:], centres[1:])
    return a + 1, b + 1


def is_roomy(circles: Circles, pose: Pose) -> bool:
    """Whether nothing crosses and nothing is noticeably too close."""
    too_close = find_contacts(circles, pose, circles.bulges(pose), margin=-0.2)
    return not len(too_close.loop) and not len(crossed_helices(circles, pose)[0])
