"""Time the readers and check them on a data folder: `python benchmarks/reading.py DATA`.

DATA holds train.tsv, test/shape.tsv, valid/probing.tsv and reactivity/.
"""

import argparse
import tempfile
import time
from itertools import islice
from pathlib import Path

from engine.formats import read_reactivities, read_records, write_records
from engine.formats.writing import WRITERS

SAMPLE = 2_000


def timed_count(path: Path) -> tuple[int, float]:
    start = time.process_time()
    return sum(1 for _ in read_records([path])), time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data

    sample = list(islice(read_records([data / "train.tsv"]), 0, None, 25))[:SAMPLE]
    print("train.tsv: {:,} records in {:.1f} s of CPU".format(*timed_count(data / "train.tsv")))
    bases = sum(len(record.sequence) for record in sample)
    with tempfile.TemporaryDirectory() as folder:
        for format in WRITERS:
            path = Path(folder, format)
            path.write_text("".join(write_records(sample, format)), encoding="utf-8")
            count, seconds = timed_count(path)
            speed = f"{bases / seconds / 1e6:.2f} million bases a second"
            print(f"{format}: {count:,} of {len(sample):,} records, {speed}")

    probed = {each.name: each for each in read_records([data / "test/shape.tsv", data / "valid/probing.tsv"])}
    profiles = [read_reactivities(path, probed[path.stem]) for path in (data / "reactivity").iterdir()]
    print(f"reactivity: {len(profiles)} profiles read")


if __name__ == "__main__":
    main()
