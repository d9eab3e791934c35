"""Figures of hidden one-counter Markov models, as scenes."""
