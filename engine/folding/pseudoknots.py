"""Pairs that cross the nested structure."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.folding.model import Model, Setup
from engine.folding.prediction import PairProbabilities
from engine.rna.nesting import Pair


def _merged(nested: PairProbabilities, five: Ints, three: Ints, probability: Floats) -> PairProbabilities:
    """Add pairs that share no base. Rivals for those bases give way, so that no base's total passes 1."""
    length = nested.length
    mate, claimed = np.full(length, -1), np.zeros(length)
    mate[five], claimed[five], claimed[three] = three, probability, probability
    others = mate[nested.five] != nested.three
    rivals = PairProbabilities(length, nested.five[others], nested.three[others], nested.probability[others])
    room = np.minimum(1.0, (1 - claimed) / (rivals.paired() + 1e-12))
    scaled = rivals.probability * np.minimum(room[rivals.five], room[rivals.three])
    return PairProbabilities(
        length,
        np.concatenate([rivals.five, five], dtype=np.int32),
        np.concatenate([rivals.three, three], dtype=np.int32),
        np.concatenate([scaled, probability]),
    )


def add_forced(nested: PairProbabilities, partners: Ints, forced: frozenset[Pair]) -> PairProbabilities:
    """Write the forced pairs into `partners` (n,), and make them certain."""
    five, three = np.array(sorted(forced)).T
    partners[five], partners[three] = three, five
    return _merged(nested, five, three, np.ones(len(five)))


def add_predicted(model: Model, setup: Setup, nested: PairProbabilities, partners: Ints) -> PairProbabilities:
    return nested
