"""The colour of each base and pair under each colouring, with the legend that explains it."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Ints
from engine.drawing.figure import Figure
from engine.drawing.frame import ColourBar, Key, Swatch
from engine.drawing.theme import LIGHT, Theme, luminance, mix, ramp
from engine.rna import Structure
from engine.rna.alphabet import BASES, UNKNOWN, encode

_STATES = {"L": "L unpaired or 5′", "P": "P stem start", "Q": "Q second pair", "R": "R rest of stem"}


class Colours(NamedTuple):
    values: Ints
    keys: list[Key]


def tint(theme: Theme, colour: int) -> int:
    """A line's colour, softened for filling a base."""
    return mix(colour, LIGHT.background, 0.42 if luminance(theme.background) > 0.5 else 0.12)


def base_fills(theme: Theme) -> dict[str, int]:
    """The fills of A, C, G and U."""
    hues = (theme.orange, theme.blue, theme.purple, theme.green)
    return {base: tint(theme, hue) for base, hue in zip(BASES, hues, strict=True)}


def state_fills(theme: Theme) -> dict[str, int]:
    """The fills of L, P, Q and R."""
    hues = [theme.faint, *(tint(theme, hue) for hue in (theme.red, theme.orange, theme.blue))]
    return dict(zip(_STATES, hues, strict=True))


def probability_bar(theme: Theme) -> ColourBar:
    return ColourBar(theme.probability, "Probability", "0", "1")


def agreement_labels(figure: Figure) -> tuple[str, str, str]:
    """What to call pairs that are in both structures, only in the figure's, and only in the other."""
    if figure.reference_name.lower() == "reference":
        return "correct", "extra", "missed"
    return "in both", "only in this fold", f"only in: {figure.reference_name}"


def shared_pairs(structure: Structure, other: Structure) -> Bools:
    """Shape (pairs,): which of `structure.pairs` are in `other` too."""
    others = set(other.pairs)
    return np.array([pair in others for pair in structure.pairs], dtype=bool)


def base_colours(figure: Figure) -> Colours:
    """The fill of each base; grey where the colouring has no data."""
    theme, length = figure.theme, len(figure.sequence)
    fills: Ints = np.full(length, theme.missing)
    keys: list[Key] = []

    def classes(codes: Ints, colours: list[int], labels: list[str]) -> Ints:
        keys.extend(Swatch("disc", colour, label) for colour, label in zip(colours, labels, strict=True))
        return np.asarray(np.array([*colours, theme.missing])[codes])

    match figure.colouring:
        case "plain":
            fills = np.full(length, theme.faint)
        case "base":
            hues = list(base_fills(theme).values())
            fills = classes(np.minimum(encode(figure.sequence), UNKNOWN), hues, list(BASES))
        case "state" if figure.states:
            codes = np.array(["".join(_STATES).find(state) for state in figure.states])
            fills = classes(codes, list(state_fills(theme).values()), list(_STATES.values()))
        case "agreement" if figure.reference is not None:
            ours, theirs = figure.structure.partners(), figure.reference.partners()
            codes = np.select([(ours >= 0) & (ours == theirs), ours >= 0, theirs >= 0], [0, 1, 2], 3)
            hues = [*(tint(theme, hue) for hue in (theme.green, theme.red, theme.violet)), theme.faint]
            fills = classes(codes, hues, [*agreement_labels(figure), "unpaired in both"])
        case "probability" if figure.probabilities is not None:
            fills = ramp(theme.probability, figure.probabilities.of_bases(figure.structure), theme.missing)
            keys.append(probability_bar(theme))
        case "reactivity" if figure.reactivities is not None:
            fills = ramp(theme.reactivity, np.array(figure.reactivities, dtype=float), theme.missing)
            keys.append(ColourBar(theme.reactivity, "Reactivity", "0", "≥ 1"))
    if (fills == theme.missing).any():
        label = (
            "other" if figure.colouring == "base" else "no data" if keys else f"no {figure.colouring} data"
        )
        keys.append(Swatch("disc", theme.missing, label))
    return Colours(fills, keys)


def knotted_pairs(structure: Structure) -> Bools:
    """Shape (pairs,): which of `structure.pairs` lie outside its largest nested part."""
    return ~shared_pairs(structure, structure.nested())


def pair_colours(figure: Figure, plain: int, compare: bool) -> Colours:
    """By pair: its agreement if `compare` and there is a reference, or else whether it is a pseudoknot."""
    theme = figure.theme
    if compare and figure.reference is not None:
        hues = (theme.green, theme.red, theme.violet)
        keys: list[Key] = [Swatch("line", *key) for key in zip(hues, agreement_labels(figure), strict=True)]
        colours = np.where(shared_pairs(figure.structure, figure.reference), theme.green, theme.red)
        return Colours(colours, [] if figure.colouring == "agreement" else keys)
    knotted = knotted_pairs(figure.structure)
    keys = [Swatch("line", theme.purple, "pseudoknot")] if knotted.any() else []
    return Colours(np.where(knotted, theme.purple, plain), keys)
