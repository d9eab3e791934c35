"""The network's second opinion: each base chooses one partner, crossing or not, or none, by softmax."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.decoder.candidates import Candidates
from engine.decoder.tables import SPANS
from engine.estimator.estimate import Factors
from engine.jit import kernel

_MAX_LOGIT = 50.0


class PartnerChoice(NamedTuple):
    """Base i chooses j with probability exp(logit of the pair − log_totals[i]); choosing none has logit 0."""

    logits: Floats  # (candidates,)
    log_totals: Floats  # (n,)
    decisiveness: float
    """The mean, weighted by itself, of the probability that two bases choose each other."""


def choose_partners(pairs: Candidates, factors: Factors) -> PartnerChoice:
    logits = pairs.dot_products(*factors)
    np.minimum(logits, _MAX_LOGIT, out=logits)
    if pairs.span >= SPANS:  # The network has seen no pair this wide.
        logits[pairs.three - pairs.five >= SPANS] = -_MAX_LOGIT
    return PartnerChoice(
        logits, *_normalise(pairs.five, pairs.three, np.exp(logits), len(pairs.may_be_unpaired))
    )


@kernel
def _normalise(five: Ints, three: Ints, odds: Floats, length: int) -> tuple[Floats, float]:
    totals = np.ones(length)
    for pair in range(len(five)):
        totals[five[pair]] += odds[pair]
        totals[three[pair]] += odds[pair]
    shares, mass, squares = 1 / np.sqrt(totals), 1.0, 0.0
    for pair in range(len(five)):
        mutual = odds[pair] * shares[five[pair]] * shares[three[pair]]
        mass += mutual
        squares += mutual * mutual
    return np.log(totals), squares / mass
