"""Picks from the result tables what is shown: the subjects, the units and the doubts."""
