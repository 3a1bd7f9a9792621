"""The optimiser, its starts, and the choice among models."""
