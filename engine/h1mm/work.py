"""Everything that the window holds about one-counter models, and its form in a saved project."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np

from engine.errors import AhmmError
from engine.h1mm.fitting import FitOptions, FitProgress, Trial
from engine.h1mm.limits import MAX_ALPHABET, MAX_LENGTH, MAX_TOTAL_SYMBOLS
from engine.h1mm.model import Model
from engine.h1mm.model_file import model_from_json, model_to_json
from engine.h1mm.observations import Observations

VERSION = 1
_SAVED_OPTIONS = [option.name for option in fields(FitOptions) if option.name != "start_from"]


class Curve(NamedTuple):
    """One candidate's log-likelihood at the steps of its stage, in the search or in the final climb."""

    stage: str
    candidate: int
    searching: bool
    steps: list[int]
    scores: list[float]


class CurveRecorder:
    """Turns a fit's progress into curves."""

    def __init__(self) -> None:
        self._curves: dict[tuple[str, int, bool], Curve] = {}
        self._steps: dict[str, int] = {}

    def add(self, progress: FitProgress) -> None:
        step = self._steps[progress.stage] = self._steps.get(progress.stage, 0) + 1
        for candidate, score in progress.scores.items():
            key = (progress.stage, candidate, progress.searching)
            curve = self._curves.setdefault(key, Curve(*key, [], []))
            if curve.scores[-2:] == [score, score]:
                curve.steps[-1] = step
            else:
                curve.steps.append(step)
                curve.scores.append(score)

    def curves(self) -> tuple[Curve, ...]:
        return tuple(
            curve._replace(steps=curve.steps[:], scores=curve.scores[:]) for curve in self._curves.values()
        )


@dataclass(frozen=True, eq=False)
class Work:
    """`data` is what is fitted, and `other` a file being scored or a sample.

    `origin` says where the model came from; `trials` and `curves` are those of its fit.
    """

    data: Observations | None = None
    other: Observations | None = None
    model: Model | None = None
    origin: str = ""
    trials: tuple[Trial, ...] = ()
    curves: tuple[Curve, ...] = ()
    options: FitOptions = field(default_factory=lambda: FitOptions(compare_hmm=True))


def _observations_to_json(observations: Observations) -> dict[str, Any]:
    return {
        "source": observations.source,
        "symbols": observations.symbols,
        "first_uses": observations.first_uses,
        "names": observations.names,
        "lines": observations.lines,
        "lengths": observations.lengths,
        "codes": np.concatenate(observations.sequences),
    }


def _observations_from_json(content: dict[str, Any]) -> Observations:
    symbols, names = tuple(map(str, content["symbols"])), tuple(map(str, content["names"]))
    lines, first_uses = tuple(map(int, content["lines"])), tuple(map(int, content["first_uses"]))
    lengths, codes = np.asarray(content["lengths"], np.int64), np.asarray(content["codes"], np.int64)
    if not (
        lengths.shape == (len(names),) == (len(lines),)
        and 1 <= lengths.min() <= lengths.max() <= MAX_LENGTH
        and codes.shape == (lengths.sum(),)
        and len(codes) <= MAX_TOTAL_SYMBOLS
        and 0 <= codes.min() <= codes.max() < len(symbols)
        and len(symbols) == len(set(symbols)) == len(first_uses) <= MAX_ALPHABET
    ):
        raise ValueError("its sequences do not match their names, lengths or symbols")
    sequences = tuple(np.split(codes.astype(np.uint16), np.cumsum(lengths)[:-1]))
    return Observations(symbols, sequences, names, lines, first_uses, str(content["source"]))


def work_to_json(work: Work) -> dict[str, Any]:
    """JSON values, with arrays and tuples for lists."""
    return {
        "version": VERSION,
        "data": work.data and _observations_to_json(work.data),
        "other": work.other and _observations_to_json(work.other),
        "model": work.model and model_to_json(work.model),
        "origin": work.origin,
        "trials": [list(trial) for trial in work.trials],
        "curves": [list(curve) for curve in work.curves],
        "options": {name: getattr(work.options, name) for name in _SAVED_OPTIONS},
    }


def _trial(kind: Any, states: Any, parameters: Any, training: Any, held_out: Any, bic: Any) -> Trial:
    held_out = None if held_out is None else float(held_out)
    return Trial(
        "HMM" if kind == "HMM" else "H1MM",
        int(states),
        int(parameters),
        float(training),
        held_out,
        float(bic),
    )


def _curve(stage: Any, candidate: Any, searching: Any, steps: Any, scores: Any) -> Curve:
    steps, scores = zip(*zip(map(int, steps), map(float, scores), strict=True), strict=True)
    return Curve(str(stage), int(candidate), bool(searching), list(steps), list(scores))


def work_from_json(content: Any) -> Work:
    """The work saved in a project. A damaged or newer section is refused with the reason."""
    try:
        if content["version"] > VERSION:
            raise AhmmError(f"its version, {content['version']}, needs a newer AHMM Studio")
        return Work(
            _observations_from_json(content["data"]) if content["data"] else None,
            _observations_from_json(content["other"]) if content["other"] else None,
            model_from_json(content["model"]) if content["model"] else None,
            str(content["origin"]),
            tuple(_trial(*row) for row in content["trials"]),
            tuple(_curve(*row) for row in content["curves"]),
            replace(FitOptions(), **{name: content["options"][name] for name in _SAVED_OPTIONS}),
        )
    except AhmmError as error:
        raise AhmmError(f"The project's one-counter work cannot be opened: {error}") from error
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise AhmmError(f"The project's one-counter work is damaged: {reason}") from error
