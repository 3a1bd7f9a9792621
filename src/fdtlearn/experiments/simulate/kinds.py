"""The kinds of thing that can be simulated. Light, so that the command line can offer them."""

from typing import Literal

Shape = Literal["ou", "brownian", "sine", "ramp", "step", "square"]
Mechanism = Literal["error", "context"]
TaskName = Literal["estimate", "choices", "bandit"]
WaveformKind = Literal["fresh", "frozen"]

BAYESIAN_LEARNERS = ("finite-set", "parametric", "nested", "qft")
LANGEVIN = "langevin"
