"""Learners of known class, run on a study's own stimuli."""
