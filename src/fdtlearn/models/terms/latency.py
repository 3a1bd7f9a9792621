"""A delay that differs between conditions."""

from dataclasses import replace

from fdtlearn.models.trace.parameters import DELAY, Coefficient, TraceModel
from fdtlearn.models.trace.term import Standing, Term


def _linear_in_log_size(fit: Standing, name: str) -> list[TraceModel]:
    if JITTER.name in fit.model.terms or fit.size_levels < 2:
        return []
    slope = Coefficient(DELAY, fit.log_sizes - fit.log_sizes.mean(), span=fit.duration / 10)
    return [fit.model.adding(name, [slope])]


def _free_in_each(fit: Standing, name: str) -> list[TraceModel]:
    """Within bounds, or each condition could search for a stretch that fits it by chance."""
    most = fit.duration / 20
    delays = [
        replace(each, lower=-most, upper=most)
        for each in fit.each_but_one(DELAY, fit.duration / 10)
    ]
    return [fit.model.adding(name, delays)] if len(delays) > 1 else []


BY_SIZE = Term(
    "latency", "latency", _linear_in_log_size, is_nearly_linear=True, suits_estimates=True
)
# As a rival, it would leave the rates of slow stimuli unknowable.
JITTER = Term(
    "jitter", "latency", _free_in_each, is_rival=False, is_nearly_linear=True, suits_estimates=True
)
