"""The nested part of a structure as a tree of loops, held in flat arrays so that nothing recurses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints
from engine.rna import Structure

OPENING = 4
"""The least room, in steps, between the 3' and the 5' end."""


class Tree:
    """Loop 0 is the exterior; loop k > 0 is closed by helix k, and helices are in 5' order.

    By loop: its `parent`; its helix's outermost pair (`five`, `three`) and number of `pairs`; and `end`,
    such that loops k to end[k] − 1 are its subtree.

    A run is the backbone between two helices of a loop. By run: its `loop`; the paired base `start` that
    it leaves; its number of `steps`; and the helices `before` and `after` it. The last run is the open
    one, from the last helix round both ends to the first. There must be at least one pair.
    """

    def __init__(self, structure: Structure) -> None:
        stems = structure.nested().stems()
        self.length = structure.length
        five = [-1, *(stem[0][0] for stem in stems)]
        three = [self.length, *(stem[0][1] for stem in stems)]
        pairs = [1, *map(len, stems)]
        parent = [0] * len(five)
        self.children: list[list[int]] = [[] for _ in five]
        for loop in range(1, len(five)):
            above = loop - 1
            while three[above] < five[loop]:
                above = parent[above]
            parent[loop] = above
            self.children[above].append(loop)

        runs = []
        for loop, children in enumerate(self.children):
            starts = [five[loop] + pairs[loop] - 1, *(three[child] for child in children)]
            stops = [*(five[child] for child in children), three[loop] - pairs[loop] + 1]
            around = list(zip(starts, stops, [loop, *children], [*children, loop], strict=True))
            runs += [(loop, *run) for run in (around if loop else around[1:-1])]
        first, last = self.children[0][0], self.children[0][-1]
        runs.append((0, three[last], self.length - 1 + OPENING + five[first], last, first))

        self.five, self.three, self.pairs, self.parent = map(np.array, (five, three, pairs, parent))
        self.size = len(five)
        self.end = np.searchsorted(self.five, self.three)
        self.loop, self.start, stop, self.before, self.after = np.array(runs).T
        self.steps = stop - self.start
        self.degree = np.bincount(self.loop)

    def down(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each loop, the sum of `values` over it and its ancestors."""
        changes = np.append(values, 0)
        np.subtract.at(changes, self.end, values)
        return np.cumsum(changes[:-1])

    def runs_of(self, loop: int) -> Ints:
        """The runs of a loop other than the exterior, from its 5' side."""
        first = np.searchsorted(self.loop[:-1], loop)
        return np.arange(first, first + self.degree[loop])
