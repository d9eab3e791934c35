"""Quality and speed of the 2D layout, and the cost of scenes: python benchmarks/layout.py DATA_FOLDER"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from engine.drawing import Figure, arcs_scene, layout, structure_scene, to_svg
from engine.drawing.layout2d.quality import measure
from engine.formats import read_records
from engine.rna import Record, Structure

Result = TypeVar("Result")


def timed(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def joined(records: list[Record], length: int) -> Record:
    """Records end to end, as a stand-in for a genome folded with a span limit."""
    sequence, pairs = "", []
    for record in records:
        if len(sequence) >= length:
            break
        pairs += [(i + len(sequence), j + len(sequence)) for i, j in record.structures[0].pairs]
        sequence += record.sequence
    return Record("joined", sequence, (Structure(len(sequence), pairs),))


def report(name: str, records: list[Record]) -> None:
    results = [timed(layout, record.structures[0]) for record in records]
    qualities = [measure(xy) for xy, _ in results]

    def spread(values: list[float], digits: int) -> str:
        return f"{np.median(values):.{digits}f} / {max(values):.{digits}f}"

    cells = [
        name,
        f"{sum(quality.overlap_free for quality in qualities)} of {len(records)}",
        f"{min(quality.closest for quality in qualities):.2f}",
        spread([quality.longest_step for quality in qualities], 1),
        spread([quality.area_per_base for quality in qualities], 1),
        spread([seconds for _, seconds in results], 3),
    ]
    print("| " + " | ".join(cells) + " |", flush=True)


def report_scenes(record: Record) -> None:
    figure = Figure.of(record)
    scene, building = timed(structure_scene, figure, layout(figure.structure))
    print(
        f"\n{len(record.sequence):,} nt: structure scene {1000 * building:.0f} ms, "
        f"arc scene {1000 * timed(arcs_scene, figure)[1]:.0f} ms, "
        f"SVG {1000 * timed(to_svg, scene)[1]:.0f} ms, "
        f"hit test {1000 * timed(scene.hit, *scene.targets.bases[0])[1]:.1f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds test/archiveii.tsv and test/long.tsv")
    data = parser.parse_args().data
    archive, long = (list(read_records([data / "test" / name])) for name in ("archiveii.tsv", "long.tsv"))
    print("| Structures | Overlap-free | Closest bases | Longest step | Area a base | CPU seconds |")
    print("|---|---|---|---|---|---|")
    report("`test/archiveii.tsv`", archive)
    report("`test/long.tsv`", long)
    genome = joined(archive, 30_000)
    report(f"The first joined end to end, {len(genome.sequence):,} nt", [genome])
    report_scenes(max(long, key=lambda record: len(record.sequence)))


if __name__ == "__main__":
    main()
