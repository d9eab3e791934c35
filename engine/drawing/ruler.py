"""The sequence as a row or column of coloured cells, and its numbering, for arcs and dot plots."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.drawing.figure import Figure
from engine.drawing.shapes import Boxes, Shape, text_width
from engine.drawing.symbols import centred, numbered_bases, numbers, round_interval
from engine.drawing.theme import ink_on

CELL = 14.0
NUMBER_SIZE = 10.0


def cells(figure: Figure, centres: Floats, fills: Ints) -> list[Shape]:
    """A square with a letter at each of `centres`, shape (n, 2)."""
    side = CELL - 1
    rects = np.hstack([centres - side / 2, np.full_like(centres, side)])
    return [Boxes(rects, fills), centred(centres, ink_on(fills), figure.sequence, 10.5)]


def ticks(figure: Figure, size: float) -> tuple[Ints, list[str]]:
    """Bases with round numbers, far enough apart for text of this `size`, and the first if it has room."""
    length, first = len(figure.sequence), figure.first_number
    widest = max(text_width(text, size) for text in numbers(np.array([0, length - 1]), first))
    bases = numbered_bases(length, first, round_interval((widest + 3 * size) / CELL))
    if not len(bases) or bases[0] * CELL > widest + size / 2:
        bases = np.append(0, bases)
    return bases, numbers(bases, first)
