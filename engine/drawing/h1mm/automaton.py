"""The automaton as two graphs on the same ring of states: with the counter at zero, and above it."""

import math

import numpy as np

from engine.arrays import Bools, Floats
from engine.drawing.h1mm.sketch import CHANGE_LABELS, Sketch, change_colours, state_fill
from engine.drawing.scene import Scene
from engine.drawing.shapes import Curves, Discs, Lines, bounds_of, text_width
from engine.drawing.theme import Theme
from engine.formats.text import shorten
from engine.h1mm.model import Model

_NODE = 31.0
_LOOP = 42.0
_LABEL_SIZE, _LABEL_HEIGHT = 13.0, 17.0
_MOST_ARROWS = 120
_TITLES = ("Counter at zero (A0)", "Counter above zero (A+)")


def _xy(points: object) -> Floats:
    """Geometry here is in complex numbers; shapes take (x, y)."""
    return np.stack([np.real(np.asarray(points)), np.imag(np.asarray(points))], axis=-1)


def _turn(radians: float) -> complex:
    return complex(math.cos(radians), math.sin(radians))


def _along(curve: list[complex], t: float) -> complex:
    return sum((math.comb(3, k) * t**k * (1 - t) ** (3 - k) * point for k, point in enumerate(curve)), 0j)


def _loop(node: complex, outward: complex, place: float) -> list[complex]:
    """`place` is 0 for a lone loop, and spreads several round the outside of the node."""
    direction = outward * _turn(1.25 * place)
    reach = _NODE + _LOOP * 1.45
    steps = ((_NODE, -0.33), (reach, -0.42), (reach, 0.42), (_NODE + 4, 0.33))
    return [node + distance * direction * _turn(angle) for distance, angle in steps]


def _arc(start: complex, end: complex, rank: int) -> list[complex]:
    """Bends to its left, so that the way back takes the other side; more so for each further arrow."""
    length = abs(end - start)
    direction, bend = (end - start) / length, 0.22 + 0.42 * rank
    first, last = start + _NODE * direction * _turn(-bend), end - (_NODE + 4) * direction * _turn(bend)
    pull = min(abs(last - first) / 3, 70)
    return [first, first + pull * direction * _turn(-bend), last - pull * direction * _turn(bend), last]


class _Panel:
    """One case's graph, round `centre`."""

    def __init__(self, sketch: Sketch, model: Model, centre: complex, radius: float) -> None:
        self._sketch, self._model, self._theme = sketch, model, sketch.theme
        first = -math.pi / 2 - math.pi / model.states * (model.states % 2 == 0 and model.states > 2)
        self._outward = [_turn(first + 2 * math.pi * state / model.states) for state in range(model.states)]
        self._nodes = [centre + radius * direction for direction in self._outward]
        self._labels: list[tuple[complex, str, int]] = []

    def arrows(self, probabilities: Floats, shown: Bools) -> None:
        """Both are [change + 1, from, to]."""
        for origin, state in np.argwhere(shown.any(axis=0)):
            changes = np.flatnonzero(shown[:, origin, state])
            for rank, change in enumerate(sorted(changes, key=lambda at: -probabilities[at, origin, state])):
                probability = float(probabilities[change, origin, state])
                text = f"{CHANGE_LABELS[change]} | {probability:.2f}"
                if origin == state:
                    curve = _loop(self._nodes[state], self._outward[state], rank - (len(changes) - 1) / 2)
                    tip = _along(curve, 0.5)
                    away = (tip - self._nodes[state]) / abs(tip - self._nodes[state])
                    spots = [
                        tip + complex(away.real * (text_width(text, _LABEL_SIZE) / 2 + 12), away.imag * 17)
                    ]
                else:
                    curve = _arc(self._nodes[origin], self._nodes[state], rank)
                    spots = [_along(curve, t) for t in (0.5, 0.38, 0.62, 0.27, 0.73, 0.18)]
                colour = change_colours(self._theme)[change]
                self._arrow(curve, colour, 1.1 + 2.6 * probability)
                self._labels.append((min(spots, key=self._crowding), text, colour))

    def _crowding(self, spot: complex) -> float:
        gaps = [spot - other for other, _, _ in self._labels]
        labels = sum(max(0.0, 66 - abs(gap.real)) * max(0.0, 19 - abs(gap.imag)) for gap in gaps)
        return labels + sum(20 * max(0.0, _NODE + 18 - abs(spot - node)) for node in self._nodes)

    def _arrow(self, curve: list[complex], colour: int, width: float) -> None:
        back = (_along(curve, 0.93) - curve[3]) / abs(_along(curve, 0.93) - curve[3])
        barbs = [[curve[3], curve[3] + (7 + width) * back * _turn(angle)] for angle in (-0.45, 0.45)]
        self._sketch.shapes += [Curves(_xy([curve]), colour, width), Lines(_xy(barbs), colour, width)]

    def labels_and_nodes(self, reached: Bools) -> None:
        sketch, model, theme = self._sketch, self._model, self._theme
        for spot, text, colour in self._labels:
            width = text_width(text, _LABEL_SIZE, bold=True) + 2
            sketch.boxes(
                spot.real - width / 2, spot.imag - _LABEL_HEIGHT / 2, width, _LABEL_HEIGHT, theme.background
            )
            sketch.texts(spot.real, spot.imag, [text], _LABEL_SIZE, colour, bold=True)
        for state, node in enumerate(self._nodes):
            ink = theme.ink if reached[state] else theme.backbone
            fill = state_fill(theme, state) if reached[state] else theme.background
            sketch.shapes += [Discs(_xy([node]), fill, _NODE), Discs(_xy([node]), ink, _NODE, 1.3)]
            if state == model.final:
                sketch.shapes.append(Discs(_xy([node]), ink, _NODE - 3.5, 1.0))
            likeliest = int(model.emission[state].argmax())
            symbol = shorten(model.symbols[likeliest], 7)
            emits = f"{symbol} {model.emission[state, likeliest]:.0%}" if len(symbol) < 4 else symbol
            role = "/".join(["start"] * (state == model.initial) + ["end"] * (state == model.final))
            sketch.texts(node.real, node.imag - (1 if role else 6), [f"q{state}"], 15, ink, bold=True)
            sketch.texts(node.real, node.imag + (14 if role else 11), [emits], 11, ink)
            if role:
                sketch.texts(node.real, node.imag - 16, [role], 9, ink)


def automaton_scene(model: Model, reached: Bools, theme: Theme, threshold: float = 0.03) -> Scene:
    """`reached[case, state]` says where runs go; steps from elsewhere, or under `threshold`, are left out."""
    sketch = Sketch(theme)
    probabilities = model.transitions * reached[:, None, :, None]
    crowded = np.sort(probabilities, axis=None)[::-1][min(2 * _MOST_ARROWS, probabilities.size - 1)]
    shown = (probabilities >= threshold) & (probabilities > crowded)
    radius = 0.0 if model.states == 1 else (84 + 14 * (model.states < 5)) / math.sin(math.pi / model.states)
    half_width = radius * (model.states > 2) + _NODE + _LOOP + 76
    for case in range(2):
        panel = _Panel(sketch, model, complex(2 * half_width * case), radius)
        panel.arrows(probabilities[case], shown[case])
        panel.labels_and_nodes(reached[case])
    graphs = bounds_of(sketch.shapes)
    sketch.shapes.append(
        Lines(_xy([[half_width + 1j * graphs.y, half_width + 1j * graphs.bottom]]), theme.faint, 1.5)
    )
    for case, title in enumerate(_TITLES):
        sketch.heading(2 * half_width * case, graphs.y - 26, title, "middle")
    key = (
        "An arrow shows the counter's change | its probability. A state shows its likeliest symbol.",
        f"Not drawn: steps under {max(threshold, crowded):.0%}"
        + (
            "."
            if reached.all()
            else ", and steps from pale states, which runs almost never reach in that case."
        ),
    )
    for line, text in enumerate(key):
        sketch.caption(half_width, graphs.bottom + 24 + 18 * line, text, "middle")
    return sketch.scene("One-counter automaton")
