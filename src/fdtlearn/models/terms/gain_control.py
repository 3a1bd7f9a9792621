"""A gain of its own for each condition."""

from fdtlearn.models.trace.parameters import GAIN, TraceModel
from fdtlearn.models.trace.term import Standing, Term


def _propose(fit: Standing, name: str) -> list[TraceModel]:
    gains = fit.each_but_one(GAIN, 10.0)
    return [fit.model.adding(name, gains)] if gains else []


GAIN_CONTROL = Term("gain-control", "gain-control", _propose, is_nearly_linear=True)
