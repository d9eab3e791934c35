import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import AhmmError
from engine.rna import Constraints, Structure, compare
from engine.rna.nesting import crossing_pairs

structures = st.permutations(range(18)).flatmap(
    lambda bases: st.integers(0, 9).map(
        lambda count: Structure(18, zip(bases[:count], bases[9:], strict=False))
    )
)


def cross(a, b):
    return a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]


def is_nested(pairs):
    return not any(cross(a, b) for a, b in itertools.combinations(pairs, 2))


@given(structures)
def test_layers_and_crossings_against_brute_force(structure):
    pairs = structure.pairs
    assert sorted(itertools.chain(*structure.layers)) == list(pairs)
    assert all(map(is_nested, structure.layers))
    most = max(
        size for size in range(len(pairs) + 1) if any(map(is_nested, itertools.combinations(pairs, size)))
    )
    assert len(structure.layers[0]) == most
    assert crossing_pairs(pairs) == {a for a in pairs if any(cross(a, b) for b in pairs)}
    assert Structure.from_dot_bracket(structure.dot_bracket()) == structure


def test_deep_nesting_needs_no_recursion():
    text = "(" * 20_000 + ".[." + ")" * 20_000 + "]"
    assert Structure.from_dot_bracket(text).dot_bracket() == text


@pytest.mark.parametrize(
    ("pairs", "message"),
    [([(0, 5), (1, 5)], "base 6 has two partners, 1 and 2"), ([(2, 2)], "itself"), ([(0, 9)], "outside")],
)
def test_impossible_pairs_are_refused(pairs, message):
    with pytest.raises(AhmmError, match=message):
        Structure(8, pairs)


def test_metrics():
    reference = Structure.from_dot_bracket("((..[[.))..]].(...)")
    predicted = Structure.from_dot_bracket("((.....)).....(..).")
    assert compare(predicted, reference) == pytest.approx((2 / 3, 2 / 5, 1 / 2))
    assert compare(predicted, reference, slippage=True) == pytest.approx((1, 3 / 5, 3 / 4))
    assert compare(predicted, reference, crossing_only=True) == (0, 0, 0)
    assert compare(Structure(3), Structure(3)) == (1, 1, 1)


@pytest.mark.parametrize(
    ("constraints", "settings", "message"),
    [
        (Constraints({(0, 3)}), {}, "1–4: G and A do not pair"),
        (Constraints({(2, 5)}), {}, "3–6: a hairpin loop"),
        (Constraints({(0, 9), (1, 9)}), {}, "base 10 has two partners"),
        (Constraints({(0, 9)}, {(9, 0)}), {}, "1–10: it is also forbidden"),
        (Constraints({(0, 9)}, unpaired={9}), {}, "base 10 is also forced unpaired"),
        (Constraints(unpaired={10}), {}, "position 11, outside the 10 bases"),
        (Constraints({(0, 9)}), {"max_span": 8}, "span limit"),
        (Constraints({(0, 8), (1, 9)}), {"pseudoknots": False}, "2–10: it crosses 1–9"),
    ],
)
def test_constraints_that_cannot_hold_are_refused_by_position(constraints, settings, message):
    with pytest.raises(AhmmError, match=message):
        constraints.check("GGGAACACCC", **settings)
