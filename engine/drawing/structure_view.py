"""The 2D structure drawing."""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.drawing.annotations import annotate
from engine.drawing.colouring import base_colours, knotted_pairs, pair_colours, shared_pairs
from engine.drawing.figure import Figure
from engine.drawing.frame import framed
from engine.drawing.geometry import Points, to_points, to_xy, unit
from engine.drawing.labels import base_labels
from engine.drawing.layout2d import layout
from engine.drawing.scene import Scene, Targets
from engine.drawing.shapes import STEP, Curves, Discs, Lines, Shape
from engine.drawing.symbols import centred, pair_array
from engine.drawing.theme import ink_on
from engine.errors import AhmmError
from engine.rna.alphabet import CAN_PAIR, encode
from engine.rna.nesting import stems_of

_RADIUS = 0.43 * STEP
_LETTER_SIZE = 10.5
_BOWS = np.array([0, 0.15, -0.15, 0.25, -0.25, 0.4, -0.4])
_MAX_ROUTED_WORK = 300_000  # Helices times bases; beyond it, lines are drawn straight.


def structure_scene(figure: Figure, xy: Floats | None = None) -> Scene:
    """Draw the structure with its bases at `xy`, shape (n, 2) as `layout` gives it, or lay it out afresh."""
    theme, structure = figure.theme, figure.structure
    xy = layout(structure) if xy is None else np.asarray(xy, dtype=float)
    if xy.shape != (structure.length, 2) or not np.isfinite(xy).all():
        raise AhmmError(f"the layout does not give a position for each of the {structure.length} bases")
    bases = xy * STEP
    points = to_points(bases)
    compare = figure.colouring == "agreement"
    fills, lines = base_colours(figure), pair_colours(figure, theme.muted, compare)
    pairs, knotted = pair_array(structure.pairs), knotted_pairs(structure)
    paths = _curves(points[pairs], np.zeros(len(pairs)))
    paths[knotted] = _routed(points, pairs[knotted])
    missed = pair_array(())
    if compare and figure.reference is not None:
        missed = pair_array(figure.reference.pairs)[~shared_pairs(figure.reference, structure)]
    missed_paths = _routed(points, missed)
    marks = annotate(figure, bases, _RADIUS, lambda others: _routed(points, others))

    backbone = np.stack([bases[:-1], bases[1:]], axis=1)
    obstacles = np.concatenate([points[pairs[~knotted]].mean(axis=1), (points[:-1] + points[1:]) / 2])
    shapes = [
        *marks.under,
        Curves(missed_paths, theme.violet, 1.0, dashed=True),
        Curves(paths[knotted], lines.values[knotted] & 0xC0FFFFFF, 1.5),
        Lines(backbone, theme.backbone, 2.4),
        *_pair_marks(figure, points, pairs[~knotted], lines.values[~knotted]),
        Discs(bases, fills.values, _RADIUS),
        centred(bases, ink_on(fills.values), figure.sequence, _LETTER_SIZE),
        *marks.over,
        *base_labels(figure, points, _RADIUS, obstacles),
    ]
    drawn = np.vstack([pairs, missed]), np.vstack([paths, missed_paths])
    targets = Targets(bases, _RADIUS, *drawn, 6.0, frozenset(structure.pairs))
    return framed(figure, shapes, [*fills.keys, *lines.keys, *marks.keys], targets)


def _pair_marks(figure: Figure, points: Points, pairs: Ints, colours: Ints) -> list[Shape]:
    """Two lines for GC, one for AU, a ring for GU and a dot for any other pair."""
    codes = encode(figure.sequence)[pairs]
    canonical = CAN_PAIR[codes[:, 0], codes[:, 1]]
    kinds = np.sort(codes, axis=1) @ [5, 1]
    is_au, is_gc, is_gu = (kinds == np.sort(encode(kind)) @ [5, 1] for kind in ("AU", "GC", "GU"))
    along = unit(points[pairs[:, 1]] - points[pairs[:, 0]])[:, None]
    bonds = points[pairs] + along * [_RADIUS + 2.2, -_RADIUS - 2.2]
    middles = to_xy(points[pairs].mean(axis=1))

    def bond(chosen: Bools, shift: float) -> Lines:
        return Lines(to_xy((bonds + 1j * shift * along)[chosen]), colours[chosen], 1.3)

    return [
        bond(is_au, 0),
        bond(is_gc, 1.5),
        bond(is_gc, -1.5),
        Discs(middles[is_gu], colours[is_gu], 2.6, 1.2),
        Discs(middles[~canonical], colours[~canonical], 2.2),
    ]


def _curves(ends: Points, bows: Floats) -> Floats:
    """Paths of shape (k, 7, 2) between `ends`, shape (k, 2): parabolas that rise by `bows` × their span."""
    controls = np.linspace(0, 1, 7) + 1j * bows[:, None] * np.array([0, 2 / 3, 1, 1, 1, 2 / 3, 0])
    return to_xy(ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * controls)


def _routed(points: Points, pairs: Ints) -> Floats:
    """Paths for pairs drawn across the figure; a helix's lines bow the way that meets fewest bases."""
    stems = stems_of([(i, j) for i, j in pairs.tolist()])
    bows = np.zeros(len(stems))
    if len(stems) * len(points) <= _MAX_ROUTED_WORK:
        for rank, stem in enumerate(stems):
            costs = 4 * np.abs(_BOWS)
            for i, j in (stem[0], stem[len(stem) // 2], stem[-1]):
                chord = points[j] - points[i] or 1
                seen = (np.delete(points, [i, j]) - points[i]) / chord
                x, y = (part[(seen.real > 0) & (seen.real < 1)] for part in (seen.real, seen.imag))
                slope = 4 * _BOWS[:, None] * (1 - 2 * x)
                distance = np.abs(y - 4 * _BOWS[:, None] * x * (1 - x)) * abs(chord) / np.hypot(1, slope)
                costs = (
                    costs + (distance < 1.3 * _RADIUS).sum(axis=1) / 3 + np.abs(_BOWS) * abs(chord) / STEP / 6
                )
            bows[rank] = _BOWS[costs.argmin()]
    return _curves(points[pairs], np.repeat(bows, [len(stem) for stem in stems]))
