"""Hidden one-counter Markov models: a hidden Markov model with a counter that must return to zero.

>>> from engine import h1mm
>>> data = h1mm.Observations.of(["ab", "aabb", "aaabbb", "aaaabbbb"])
>>> model = h1mm.fit(data, h1mm.FitOptions(states=2, effort=0.3)).model
>>> balanced, unbalanced = h1mm.score(model, h1mm.Observations.of(["aaaaabbbbb", "aaaaaaabbb"]))
>>> bool(balanced > unbalanced + 5)
True
"""

from engine.h1mm.examples import warm_up
from engine.h1mm.fitting import FitOptions, FitProgress, FitResult, fit, fit_steps
from engine.h1mm.inference import Decoding, decode, kl_divergence, sample, score
from engine.h1mm.model import Model
from engine.h1mm.model_file import load_model, save_model
from engine.h1mm.observations import Observations
from engine.h1mm.reading.interpreting import read_observations
from engine.h1mm.reading.options import ReadOptions
from engine.h1mm.trellis import trellis

__all__ = [
    "Decoding",
    "FitOptions",
    "FitProgress",
    "FitResult",
    "Model",
    "Observations",
    "ReadOptions",
    "decode",
    "fit",
    "fit_steps",
    "kl_divergence",
    "load_model",
    "read_observations",
    "sample",
    "save_model",
    "score",
    "trellis",
    "warm_up",
]
