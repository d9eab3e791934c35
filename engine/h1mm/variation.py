"""Random models, and the changes by which the search leaves a local optimum."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from engine.arrays import Floats
from engine.h1mm.expectation import Counts
from engine.h1mm.likelihood import Kind
from engine.h1mm.model import (
    AT_ZERO,
    DOWN,
    STAY,
    Hmm,
    Model,
    normalised_rows,
    normalised_transitions,
    possible_transitions,
    row_totals,
)


def uniform_model(symbols: tuple[str, ...], states: int, counter_cap: int | None = None) -> Model:
    """A model in which everything is possible and equally likely."""
    transitions = normalised_transitions(possible_transitions(states).astype(float))
    emission = normalised_rows(np.ones((states, len(symbols))))
    return Model(symbols, 0, states - 1, transitions, emission, counter_cap)


def uniform_hmm(symbols: tuple[str, ...], states: int) -> Hmm:
    """An HMM in which everything is possible and equally likely."""
    transitions = np.zeros((2, 3, states, states))
    transitions[AT_ZERO, STAY] = 1 / states
    return Hmm(
        symbols, np.full(states, 1 / states), transitions, normalised_rows(np.ones((states, len(symbols))))
    )


def _with_weights(model: Kind, transitions: Floats, emission: Floats) -> Kind:
    return replace(model, transitions=normalised_transitions(transitions), emission=normalised_rows(emission))


def randomised(model: Kind, random: Generator, power: float = 1.0) -> Kind:
    """A model of the same shape with uniform draws to this power as weights: higher is sparser."""
    possible = model.transitions > 0 if isinstance(model, Hmm) else possible_transitions(model.states)
    transitions = (random.random(possible.shape) ** power + 1e-4) * possible
    return _with_weights(model, transitions, random.random(model.emission.shape) ** power + 1e-2)


def softened(model: Kind, random: Generator, share: float) -> Kind:
    """Mix in this share of a random model, which revives unused transitions."""
    noise = randomised(model, random)
    transitions = (1 - share) * model.transitions + share * noise.transitions
    return _with_weights(model, transitions, (1 - share) * model.emission + share * noise.emission)


def reseeded(model: Kind, random: Generator) -> Kind:
    """Replace everything about one state with random values."""
    state, noise = random.integers(model.states), randomised(model, random)
    transitions, emission = model.transitions.copy(), model.emission.copy()
    transitions[:, :, state] = noise.transitions[:, :, state]
    transitions[..., state] = noise.transitions[..., state]
    emission[state] = noise.emission[state]
    return _with_weights(model, transitions, emission)


def recounted(model: Model, counts: Counts, random: Generator) -> Model:
    """Keep which state follows which, and forget what each step does to the counter."""
    follows = counts.steps.sum(axis=(0, 1)) + 1e-3
    changes = random.random((1, 3, model.states, 1)) ** 2 + 0.05
    return _with_weights(model, follows * changes * possible_transitions(model.states), model.emission)


def with_other_ends(model: Model, random: Generator) -> Model:
    """Make another state the initial or the final one."""
    state = int(random.integers(model.states))
    return replace(model, final=state) if random.random() < 0.6 else replace(model, initial=state)


def shifted(model: Model, random: Generator) -> Model:
    """Move one unit of counting from the steps that leave a state to those that enter it, or back."""
    state = random.integers(model.states)
    others = np.arange(model.states) != state
    raise_change = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 1]])
    entering, leaving = random.permutation([raise_change, raise_change[::-1, ::-1]])
    transitions = model.transitions.copy()
    transitions[:, :, others, state] = entering @ transitions[:, :, others, state]
    transitions[:, :, state, others] = leaving @ transitions[:, :, state, others]
    transitions[AT_ZERO, STAY] += transitions[AT_ZERO, DOWN]
    transitions[AT_ZERO, DOWN] = 0
    return replace(model, transitions=transitions)


def _reordered(model: Kind, order: list[int]) -> Kind:
    """The model whose state k is the old `order[k]`; states may be repeated or left out."""
    changed = _with_weights(model, model.transitions[:, :, order][..., order], model.emission[order])
    if isinstance(changed, Hmm):
        return replace(changed, start=normalised_rows(changed.start[order]))
    return replace(changed, initial=order.index(changed.initial), final=order.index(changed.final))


def split(model: Kind, random: Generator) -> Kind:
    """Replace a random state with two slightly different copies."""
    state = int(random.integers(model.states))
    twins = [state, model.states]
    grown = _reordered(model, [*range(model.states), state])
    transitions, emission = grown.transitions.copy(), grown.emission.copy()
    transitions[..., twins] *= random.lognormal(size=transitions[..., twins].shape) / 2
    transitions[:, :, twins] *= random.lognormal(size=transitions[:, :, twins].shape)
    emission[twins] *= random.lognormal(sigma=0.5, size=emission[twins].shape)
    return _with_weights(grown, transitions, emission)


def merged(model: Kind, counts: Counts, keep: int, drop: int) -> Kind:
    """Fold state `drop` into `keep`, each weighted by its use."""
    transitions = model.transitions * (row_totals(counts.steps) + 1e-3)
    transitions[:, :, keep] += transitions[:, :, drop]
    transitions[..., keep] += transitions[..., drop]
    emission = counts.symbols + 1e-3
    emission[keep] += emission[drop]
    joined = replace(model, transitions=transitions, emission=emission)
    if isinstance(joined, Hmm):
        joined = replace(joined, start=joined.start + joined.start[drop] * (np.arange(model.states) == keep))
    else:
        initial, final = (keep if state == drop else state for state in (joined.initial, joined.final))
        joined = replace(joined, initial=initial, final=final)
    return _reordered(joined, [state for state in range(model.states) if state != drop])


def in_reading_order(model: Model, counts: Counts) -> Model:
    """Renumber the states: the initial one first, then each one's commonest successor, the final one last."""
    follows = counts.steps.sum(axis=(0, 1))
    order = [model.initial]
    while len(order) < model.states:
        waiting = [state for state in range(model.states) if state not in order]
        order.append(max(waiting, key=lambda state: (state != model.final, follows[order[-1], state])))
    return _reordered(model, order)
