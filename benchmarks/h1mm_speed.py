"""One E-step over 20,000 sequences of 17 symbols, beside one hmmlearn iteration with √5 times the states.

Both run on one thread, in turns; each time is the lesser CPU time of two.
"""

import logging
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from threadpoolctl import threadpool_limits

from engine import h1mm
from engine.h1mm.expectation import Blocks
from engine.h1mm.fitting import hmm_states
from engine.h1mm.likelihood import evaluate
from engine.h1mm.variation import randomised

MODELS = Path(__file__).parents[1] / "tests" / "h1mm" / "models"


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def compare(path: Path) -> str:
    truth = h1mm.load_model(path)
    data = h1mm.sample(truth, 20_000, 17).observations
    # Dense, with equal sequences left unmerged, so that neither side does less than the whole job.
    model, blocks = randomised(truth, np.random.default_rng(0)), Blocks(data.sequences, merge_equal=False)
    column, lengths = np.concatenate(data.sequences).astype(int)[:, None], data.lengths
    peer = CategoricalHMM(hmm_states(truth.states), n_iter=1, implementation="scaling", random_state=0)
    peer.fit(column[:170], lengths[:10])
    peer.init_params = ""
    turns = [
        (seconds(lambda: evaluate(model, blocks)), seconds(lambda: peer.fit(column, lengths)))
        for _ in range(2)
    ]
    ours, theirs = 1000 * np.min(turns, axis=0)
    return f"| {truth.states} | {ours:.0f} | {peer.n_components} | {theirs:.0f} | {theirs / ours:.0f} |"


def main() -> None:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    list(h1mm.warm_up())
    print("| States | E-step, ms | HMM states | hmmlearn iteration, ms | Ratio |\n" + "|---" * 5 + "|")
    with threadpool_limits(1):
        for path in sorted(MODELS.glob("h?.json")):
            print(compare(path), flush=True)


if __name__ == "__main__":
    main()
