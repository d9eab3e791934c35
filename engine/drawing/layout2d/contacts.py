"""Which loops and helices of a pose are close to one another."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.drawing.geometry import Points, crossing_segments, touching_discs, unit
from engine.drawing.layout2d.circles import PAIR_WIDTH, Circles, Pose, apothem

CLEARANCE = 1.3
"""The room, in steps, between the centres of bases in different branches."""
_SPOKE_CLEARANCE = 0.8


class Contacts(NamedTuple):
    """Each is between the centre of `loop` and the point a `share` of the way from `other` to its parent.

    `normal` points from that point to the centre, `distance` away; less than `needed` is too close.
    `sized`, of shape (contacts, 2), is 1 where `needed` includes the circle of `loop`, and of `other`, and
    `runs` are the runs of those two that bulge most. `spare` is how much more than needed the two could
    have, were the backbone between them straight.
    """

    loop: Ints
    other: Ints
    share: Floats
    sized: Floats
    normal: Points
    distance: Floats
    needed: Floats
    spare: Floats
    runs: Ints


def find_contacts(circles: Circles, pose: Pose, margin: float) -> Contacts:
    """Every loop that is within `margin` of being too close to another loop or to a helix."""
    tree, centres, inset = circles.tree, circles.centres(pose), apothem(pose.radius)
    bulges = circles.bulge(pose.radius[tree.loop], circles.angles(pose.direction))
    widest_run = np.lexsort((bulges, tree.loop))[np.cumsum(tree.degree) - 1]
    bulge, heading = bulges[widest_run], np.exp(1j * pose.direction)
    length = np.append(0, circles.helix_length[1:])
    limb_radii = pose.radius + bulge + (length + PAIR_WIDTH + CLEARANCE + margin) / 2
    a, b = touching_discs(centres - heading * length / 2, limb_radii)

    # Three ways to meet: the two circles, a's circle and b's helix, b's circle and a's helix.
    apart, has_helix = tree.parent[b] != a, a > 0
    loop = np.concatenate([a[apart], a[apart], b[has_helix]])
    other = np.concatenate([b[apart], b[apart], a[has_helix]])
    is_loop = np.arange(len(loop)) < apart.sum()
    back = ((centres[other] - centres[loop]) * heading[other].conj()).real
    back = np.where(is_loop, 0, np.clip(back, inset[other], (inset + length)[other]))
    offset = centres[loop] - centres[other] + back * heading[other]
    gap = CLEARANCE + bulge[loop] + np.where(is_loop, bulge[other], PAIR_WIDTH / 2)

    # Two parts of one branch cannot be further apart than the way between them.
    upper, lower = np.minimum(loop, other), np.maximum(loop, other)
    crossing = 2 * apothem(circles.ideal_radius)
    depth = tree.down(length + crossing)
    way = depth[lower] - crossing[lower] - depth[upper]
    way += np.where(is_loop, 0, np.where(other == upper, crossing[upper], -length[lower]))
    most = np.where(lower < tree.end[upper], 0.85 * way - 0.8, np.inf)
    needed = pose.radius[loop] + is_loop * pose.radius[other] + np.minimum(gap, most)

    close = np.abs(offset) < needed + margin
    loop, other, offset = loop[close], other[close], offset[close]
    found = Contacts(
        loop,
        other,
        back[close] / (inset + length + inset[tree.parent])[other],
        np.column_stack([np.ones(len(loop)), is_loop[close]]),
        unit(offset),
        np.maximum(np.abs(offset), 1e-9),
        np.maximum(needed[close], 1e-9),
        (most - gap)[close],
        widest_run[np.column_stack([loop, other])],
    )
    if (found.needed - found.distance).max(initial=0) < 1:
        return found
    on_spokes = _spoke_contacts(circles, pose, min(max(margin, 0), 3))
    return Contacts._make(np.concatenate(columns) for columns in zip(found, on_spokes, strict=True))


def _spokes(circles: Circles, pose: Pose) -> tuple[Points, Points]:
    """By helix, from 1: the two ends of its line from the parent's centre to its own."""
    tree, centres = circles.tree, circles.centres(pose)
    # A huge exterior's spokes are cut short, or each would have to be tested against every helix.
    from_exterior = max(pose.radius[0] - 40, 0) * np.exp(1j * pose.direction)
    return np.where(tree.parent == 0, from_exterior, centres[tree.parent])[1:], centres[1:]


def _spoke_contacts(circles: Circles, pose: Pose, margin: float) -> Contacts:
    """A centre that lies deep inside another circle must slide out past its spokes, not jam on one."""
    starts, ends = _spokes(circles, pose)
    a, b = touching_discs((starts + ends) / 2, (np.abs(ends - starts) + _SPOKE_CLEARANCE + margin) / 2)
    loop, other = np.append(a, b), np.append(b, a)
    along = (starts - ends)[other]
    back = np.clip(((ends[loop] - ends[other]) / along).real, 0, 1) * along
    offset = ends[loop] - ends[other] - back
    close = (np.abs(offset) < _SPOKE_CLEARANCE + margin) & (circles.tree.parent[other + 1] != loop + 1)
    loop, other, centres, count = loop[close] + 1, other[close] + 1, np.append(0, ends), close.sum()
    return Contacts(
        loop,
        other,
        np.abs(back[close] / (centres[circles.tree.parent[other]] - centres[other])),
        np.zeros((count, 2)),
        unit(offset[close]),
        np.maximum(np.abs(offset[close]), 1e-9),
        np.full(count, _SPOKE_CLEARANCE),
        np.zeros(count),
        np.zeros((count, 2), dtype=np.int64),
    )


def crossed_helices(circles: Circles, pose: Pose) -> tuple[Ints, Ints]:
    """Every two helices whose lines from centre to centre cross."""
    a, b = crossing_segments(*_spokes(circles, pose))
    return a + 1, b + 1


def is_roomy(circles: Circles, pose: Pose) -> bool:
    """Whether nothing crosses and nothing is noticeably too close."""
    too_close = find_contacts(circles, pose, margin=-0.2)
    return not len(too_close.loop) and not len(crossed_helices(circles, pose)[0])
