"""The one pipeline: estimator → constraints → decoder → pseudoknots → confidence."""

from engine.folding.compilation import warm_up
from engine.folding.evaluation import evaluate
from engine.folding.folder import Folder
from engine.folding.mutations import MutationEffect, scan_mutations
from engine.folding.prediction import Alternative, FoldOptions, Outcome, PairProbabilities, Prediction
from engine.folding.training import TrainingProgress, train

__all__ = [
    "Alternative",
    "FoldOptions",
    "Folder",
    "MutationEffect",
    "Outcome",
    "PairProbabilities",
    "Prediction",
    "TrainingProgress",
    "evaluate",
    "scan_mutations",
    "train",
    "warm_up",
]
