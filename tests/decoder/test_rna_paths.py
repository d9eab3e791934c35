"""State paths, the 25 parameters, and the decoders that need no chart."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import AhmmError
from engine.decoder import PARAMETER_NAMES, AlphaHMM, HiddenPath, Influence, Parameters
from engine.decoder.candidates import Candidates
from engine.decoder.crossing import left_to_right_steps
from engine.decoder.expected_accuracy import maximum_expected_accuracy
from engine.decoder.nested import Problem, viterbi
from engine.decoder.path import (
    all_loop_log_probability,
    path_score,
    state_path,
    state_string,
    structure_of_path,
)
from engine.decoder.tables import Tables
from engine.rna import Structure
from engine.rna.alphabet import encode
from engine.steps import finish

ETA = (0, 0, 0, 1, 0, 0, 1, 0, 0, 0.8, 0, 0.2, 0.7, 0, 0.3, 0)
TYPICAL = Parameters((0.1, 0.2, 0.05, 0.05, 0.1, 0.3, 0.2, 0.25, 0.25, *ETA))
NO_COSTS = Tables(np.array([0, 0, 0, -4.0, -4.0]))


@pytest.mark.parametrize(
    ("brackets", "states"),
    [
        ("((((...)))).", "LLLLLLLPQRRL"),
        ("((.(...)))", "LLLLLLLPPQ"),
        ("((..[[..))..]]", "LLLLLLLLPQLLPQ"),
        ("(...)(...)", "LLLLPLLLLP"),
    ],
)
def test_structure_to_path_and_back(brackets, states):
    structure = Structure.from_dot_bracket(brackets)
    partners = structure.partners()
    assert state_string(partners) == states
    assert structure_of_path(state_path(partners), partners) == structure


def test_states_that_do_not_fit_their_partners_are_refused():
    with pytest.raises(AhmmError, match="state P at position 7"):
        structure_of_path(np.array([0, 0, 0, 0, 0, 1, 1]), np.array([-1] * 5 + [1, 0]))


def test_the_rna_score_is_the_general_joint_probability():
    sequence, structure = "GGGACUCAACCCAAGAGA", Structure.from_dot_bracket("(((.[[[..)))..]]].")
    kinds = {"P": "free", "Q": "stacked", "R": "stacked"}
    influences = [Influence("L", state, TYPICAL.eta, kind) for state, kind in kinds.items()]
    model = AlphaHMM("LPQR", "ACGU", [TYPICAL.epsilon] * 4, TYPICAL.tau, influences, start=[1, 0, 0, 0])
    parents = tuple(int(i) if 0 <= i < j else None for j, i in enumerate(structure.partners()))
    joint = model.log_probability(sequence, HiddenPath(tuple(state_string(structure.partners())), parents))
    codes = encode(sequence)
    assert math.isfinite(joint)
    assert path_score(codes, structure, TYPICAL, NO_COSTS) == pytest.approx(
        joint - all_loop_log_probability(codes, TYPICAL)
    )


@given(st.text("ACGUN", min_size=1, max_size=60))
def test_left_to_right_rescores_to_its_score(sequence):
    codes = encode(sequence)
    problem = Problem(codes, Candidates.of_sequence(codes), TYPICAL, NO_COSTS)
    structure, score = finish(left_to_right_steps(problem))
    assert all(j - i > 3 and sequence[i] + sequence[j] in "AU UA GC CG GU UG" for i, j in structure.pairs)
    assert path_score(codes, structure, TYPICAL, NO_COSTS) == pytest.approx(score)
    assert structure.has_pseudoknot or score <= viterbi(problem)[1] + 1e-9


def test_left_to_right_finds_a_pseudoknot():
    codes = encode("GGGGGANCACACNNCCCCCNNNGUGUG")
    structure, _ = finish(
        left_to_right_steps(Problem(codes, Candidates.of_sequence(codes), TYPICAL, NO_COSTS))
    )
    assert structure.dot_bracket() == "(((((..[[[[[..)))))...]]]]]"


@given(st.integers(0, 10**6))
def test_expected_accuracy_against_every_subset(seed):
    rng = np.random.default_rng(seed)
    pairs = sorted(
        {tuple(sorted(rng.choice(14, 2, replace=False))) for _ in range(9)}, key=lambda p: (p[1], -p[0])
    )
    gains = dict(zip(pairs, rng.normal(0.3, 0.4, len(pairs)), strict=True))

    def fits(subset):
        return all(
            j < k or m < i or i < k < m < j or k < i < j < m
            for (i, j), (k, m) in itertools.combinations(subset, 2)
        )

    subsets = (each for size in range(8) for each in itertools.combinations(pairs, size) if fits(each))
    found = Structure.from_partners(
        maximum_expected_accuracy(14, *np.array(pairs).T, np.array([*gains.values()]))
    )
    assert fits(found.pairs)
    assert sum(map(gains.get, found.pairs)) == pytest.approx(
        max(sum(map(gains.get, each)) for each in subsets)
    )


@given(st.sampled_from(PARAMETER_NAMES), st.floats(0, 1))
def test_editing_a_parameter_keeps_rows_normalised(name, value):
    edited = TYPICAL.with_value(name, value)
    assert edited[name] == value
    assert np.allclose(np.vstack([edited.tau, edited.epsilon, edited.eta]).sum(axis=1), 1)
    assert Parameters.from_dict(edited.to_dict()) == edited


def test_eta_is_keyed_five_prime_first():
    assert TYPICAL.to_dict()["eta"]["GU"] == 0.2
    with pytest.raises(AhmmError, match=r"epsilon_A.* must sum to 1"):
        Parameters.from_dict(TYPICAL.to_dict() | {"epsilon": dict.fromkeys("ACGU", 0.5)})
