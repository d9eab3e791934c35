"""Nested Viterbi for the α₁-HMM without context tables, in logs. Everything is 0-based.

With no loop terms, one kind of region is enough and no scaling is needed, which makes this several times
quicker than the general chart. The paper's adversarial loss decodes K times a sequence with it.
`region[e, size]` is the best score of the `size` bases before position e, given that state L follows.
"""

import numpy as np

from engine.arrays import Floats, Ints
from engine.decoder import tables as t
from engine.decoder.candidates import Candidates
from engine.jit import kernel, lean_inline, lean_kernel

_LAST_BASE = -1


@lean_inline
def _larger(a: float, b: float) -> float:
    return a if a > b else b


@lean_inline
def _leaving(value: Floats, c: int, path: Floats, step: int) -> tuple[float, float, float]:
    if step == _LAST_BASE:
        return value[c, 0], value[c, 1], value[c, 2]
    return value[c, 0] + path[step], value[c, 1] + path[step + 1], value[c, 2] + path[step + 2]


@lean_inline
def _best_leaving(value: Floats, c: int, path: Floats, step: int) -> float:
    p, q, r = _leaving(value, c, path, step)
    return _larger(_larger(p, q), r)


@lean_kernel
def fill(
    codes: Ints, pairs: Candidates, path: Floats, scores: Floats, region: Floats, value: Floats,
    prefix: Floats, strand: Floats, start: int, stop: int,
) -> None:  # fmt: skip
    """Fill columns `start` to `stop`.

    `value` (C, 3) is by state, and `prefix` (n + 1,) the best of everything before a position. `strand`
    (span + 1,) holds the last column's regions that end in a 3' strand before P.
    """
    for j in range(start, stop):
        first, end, sizes = pairs.starts[j], pairs.starts[j + 1], min(j + 1, pairs.span) + 1
        before_last = path[t.L_TO_P] if j and pairs.may_be_unpaired[j - 1] else -np.inf
        inner, inside = pairs.starts[max(j - 1, 0)], region[max(j - 1, 0)]
        for c in range(first, end):
            i = pairs.five[c]
            own = scores[c] + path[t.EMIT + t.TYPE_OF[codes[i], codes[j]]]
            value[c, 0] = own + _larger(inside[j - i - 2] + before_last, strand[j - i - 1])
            value[c, 1] = value[c, 2] = -np.inf
            while inner < first and pairs.five[inner] > i + 1:
                inner += 1
            if inner < first and pairs.five[inner] == i + 1:
                value[c, 1] = own + value[inner, 0] + path[t.P_TO_Q]
                value[c, 2] = own + _larger(
                    value[inner, 1] + path[t.Q_TO_R], value[inner, 2] + path[t.R_TO_R]
                )

        unpaired = 0.0 if pairs.may_be_unpaired[j] else -np.inf
        column, shorter, longer = region[j + 1], region[j], region[j + 1, 1:]
        column[0], best = 0.0, prefix[j] + unpaired
        for size in range(sizes - 1):
            longer[size] = shorter[size] + unpaired
        for size in range(sizes):
            strand[size] = -np.inf
        for c in range(first, end):
            k, size = pairs.five[c], j - pairs.five[c] + 1
            to_l, to_p = _best_leaving(value, c, path, t.TO_L), _best_leaving(value, c, path, t.TO_P)
            outermost = to_l if j + 1 < len(codes) else _best_leaving(value, c, path, _LAST_BASE)
            best = _larger(best, prefix[k] + outermost)
            # A pair that does not improve its own region improves no wider one.
            if size < sizes and to_l > column[size]:
                _raise(column[size:sizes], region[k], to_l)
            # Before P, it must also beat leaving j unpaired.
            if size < sizes and to_p > _larger(strand[size], shorter[size - 1] + unpaired + path[t.L_TO_P]):
                _raise(strand[size + 1 : sizes], region[k, 1:], to_p)
        prefix[j + 1] = best


@lean_inline
def _raise(target: Floats, source: Floats, score: float) -> None:
    for index in range(len(target)):
        target[index] = _larger(source[index] + score, target[index])


@lean_inline
def _last_pair(
    pairs: Candidates, path: Floats, value: Floats, before: Floats, start: int, j: int, step: int
) -> tuple[float, int]:
    """The best score and pair to end the bases `start`..j. `before[k]` scores those before k."""
    best, chosen = -np.inf, -1
    for c in range(pairs.starts[j], pairs.starts[j + 1]):
        if pairs.five[c] < start + (step == t.TO_P):
            break
        score = before[pairs.five[c]] + _best_leaving(value, c, path, step)
        if score > best:
            best, chosen = score, c
    return best, chosen


@kernel
def trace(pairs: Candidates, path: Floats, region: Floats, value: Floats, prefix: Floats) -> Ints:
    """The (n,) partners of the best structure."""
    length = len(prefix) - 1
    partners, before = np.full(length, -1), prefix.copy()
    loops = [(0, length)]  # the bases from one position up to another, which closes the loop unless it is n
    while loops:
        start, stop = loops.pop()
        for k in range(start, stop if stop < length else 0):
            before[k] = region[k, k - start]
        j, step, bonus = (
            stop - 1,
            t.TO_P if stop < length else _LAST_BASE,
            path[t.L_TO_P] if stop < length else 0.0,
        )
        while j > start:
            score, c = _last_pair(pairs, path, value, before, start, j, step)
            if c >= 0 and (not pairs.may_be_unpaired[j] or score > before[j] + bonus):
                p, q, r = _leaving(value, c, path, step)
                state, i, inner = 0 if p >= max(q, r) else 1 if q >= r else 2, pairs.five[c], j
                partners[i], partners[inner], j = inner, i, i
                while state:
                    i, inner = i + 1, inner - 1
                    c, partners[i], partners[inner] = pairs.starts[inner], inner, i
                    while pairs.five[c] != i:
                        c += 1
                    from_q = value[c, 1] + path[t.Q_TO_R] >= value[c, 2] + path[t.R_TO_R]
                    state = 0 if state == 1 else 1 if from_q else 2
                loops.append((i + 1, inner))
            j, step, bonus = j - 1, t.TO_L, 0.0
    return partners
