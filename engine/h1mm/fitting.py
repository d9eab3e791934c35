"""A whole fit: search, climb, choose the number of states, and compare with an ordinary HMM."""

import math
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Event
from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import Ints
from engine.errors import AhmmError
from engine.h1mm import variation
from engine.h1mm.climbing import MOST_CLIMBING_STEPS, climb
from engine.h1mm.expectation import Blocks
from engine.h1mm.inference import score
from engine.h1mm.likelihood import Evaluation, Kind, evaluate
from engine.h1mm.limits import MAX_LENGTH, MAX_STATES, require_range
from engine.h1mm.model import Hmm, Model
from engine.h1mm.observations import Observations
from engine.h1mm.search import evolve, tournament
from engine.steps import finish
from engine.threads import claim_threads

SEARCHES = ("evolve", "tournament")
CRITERIA = ("held-out", "bic")
_SEARCH_SHARE = 0.85


@dataclass(frozen=True)
class FitOptions:
    """With `most_states`, every number from `states` to it is fitted, and `criterion` chooses one.

    `held_out_share` of the sequences are set aside when choosing by them or with `compare_hmm`; the chosen
    model then climbs again on all. `start_from` replaces the search, and its zeros stay zeros.
    """

    states: int = 3
    most_states: int | None = None
    criterion: str = "held-out"
    search: str = "evolve"
    effort: float = 1.0
    counter_cap: int | None = None
    compare_hmm: bool = False
    held_out_share: float = 0.2
    seed: int = 0
    start_from: Model | None = None

    def __post_init__(self) -> None:
        require_range("the number of states", self.states, 1, MAX_STATES)
        if self.most_states is not None:
            require_range("the largest number of states", self.most_states, self.states, MAX_STATES)
        require_range("the counter's cap", self.counter_cap or 0, 0, MAX_LENGTH)
        require_range("the seed", self.seed, 0, 2**63)
        if self.search not in SEARCHES or self.criterion not in CRITERIA:
            raise AhmmError(f"the search must be one of {SEARCHES}, and the criterion one of {CRITERIA}")
        if not 0 < self.effort <= 100:
            raise AhmmError(f"the effort must be above 0 and at most 100, not {self.effort:g}")
        if not 0 < self.held_out_share < 1:
            raise AhmmError(f"the held-out share must be between 0 and 1, not {self.held_out_share:g}")

    @property
    def state_range(self) -> range:
        if self.start_from:
            return range(self.start_from.states, self.start_from.states + 1)
        return range(self.states, (self.most_states or self.states) + 1)

    @property
    def holds_out(self) -> bool:
        return self.compare_hmm or (len(self.state_range) > 1 and self.criterion == "held-out")


class Trial(NamedTuple):
    """One fitted model's figures. Log-likelihoods are means for a sequence, in nats; lower BIC is better."""

    kind: Literal["H1MM", "HMM"]
    states: int
    parameters: int
    training: float
    held_out: float | None
    bic: float


@dataclass(frozen=True)
class FitProgress:
    """`scores` has the mean log-likelihood of each living candidate of this `stage`, by its number.

    While `searching` they come from a sample of the data. `best` is the model to keep if the fit stops here.
    """

    stage: str
    fraction: float
    searching: bool
    scores: dict[int, float]
    best: Model
    trials: tuple[Trial, ...]


@dataclass(frozen=True)
class FitResult:
    """`log_likelihood` is the mean over all sequences; `held_out` counts those set aside in `trials`."""

    model: Model
    log_likelihood: float
    trials: tuple[Trial, ...]
    held_out: int
    hmm: Hmm | None


def hmm_states(states: int) -> int:
    """The size of the HMM that has as many transition probabilities as an H1MM of this many states."""
    return round(states * math.sqrt(5))


def wants_a_cap(observations: Observations, options: FitOptions) -> bool:
    """Whether the sequences are so long that the user should hear what a cap on the counter saves."""
    inherited = options.start_from.counter_cap if options.start_from else None
    return options.counter_cap is None and inherited is None and bool(observations.lengths.max() > 1_000)


class _Fit:
    """The state of one run of `fit`."""

    def __init__(self, data: Observations, options: FitOptions, threads: int, stop: Event) -> None:
        self._data, self._options, self._threads, self._stop = data, options, threads, stop
        self._training: Sequence[Ints] = data.sequences
        self._held_out: Sequence[Ints] = ()
        if options.holds_out:
            if len(data) < 2:
                raise AhmmError(f"{data.source}: a held-out comparison needs at least 2 sequences")
            order = np.random.default_rng(options.seed).permutation(len(data))
            cut = int(np.clip(round(len(data) * options.held_out_share), 1, len(data) - 1))
            self._held_out = [data.sequences[index] for index in order[:cut]]
            self._training = [data.sequences[index] for index in order[cut:]]
        self._blocks = Blocks(self._training, stop=stop)
        self._trials: list[Trial] = []
        self._models: list[Model] = []
        # Time grows with about the square of the states, and an HMM takes about as long as its H1MM.
        sizes = options.state_range
        self._total = sum(size**2 for size in sizes) + options.compare_hmm * sizes[-1] ** 2
        self._done = 0

    def _template(self, states: int) -> Model:
        options = self._options
        if start := options.start_from:
            return start if options.counter_cap is None else replace(start, counter_cap=options.counter_cap)
        template = variation.uniform_model(self._data.symbols, states, options.counter_cap)
        return replace(template, final=template.initial) if self._data.lengths.min() == 1 else template

    def _chosen(self) -> Model:
        def merit(index: int) -> float:
            trial = self._trials[index]
            by_bic = self._options.criterion == "bic" or trial.held_out is None
            return -trial.bic if by_bic else trial.held_out or 0.0

        return self._models[max(range(len(self._models)), key=merit)]

    def _report(
        self, stage: str, done: float, searching: bool, candidates: dict[int, Evaluation[Kind]]
    ) -> FitProgress:
        leader = max(candidates.values(), key=lambda candidate: candidate.score).model
        if isinstance(leader, Model) and not self._models:
            best = replace(leader, counter_cap=self._template(leader.states).counter_cap)
        else:
            best = self._chosen()
        scores = {number: candidate.score for number, candidate in candidates.items()}
        return FitProgress(
            stage, (self._done + done) / self._total, searching, scores, best, tuple(self._trials)
        )

    def _search(
        self, template: Kind, stage: str, weight: int
    ) -> Generator[FitProgress, None, dict[int, Kind]]:
        options = self._options
        if options.start_from and isinstance(template, Model):
            return {0: template}
        if options.search == "tournament":
            search = tournament(template, self._blocks, options.seed, self._threads)
        else:
            search = evolve(template, self._training, options.seed, options.effort, self._threads, self._stop)
        with closing(search):
            for standings in search:
                yield self._report(
                    stage, weight * _SEARCH_SHARE * standings.fraction, True, standings.candidates
                )
        finalists = {number: candidate.model for number, candidate in list(standings.candidates.items())[:2]}
        for number, model in finalists.items():
            if isinstance(model, Model):
                finalists[number] = replace(model, counter_cap=options.counter_cap)
        return finalists

    def _trial(self, template: Kind, weight: int) -> Generator[FitProgress, None, Evaluation[Kind]]:
        kind: Literal["H1MM", "HMM"] = "H1MM" if isinstance(template, Model) else "HMM"
        stage = f"{kind} with {template.states} state{'s' * (template.states > 1)}"
        finalists = yield from self._search(template, stage, weight)
        climbed: dict[int, Evaluation[Kind]] = {}
        for place, (number, model) in enumerate(finalists.items()):
            for step, evaluation in enumerate(climb(model, self._blocks, self._threads)):
                climbed[number] = evaluation
                share = (place + min(1.0, step / MOST_CLIMBING_STEPS)) / len(finalists)
                yield self._report(
                    stage, weight * (_SEARCH_SHARE + (1 - _SEARCH_SHARE) * share), False, climbed
                )
        best = max(climbed.values(), key=lambda candidate: candidate.score)
        held_out = None
        if self._held_out:
            held_out = evaluate(
                best.model, Blocks(self._held_out, stop=self._stop), threads=self._threads
            ).score
        parameters, count = best.model.free_parameters, len(self._training)
        bic = parameters * math.log(count) - 2 * best.score * count
        self._trials.append(Trial(kind, template.states, parameters, best.score, held_out, bic))
        self._done += weight
        return best

    def _refuse_impossible(self, start: Model) -> None:
        if (
            evaluate(start, Blocks(self._data.sequences, stop=self._stop), threads=self._threads).score
            == -np.inf
        ):
            line = self._data.lines[int(np.argmin(score(start, self._data, self._stop)))]
            raise AhmmError(
                f"{self._data.source}: line {line}: the sequence is impossible under the starting model, "
                "whose zeros a fit keeps"
            )

    def run(self) -> Generator[FitProgress, None, FitResult]:
        options, hmm = self._options, None
        if options.start_from:
            self._refuse_impossible(self._template(options.start_from.states))
        evaluations = []
        for states in options.state_range:
            evaluations.append((yield from self._trial(self._template(states), states**2)))
            self._models.append(evaluations[-1].model)
        best = evaluations[self._models.index(self._chosen())]
        if options.compare_hmm:
            template = variation.uniform_hmm(self._data.symbols, hmm_states(best.model.states))
            hmm = (yield from self._trial(template, options.state_range[-1] ** 2)).model
        if self._held_out:
            steps = climb(best.model, Blocks(self._data.sequences, stop=self._stop), self._threads)
            for best in steps:
                yield FitProgress(
                    "All sequences", 1.0, False, {0: best.score}, best.model, tuple(self._trials)
                )
        model = best.model if options.start_from else variation.in_reading_order(best.model, best.counts)
        return FitResult(model, best.score, tuple(self._trials), len(self._held_out), hmm)


def fit_steps(
    observations: Observations, options: FitOptions, threads: int | None = None, stop: Event | None = None
) -> Generator[FitProgress, None, FitResult]:
    """Fit, yielding progress. Close the generator to cancel; each progress record holds the best model yet.

    Setting `stop` from another thread ends even a long step, with `Stopped`.
    """
    if options.start_from:
        observations = observations.over(options.start_from.symbols)
    with claim_threads(threads) as granted:
        return (yield from _Fit(observations, options, granted, stop or Event()).run())


def fit(observations: Observations, options: FitOptions, threads: int | None = None) -> FitResult:
    """Fit to the end. The result depends on the seed, but not on the number of threads."""
    return finish(fit_steps(observations, options, threads))
