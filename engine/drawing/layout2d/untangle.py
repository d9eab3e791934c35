"""Find the pose nearest to the ideal in which nothing overlaps.

The search starts from a fan in which no two helices cross, whatever their lengths, and never takes a step
that makes two cross. Each step is damped Gauss–Newton on a sum of squares: stretched and squeezed runs,
loops out of their ideal shape, and parts too close together. The unknowns are each loop's x, y and radius,
which keeps the system sparse.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import splu

from engine.arrays import Floats, Ints
from engine.drawing.geometry import Points, to_xy
from engine.drawing.layout2d.circles import MIN_RADIUS, SHORTEST_STEP, Circles, Pose, apothem
from engine.drawing.layout2d.contacts import Contacts, find_contacts
from engine.drawing.layout2d.quality import measure
from engine.drawing.layout2d.uncrossed import advance, starting_poses, with_wider_exterior

_STRETCH, _SQUEEZE, _TOUCH, _CROWD, _RIGID = 2.0, 10.0, 5.0, 0.12, 3000.0
_BEND_HELIX, _BEND_JUNCTION, _RESIZE = 1.2, 0.4, 0.5
_BULGE = 0.15
_SOFTNESS = 0.2
_ELBOW_ROOM = 2.0
_LOOK_AHEAD = 6.0
_MAX_STEPS = 150
_MAX_POLISHED_LENGTH = 6_000  # Packing a longer RNA tightly is slow, so its exterior stretches instead.
_MAX_FIRMNESS = 50
_SHARES = 0.6 ** np.arange(12)
STATS = []


class _Gradient(NamedTuple):
    """Sparse rows, as two arrays of shape (rows, entries): the unknown, and the derivative by it."""

    unknowns: Ints
    values: Floats

    def times(self, factors: Floats | float) -> "_Gradient":
        return _Gradient(self.unknowns, self.values * np.reshape(factors, (-1, 1)))

    def plus(self, *others: "_Gradient") -> "_Gradient":
        return _Gradient(
            np.hstack([part.unknowns for part in (self, *others)]),
            np.hstack([part.values for part in (self, *others)]),
        )

    def rows(self, chosen: Ints | slice) -> "_Gradient":
        return _Gradient(self.unknowns[chosen], self.values[chosen])

    def change(self, step: Floats) -> Floats:
        return np.asarray((self.values * step[self.unknowns]).sum(axis=1))


def _moving(loops: Ints, along: Points) -> _Gradient:
    return _Gradient(3 * loops[:, None] + [0, 1], np.column_stack([along.real, along.imag]))


def _growing(loops: Ints, rate: Floats) -> _Gradient:
    return _Gradient(3 * loops[:, None] + 2, rate[:, None])


class _Problem:
    """The terms of the sum. Those of `_run_terms` come in rows; its first two, and contacts, count if > 0."""

    def __init__(self, circles: Circles, ideal: Pose) -> None:
        self.circles, self.tree = circles, circles.tree
        self.firmness = 1.0
        tree = self.tree
        self.radius, self.angle = ideal.radius[tree.loop], circles.angles(ideal.direction)
        self.longest = np.maximum(circles.circle_step(self.radius, self.angle), 1)
        self.shortest = np.minimum(circles.widest_step(self.radius, self.angle), SHORTEST_STEP)
        self.bulge = circles.bulge(self.radius, self.angle)
        self.stretch = _STRETCH * tree.steps**0.25
        self.stretch[-1] = 0  # The two ends may be any distance apart.
        self.bend = np.where((tree.degree[tree.loop] == 2) & (tree.loop > 0), _BEND_HELIX, _BEND_JUNCTION)

    def _run_terms(self, radius: Floats, angle: Floats) -> Floats:
        stretch = self.circles.circle_step(radius, angle) - self.longest
        widest = self.circles.widest_step(radius, angle)
        widest[-1] = self.circles.circle_step(radius, angle)[-1]
        return np.stack(
            [
                self.stretch * stretch * np.sqrt(1 + np.maximum(stretch, 0)),
                self.firmness * _SQUEEZE * self.tree.steps**0.5 * (self.shortest - widest),
                self.bend * (angle - self.angle),
                _RESIZE * np.log(radius / self.radius),
                _BULGE * (self.circles.bulge(radius, angle) - self.bulge),
            ]
        )

    def _contact_terms(self, contacts: Contacts) -> Floats:
        """A barrier that keeps parts from touching, and a faint wish for some more room."""
        needed, distance = contacts.needed, contacts.distance
        barrier = np.where(
            distance < needed,
            (needed + _SOFTNESS) * np.log((needed + _SOFTNESS) / (distance + _SOFTNESS)),
            needed - distance,
        )
        wished = needed + np.minimum(contacts.spare, _ELBOW_ROOM)
        return np.stack([self.firmness * _TOUCH * barrier, _CROWD * (wished - distance)])

    def cost(self, pose: Pose) -> float:
        runs = self._run_terms(pose.radius[self.tree.loop], self.circles.angles(pose.direction))
        contacts = self._contact_terms(find_contacts(self.circles, pose, _ELBOW_ROOM))
        return float(sum((terms**2).sum() for terms in (runs[:2].clip(0), runs[2:], contacts.clip(0))))

    def is_clear(self, pose: Pose) -> bool:
        """Whether no run is noticeably squeezed and no parts are noticeably too close."""
        steps = self.circles.widest_step(pose.radius[self.tree.loop], self.circles.angles(pose.direction))
        return bool((self.shortest - steps)[:-1].max() < 0.05) and not len(
            find_contacts(self.circles, pose, -0.35).loop
        )

    def step(self, pose: Pose, damping: float) -> Pose:
        """The change of pose that is best if every term were linear."""
        tree, loops = self.tree, np.arange(self.tree.size)
        inset, heading = apothem(pose.radius), np.exp(1j * pose.direction)
        sideways = 1j * heading / (inset + self.circles.helix_length + inset[tree.parent])
        turning = _moving(loops, sideways).plus(_moving(tree.parent, -sideways))
        opening = turning.rows(tree.after).plus(turning.rows(tree.before).times(-1))
        lengthening = _moving(loops, heading).plus(
            _moving(tree.parent, -heading),
            _growing(loops, -pose.radius / inset),
            _growing(tree.parent, -(pose.radius / inset)[tree.parent]),
        )
        pinned = _moving(np.zeros(2, dtype=int), np.array([1, 1j]))
        held = [
            lengthening.rows(slice(1, None)).times(_RIGID),
            pinned,
            turning.rows(slice(1, 2)),
            opening.times(damping),
            _growing(loops, damping / pose.radius),
        ]
        terms = [(np.zeros(len(gradient.values)), gradient, False) for gradient in held]

        radius, angle, nudge = pose.radius[tree.loop], self.circles.angles(pose.direction), 1e-6
        values = self._run_terms(radius, angle)
        by_radius = (self._run_terms(radius + nudge, angle) - values) / nudge
        by_angle = (self._run_terms(radius, angle + nudge) - values) / nudge
        of_runs = [
            opening.times(a).plus(_growing(tree.loop, r)) for a, r in zip(by_angle, by_radius, strict=True)
        ]
        terms += [(values[row], of_runs[row], row < 2) for row in range(len(values))]

        near = find_contacts(self.circles, pose, _LOOK_AHEAD)
        ratio = np.maximum((near.needed + _SOFTNESS) / (near.distance + _SOFTNESS), 1)
        closing = _moving(near.loop, -near.normal).plus(
            _moving(near.other, near.normal * (1 - near.share)),
            _moving(tree.parent[near.other], near.normal * near.share),
        )
        bulging = of_runs[-1].times(1 / _BULGE)
        own, others = near.sized.T
        swelling = _growing(near.loop, own).plus(_growing(near.other, others))
        bulged = bulging.rows(near.runs[:, 0]).times(own).plus(bulging.rows(near.runs[:, 1]).times(others))
        barrier, crowding = self._contact_terms(near)
        needing = swelling.plus(bulged.times(1.0 * (near.spare > 0))).times(1 + np.log(ratio))
        terms.append((barrier, closing.times(ratio).plus(needing).times(self.firmness * _TOUCH), True))
        wishing = swelling.plus(bulged.times(1.0 * (near.spare > _ELBOW_ROOM)))
        terms.append((crowding, closing.plus(wishing).times(_CROWD), True))

        change = _least_squares(terms, 3 * tree.size)
        return Pose(change[2::3], turning.change(change))


def _least_squares(terms: list[tuple[Floats, _Gradient, bool]], size: int) -> Floats:
    """Minimise Σ (value + gradient · x)², where a one-sided term counts only while it is positive."""
    values = np.concatenate([value for value, _, _ in terms])
    one_sided = np.concatenate([np.full(len(value), flag) for value, _, flag in terms])
    widths = np.concatenate([np.full(len(value), rows.values.shape[1]) for value, rows, _ in terms])
    entries = np.concatenate([rows.values.ravel() for _, rows, _ in terms])
    unknowns = np.concatenate([rows.unknowns.ravel() for _, rows, _ in terms])
    matrix = csr_array((entries, unknowns, np.append(0, np.cumsum(widths))), shape=(len(values), size))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    change, floor = np.zeros(size), np.where(one_sided, 0, -np.inf)
    for _ in range(5):
        now = values + matrix @ change
        active = np.flatnonzero(now > floor)
        rows = matrix[active]
        factors = splu((rows.T @ rows).tocsc(), "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
        direction = factors.solve(-(rows.T @ now[active]))
        costs = (np.maximum(now + _SHARES[:, None] * (matrix @ direction), floor) ** 2).sum(axis=1)
        change += _SHARES[costs.argmin()] * direction
        if costs.argmin() == 0:
            break
    return np.asarray(change)


def untangle(circles: Circles, ideal: Pose) -> Pose:
    """A pose near `ideal` with room between its parts."""
    starts = starting_poses(circles, ideal)
    if circles.tree.length > _MAX_POLISHED_LENGTH:
        return _descend(_Problem(circles, with_wider_exterior(circles, ideal)), next(starts), polish=False)
    tried = []
    for start in starts:
        pose = _descend(_Problem(circles, ideal), start, polish=True)
        quality = measure(to_xy(circles.bases(pose)))
        if quality.overlap_free:
            return pose
        tried.append((quality.crossings, pose))
    return min(tried, key=lambda attempt: attempt[0])[1]


def _descend(problem: _Problem, pose: Pose, polish: bool) -> Pose:
    """Step downhill until the cost settles or, without `polish`, until nothing overlaps."""
    circles, damping, calm = problem.circles, 1.0, 0
    cost = problem.cost(pose)
    for _ in range(_MAX_STEPS):
        change, gain = problem.step(pose, damping), 0.0
        for share in 0.5 ** np.arange(8):
            radius = np.maximum(pose.radius + share * change.radius, MIN_RADIUS)
            trial = advance(circles, pose, Pose(radius, pose.direction + share * change.direction))
            if (gain := cost - problem.cost(trial)) > 0:
                pose, cost = trial, cost - gain
                break
        STATS.append((0, cost, share, damping))
        damping = max(damping / 2, 0.1) if share == 1 else min(damping / share**0.5, 100)
        if not polish and gain < 0.1 * cost and measure(to_xy(circles.bases(pose))).overlap_free:
            break
        calm = calm + 1 if gain < 0.01 * cost + 1e-3 else 0
        if calm == 3:
            if problem.firmness > _MAX_FIRMNESS or problem.is_clear(pose):
                break
            problem.firmness *= 3  # Parts still touch: runs must stretch further to part them.
            calm, cost = 0, problem.cost(pose)
    return pose
