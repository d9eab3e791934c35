"""The nested structure of maximum expected accuracy."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.jit import inner_kernel, kernel


def maximum_expected_accuracy(length: int, five: Ints, three: Ints, gains: Floats) -> Ints:
    """(n,) partners of the nested set of pairs with the largest total gain.

    With gain = probability − threshold, this maximises the expected number of right pairs less a charge
    for each pair predicted. The three arrays have shape (pairs,), in the order of `Candidates`.
    """
    (useful,) = (gains > 0).nonzero()
    return _best_nested(length, five[useful].astype(np.int64), three[useful].astype(np.int64), gains[useful])


@inner_kernel
def _sweep(
    start: int, stop: int, five: Ints, starts: Ints, totals: Floats, best: Floats, chosen: Ints
) -> None:
    """For each end up to `stop`: the best total from `start`, and the last pair that it uses."""
    best[start] = 0.0
    for j in range(start, stop):
        best[j + 1], chosen[j] = best[j], -1
        for pair in range(starts[j], starts[j + 1]):
            if five[pair] >= start and best[five[pair]] + totals[pair] > best[j + 1]:
                best[j + 1], chosen[j] = best[five[pair]] + totals[pair], pair


@kernel
def _best_nested(length: int, five: Ints, three: Ints, gains: Floats) -> Ints:
    starts = np.zeros(length + 1, dtype=np.int64)
    for j in three:
        starts[j + 1] += 1
    for j in range(length):
        starts[j + 1] += starts[j]
    totals = np.zeros(len(five))  # a pair's gain with the best of what it encloses
    best, chosen = np.zeros(length + 1), np.empty(length, dtype=np.int64)
    for pair in range(len(five)):
        _sweep(five[pair] + 1, three[pair], five, starts, totals, best, chosen)
        totals[pair] = gains[pair] + best[three[pair]]
    partners = np.full(length, -1)
    regions = [(0, length)]
    while regions:
        start, stop = regions.pop()
        _sweep(start, stop, five, starts, totals, best, chosen)
        j = stop - 1
        while j > start:
            if chosen[j] >= 0:
                i = five[chosen[j]]
                partners[i], partners[j] = j, i
                regions.append((i + 1, j))
                j = i
            j -= 1
    return partners
