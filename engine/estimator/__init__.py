"""Networks, losses and model files. Only `engine.estimator.learning` and the Transformers import torch."""

from engine.estimator.dataset import TrainingData, prepare_training_data
from engine.estimator.recipe import Recipe, preset

__all__ = ["Recipe", "TrainingData", "prepare_training_data", "preset"]
