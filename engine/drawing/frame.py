"""The title above a drawing and the legend below it, sized to stay readable when the whole is in view."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from engine.drawing.figure import Figure
from engine.drawing.scene import Scene, Targets
from engine.drawing.shapes import CAP_HEIGHT, Boxes, Discs, Lines, Rect, Shape, Texts, bounds_of, text_width
from engine.drawing.symbols import crosses, squares
from engine.drawing.theme import Theme, ramp

_PAGE = (900.0, 640.0)  # A drawing larger than this gets larger captions.
_NARROWEST = 380.0
_TITLE_SIZE, _LEGEND_SIZE = 17.0, 12.0
_BAR_WIDTH = 96.0
_LONGEST_CAPTION = 160


class Swatch(NamedTuple):
    kind: Literal["disc", "box", "line", "dashes", "halo", "ring", "square", "cross"]
    colour: int
    label: str


class ColourBar(NamedTuple):
    stops: tuple[int, ...]
    label: str
    low: str
    high: str


Key = Swatch | ColourBar


def caption_scale(width: float, height: float) -> float:
    """How much larger than usual captions must be beside a drawing of this size."""
    return max(1.0, width / _PAGE[0], height / _PAGE[1])


def caption(text: str) -> str:
    """Users' text on one line, cut short if it would dwarf the figure."""
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_CAPTION else line[: _LONGEST_CAPTION - 1] + "…"


def framed(figure: Figure, shapes: Sequence[Shape], keys: Sequence[Key], targets: Targets) -> Scene:
    """The scene of a drawing with its title, legend and margin."""
    shapes = [shape for shape in shapes if len(shape.extents)]
    body = bounds_of(shapes)
    scale, middle = caption_scale(body.width, body.height), body.x + body.width / 2
    width = max(body.width, _NARROWEST * scale)
    if title := caption(figure.title):
        size = max(min(_TITLE_SIZE * scale, width / text_width(title, 1, bold=True)), _LEGEND_SIZE * scale)
        shapes.append(
            Texts(np.array([[middle, body.y - 20 * scale]]), figure.theme.ink, [title], size, bold=True)
        )
    if figure.legend:
        shapes += legend(
            keys, figure.theme, Rect(middle - width / 2, body.bottom + 28 * scale, width, 0), scale
        )
    return Scene(
        tuple(shapes), bounds_of(shapes).grown(16 * scale), figure.theme.background, figure.title, targets
    )


def legend(keys: Sequence[Key], theme: Theme, room: Rect, scale: float) -> list[Shape]:
    """Centred rows of keys, from the top of `room` down."""
    gap = 14 * scale
    rows: list[list[tuple[Key, float]]] = []
    used = np.inf
    for key in dict.fromkeys(keys):
        width = bounds_of(_key_shapes(key, theme, 0, 0, scale)).right + gap
        if used + width > room.width + gap:
            rows.append([])
            used = 0
        rows[-1].append((key, width))
        used += width
    shapes = []
    for rank, row in enumerate(rows):
        x = room.x + (room.width + gap - sum(width for _, width in row)) / 2
        for key, width in row:
            shapes += _key_shapes(key, theme, x, room.y + 22 * scale * rank, scale)
            x += width
    return shapes


def _key_shapes(key: Key, theme: Theme, x: float, y: float, scale: float) -> list[Shape]:
    """One entry of the legend, starting at `x` and centred on `y`."""
    size = _LEGEND_SIZE * scale

    def label(text: str, left: float, at_end: bool = False) -> Texts:
        point = np.array([[left, y + size * CAP_HEIGHT / 2]])
        return Texts(point, theme.muted, [text], size, "end" if at_end else "start")

    if isinstance(key, ColourBar):
        left = x + text_width(key.label + key.low, size) + 14 * scale
        width, levels = _BAR_WIDTH * scale, np.linspace(0, 1, 33)
        # Each box runs to the bar's end, under the later ones, so that no seams show.
        offsets = levels * width * 32 / 33
        rects = np.column_stack(
            np.broadcast_arrays(left + offsets, y - 5 * scale, width - offsets, 10 * scale)
        )
        bar = Boxes(rects, ramp(key.stops, levels, theme.missing))
        low, high = label(key.low, left - 5 * scale, at_end=True), label(key.high, left + width + 5 * scale)
        return [label(key.label, bounds_of([low]).x - 9 * scale, at_end=True), low, bar, high]

    centre, line = np.array([[x + 6 * scale, y]]), np.array([[[x, y], [x + 18 * scale, y]]])
    symbols: dict[str, Shape] = {
        "disc": Discs(centre, key.colour, 6 * scale),
        "box": Boxes(np.array([[x, y - 5 * scale, 10 * scale, 10 * scale]]), key.colour),
        "ring": Discs(centre, key.colour, 5.5 * scale, 1.5 * scale),
        "square": squares(centre, key.colour, 5.5 * scale, 1.5 * scale),
        "cross": crosses(centre, key.colour, 4 * scale, 1.8 * scale),
        "line": Lines(line, key.colour, 2.5 * scale),
        "dashes": Lines(line, key.colour, 1.3 * scale, dashed=True),
        "halo": Lines(line + np.array([[4 * scale, 0], [0, 0]]), key.colour, 10 * scale),
    }
    symbol = symbols[key.kind]
    return [symbol, label(caption(key.label), bounds_of([symbol]).right + 5 * scale)]
