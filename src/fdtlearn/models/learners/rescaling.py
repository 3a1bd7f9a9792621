"""Exponential adaptation whose time goes as the stimulus's time scale to the power γ."""

from collections.abc import Mapping
from dataclasses import replace

from fdtlearn.models.learners import adapting
from fdtlearn.models.learners.learner_model import Departure, InTraces, LearnerModel, with_interval
from fdtlearn.stats.measured import Measured


def words(measured: Mapping[str, Measured]) -> str:
    sentence = adapting.words(measured)
    if sentence and (gamma := measured.get("gamma")):
        sentence += f" It is retuned as the time scale to the power γ = {with_interval(gamma)}."
    return sentence


LEARNER = LearnerModel(
    "rescaling",
    "Fairhall, Lewen, Bialek and de Ruyter van Steveninck (2001)",
    "A share of its response fades, with a time constant that follows the stimulus's time scale.",
    in_traces=InTraces(
        Departure("gamma", held=0, slack=0.06, moved=0.8, spread=0.28),
        replace(adapting.LEARNER.stage, rescales=True),
        words,
    ),
    simpler="adapting",
)
