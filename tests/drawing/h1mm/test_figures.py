from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from engine import h1mm
from engine.drawing.h1mm.automaton import automaton_scene
from engine.drawing.h1mm.comparison import comparison_scene
from engine.drawing.h1mm.decoding import decoding_scene
from engine.drawing.h1mm.heat_maps import heat_map_scene
from engine.drawing.shapes import Lines, Texts
from engine.drawing.svg import to_svg
from engine.drawing.theme import LIGHT
from engine.h1mm.examples import example_model
from engine.h1mm.fitting import Trial
from engine.h1mm.variation import randomised, uniform_model


def placed_texts(scene):
    batches = [shape for shape in scene.shapes if isinstance(shape, Texts)]
    return [(text, x, y) for batch in batches for text, (x, y) in zip(batch.texts, batch.points, strict=True)]


def test_each_case_has_its_own_marked_arrows():
    reached = np.array([[True, False, True], [True, True, True]])
    texts = placed_texts(automaton_scene(example_model(), reached, LIGHT, threshold=0.32))
    middle = np.mean([x for text, x, _ in texts if text.startswith("Counter")])
    arrows = [(x > middle, text) for text, x, _ in texts if text[0] in "+−0"]
    assert sorted(arrows) == sorted(
        [(False, "+1 | 0.70"), (False, "0 | 1.00")]
        + [(True, text) for text in ("+1 | 0.70", "0 | 0.65", "−1 | 0.35", "−1 | 1.00")]
    )


def test_heat_map_cells_lie_at_their_row_and_column():
    texts = placed_texts(heat_map_scene(example_model(), LIGHT))
    _, x, y = next(item for item in texts if item[0] == ".30")
    assert "q0" in [text for text, at_x, at_y in texts if abs(at_y - y) < 2 and at_x < x]
    assert "q1" in [text for text, at_x, at_y in texts if at_x == x and at_y < y]


@pytest.mark.parametrize("length", [12, 1_100])
def test_the_line_follows_the_decoded_counter(length):
    model = example_model()
    data = h1mm.sample(model, 1, length, seed=1).observations
    decoding = next(h1mm.decode(model, data))
    (line,) = [
        s for s in decoding_scene("x", data.spelled(0), decoding, LIGHT).shapes if isinstance(s, Lines)
    ]
    assert np.corrcoef(line.points[:, 0, 1], decoding.counters[:-1])[0, 1] == pytest.approx(-1)


def test_the_comparison_says_when_the_hmm_wins():
    trials = [Trial("H1MM", 2, 22, -10.0, -11.0, 99.0), Trial("HMM", 4, 27, -9.0, -10.5, 95.0)]
    texts = [text for text, _, _ in placed_texts(comparison_scene(trials, 2, LIGHT))]
    assert "0.500 nats a sequence worse" in texts[0] and {"−11.000", "0.500", "best"} <= set(texts)


@pytest.mark.parametrize("states", [1, 2, 12])
def test_any_size_gives_valid_svg_in_which_symbols_stay_text(states):
    model = randomised(uniform_model(("<b>", "&"), states), np.random.default_rng(0))
    model = replace(model, final=0, emission=np.tile([0.9, 0.1], (states, 1)))
    decoding = next(h1mm.decode(model, h1mm.Observations.of([["<b>"]])))
    for scene in (
        automaton_scene(model, np.ones((2, states), bool), LIGHT),
        heat_map_scene(model, LIGHT),
        decoding_scene("</svg>", ["<b>"], decoding, LIGHT),
    ):
        assert np.isfinite(scene.bounds).all()
        assert "<b>" in "".join(ElementTree.fromstring(to_svg(scene)).itertext())
