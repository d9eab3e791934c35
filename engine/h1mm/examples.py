"""A built-in example, and the run that compiles the kernels."""

from collections.abc import Generator

import numpy as np

from engine.h1mm.fitting import FitOptions, fit
from engine.h1mm.inference import decode, sample
from engine.h1mm.model import AT_ZERO, DOWN, POSITIVE, STAY, UP, Model
from engine.h1mm.observations import Observations


def example_model() -> Model:
    """Noisy RNA hairpins: a stem opens, a loop follows, and the stem closes as far as it opened."""
    opening, loop, closing = range(3)
    transitions = np.zeros((2, 3, 3, 3))
    transitions[:, UP, opening, [opening, loop]] = 0.7, 0.3
    transitions[:, STAY, loop, loop] = 0.65
    transitions[POSITIVE, DOWN, loop, closing] = 0.35
    transitions[AT_ZERO, STAY, loop, closing] = 0.35
    transitions[POSITIVE, DOWN, closing, closing] = 1.0
    transitions[AT_ZERO, STAY, closing, opening] = 1.0
    emission = np.array([[0.9, 0.08, 0.02], [0.05, 0.9, 0.05], [0.02, 0.08, 0.9]])
    return Model(("(", ".", ")"), opening, closing, transitions, emission)


def example_observations(count: int = 1_200) -> Observations:
    """About `count` sequences of 12 to 30 symbols, drawn from `example_model`."""
    lengths = range(12, 31, 2)
    drawn = [
        sample(example_model(), -(-count // len(lengths)), length, length).observations for length in lengths
    ]
    spelled = [part.spelled(index) for index in range(len(drawn[0])) for part in reversed(drawn)]
    return Observations.of(spelled, "Example: noisy hairpins").over(example_model().symbols)


def warm_up() -> Generator[str, None, None]:
    """Compile the kernels, yielding what is about to be done."""
    yield "Compiling one-counter decoding"
    model = example_model()
    observations = sample(model, 4, 8).observations
    list(decode(model, observations))
    yield "Compiling one-counter fitting"
    fit(observations, FitOptions(start_from=model), threads=1)
