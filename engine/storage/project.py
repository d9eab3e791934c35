"""A project in memory: the sequences with all that was done to them, and each workspace's own section."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.folding.prediction import FoldOptions, Prediction
from engine.rna import Record, Structure


@dataclass(frozen=True)
class Entry:
    """One sequence of a project. `error` says why it has no prediction.

    `turns` are the helices dragged in the 2D drawing: (0-based 5' base of the outermost pair, angle).
    `baseline` is another fold kept for comparison, and `shown` an alternative chosen over the prediction.
    `extra` holds any further JSON values.
    """

    record: Record
    options: FoldOptions = field(default_factory=FoldOptions)
    prediction: Prediction | None = None
    error: str = ""
    use_reactivities: bool = True
    first_number: int = 1
    turns: tuple[tuple[int, float], ...] = ()
    baseline: Structure | None = None
    baseline_label: str = ""
    shown: Structure | None = None
    wild_type: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Project:
    """`sections` maps a workspace's key to JSON values; numpy arrays in them are saved as lists."""

    entries: Sequence[Entry] = ()
    sections: dict[str, Any] = field(default_factory=dict)
