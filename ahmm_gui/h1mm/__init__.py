"""The workspace for hidden one-counter Markov models."""
