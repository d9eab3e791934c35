"""Structures as state paths, and their scores term by term. This is the definition the kernels must match."""

import math
from collections import defaultdict

import numpy as np

from engine.arrays import Floats, Ints
from engine.decoder import tables as layout
from engine.decoder.parameters import STATES, L, Parameters
from engine.decoder.tables import TYPE_OF, Tables, emission_weights
from engine.errors import AhmmError
from engine.rna.alphabet import UNKNOWN
from engine.rna.nesting import Pair
from engine.rna.structure import Structure

_LETTER_OF_STATE = bytes.maketrans(bytes(range(len(STATES))), STATES.encode())


def state_path(partners: Ints) -> Ints:
    """From (n,) partners: L for unpaired and 5' bases; P, Q, then R along each stem's 3' side."""
    closes = (partners >= 0) & (partners < np.arange(len(partners)))
    stacked = closes.copy()
    stacked[1:] &= closes[:-1] & (partners[:-1] == partners[1:] + 1)
    states = closes.astype(np.uint8) + stacked
    states[1:] += stacked[1:] & stacked[:-1]
    return states


def state_string(partners: Ints) -> str:
    return state_path(partners).tobytes().translate(_LETTER_OF_STATE).decode()


def structure_of_path(states: Ints, parents: Ints) -> Structure:
    """The structure of a path: (n,) states, and (n,) partners of the bases in P, Q or R."""
    structure = Structure(len(states), ((parents[j], j) for j in np.flatnonzero(states != L).tolist()))
    wrong = np.flatnonzero(state_path(structure.partners()) != states)
    if len(wrong):
        raise AhmmError(
            f"state {STATES[states[wrong[0]]]} at position {wrong[0] + 1} does not fit its partner"
        )
    return structure


def _log(weight: float) -> float:
    return math.log(weight) if weight > 0 else -math.inf


def all_loop_log_probability(codes: Ints, parameters: Parameters) -> float:
    """log P(sequence, all L); add a relative score to it for the absolute one. Unknown bases emit 1."""
    emissions = sum(_log(parameters.epsilon[code]) for code in codes[codes != UNKNOWN])
    return emissions + (len(codes) - 1) * _log(parameters.tau[L, L])


def _loop_terms(bases: Ints, partners: Ints, i: int, j: int, tables: Tables) -> dict[str, float]:
    """The context terms of the loop that (i, j) closes."""

    def inside(i: int, j: int) -> int:
        return int(TYPE_OF[bases[i], bases[j]] * 16 + bases[i + 1] * 4 + bases[j - 1])

    def outside(i: int, j: int) -> int:
        return int(TYPE_OF[bases[j], bases[i]] * 16 + bases[j + 1] * 4 + bases[i - 1])

    if partners[i + 1] == j - 1:
        return {"stacking": tables["stack"][inside(i, j) // 16, inside(i + 1, j - 1)]}
    terms = {"span": tables["span"][min(j - i, layout.SPANS - 1)]}
    branches = _branches(partners, i + 1, j)
    if not branches:
        size = j - i - 1
        by_bases = tables["hairpin"][
            min(size - 3, layout.HAIRPIN_KINDS - 1), inside(i, j), bases[i + 2], bases[j - 2]
        ]
        return terms | {
            "hairpin loop": by_bases + tables["hairpin_size"][min(size, layout.HAIRPIN_SIZES - 1)]
        }
    loop = tables["closing"][inside(i, j)] + sum(tables["branch"][outside(*pair)] for pair in branches)
    if len(branches) > 1:
        return terms | {"junction": loop}
    inner = branches[0]
    left, right = inner[0] - i - 1, j - inner[1] - 1
    if max(left, right) < layout.SMALL_SIDE:
        loop = np.logaddexp(loop, tables["small_loop"][right, left, inside(i, j), outside(*inner)])
    elif max(left, right) < layout.LOOP_SIDE:
        faces = tables["loop_face"][[inside(i, j), outside(*inner)]].sum()
        loop = np.logaddexp(loop, faces + tables["loop_size"][right, left])
    return terms | {"bulge or interior loop": loop}


def _branches(partners: Ints, start: int, stop: int) -> list[Pair]:
    branches = []
    while start < stop:
        if partners[start] > start:
            branches.append((start, int(partners[start])))
            start = int(partners[start])
        start += 1
    return branches


def score_terms(
    codes: Ints, structure: Structure, parameters: Parameters, tables: Tables
) -> dict[Pair | None, dict[str, float]]:
    """Each pair's share of the log-score relative to the all-L path; None holds the unpaired exterior bases.

    A pair has the step into its 3' base, and the step out of it if that leads to L. Context terms exist
    for the nested part only.
    """
    states, steps, emissions = (
        state_path(structure.partners()),
        tables.step_weights(parameters),
        emission_weights(parameters),
    )
    terms: dict[Pair | None, dict[str, float]] = defaultdict(dict)
    for i, j in structure.pairs:
        terms[i, j]["emission"] = _log(emissions[codes[i], codes[j]])
        leaves = j + 1 < len(states) and states[j + 1] == L
        terms[i, j]["transitions"] = _log(
            steps[states[j - 1], states[j]] * (steps[states[j], L] if leaves else 1)
        )
    if tables.has_context:
        nested = structure.nested()
        bases, partners = (codes & 3).astype(np.int64), nested.partners()
        for i, j in nested.pairs:
            terms[i, j] |= _loop_terms(bases, partners, i, j, tables)
        padded = np.concatenate([[UNKNOWN], bases, [UNKNOWN]])
        outermost = _branches(partners, 0, len(bases))
        for i, j in outermost:
            terms[i, j]["exterior"] = tables["exterior"][
                TYPE_OF[bases[i], bases[j]], padded[i], padded[j + 2]
            ]
        unpaired = len(bases) - sum(j - i + 1 for i, j in outermost)
        terms[None]["exterior"] = unpaired * tables["exterior_base"][0]
    return terms


def path_score(
    codes: Ints,
    structure: Structure,
    parameters: Parameters,
    tables: Tables,
    pair_scores: Floats | None = None,
) -> float:
    """The log-score relative to the all-L path. `pair_scores` has one value for each of `structure.pairs`."""
    terms = score_terms(codes, structure, parameters, tables).values()
    return float(
        sum(sum(each.values()) for each in terms) + (0 if pair_scores is None else pair_scores.sum())
    )
