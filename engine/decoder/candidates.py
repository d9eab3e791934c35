"""The pairs that a decoder may use: a band, thinned by any mask."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.jit import kernel
from engine.rna.alphabet import CAN_PAIR, MIN_HAIRPIN
from engine.simd import LANES, load, splat, total


class Candidates(NamedTuple):
    """0-based pairs sorted by 3' base, then from narrow to wide, none wider than `span`.

    `five` and `three` have shape (pairs,). Those that end at j are `starts[j]` to `starts[j + 1]`.
    `may_be_unpaired` has shape (n,).
    """

    five: Ints
    three: Ints
    starts: Ints
    may_be_unpaired: Bools
    span: int

    @classmethod
    def of_sequence(cls, codes: Ints, max_span: int | None = None) -> "Candidates":
        """Every AU, GC and GU pair with room for a hairpin loop and j − i ≤ `max_span`."""
        span = max(1, min(len(codes) - 1, len(codes) if max_span is None else max_span))
        return cls(*_canonical_pairs(codes, span), span)

    @classmethod
    def of_structure(cls, partners: Ints) -> "Candidates":
        """Candidates that admit one nested structure, given as (n,) partners, and no other."""
        closes = (partners >= 0) & (partners < np.arange(len(partners)))
        three = np.flatnonzero(closes).astype(np.int32)
        five = partners[three].astype(np.int32)
        starts = np.concatenate([[0], np.cumsum(closes)])
        return cls(five, three, starts, partners < 0, int((three - five).max(initial=1)))

    def keep(self, allowed: Bools) -> "Candidates":
        """Only those pairs for which `allowed`, of shape (pairs,), is true."""
        return Candidates(*_kept(self.five, self.starts, allowed), self.may_be_unpaired, self.span)

    def can_stack(self, codes: Ints) -> Bools:
        """Shape (pairs,): whether the bases just inside or just outside could pair too."""
        return _can_stack(self.five, self.three, codes)

    def dot_products(self, left: Floats, right: Floats) -> Floats:
        """Shape (pairs,): left[i] · right[j], from two float32 arrays (n, rank); 16 divides the rank."""
        return _dot_products(self.five, self.three, left, right)


@kernel
def _canonical_pairs(codes: Ints, span: int) -> tuple[Ints, Ints, Ints, Bools]:
    length = len(codes)
    # For each kind of 3' base: the positions it can pair with, and how many of them lie before each position.
    mates = np.empty((5, length), dtype=np.int32)
    before = np.zeros((5, length + 1), dtype=np.int64)
    for code in range(5):
        for i in range(length):
            mates[code, before[code, i]] = i
            before[code, i + 1] = before[code, i] + CAN_PAIR[codes[i], code]
    starts = np.zeros(length + 1, dtype=np.int64)
    for j in range(length):
        count = before[codes[j], max(0, j - MIN_HAIRPIN)] - before[codes[j], max(0, j - span)]
        starts[j + 1] = starts[j] + max(0, count)
    five = np.empty(starts[length], dtype=np.int32)
    three = np.empty(starts[length], dtype=np.int32)
    for j in range(length):
        nearest = before[codes[j], max(0, j - MIN_HAIRPIN)] - 1
        for step in range(starts[j + 1] - starts[j]):
            five[starts[j] + step] = mates[codes[j], nearest - step]
            three[starts[j] + step] = j
    return five, three, starts, np.ones(length, dtype=np.bool_)


@kernel
def _kept(five: Ints, starts: Ints, allowed: Bools) -> tuple[Ints, Ints, Ints]:
    new_five, new_three = np.empty(len(five) + 1, dtype=np.int32), np.empty(len(five) + 1, dtype=np.int32)
    new_starts, count = np.zeros_like(starts), 0
    for j in range(len(starts) - 1):
        for pair in range(starts[j], starts[j + 1]):
            new_five[count], new_three[count] = five[pair], j
            count += allowed[pair]
        new_starts[j + 1] = count
    return new_five[:count], new_three[:count], new_starts


@kernel
def _can_stack(five: Ints, three: Ints, codes: Ints) -> Bools:
    stacks, last = np.empty(len(five), dtype=np.bool_), len(codes) - 1
    for pair in range(len(five)):
        i, j = five[pair], three[pair]
        inside = (j - i > MIN_HAIRPIN + 2) & CAN_PAIR[codes[i + 1], codes[j - 1]]
        stacks[pair] = inside | (
            (i > 0) & (j < last) & CAN_PAIR[codes[max(i - 1, 0)], codes[min(j + 1, last)]]
        )
    return stacks


@kernel
def _dot_products(five: Ints, three: Ints, left: Floats, right: Floats) -> Floats:
    products, rank = np.empty(len(five), dtype=np.float32), left.shape[1]
    for pair in range(len(five)):
        i, j, products_by_lane = five[pair] * rank, three[pair] * rank, splat(np.float32(0))
        for axis in range(0, rank, LANES):
            products_by_lane = products_by_lane + load(left, i + axis) * load(right, j + axis)
        products[pair] = total(products_by_lane)
    return products
