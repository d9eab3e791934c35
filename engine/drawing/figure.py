"""Everything that a figure shows, whichever view draws it."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from engine.drawing.theme import LIGHT, Theme
from engine.errors import AhmmError
from engine.folding.prediction import PairProbabilities, Prediction
from engine.rna import Constraints, Record, Structure
from engine.rna.nesting import Pair

Colouring = Literal["probability", "base", "state", "agreement", "reactivity", "plain"]
COLOURINGS: tuple[Colouring, ...] = get_args(Colouring)


@dataclass(frozen=True, eq=False)
class Figure:
    """Positions are 0-based; `first_number` is the number shown for the first base.

    `reference` is the known structure or another fold, called `reference_name` in the figure. `changed`
    holds pairs gained, which are highlighted, and pairs lost, which are dashed. A colouring whose data
    is absent draws in grey.
    """

    sequence: str
    structure: Structure
    title: str = ""
    colouring: Colouring = "base"
    theme: Theme = LIGHT
    first_number: int = 1
    probabilities: PairProbabilities | None = None
    states: str = ""
    reactivities: tuple[float | None, ...] | None = None
    reference: Structure | None = None
    reference_name: str = "reference"
    changed: frozenset[Pair] = frozenset()
    constraints: Constraints = field(default_factory=Constraints)
    legend: bool = True

    def __post_init__(self) -> None:
        length = len(self.sequence)
        if not length:
            raise AhmmError("there are no bases to draw")
        if self.colouring not in COLOURINGS:
            raise AhmmError(f"cannot colour by '{self.colouring}'; choose from {', '.join(COLOURINGS)}")
        covered = {
            "structure": self.structure.length,
            "reference": length if self.reference is None else self.reference.length,
            "probabilities": length if self.probabilities is None else self.probabilities.length,
            "states": len(self.states) or length,
            "reactivities": length if self.reactivities is None else len(self.reactivities),
        }
        for name, positions in covered.items():
            if positions != length:
                raise AhmmError(f"cannot draw {length} bases with {positions} positions in the {name}")
        constraints = self.constraints
        marked = constraints.unpaired.union(*self.changed, *constraints.forced, *constraints.forbidden)
        for position in sorted(marked):
            if not 0 <= position < length:
                raise AhmmError(f"cannot mark position {position + 1}: it is outside the {length} bases")

    @classmethod
    def of(cls, record: Record, prediction: Prediction | None = None) -> "Figure":
        """The prediction against the record's own structure or, with no prediction, that structure.

        Change the rest with `dataclasses.replace`.
        """
        sequence = record.display_sequence or record.sequence
        if prediction is None:
            structure = record.reference or Structure(len(sequence))
            return cls(sequence, structure, record.name, reactivities=record.reactivities)
        return cls(
            sequence,
            prediction.structure,
            record.name,
            "probability",
            probabilities=prediction.probabilities,
            states=prediction.states,
            reactivities=record.reactivities,
            reference=record.reference,
        )
