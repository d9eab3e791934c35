"""Find a pose near the ideal in which nothing overlaps.

The search starts where no two helices cross and never takes a step that makes two cross, so it has only
to push parts apart, never to pull one through another.
"""

import numpy as np

from engine.drawing.geometry import to_xy
from engine.drawing.layout2d.circles import MIN_RADIUS, Circles, Pose
from engine.drawing.layout2d.quality import Quality, measure
from engine.drawing.layout2d.strain import Strain
from engine.drawing.layout2d.uncrossed import advance, fan, near_ideal
from engine.threads import give_way

_MAX_STEPS = 100
_MAX_FIRMNESS = 50


def untangle(circles: Circles, ideal: Pose, polish: bool) -> Pose:
    """The first result that is free of overlap, or else the one with the fewest crossings."""
    tried = []
    for start in (fan, near_ideal):
        pose = _descend(Strain(circles, ideal), start(circles, ideal), polish)
        if _quality(circles, pose).overlap_free:
            return pose
        tried.append(pose)
    return min(tried, key=lambda pose: _quality(circles, pose).crossings)


def _quality(circles: Circles, pose: Pose) -> Quality:
    return measure(to_xy(circles.bases(pose)))


def _descend(strain: Strain, pose: Pose, polish: bool) -> Pose:
    """Step downhill until the cost settles or, without `polish`, until nothing overlaps."""
    circles, cost, damping, calm_steps = strain.circles, strain.cost(pose), 1.0, 0
    for _ in range(_MAX_STEPS):
        give_way()
        change, gain = strain.step(pose, damping), 0.0
        for share in 0.5 ** np.arange(8):
            give_way()
            radius = np.maximum(pose.radius + share * change.radius, MIN_RADIUS)
            trial = advance(circles, pose, Pose(radius, pose.direction + share * change.direction))
            if (gain := cost - strain.cost(trial)) > 0:
                pose, cost = trial, cost - gain
                break
        damping = max(damping / 2, 0.1) if share == 1 else min(damping / share**0.5, 100)
        if not polish and gain < 0.1 * cost and strain.is_clear(pose):
            break
        calm_steps = calm_steps + 1 if gain < 0.01 * cost + 1e-3 else 0
        if calm_steps == 3:
            if strain.firmness > _MAX_FIRMNESS or strain.is_clear(pose):
                break
            strain.firmness *= 3  # Parts still touch, so runs must stretch further to part them.
            calm_steps, cost = 0, strain.cost(pose)
    return pose
