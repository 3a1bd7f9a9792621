"""The gain early and late in the blocks. That of reports is read with no model of the learner.

An outcome's noise was drawn at random, so it is an instrumental variable: Σ noise × update over
Σ noise × error is the gain, whatever else moves a report.
"""

import numpy as np

from fdtlearn.fit.steps.cleaning import Reports, running_mean, shifted
from fdtlearn.fit.steps.evidence import Halves
from fdtlearn.fit.steps.learner_fit import Peak
from fdtlearn.models.answers.session import Session
from fdtlearn.traces import Array, Flags, Indices

_FAST_GAIN, _SLOW_GAINS, _FAST_SHARE = 0.9, (0.05, 0.25), 0.6
_TRADED = ("sensitivity", "habit", "slow_habit", "bias")  # Against a chooser's gain


def is_late(starts: Indices) -> Flags:
    return np.concatenate([np.arange(length) >= length / 2 for length in np.diff(starts)])


def ratio_sums(above: Array, below: Array, late: Flags) -> list[list[float]]:
    """For each half: Σ above, Σ below, and the squares of what their ratio leaves over."""
    known, sums = np.isfinite(above + below), []
    for half in (known & ~late, known & late):
        top, bottom = float(above[half].sum()), float(below[half].sum())
        rest = above[half] - (top / bottom if bottom else 0.0) * below[half]
        sums.append([top, bottom, float(rest @ rest)])
    return sums


def report_halves(reports: Reports, kept: float) -> Halves:
    """Only the share `kept` of the belief's update shows in the next report."""
    starts, late = reports.starts, is_late(reports.starts)
    noise = reports.outcomes - reports.stimulus
    is_scored = np.isfinite(shifted(reports.reports, starts, -1) + reports.given)
    noise = np.where(is_scored, noise, np.nan)

    def sums(said: Array, shown: float = 1.0) -> list[list[float]]:
        update, error = shifted(said, starts, -1) - said, reports.outcomes - said
        return ratio_sums(noise * update / shown, noise * error, late)

    # A delta rule's gain is the same in both halves. One with two rates shows what a stimulus
    # that everyone shares does to a learner that never retunes.
    fast = _FAST_SHARE * running_mean(reports.outcomes, starts, _FAST_GAIN)
    slow = [running_mean(reports.outcomes, starts, gain) for gain in _SLOW_GAINS]
    return Halves(sums(reports.given, kept), [sums(fast + (1 - _FAST_SHARE) * s) for s in slow])


def choice_halves(peak: Peak, session: Session) -> list[Halves]:
    """The score of log κ over its information, with the answers' weights free in each half."""
    names, late = peak.model.names, is_late(session.starts)
    of_step = np.repeat(session.conditions, np.diff(session.starts))
    others = peak.scores[[names.index(name) for name in _TRADED]].T
    rest = peak.scores[names.index("log_kappa")].copy()
    conditions = [of_step == each for each in range(session.conditions.max() + 1)]
    for half in (own & side for own in conditions for side in (late, ~late)):
        rest[half] -= others[half] @ np.linalg.lstsq(others[half], rest[half], rcond=1e-6)[0]
    return [Halves(ratio_sums(rest[own], rest[own] ** 2, late[own])) for own in conditions]
