import numpy as np
import pytest

from engine import h1mm
from engine.h1mm import variation
from engine.h1mm.expectation import Blocks, expected_counts
from engine.h1mm.model_file import model_from_json, model_to_json


@pytest.mark.parametrize("seed", range(5))
def test_every_change_gives_another_valid_model(random_model, seed):
    model, random = random_model(3, seed), np.random.default_rng(seed)
    counts = expected_counts(model, Blocks(h1mm.sample(model, 20, 9).observations.sequences))
    for changed, states in [
        (variation.softened(model, random, 0.3), 3),
        (variation.reseeded(model, random), 3),
        (variation.recounted(model, counts, random), 3),
        (variation.shifted(model, random), 3),
        (variation.split(model, random), 4),
        (variation.merged(model, counts, seed % 3, (seed + 1) % 3), 2),
    ]:
        assert changed.states == states and not np.array_equal(changed.transitions, model.transitions)
        assert np.allclose(model_from_json(model_to_json(changed)).transitions, changed.transitions)


def test_renumbering_keeps_the_distribution(random_model):
    model = random_model(4, initial=2, final=1)
    data = h1mm.sample(model, 20, 9).observations
    ordered = variation.in_reading_order(model, expected_counts(model, Blocks(data.sequences)))
    assert (ordered.initial, ordered.final) == (0, 3)
    assert np.allclose(h1mm.score(ordered, data), h1mm.score(model, data))
