"""Sparse linear least squares in which some terms count only while they are positive."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.arrays import Floats, Ints

_SHARES = 0.6 ** np.arange(12)
_MAX_ROUNDS = 5


class Gradient(NamedTuple):
    """Sparse rows, as two arrays of shape (rows, entries): an unknown, and the derivative by it."""

    unknowns: Ints
    values: Floats

    def times(self, factors: Floats | float) -> "Gradient":
        return Gradient(self.unknowns, self.values * np.reshape(factors, (-1, 1)))

    def plus(self, *others: "Gradient") -> "Gradient":
        return Gradient(
            np.hstack([part.unknowns for part in (self, *others)]),
            np.hstack([part.values for part in (self, *others)]),
        )

    def rows(self, chosen: Ints | slice) -> "Gradient":
        return Gradient(self.unknowns[chosen], self.values[chosen])

    def change(self, step: Floats) -> Floats:
        """By row: how much its value changes when the unknowns change by `step`."""
        return np.asarray((self.values * step[self.unknowns]).sum(axis=1))


class Terms(NamedTuple):
    values: Floats
    gradient: Gradient
    one_sided: bool = False


def import_solver() -> tuple[Any, Any]:
    """On use: scipy is slow to import, and most RNAs need no untangling."""
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import splu

    return csr_array, splu


def solve(terms: Sequence[Terms], size: int) -> Floats:
    """The x of shape (size,) that about minimises Σ (value + gradient · x)², by Newton's method."""
    csr_array, splu = import_solver()
    values = np.concatenate([part.values for part in terms])
    floor = np.concatenate([np.full(len(part.values), 0 if part.one_sided else -np.inf) for part in terms])
    widths = np.concatenate([np.full(len(part.values), part.gradient.values.shape[1]) for part in terms])
    entries = np.concatenate([part.gradient.values.ravel() for part in terms])
    unknowns = np.concatenate([part.gradient.unknowns.ravel() for part in terms])
    matrix = csr_array((entries, unknowns, np.append(0, np.cumsum(widths))), shape=(len(values), size))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    change = np.zeros(size)
    for _ in range(_MAX_ROUNDS):
        now = values + matrix @ change
        active = np.flatnonzero(now > floor)
        rows = matrix[active]
        try:
            factors = splu((rows.T @ rows).tocsc(), "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
        except RuntimeError:  # Singular through rounding: the change so far is still downhill.
            break
        direction = factors.solve(-(rows.T @ now[active]))
        costs = (np.maximum(now + _SHARES[:, None] * (matrix @ direction), floor) ** 2).sum(axis=1)
        change += _SHARES[costs.argmin()] * direction
        if costs.argmin() == 0:
            break
    return change
