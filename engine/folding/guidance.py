"""How constraints and chemical probing reach the decoder."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.decoder.candidates import Candidates
from engine.folding.prediction import Probe
from engine.rna import Constraints, Structure
from engine.rna.alphabet import BASES

# Deigan's pseudo-energy with the slope and intercept of Hajdin et al. 2013, in kcal/mol, over RT at 37 °C.
_SLOPE, _INTERCEPT, _RT = 1.8, -0.6, 0.616


def pairing_scores(codes: Ints, reactivities: Sequence[float | None], probe: Probe) -> Floats:
    """Shape (n,): the log-score that each base adds when paired. DMS reports on A and C only."""
    values = np.array(reactivities, dtype=np.float64)
    scores = -(_SLOPE * np.log1p(values.clip(0, 100)) + _INTERCEPT) / _RT
    silent = np.isnan(values)
    if probe == "dms":
        silent |= ~np.isin(codes, [BASES.index("A"), BASES.index("C")])
    return np.where(silent, 0.0, scores)


def constrain(candidates: Candidates, allowed: Bools, constraints: Constraints) -> tuple[Bools, Candidates]:
    """The (pairs,) mask with forced pairs let in and their rivals shut out; and the bases that must pair."""
    five, three, length = candidates.five, candidates.three, len(candidates.may_be_unpaired)
    forced = Structure(length, constraints.forced).partners()
    free = forced < 0
    free[list(constraints.unpaired)] = False
    allowed = (allowed & free[five] & free[three]) | (forced[five] == three)
    if constraints.forbidden:
        allowed &= ~np.isin(
            five.astype(np.int64) * length + three, [i * length + j for i, j in constraints.forbidden]
        )
    return allowed, candidates._replace(may_be_unpaired=forced < 0)


def within_loops(candidates: Candidates, frame: Structure) -> Candidates:
    """Only the pairs that cross none of the nested `frame`, whose own bases must pair."""
    partners = frame.partners()
    loop, enclosing = np.empty(frame.length, dtype=np.int64), [-1]
    for position, partner in enumerate(partners.tolist()):
        if 0 <= partner < position:
            enclosing.pop()
        loop[position] = enclosing[-1]
        if partner > position:
            enclosing.append(position)
    # A base that must pair but is not in the frame belongs to a forced pseudoknot, which is added later.
    usable = candidates.may_be_unpaired | (partners >= 0)
    allowed = (loop[candidates.five] == loop[candidates.three]) & usable[candidates.five]
    return candidates.keep(allowed)._replace(may_be_unpaired=partners < 0)
