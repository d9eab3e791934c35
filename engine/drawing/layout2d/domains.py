"""A very long RNA: each domain is laid out alone, and they stand round a ring that stretches to fit them."""

import numpy as np

from engine.drawing.geometry import Points, unit
from engine.drawing.layout2d.circles import PAIR_WIDTH, UP, Circles
from engine.drawing.layout2d.contacts import CLEARANCE, is_roomy
from engine.drawing.layout2d.tree import Tree
from engine.drawing.layout2d.untangle import untangle
from engine.rna import Structure

_NEARLY_FLAT = 0.004


def ring_of_domains(structure: Structure, tree: Tree) -> Points:
    """By base: its position. `tree` is that of `structure`."""
    partners = structure.nested().partners()
    spans = [(int(tree.five[domain]), int(tree.three[domain])) for domain in tree.children[0]]
    domains = [_standing(Structure.from_partners(partners[i : j + 1] - i)) for i, j in spans]

    # How far along the ring each domain's foot is, and where the last run meets the first again.
    left = np.array([-domain.real.min() for domain in domains])
    right = np.array([domain.real.max() for domain in domains])
    gaps = np.maximum(tree.steps[tree.loop == 0] + PAIR_WIDTH, right + np.roll(left, -1) + CLEARANCE)
    feet, radius = np.cumsum(gaps) - gaps, gaps.sum() / 2 / np.pi
    feet -= feet[-1] / 2

    known = [-1, *np.ravel(spans), tree.length]
    along = np.ravel(feet[:, None] + [-PAIR_WIDTH / 2, PAIR_WIDTH / 2])
    along = np.concatenate([[along[0] - spans[0][0] - 1], along, [along[-1] + tree.length - spans[-1][1]]])
    points = radius * np.exp(1j * (UP + np.interp(np.arange(tree.length), known, along) / radius))
    for (i, j), domain, foot in zip(spans, domains, feet, strict=True):
        points[i : j + 1] = (domain - 1j * radius) * np.exp(1j * foot / radius)
    return np.asarray(points)


def _standing(domain: Structure) -> Points:
    """A domain upright on the line y = 0, with its foot at the origin."""
    circles = Circles(Tree(domain))
    pose = circles.ideal(_NEARLY_FLAT)
    if not is_roomy(circles, pose):
        pose = untangle(circles, pose, polish=False)
    points = circles.bases(pose)
    return np.asarray((points - (points[0] + points[-1]) / 2) / unit(points[-1:] - points[0]))
