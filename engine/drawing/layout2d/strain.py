"""How far a pose is from ideal, as a sum of squares, and the Gauss–Newton step that lowers it.

The unknowns are each loop's x, y and radius. Every term involves only a few loops, so the system is sparse.
"""

import numpy as np

from engine.arrays import Floats, Ints
from engine.drawing.geometry import Points
from engine.drawing.layout2d.circles import SHORTEST_STEP, Circles, Pose, apothem
from engine.drawing.layout2d.contacts import Contacts, find_contacts
from engine.drawing.layout2d.least_squares import Gradient, Terms, solve

# The weights of the terms.
_STRETCH = 2.0
_SQUEEZE = 10.0
_BEND_HELIX = 1.2
_BEND_JUNCTION = 0.4
_RESIZE = 0.5
_BULGE = 0.15
_TOUCH = 5.0
_CROWD = 0.12
_RIGID = 3000.0

# Distances, in steps.
_ELBOW_ROOM = 2.0  # Wished for, beyond what is needed.
_LOOK_AHEAD = 6.0  # Parts this far from touching are watched during a step.
_FLAT_RADIUS = 1_000  # An exterior this large stands for a straight line, and must not curl.
_SOFTNESS = 0.2  # Keeps the barrier finite.


def _moving(loops: Ints, along: Points) -> Gradient:
    return Gradient(np.column_stack([3 * loops, 3 * loops + 1]), np.column_stack([along.real, along.imag]))


def _growing(loops: Ints, rate: Floats) -> Gradient:
    return Gradient(3 * loops[:, None] + 2, rate[:, None])


class Strain:
    """`firmness` scales the terms that prevent overlap against those that keep the drawing even."""

    def __init__(self, circles: Circles, ideal: Pose) -> None:
        self.circles, self.firmness = circles, 1.0
        tree = self._tree = circles.tree
        self._radius, self._angle = ideal.radius[tree.loop], circles.angles(ideal.direction)
        self._longest = np.maximum(circles.circle_step(self._radius, self._angle), 1)
        self._shortest = np.minimum(circles.widest_step(self._radius, self._angle), SHORTEST_STEP)
        self._bulge = circles.bulge(self._radius, self._angle)
        self._stretch = _STRETCH * tree.steps**0.25
        self._stretch[-1] = 0  # The two ends may be any distance apart.
        self._resize = np.where(self._radius > _FLAT_RADIUS, _RIGID, _RESIZE)
        self._bend = np.where((tree.degree[tree.loop] == 2) & (tree.loop > 0), _BEND_HELIX, _BEND_JUNCTION)

    def _of_runs(self, radius: Floats, angle: Floats) -> Floats:
        """Shape (5, runs): stretch and squeeze, which count only if positive; bend, resizing and bulge."""
        on_circle, widest = self.circles.circle_step(radius, angle), self.circles.widest_step(radius, angle)
        widest[-1] = on_circle[-1]
        stretch = on_circle - self._longest
        return np.stack(
            [
                self._stretch * stretch * np.sqrt(1 + np.maximum(stretch, 0)),
                self.firmness * _SQUEEZE * self._tree.steps**0.5 * (self._shortest - widest),
                self._bend * (angle - self._angle),
                self._resize * np.log(radius / self._radius),
                _BULGE * (self.circles.bulge(radius, angle) - self._bulge),
            ]
        )

    def _of_contacts(self, contacts: Contacts) -> Floats:
        """Shape (2, contacts), counting only if positive: a barrier, and a faint wish for more room."""
        needed, distance = contacts.needed + _SOFTNESS, contacts.distance + _SOFTNESS
        barrier = np.where(distance < needed, needed * np.log(needed / distance), needed - distance)
        wished = needed + np.minimum(contacts.spare, _ELBOW_ROOM)
        return np.stack([self.firmness * _TOUCH * barrier, _CROWD * (wished - distance)])

    def cost(self, pose: Pose) -> float:
        runs = self._of_runs(pose.radius[self._tree.loop], self.circles.angles(pose.direction))
        contacts = self._of_contacts(find_contacts(self.circles, pose, _ELBOW_ROOM))
        return float(sum((terms**2).sum() for terms in (runs[:2].clip(0), runs[2:], contacts.clip(0))))

    def is_clear(self, pose: Pose) -> bool:
        """Whether no run is noticeably squeezed and no parts are noticeably too close."""
        steps = self.circles.widest_step(pose.radius[self._tree.loop], self.circles.angles(pose.direction))
        is_squeezed = (self._shortest - steps)[:-1].max() > 0.05
        return not is_squeezed and not len(find_contacts(self.circles, pose, -0.35).loop)

    def step(self, pose: Pose, damping: float) -> Pose:
        """The change of pose that would be best if every term were linear."""
        tree, loops = self._tree, np.arange(self._tree.size)
        inset, heading = apothem(pose.radius), np.exp(1j * pose.direction)
        sideways = 1j * heading / (inset + self.circles.helix_length + inset[tree.parent])
        turning = _moving(loops, sideways).plus(_moving(tree.parent, -sideways))
        opening = turning.rows(tree.after).plus(turning.rows(tree.before).times(-1))
        lengthening = _moving(loops, heading).plus(
            _moving(tree.parent, -heading),
            _growing(loops, -pose.radius / inset),
            _growing(tree.parent, -(pose.radius / inset)[tree.parent]),
        )
        held = [
            lengthening.rows(slice(1, None)).times(_RIGID),
            _moving(np.zeros(2, dtype=int), np.array([1, 1j])),  # The drawing neither drifts nor spins.
            _moving(loops[1:2], 1j * heading[1:2]),
            opening.times(damping),
            _growing(loops, damping / pose.radius),
        ]
        of_runs = self._run_terms(pose, opening)
        of_contacts = self._contact_terms(pose, bulging=of_runs[-1].gradient.times(1 / _BULGE))
        terms = [*(Terms(np.zeros(len(rows.values)), rows) for rows in held), *of_runs, *of_contacts]
        change = solve(terms, 3 * tree.size)
        return Pose(change[2::3], turning.change(change))

    def _run_terms(self, pose: Pose, opening: Gradient) -> list[Terms]:
        radius, angle, nudge = pose.radius[self._tree.loop], self.circles.angles(pose.direction), 1e-6
        values = self._of_runs(radius, angle)
        by_radius = (self._of_runs(radius + nudge, angle) - values) / nudge
        by_angle = (self._of_runs(radius, angle + nudge) - values) / nudge
        return [
            Terms(
                value, opening.times(by_angle[row]).plus(_growing(self._tree.loop, by_radius[row])), row < 2
            )
            for row, value in enumerate(values)
        ]

    def _contact_terms(self, pose: Pose, bulging: Gradient) -> list[Terms]:
        near = find_contacts(self.circles, pose, _LOOK_AHEAD)
        closing = _moving(near.loop, -near.normal).plus(
            _moving(near.other, near.normal * (1 - near.share)),
            _moving(self._tree.parent[near.other], near.normal * near.share),
        )
        own, others = near.sized.T
        swelling = _growing(near.loop, own).plus(_growing(near.other, others))
        bulged = bulging.rows(near.runs[:, 0]).times(own).plus(bulging.rows(near.runs[:, 1]).times(others))
        ratio = np.maximum((near.needed + _SOFTNESS) / (near.distance + _SOFTNESS), 1)
        needing = swelling.plus(bulged.times(1.0 * (near.spare > 0))).times(1 + np.log(ratio))
        wishing = swelling.plus(bulged.times(1.0 * (near.spare > _ELBOW_ROOM)))
        barrier, crowding = self._of_contacts(near)
        return [
            Terms(barrier, closing.times(ratio).plus(needing).times(self.firmness * _TOUCH), one_sided=True),
            Terms(crowding, closing.plus(wishing).times(_CROWD), one_sided=True),
        ]
