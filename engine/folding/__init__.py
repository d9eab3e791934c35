"""The one pipeline: estimator → constraints → decoder → pseudoknots → confidence."""

from engine.folding.prediction import Alternative, FoldOptions, Outcome, PairProbabilities, Prediction

__all__ = ["Alternative", "FoldOptions", "Outcome", "PairProbabilities", "Prediction"]
