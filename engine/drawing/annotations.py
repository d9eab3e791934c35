"""Marks for changed pairs and for constraints, the same in every view."""

from collections.abc import Callable
from typing import NamedTuple

from engine.arrays import Floats, Ints
from engine.drawing.figure import Figure
from engine.drawing.frame import Key, Swatch
from engine.drawing.scene import strokes
from engine.drawing.shapes import Discs, Shape
from engine.drawing.symbols import crosses, pair_array, squares
from engine.drawing.theme import mix


class Annotations(NamedTuple):
    """Shapes to paint under the drawing and over it, and their legend."""

    under: list[Shape]
    over: list[Shape]
    keys: list[Key]


def annotate(figure: Figure, bases: Floats, radius: float, paths_of: Callable[[Ints], Floats]) -> Annotations:
    """`bases` has shape (n, 2). `paths_of` gives the path, as in `Targets`, of pairs of shape (k, 2)."""
    theme, constraints = figure.theme, figure.constraints
    marks = Annotations([], [], [])
    if gained := figure.changed.intersection(figure.structure.pairs):
        halo = mix(theme.orange, theme.background, 0.35)
        pairs = pair_array(gained)
        marks.under.extend(
            [*strokes(paths_of(pairs), halo, 1.9 * radius), Discs(bases[pairs.ravel()], halo, 1.4 * radius)]
        )
        marks.keys.append(Swatch("halo", halo, "pair gained"))
    if lost := figure.changed - gained:
        marks.under.extend(strokes(paths_of(pair_array(lost)), theme.red, 1.3, dashed=True, dot=0.8 * radius))
        marks.keys.append(Swatch("dashes", theme.red, "pair lost"))
    if constraints.forced:
        marks.over.append(Discs(bases[pair_array(constraints.forced).ravel()], theme.ink, radius + 1.2, 1.3))
        marks.keys.append(Swatch("ring", theme.ink, "forced pair"))
    if constraints.unpaired:
        marks.over.append(squares(bases[sorted(constraints.unpaired)], theme.ink, radius + 0.5, 1.3))
        marks.keys.append(Swatch("square", theme.ink, "forced unpaired"))
    if constraints.forbidden:
        paths = paths_of(pair_array(constraints.forbidden))
        marks.under.extend(strokes(paths, theme.muted, 1.0, dashed=True))
        marks.over.append(crosses(paths[:, 3], theme.ink, 0.45 * radius, 1.8))
        marks.keys.append(Swatch("cross", theme.ink, "forbidden pair"))
    return marks
