"""Results as tables and sentences, the same on the command line and in the window. Positions are 1-based."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from engine.arrays import Floats
from engine.formats.safe_text import csv_text
from engine.formats.text import shorten
from engine.h1mm.fitting import Trial
from engine.h1mm.inference import Decoding
from engine.h1mm.model import CHANGE_NAMES, MOVES, Model
from engine.h1mm.observations import Observations
from engine.h1mm.work import Curve
from engine.wording import counted

Rows = Iterator[Sequence[object]]
IMPOSSIBLE = "impossible"


def describe_data(observations: Observations) -> str:
    lengths = observations.lengths
    shortest, longest = lengths.min(), lengths.max()
    span = f"{shortest:,} to " * bool(shortest < longest) + counted(int(longest), "symbol")
    alphabet = len(observations.symbols)
    return f"{counted(len(observations), 'sequence')} of {span}, over an alphabet of {alphabet:,}"


def describe_scores(observations: Observations, scores: Floats) -> str:
    possible = scores > -np.inf
    if not possible.any():
        return "every sequence is impossible under this model"
    total = scores[possible].sum()
    text = (
        f"log-likelihood {total / possible.sum():.4f} a sequence, "
        f"{total / observations.lengths[possible].sum():.4f} a symbol"
    )
    impossible = int((~possible).sum())
    return text + (f", leaving out {counted(impossible, 'impossible sequence')}" if impossible else "")


def observation_text(observations: Observations) -> str:
    """A sequence a line, with spaces between symbols; with tabs if a symbol holds a space."""
    spelled = map(observations.spelled, range(len(observations)))
    if any(len(symbol.split()) != 1 for symbol in observations.symbols):
        return csv_text(spelled, "\t")
    return "".join(" ".join(symbols) + "\n" for symbols in spelled)


def score_rows(observations: Observations, scores: Floats) -> Rows:
    yield "name", "line", "length", "log_likelihood"
    columns = (observations.names, observations.lines, observations.lengths.tolist(), scores.tolist())
    for name, line, length, value in zip(*columns, strict=True):
        yield name, line, length, value if value > -np.inf else IMPOSSIBLE


def decoding_rows(model: Model, observations: Observations, decodings: Iterable[Decoding | None]) -> Rows:
    """A row for each symbol: the best run there, and the posterior of every state."""
    yield "name", "position", "symbol", "state", "counter", *(f"p_q{state}" for state in range(model.states))
    for index, decoding in enumerate(decodings):
        name = observations.names[index]
        if decoding is None:
            yield name, None, None, IMPOSSIBLE, *[None] * (model.states + 1)
            continue
        run = zip(decoding.states.tolist(), decoding.counters.tolist(), strict=True)
        columns = (observations.spelled(index), run, decoding.state_posterior.round(6).tolist())
        for position, (symbol, (state, counter), posterior) in enumerate(zip(*columns, strict=True), 1):
            yield name, position, symbol, f"q{state}", counter, *posterior


def parameter_rows(model: Model) -> Rows:
    yield "matrix", "from", "change", "to", "probability"
    for case, change in MOVES:
        for (origin, state), value in np.ndenumerate(model.transitions[case, change]):
            yield ("A0", "A+")[case], f"q{origin}", int(CHANGE_NAMES[change]), f"q{state}", float(value)
    for (state, code), value in np.ndenumerate(model.emission):
        yield "B", f"q{state}", None, model.symbols[code], float(value)


def trial_rows(trials: Iterable[Trial]) -> Rows:
    yield "model", "states", "parameters", "training_log_likelihood", "held_out_log_likelihood", "bic"
    for kind, states, parameters, training, held_out, bic in trials:
        yield kind, states, parameters, round(training, 4), held_out and round(held_out, 4), round(bic, 1)


def describe_trials(trials: Sequence[Trial], chosen_states: int) -> str:
    """The comparison's outcome in a sentence."""
    held_out = {
        trial.kind: trial.held_out for trial in trials if trial.kind == "HMM" or trial.states == chosen_states
    }
    ours, baseline = held_out.get("H1MM"), held_out.get("HMM")
    if ours is None or baseline is None:
        return (
            f"Chose {counted(chosen_states, 'state')}." if len(trials) > 1 else "Only one model was fitted."
        )
    verdict = "better" if ours >= baseline else "worse"
    gap = abs(ours - baseline)
    return f"On held-out sequences the H1MM is {gap:.3f} nats a sequence {verdict} than the HMM."


def describe_symbols(observations: Observations, most: int = 8) -> str:
    """The commonest symbols with their shares."""
    counts = observations.symbol_counts()
    order = np.argsort(-counts, kind="stable")[:most]
    shares = [
        f"‘{shorten(observations.symbols[code], 12)}’\u00a0{counts[code] / counts.sum():.0%}"
        for code in order
    ]
    return "    ".join(shares) + "    …" * (len(counts) > most)


def curve_rows(curves: Iterable[Curve]) -> Rows:
    yield "stage", "phase", "candidate", "step", "log_likelihood"
    for stage, candidate, searching, steps, scores in curves:
        for step, value in zip(steps, scores, strict=True):
            yield stage, "search" if searching else "climb", candidate + 1, step, value
