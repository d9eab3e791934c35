"""The dynamic programme over nested structures: inside, outside and traceback. Everything is 0-based.

For a candidate pair (i, j), `value[c, 0:3]` sums the structures on i..j in which j is in state P, Q or R:

    P = e · span · (hairpin + closing · open + Σ compact loops)
    Q = e · stack · P[i+1, j−1] · τ(P,Q)
    R = e · stack · (Q[i+1, j−1] · τ(Q,R) + R[i+1, j−1] · τ(R,R))

`open` is a loop with any number of branches. A short loop with one branch also counts as compact, and weighs
the sum of both readings. `region[e, size]` sums the structures on the `size` bases before position e, given
that state L follows; `branched` leaves out the empty one. With `best`, each sum is a maximum.

Base t carries the factor `scale[t]`, chosen on the way so that the prefix before it weighs about 1.
A region's weight is then about the chance that no pair enters it from the left, so it cannot overflow.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.decoder import tables as t
from engine.decoder.candidates import Candidates
from engine.jit import kernel, lean_inline, lean_kernel
from engine.rna.alphabet import UNKNOWN
from engine.simd import load, splat, store, total

RING = 32
"""Columns kept for the compact loops: a power of two above `LOOP_SIDE`."""


class Chart(NamedTuple):
    """The inputs and the inside values. C is the number of candidates."""

    pairs: Candidates
    bases: Ints  # (n + 2,) codes 0 to 3, with base i at i + 1 and 4 at both ends
    path: Floats  # (16,) weights of the 25 parameters
    table: Floats  # (TABLE_SIZE,) weights
    pair_weight: Floats  # (C,)
    loop_side: int  # LOOP_SIDE, or 0 for a model without compact loops
    best: bool
    prune: float  # a branch is skipped when it adds no more than this share to its own region
    rank: Ints  # (n, span + 2): the first candidate that ends at j and is at least this wide
    faces: Ints  # (C, 2) inside, outside
    value: Floats  # (C, 3)
    open_loop: Floats  # (C, 2): the loop's contents, ending unpaired or with a 3' strand
    is_branch: Bools  # (C,) not pruned
    scale: Floats  # (n,)
    unpaired: Floats  # (n,) scale, or 0 for a base that must pair
    runs: Floats  # (n + 1, LOOP_SIDE): the weight of so many unpaired bases from a position on
    region: Floats  # (n + 1, span + 1)
    branched: Floats  # (n + 1 or 3, span + 1), a ring unless a traceback will need it
    prefix: Floats  # (n + 1, 2): all structures before a position; the same if any base could stay unpaired
    columns: Floats  # (3, span + 1) by size: empty regions; those that end in a 3' strand, for two j
    ring: Floats  # (RING + 1, n + LOOP_SIDE) compact loops' inner pairs as [l, k]; the last row leads to P
    window: Floats  # (LOOP_SIDE, LOOP_SIDE) `loop_size` with this column's unpaired 3' bases


class Outside(NamedTuple):
    """Derivatives of log Z, and what follows from them. All start as zeros."""

    pair: Floats  # (C, 4): by the pair followed by L, followed by P, inside a Q, inside an R
    region: Floats  # (n + 1, span + 1)
    columns: Floats  # (6, span + 1): by `branched` for three ends, by strand-ended regions for two; scratch
    ring: Floats  # as in the chart
    likely: Ints  # (span + 1,) scratch: the sizes of a column's regions that matter
    prefix: Floats  # (n + 1,)
    probability: Floats  # (C,)
    path_counts: Floats  # (16,) expected uses
    table_counts: Floats  # (TABLE_SIZE,) expected uses, or empty when not wanted
    cutoff: float  # events less likely than this pass nothing further in


@kernel
def new_chart(
    codes: Ints, pairs: Candidates, path: Floats, table: Floats, pair_weight: Floats, loop_side: int,
    best: bool, prune: float, traceable: bool,
) -> Chart:  # fmt: skip
    length, count, sizes = len(codes), len(pairs.five), pairs.span + 1
    kept_ends = length + 1 if traceable else 3
    chart = Chart(
        pairs, np.empty(length + 2, dtype=np.uint8), path, table, pair_weight, loop_side, best, prune,
        np.empty((length, sizes + 1), dtype=np.int32),  # rank
        np.empty((count, 2), dtype=np.uint8),  # faces
        np.empty((count, 3)),  # value
        np.empty((count, 2)),  # open_loop
        np.empty(count, dtype=np.bool_),  # is_branch
        np.empty(length),  # scale
        np.empty(length),  # unpaired
        np.zeros((length + 1, t.LOOP_SIDE)),  # runs
        np.empty((length + 1, sizes)),  # region
        np.empty((kept_ends, sizes)),  # branched
        np.empty((length + 1, 2)),  # prefix
        np.zeros((3, sizes)),  # columns
        np.zeros((RING + 1, length + t.LOOP_SIDE)),  # ring
        np.zeros((t.LOOP_SIDE, t.LOOP_SIDE)),  # window
    )  # fmt: skip
    chart.bases[0] = chart.bases[length + 1] = UNKNOWN
    for i in range(length):
        chart.bases[i + 1] = codes[i] & 3
    chart.prefix[0, 0] = chart.prefix[0, 1] = chart.runs[0, 0] = chart.region[0, 0] = chart.columns[0, 0] = (
        1.0
    )
    chart.branched[0, 0] = 0.0
    return chart


@kernel
def log_partition(chart: Chart) -> float:
    """Of a filled chart. Not finite if no structure is possible, or the weights left a float's range."""
    logarithm = math.log(chart.prefix[-1, 0])
    for scale in chart.scale:
        logarithm -= math.log(scale)
    return logarithm


@lean_inline
def _plus(a: float, b: float, best: bool) -> float:
    return (a if a > b else b) if best else a + b


@lean_inline
def _leaving(chart: Chart, c: int, step: int) -> float:
    """Candidate c in any state, with the step out of it: `TO_L` or `TO_P`."""
    value, path = chart.value, chart.path
    short = _plus(value[c, 0] * path[step], value[c, 1] * path[step + 1], chart.best)
    return _plus(short, value[c, 2] * path[step + 2], chart.best)


@lean_inline
def _in_exterior(chart: Chart, c: int, j: int) -> tuple[float, int]:
    """Candidate c as an outermost pair, and its table entry. The step out of the last base is free."""
    value, best = chart.value, chart.best
    entry = t.EXTERIOR + (chart.faces[c, 0] >> 4) * 25 + chart.bases[chart.pairs.five[c]] * 5
    entry += chart.bases[j + 2]
    if j + 1 == len(chart.scale):
        return _plus(_plus(value[c, 0], value[c, 1], best), value[c, 2], best) * chart.table[entry], entry
    return _leaving(chart, c, t.TO_L) * chart.table[entry], entry


@lean_inline
def _own_weight(chart: Chart, c: int, i: int, j: int) -> float:
    emission = chart.path[t.EMIT + (chart.faces[c, 0] >> 4)]
    return float(chart.pair_weight[c] * emission * chart.scale[i] * chart.scale[j])


@lean_inline
def _stacked(chart: Chart, c: int, i: int, j: int) -> tuple[int, int]:
    """The candidate (i + 1, j − 1) and the stack's table entry, or −1."""
    inner = chart.rank[j - 1, j - i - 2]
    if inner == chart.rank[j - 1, j - i - 1]:
        return -1, 0
    return inner, t.STACK + (chart.faces[c, 0] >> 4) * t.FACES + chart.faces[inner, 0]


@lean_inline
def _hairpin(chart: Chart, c: int, i: int, j: int) -> tuple[float, int, int]:
    """The weight of the hairpin loop but for its unpaired bases, and its two table entries."""
    size = j - i - 1
    by_size = t.HAIRPIN_SIZE + min(size, t.HAIRPIN_SIZES - 1)
    face = min(size - 3, t.HAIRPIN_KINDS - 1) * t.FACES + chart.faces[c, 0]
    by_bases = t.HAIRPIN + face * 16 + chart.bases[i + 3] * 4 + chart.bases[j - 1]
    return chart.table[by_size] * chart.table[by_bases] * chart.path[t.L_TO_P], by_size, by_bases


@lean_inline
def _inner_range(chart: Chart, i: int, j: int, right: int, side: int) -> tuple[int, int]:
    """The candidates inside (i, j) that leave `right` unpaired bases 3' and fewer than `side` 5'."""
    end = j - 1 - right
    widest = end - i - 1 - (right == 0)
    if widest < 0:
        return 0, 0
    return chart.rank[end, max(0, end - i - side)], chart.rank[end, widest + 1]


@lean_inline
def _small_entry(chart: Chart, c: int, inner: int, left: int, right: int) -> int:
    face = (right * t.SMALL_SIDE + left) * t.FACES + chart.faces[c, 0]
    return int(t.SMALL_LOOP + face * t.FACES + chart.faces[inner, 1])


@lean_inline
def _compact(chart: Chart, c: int, inner: int, left: int, right: int) -> float:
    """The tables' weight for the compact loop between two candidates."""
    table = chart.table
    if left < t.SMALL_SIDE and right < t.SMALL_SIDE:
        return float(table[_small_entry(chart, c, inner, left, right)])
    faces = table[t.LOOP_FACE + chart.faces[c, 0]] * table[t.LOOP_FACE + chart.faces[inner, 1]]
    return float(faces * table[t.LOOP_SIZE + right * t.LOOP_SIDE + left])


@lean_inline
def _right_side(chart: Chart, j: int, right: int) -> tuple[float, int]:
    """The weight of `right` unpaired bases before j with the step to P, and the inner pair's step."""
    if right == 0:
        return 1.0, t.TO_P
    return chart.runs[j - right, right] * chart.path[t.L_TO_P], t.TO_L


@lean_inline
def _one_branch_loops(chart: Chart, c: int, i: int, j: int, side: int, target: float) -> tuple[float, int]:
    """The weight of the compact loops that (i, j) closes, and the inner pair of the best.

    For sums, the inner pair is instead the one at which the running total passes `target`.
    """
    weight, chosen = 0.0, -1
    for right in range(min(side, j - i - 5)):
        right_weight, step = _right_side(chart, j, right)
        first, stop = _inner_range(chart, i, j, right, side)
        for inner in range(first, stop):
            left = chart.pairs.five[inner] - i - 1
            loop = _compact(chart, c, inner, left, right)
            if chart.best:
                branch = chart.table[t.BRANCH + chart.faces[inner, 1]]
                loop += chart.table[t.CLOSING + chart.faces[c, 0]] * branch
            loop *= right_weight * chart.runs[i + 1, left] * _leaving(chart, inner, step)
            if loop > weight if chart.best else loop > 0 and weight <= target:
                chosen = inner
            weight = _plus(weight, loop, chart.best)
    return weight, chosen


@lean_inline
def _compact_loops(chart: Chart, c: int, i: int, j: int) -> float:
    """The same weight, with the sum over larger loops vectorised."""
    if chart.best:
        return _one_branch_loops(chart, c, i, j, chart.loop_side, 0.0)[0]
    ring, window, width = chart.ring, chart.window, chart.ring.shape[1]
    by_left = load(window, 0) * load(ring, RING * width + i + 1)
    for right in range(1, min(t.LOOP_SIDE, j - i - 5)):
        row = (j - 1 - right) & (RING - 1)
        by_left = by_left + load(window, right * t.LOOP_SIDE) * load(ring, row * width + i + 1)
    larger: float = total(by_left * load(chart.runs, (i + 1) * t.LOOP_SIDE))
    larger *= chart.table[t.LOOP_FACE + chart.faces[c, 0]]
    return float(larger + _one_branch_loops(chart, c, i, j, t.SMALL_SIDE, 0.0)[0])


@lean_inline
def _fill_window(chart: Chart, j: int) -> None:
    for right in range(min(chart.loop_side, j)):
        row, weight = right * t.LOOP_SIDE, splat(_right_side(chart, j, right)[0])
        store(chart.window, row, load(chart.table, t.LOOP_SIZE + row) * weight)
    for right in range(t.SMALL_SIDE):
        for left in range(t.SMALL_SIDE):
            chart.window[right, left] = 0.0


@lean_inline
def _ring_row(j: int, step: int) -> int:
    return j & (RING - 1) if step == t.TO_L else RING


@lean_inline
def _clear_ring(chart: Chart, ring: Floats, j: int, step: int) -> None:
    row = ring[_ring_row(j, step), max(0, j - chart.pairs.span - t.LOOP_SIDE) : j + t.LOOP_SIDE]
    for k in range(len(row)):
        row[k] = 0.0


@lean_inline
def _fill_ring(chart: Chart, j: int, step: int) -> None:
    """Lay out the candidates that end at j as inner pairs of the larger compact loops."""
    if chart.loop_side and j >= 0:
        _clear_ring(chart, chart.ring, j, step)
        for c in range(chart.pairs.starts[j], chart.pairs.starts[j + 1]):
            face = chart.table[t.LOOP_FACE + chart.faces[c, 1]]
            chart.ring[_ring_row(j, step), chart.pairs.five[c]] = _leaving(chart, c, step) * face


@lean_inline
def _open_column(chart: Chart, j: int) -> None:
    """Choose base j's scale, and index the candidates that end there."""
    pairs = chart.pairs
    chart.scale[j] = 1 / chart.prefix[j, 1]
    chart.unpaired[j] = chart.scale[j] if pairs.may_be_unpaired[j] else 0.0
    chart.runs[j + 1, 0] = 1.0
    for size in range(1, min(t.LOOP_SIDE, j + 2)):
        chart.runs[j + 1 - size, size] = chart.runs[j + 1 - size, size - 1] * chart.unpaired[j]
    c, rank = pairs.starts[j], chart.rank[j]
    for width in range(min(j, pairs.span) + 2):
        rank[width] = 0
    for other in range(c, pairs.starts[j + 1]):
        rank[j - pairs.five[other] + 1] = 1
    for width in range(min(j, pairs.span) + 2):
        c += rank[width]
        rank[width] = c
    _fill_window(chart, j)


@lean_inline
def _fill_pairs(chart: Chart, j: int) -> None:
    pairs, table, path, value, best = chart.pairs, chart.table, chart.path, chart.value, chart.best
    bases, earlier = chart.bases, (j - 1) % len(chart.branched)
    for c in range(pairs.starts[j], pairs.starts[j + 1]):
        i = pairs.five[c]
        chart.faces[c, 0] = t.TYPE_OF[bases[i + 1], bases[j + 1]] * 16 + bases[i + 2] * 4 + bases[j]
        chart.faces[c, 1] = (
            t.TYPE_OF[bases[j + 1], bases[i + 1]] * 16 + (bases[j + 2] & 3) * 4 + (bases[i] & 3)
        )
        own, size = _own_weight(chart, c, i, j), j - i - 1
        chart.open_loop[c, 0] = chart.branched[earlier, size - 1] * chart.unpaired[j - 1] * path[t.L_TO_P]
        chart.open_loop[c, 1] = chart.columns[1 + (j & 1), size]
        loop = (
            _plus(chart.open_loop[c, 0], chart.open_loop[c, 1], best) * table[t.CLOSING + chart.faces[c, 0]]
        )
        hairpin = path[t.L_TO_P]
        if chart.loop_side:
            loop, hairpin = _plus(loop, _compact_loops(chart, c, i, j), best), _hairpin(chart, c, i, j)[0]
        loop = _plus(loop, hairpin * chart.columns[0, size], best)
        value[c, 0] = own * table[t.SPAN + min(j - i, t.SPANS - 1)] * loop
        value[c, 1] = value[c, 2] = 0.0
        inner, entry = _stacked(chart, c, i, j)
        if inner >= 0:
            own *= table[entry]
            value[c, 1] = own * value[inner, 0] * path[t.P_TO_Q]
            value[c, 2] = own * _plus(
                value[inner, 1] * path[t.Q_TO_R], value[inner, 2] * path[t.R_TO_R], best
            )


@lean_inline
def _add_scaled(target: Floats, source: Floats, factor: float, best: bool) -> None:
    if best:
        for index in range(len(target)):
            product = source[index] * factor
            target[index] = product if product > target[index] else target[index]
    else:
        for index in range(len(target)):
            target[index] += source[index] * factor


@lean_inline
def _add_twice(first: Floats, second: Floats, source: Floats, to_first: float, to_second: float) -> None:
    for index in range(len(first)):
        first[index] += source[index] * to_first
        second[index] += source[index] * to_second


@lean_inline
def _fill_regions(chart: Chart, j: int) -> None:
    """Everything that ends at j, from the pairs that do."""
    pairs, table, best, unpaired = chart.pairs, chart.table, chart.best, chart.unpaired[j]
    sizes = min(j + 1, pairs.span) + 1
    shorter, branched = chart.branched[j % len(chart.branched)], chart.branched[(j + 1) % len(chart.branched)]
    empty, strand, region = chart.columns[0], chart.columns[1 + ((j + 1) & 1)], chart.region[j + 1]
    branched[0], region[0] = 0.0, 1.0
    longer, longer_empty = branched[1:], region[1:]
    for size in range(sizes - 1):
        longer[size] = shorter[size] * unpaired
        longer_empty[size] = empty[size] * unpaired
    for size in range(sizes):
        empty[size] = region[size]
        strand[size] = 0.0
    whole = chart.prefix[j, 0] * unpaired * table[t.EXTERIOR_BASE]
    # A sum also skips a branch before P that is negligible beside the regions which end unpaired.
    rival = 0.0 if best else chart.path[t.L_TO_P]
    relaxed = max(1.0, table[t.EXTERIOR_BASE])
    for c in range(pairs.starts[j], pairs.starts[j + 1]):
        k = pairs.five[c]
        outermost = _in_exterior(chart, c, j)[0]
        whole = _plus(whole, chart.prefix[k, 0] * outermost, best)
        relaxed = _plus(relaxed, chart.prefix[k, 1] * outermost, best)
        to_l, to_p = _leaving(chart, c, t.TO_L), _leaving(chart, c, t.TO_P)
        branch, size = table[t.BRANCH + chart.faces[c, 1]], j - k + 1
        helps_l = size < sizes and to_l * branch > chart.prune * branched[size]
        helps_p = size < sizes and to_p * branch > chart.prune * max(strand[size], rival * branched[size])
        chart.is_branch[c] = helps_l or helps_p
        if best:
            if helps_l:
                _add_scaled(branched[size:sizes], chart.region[k], to_l * branch, True)
            if helps_p:
                _add_scaled(strand[size + 1 : sizes], chart.region[k, 1:], to_p * branch, True)
        elif helps_l or helps_p:
            branched[size] += to_l * branch
            wider = slice(size + 1, sizes)
            _add_twice(branched[wider], strand[wider], chart.region[k, 1:], to_l * branch, to_p * branch)
    _add_scaled(region[:sizes], branched, 1.0, best)
    chart.prefix[j + 1, 0], chart.prefix[j + 1, 1] = whole, relaxed


@lean_kernel
def fill_inside(chart: Chart, start: int, stop: int) -> None:
    """Fill the columns from `start` up to `stop`; the earlier ones must be filled."""
    for j in range(start, stop):
        _open_column(chart, j)
        _fill_pairs(chart, j)
        _fill_regions(chart, j)
        _fill_ring(chart, j, t.TO_L)
        _fill_ring(chart, j, t.TO_P)


@kernel
def new_outside(chart: Chart, table_counts: Floats, cutoff: float, region: Floats) -> Outside:
    """`region` is zeros. numpy's take no memory until they are written to, and most never are."""
    count, sizes = len(chart.value), chart.region.shape[1]
    outside = Outside(
        pair=np.zeros((count, 4)),
        region=region,
        columns=np.zeros((6, sizes)),
        ring=np.zeros(chart.ring.shape),
        likely=np.empty(sizes, dtype=np.int64),
        prefix=np.zeros(len(chart.prefix)),
        probability=np.zeros(count),
        path_counts=np.zeros(len(chart.path)),
        table_counts=table_counts,
        cutoff=cutoff,
    )
    outside.prefix[-1] = 1 / chart.prefix[-1, 0]
    return outside


@lean_inline
def _count(outside: Outside, entry: int, probability: float) -> None:
    if len(outside.table_counts):
        outside.table_counts[entry] += probability


@lean_inline
def _outside_branches(chart: Chart, outside: Outside, j: int, context: Floats, lead: int) -> None:
    """Pass the derivatives of regions that end in a branch at j to the branch and to what lies before it.

    `lead` is 1 when P follows: the branch then needs a base before it, or it would be stacked.
    """
    pairs, likely, count = chart.pairs, outside.likely, 0
    for size in range(len(context) - 1, 0, -1):
        if context[size] > 0 and (lead or context[size] * chart.region[j + 1, size] >= outside.cutoff):
            likely[count] = size
            count += 1
    for c in range(pairs.starts[j], pairs.starts[j + 1]):
        k, entry = pairs.five[c], t.BRANCH + chart.faces[c, 1]
        while count and likely[count - 1] < j - k + 1 + lead:
            count -= 1
        if not count:
            break
        if not chart.is_branch[c]:
            continue
        derivative = 0.0
        for size in likely[:count]:
            derivative += context[np.uintp(size)] * chart.region[k, np.uintp(size - (j - k + 1))]
        derivative *= chart.table[entry]
        outside.pair[c, lead] += derivative
        weight = _leaving(chart, c, t.TO_P if lead else t.TO_L)
        if derivative * weight > outside.cutoff:
            _count(outside, entry, derivative * weight)
            for size in likely[:count]:
                outside.region[k, size - (j - k + 1)] += context[size] * weight * chart.table[entry]


@lean_inline
def _outside_regions(chart: Chart, outside: Outside, j: int) -> None:
    columns, sizes = outside.columns, min(j + 1, chart.pairs.span) + 1
    branched, strand = columns[(j + 1) % 3, :sizes], columns[3 + ((j + 1) & 1), :sizes]
    _add_scaled(branched, outside.region[j + 1], 1.0, False)
    _outside_branches(chart, outside, j, branched, 0)
    _outside_branches(chart, outside, j, strand, 1)
    _add_scaled(columns[j % 3, : sizes - 1], branched[1:], chart.unpaired[j], False)
    for size in range(sizes):
        branched[size] = strand[size] = 0.0


@lean_inline
def _outside_compact(chart: Chart, outside: Outside, c: int, i: int, j: int, derivative: float) -> None:
    for right in range(min(t.SMALL_SIDE, j - i - 5)):
        right_weight, step = _right_side(chart, j, right)
        first, stop = _inner_range(chart, i, j, right, t.SMALL_SIDE)
        for inner in range(first, stop):
            left = chart.pairs.five[inner] - i - 1
            entry = _small_entry(chart, c, inner, left, right)
            loop = derivative * right_weight * chart.runs[i + 1, left] * chart.table[entry]
            outside.pair[inner, 0 if right else 1] += loop
            _count(outside, entry, loop * _leaving(chart, inner, step))
    face, counts = t.LOOP_FACE + chart.faces[c, 0], outside.table_counts
    by_left, used = (
        load(chart.runs, (i + 1) * t.LOOP_SIDE) * splat(derivative * chart.table[face]),
        splat(0.0),
    )
    for right in range(min(t.LOOP_SIDE, j - i - 5)):
        place = _ring_row(j - 1 - right, t.TO_L if right else t.TO_P) * chart.ring.shape[1] + i + 1
        loops = by_left * load(chart.window, right * t.LOOP_SIDE)
        store(outside.ring, place, load(outside.ring, place) + loops)
        if len(counts):
            loops, sizes = loops * load(chart.ring, place), t.LOOP_SIZE + right * t.LOOP_SIDE
            store(counts, sizes, load(counts, sizes) + loops)
            used = used + loops
    _count(outside, face, total(used))


@lean_inline
def _drain_ring(chart: Chart, outside: Outside, j: int) -> None:
    """Collect what the larger compact loops passed to the candidates that end at j."""
    for c in range(chart.pairs.starts[j], chart.pairs.starts[j + 1]):
        face = t.LOOP_FACE + chart.faces[c, 1]
        for slot, step in enumerate((t.TO_L, t.TO_P)):
            derivative = outside.ring[_ring_row(j, step), chart.pairs.five[c]] * chart.table[face]
            outside.pair[c, slot] += derivative
            if len(outside.table_counts):
                outside.table_counts[face] += derivative * _leaving(chart, c, step)
    _clear_ring(chart, outside.ring, j, t.TO_L)
    _clear_ring(chart, outside.ring, j, t.TO_P)


@lean_inline
def _outside_loops(chart: Chart, outside: Outside, c: int, i: int, j: int, derivative: float) -> None:
    """Pass the derivative by the loop that (i, j) closes to the loop's contents."""
    table, face, size = chart.table, chart.faces[c, 0], j - i - 1
    closing = derivative * table[t.CLOSING + face]
    outside.columns[(j - 1) % 3, size - 1] += closing * chart.unpaired[j - 1] * chart.path[t.L_TO_P]
    outside.columns[3 + (j & 1), size] += closing
    _count(outside, t.CLOSING + face, closing * (chart.open_loop[c, 0] + chart.open_loop[c, 1]))
    if len(outside.table_counts):
        hairpin, by_size, by_bases = _hairpin(chart, c, i, j)
        hairpin *= derivative * outside.columns[5, size]
        _count(outside, by_size, hairpin)
        _count(outside, by_bases, hairpin)
    if chart.loop_side:
        _outside_compact(chart, outside, c, i, j, derivative)


@lean_inline
def _outside_pair(chart: Chart, outside: Outside, c: int, j: int) -> None:
    i, path, value, counts = chart.pairs.five[c], chart.path, chart.value[c], outside.path_counts
    outermost, entry = _in_exterior(chart, c, j)
    outside.prefix[i] += outside.prefix[j + 1] * outermost
    exterior = outside.prefix[j + 1] * chart.prefix[i, 0]
    _count(outside, entry, exterior * outermost)
    exterior *= chart.table[entry]
    last = exterior if j + 1 == len(chart.scale) else 0.0
    to_l, to_p = outside.pair[c, 0] + exterior - last, outside.pair[c, 1]
    in_q, in_r = outside.pair[c, 2], outside.pair[c, 3]
    by_p = last + to_l * path[t.TO_L] + to_p * path[t.TO_P] + in_q * path[t.P_TO_Q]
    by_q = last + to_l * path[t.TO_L + 1] + to_p * path[t.TO_P + 1] + in_r * path[t.Q_TO_R]
    by_r = last + to_l * path[t.TO_L + 2] + to_p * path[t.TO_P + 2] + in_r * path[t.R_TO_R]
    innermost, stacked = by_p * value[0], by_q * value[1] + by_r * value[2]
    outside.probability[c] = innermost + stacked
    if not innermost + stacked > outside.cutoff:
        return
    counts[t.EMIT + (chart.faces[c, 0] >> 4)] += innermost + stacked
    counts[t.L_TO_P] += innermost
    counts[t.P_TO_Q] += in_q * path[t.P_TO_Q] * value[0]
    counts[t.Q_TO_R] += in_r * path[t.Q_TO_R] * value[1]
    counts[t.R_TO_R] += in_r * path[t.R_TO_R] * value[2]
    for state in range(3):
        counts[t.TO_L + state] += to_l * path[t.TO_L + state] * value[state]
        counts[t.TO_P + state] += to_p * path[t.TO_P + state] * value[state]
        counts[t.L_TO_P] -= to_p * path[t.TO_P + state] * value[state]
    own = _own_weight(chart, c, i, j)
    inner, entry = _stacked(chart, c, i, j)
    if inner >= 0:
        outside.pair[inner, 2] = by_q * own * chart.table[entry]
        outside.pair[inner, 3] = by_r * own * chart.table[entry]
        _count(outside, entry, stacked)
    if innermost > outside.cutoff:
        entry = t.SPAN + min(j - i, t.SPANS - 1)
        _count(outside, entry, innermost)
        _outside_loops(chart, outside, c, i, j, by_p * own * chart.table[entry])


@lean_kernel
def fill_outside(chart: Chart, outside: Outside, start: int, stop: int) -> None:
    """Work back from column `stop` − 1 to `start`; the later ones must be done."""
    for j in range(stop - 1, start - 1, -1):
        unpaired = outside.prefix[j + 1] * chart.unpaired[j] * chart.table[t.EXTERIOR_BASE]
        outside.prefix[j] += unpaired
        _count(outside, t.EXTERIOR_BASE, unpaired * chart.prefix[j, 0])
        _drain_ring(chart, outside, j)
        _fill_window(chart, j)
        if len(outside.table_counts):
            _fill_ring(chart, j - t.LOOP_SIDE, t.TO_L)
            _fill_ring(chart, j - 1, t.TO_P)
            empty = outside.columns[5]
            empty[0] = 1.0
            for size in range(min(j, chart.pairs.span)):
                empty[size + 1] = empty[size] * chart.unpaired[j - 1 - size]
        _outside_regions(chart, outside, j)
        for c in range(chart.pairs.starts[j], chart.pairs.starts[j + 1]):
            _outside_pair(chart, outside, c, j)


@kernel
def short_posterior(
    codes: Ints, pairs: Candidates, path: Floats, table: Floats, pair_weight: Floats, loop_side: int,
    prune: float, table_counts: Floats, cutoff: float,
) -> tuple[float, Floats, Floats]:  # fmt: skip
    """log Z, `probability` and `path_counts` in one call: a tRNA's chart is as slow to pass as to fill."""
    no: Any = np.bool_(False)  # Plain constants would have the callees compiled again.
    start: Any = np.int64(0)
    chart = new_chart(codes, pairs, path, table, pair_weight, loop_side, no, prune, no)
    fill_inside(chart, start, len(codes))
    logarithm = log_partition(chart)
    outside = new_outside(chart, table_counts, cutoff, np.zeros((len(codes) + 1, pairs.span + 1)))
    if math.isfinite(logarithm):
        fill_outside(chart, outside, start, len(codes))
    return logarithm, outside.probability, outside.path_counts


@lean_inline
def _choose(a: float, b: float, c: float, d: float, best: bool) -> int:
    """The index of the largest of four weights, or one drawn in proportion to them."""
    if best:
        top = max(a, b, c, d)
        return 0 if a == top else 1 if b == top else 2 if c == top else 3
    target = np.random.random() * (a + b + c + d)  # noqa: NPY002
    return 0 if target < a else 1 if target < a + b else 2 if target < a + b + c else 3


@lean_inline
def _empty_weight(chart: Chart, start: int, stop: int) -> float:
    weight = 1.0
    for position in range(start, stop):
        weight *= chart.unpaired[position]
    return weight


@lean_inline
def _last_branch(chart: Chart, start: int, j: int, step: int) -> int:
    """Choose the candidate that ends the region `start`..j, or −1 for j unpaired. −1 starts the exterior."""
    if start < 0:
        weight = chart.prefix[j, 0] * chart.unpaired[j] * chart.table[t.EXTERIOR_BASE]
    else:
        weight = chart.branched[j, j - start] * chart.unpaired[j] if step == t.TO_L else 0.0
    chosen = -1
    for c in range(chart.pairs.starts[j], chart.pairs.starts[j + 1]):
        k = chart.pairs.five[c]
        if start < 0:
            option = chart.prefix[k, 0] * _in_exterior(chart, c, j)[0]
        elif k >= start + (step == t.TO_P):
            branch = chart.table[t.BRANCH + chart.faces[c, 1]]
            option = chart.region[k, k - start] * _leaving(chart, c, step) * branch
        else:
            break
        if option > 0 and _choose(weight, option, 0.0, 0.0, chart.best):
            chosen = c
        weight = _plus(weight, option, chart.best)
    return chosen


@lean_inline
def _trace_stem(chart: Chart, c: int, step: int, partners: Ints) -> int:
    """Pair the stem whose outermost pair is c, and return its innermost."""
    value, path, i, j = chart.value, chart.path, chart.pairs.five[c], chart.pairs.three[c]
    p, q, r = value[c, 0], value[c, 1], value[c, 2]
    if j + 1 < len(partners):
        p, q, r = p * path[step], q * path[step + 1], r * path[step + 2]
    state = _choose(p, q, r, 0.0, chart.best)
    partners[i], partners[j] = j, i
    while state > 0:
        c, i, j = _stacked(chart, c, i, j)[0], i + 1, j - 1
        partners[i], partners[j] = j, i
        q, r = value[c, 1] * path[t.Q_TO_R], value[c, 2] * path[t.R_TO_R]
        state = 0 if state == 1 else 1 + _choose(q, r, 0.0, 0.0, chart.best)
    return c


@lean_kernel
def trace(chart: Chart, seed: int, partners: Ints, stack: Ints) -> None:
    """Write the best structure, or a sampled one, into `partners` (n,). `stack` (n + 1, 3) is scratch."""
    np.random.seed(seed)  # noqa: NPY002
    pairs, best = chart.pairs, chart.best
    stack[0, 0], stack[0, 1], stack[0, 2] = -1, len(partners) - 1, t.TO_L
    depth = 1
    while depth:
        depth -= 1
        start, j, step = stack[depth, 0], stack[depth, 1], stack[depth, 2]
        c = -1
        while j > max(start, 0) and c < 0:
            c = _last_branch(chart, start, j, step)
            j -= 1
        if c < 0:
            continue
        k = pairs.five[c]
        if start < 0 or _choose(_empty_weight(chart, start, k), chart.branched[k, k - start], 0.0, 0.0, best):
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = start, k - 1, t.TO_L
            depth += 1
        while c >= 0:
            c = _trace_stem(chart, c, step, partners)
            i, j = pairs.five[c], pairs.three[c]
            hairpin = _hairpin(chart, c, i, j)[0] * _empty_weight(chart, i + 1, j)
            compact = _one_branch_loops(chart, c, i, j, chart.loop_side, 0.0)[0]
            closing = chart.table[t.CLOSING + chart.faces[c, 0]]
            loop = _choose(
                hairpin, compact, closing * chart.open_loop[c, 0], closing * chart.open_loop[c, 1], best
            )
            if loop == 1:
                target = compact * np.random.random()  # noqa: NPY002
                c = _one_branch_loops(chart, c, i, j, chart.loop_side, target)[1]
                step = t.TO_P if pairs.three[c] == j - 1 else t.TO_L
                continue
            if loop > 1:
                stack[depth, 0], stack[depth, 1] = i + 1, j - 2 if loop == 2 else j - 1
                stack[depth, 2] = t.TO_L if loop == 2 else t.TO_P
                depth += 1
            c = -1
