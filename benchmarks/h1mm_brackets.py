"""Real data: an H1MM beside an HMM on the dot-bracket strings of DATA/valid/known.tsv, a fifth held out."""

import argparse
import time
from pathlib import Path

from engine import h1mm
from engine.h1mm.reports import describe_data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--states", type=int, nargs="+", default=[3, 5])
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    path = arguments.data / "valid" / "known.tsv"
    data = h1mm.read_observations(path, h1mm.ReadOptions(symbol_column="structure"))
    print(f"{describe_data(data)}: {' '.join(data.symbols)}\n")
    list(h1mm.warm_up())
    print("| Model | States | Parameters | Training | Held out | CPU s, both |\n" + "|---" * 6 + "|")
    for states in arguments.states:
        began = time.process_time()
        result = h1mm.fit(data, h1mm.FitOptions(states, compare_hmm=True), arguments.threads)
        seconds = time.process_time() - began
        for kind, size, parameters, training, held_out, _ in result.trials:
            print(
                f"| {kind} | {size} | {parameters} | {training:.1f} | {held_out:.1f} | {seconds:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
