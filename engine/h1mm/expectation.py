"""The E-step: expected counts given the data, and given only that runs of those lengths were accepted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.h1mm.block_kernels import count_blocks
from engine.h1mm.lanes import WIDTH
from engine.h1mm.model import AnyModel, Hmm
from engine.h1mm.sweep import LogModel, Sweep, acceptance_sweep, check_stop, counter_tops

# A block whose forward values would need more than this takes the exact route, which needs little.
BLOCK_BYTES = 256_000_000


class Blocks:
    """Sequences sorted by length and packed `WIDTH` to a block, as `count_blocks` takes them.

    Once `stop` is set, any work on them raises `Stopped`.
    """

    def __init__(
        self, sequences: Sequence[Ints], merge_equal: bool = True, stop: Event | None = None
    ) -> None:
        self.stop = stop or Event()
        packed = [sequence.astype(np.uint16, copy=False).tobytes() for sequence in sequences]
        entries = list(Counter(packed).items()) if merge_equal else [(codes, 1) for codes in packed]
        entries.sort(key=lambda entry: len(entry[0]))
        groups: list[list[tuple[bytes, int]]] = []
        for entry in entries:
            # One long sequence would make a whole block of short ones as slow as itself.
            if not groups or len(groups[-1]) == WIDTH or len(entry[0]) > 3 * len(groups[-1][0][0]) + 64:
                groups.append([])
            groups[-1].append(entry)
        self.offsets = np.cumsum([0] + [len(group[-1][0]) // 2 for group in groups], dtype=np.int64)
        self.symbols = np.zeros((self.offsets[-1], WIDTH), np.uint16)
        self.lengths = np.ones((len(groups), WIDTH), np.int64)
        self.weights = np.zeros((len(groups), WIDTH))
        for block, group in enumerate(groups):
            for lane, (codes, copies) in enumerate(group):
                begin, length = self.offsets[block], len(codes) // 2
                self.symbols[begin : begin + length, lane] = np.frombuffer(codes, np.uint16)
                self.lengths[block, lane], self.weights[block, lane] = length, copies
        self.spans = np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.lengths)

    def sequence(self, block: int, lane: int) -> Ints:
        begin = self.offsets[block]
        return self.symbols[begin : begin + self.lengths[block, lane], lane]


@dataclass
class Counts:
    """Expected uses of each transition, emission and first state, shaped as the model's tables.

    `log_joint` is Σ log P(symbols, accept), and `ending_at[t]` the number of sequences of t + 1 symbols.
    """

    steps: Floats
    symbols: Floats
    starts: Floats
    ending_at: Floats
    log_joint: float = 0.0

    @property
    def sequences(self) -> float:
        return float(self.ending_at.sum())


class Acceptance(NamedTuple):
    """Σ log Z(length) over the sequences, and the expected transitions of accepting runs of those lengths."""

    log_total: float
    steps: Floats


def total_counts(parts: Iterable[Counts]) -> Counts:
    """The counts of several sets of sequences together."""
    listed = list(parts)
    ending_at = np.zeros(max(len(part.ending_at) for part in listed))
    for part in listed:
        ending_at[: len(part.ending_at)] += part.ending_at
    return Counts(
        np.sum([part.steps for part in listed], axis=0),
        np.sum([part.symbols for part in listed], axis=0),
        np.sum([part.starts for part in listed], axis=0),
        ending_at,
        sum(part.log_joint for part in listed),
    )


def highest_fast_cap(states: int, length: int) -> int:
    """The highest cap on the counter at which a block of this length stays within `BLOCK_BYTES`."""
    return BLOCK_BYTES // (length * (states + 1) * WIDTH * 4) - 1


def _fits_in_memory(model: AnyModel, length: int) -> bool:
    return min(length // 4, model.highest_counter) <= highest_fast_cap(model.states, length)


def expected_counts(model: AnyModel, blocks: Blocks, chosen: Ints | None = None) -> Counts:
    """Counts over the `chosen` blocks, or all. An impossible sequence makes `log_joint` −∞."""
    check_stop(blocks.stop)
    chosen = np.arange(len(blocks)) if chosen is None else chosen
    weights = blocks.weights[chosen]
    ending_at = np.bincount(blocks.lengths[chosen].ravel() - 1, weights.ravel()).astype(float)
    counts = Counts(
        np.zeros(model.transitions.shape), np.zeros(model.emission.shape), np.zeros(model.states), ending_at
    )
    fast = np.ones(len(chosen), bool)
    if not _fits_in_memory(model, len(ending_at)):
        fast = np.array([_fits_in_memory(model, int(span)) for span in blocks.spans[chosen]])
    log_joint = np.full(weights.shape, np.nan)
    tables = (model.transitions, model.emission, model.start, model.end)
    transitions, emission, start, end = (np.ascontiguousarray(table, np.float32) for table in tables)
    log_joint[fast] = count_blocks(
        transitions, emission, start, end, model.highest_counter,
        blocks.symbols, blocks.offsets, blocks.lengths, blocks.weights, chosen[fast].astype(np.int64),
        counts.steps, counts.symbols, counts.starts,
    )  # fmt: skip
    log_joint[weights == 0] = 0.0
    unsafe = np.argwhere(np.isnan(log_joint))
    if len(unsafe):
        log_model = LogModel(model, blocks.stop)
        for index, lane in unsafe:
            sequence = blocks.sequence(chosen[index], lane)
            log_joint[index, lane] = _add_exact_counts(log_model, sequence, weights[index, lane], counts)
    counts.log_joint = float((log_joint * weights).sum())
    return counts


def _add_exact_counts(model: LogModel, sequence: Ints, weight: float, counts: Counts) -> float:
    sweep = Sweep(model, sequence)
    log_joint = float(sweep.log_accepted()[-1])
    if log_joint > -np.inf:
        smoothed = sweep.smooth(weight * (np.arange(len(sequence)) == len(sequence) - 1))
        counts.steps += smoothed.steps
        counts.starts += smoothed.states[0]
        np.add.at(counts.symbols.T, sequence, smoothed.states)
    return log_joint


def acceptance(model: AnyModel, ending_at: Floats, stop: Event | None = None) -> Acceptance:
    """The likelihood's denominator, for all lengths in one pass; +∞ if one of them cannot occur."""
    if isinstance(model, Hmm):
        return Acceptance(0.0, np.zeros_like(model.transitions))
    sweep = acceptance_sweep(model, len(ending_at), stop)
    present = ending_at > 0
    log_total = float(sweep.log_accepted()[present] @ ending_at[present])
    if log_total == -np.inf:
        return Acceptance(np.inf, np.zeros_like(model.transitions))
    return Acceptance(log_total, sweep.smooth(ending_at).steps)


def block_costs(blocks: Blocks, highest_counter: int) -> Floats:
    """The number of levels in each block, to which its time is proportional."""
    spans, which = np.unique(blocks.spans, return_inverse=True)
    return np.array([float((counter_tops(span, highest_counter) + 1).sum()) for span in spans])[which]
