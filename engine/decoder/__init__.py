"""The α₁-HMM: parameters, path scores and decoders."""

from engine.decoder.general import AlphaHMM, HiddenPath, Influence
from engine.decoder.parameters import PARAMETER_NAMES, Parameters

__all__ = ["PARAMETER_NAMES", "AlphaHMM", "HiddenPath", "Influence", "Parameters"]
