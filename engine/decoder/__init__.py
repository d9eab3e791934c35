"""The α₁-HMM: parameters, path scores and decoders."""

from engine.decoder.parameters import PARAMETER_NAMES, Parameters

__all__ = ["PARAMETER_NAMES", "Parameters"]
