"""Every model that the fit of a trace can choose. To add one, see docs/architecture.md."""

from fdtlearn.models.terms import (
    adaptation,
    curve,
    feedback,
    gain_control,
    kernel,
    latency,
    slow_noise,
    stages,
)
from fdtlearn.models.trace.term import NoiseModel, Term

# In the order in which the signal meets them.
TERMS: list[Term] = [
    feedback.FEEDBACK,
    adaptation.FRACTIONAL,
    adaptation.FREE,
    adaptation.PAST,
    curve.FIRST,
    kernel.KERNEL,
    kernel.SECOND_STAGE,
    curve.LAST,
    gain_control.GAIN_CONTROL,
    latency.BY_SIZE,
    latency.JITTER,
]
# Only the comparison of learners fits these, which come before the others.
STAGES = (*stages.OF_LEARNERS, stages.RECTIFIER)
NOISE_MODELS: list[NoiseModel] = [slow_noise.best_high_pass]


def term_named(name: str) -> Term:
    return next(term for term in (*STAGES, *TERMS) if term.name == name)
