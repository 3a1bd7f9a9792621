"""Simulated studies, reference learners, and plans."""
