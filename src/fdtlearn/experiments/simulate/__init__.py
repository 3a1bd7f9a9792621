"""Stimuli, simulated subjects and their read-outs."""
