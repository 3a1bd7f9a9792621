"""Whether beliefs run on from one trial to the next: the log odds that a subject's answers give."""

import numpy as np

from fdtlearn.fit.steps.learner_fit import Peak
from fdtlearn.fit.steps.likelihoods import fit_one_gain
from fdtlearn.models.answers.session import Session, carrying_over

_MOST_FROM_ONE = 3.0  # No one trial's start decides it.
_WORTH_A_FIT = 10.0  # A log likelihood that is lower by less may still win at its own peak.


def carry_over_odds(afresh: Session, peak: Peak) -> float:
    """`peak` is that of one gain, with each trial begun `afresh`."""
    if len(afresh.sequence) < 2:
        return 0.0
    if peak.model.answers == "reports":
        return _by_first_reports(afresh)
    carried, named = carrying_over(afresh), peak.model.named(peak.point)
    first, second = (peak.model.run(each, named).log_likelihood.sum() for each in (afresh, carried))
    if second < first - _WORTH_A_FIT:
        return float(second - first)
    return fit_one_gain(carried, peak.model.answers, peak).height - peak.height


def _by_first_reports(session: Session) -> float:
    """A first report is not scored, so it is set beside the last, and beside the first before."""
    parts = (session.answers[session.starts[n] : session.starts[n + 1]] for n in session.sequence)
    ends = np.array([own[[0, -1]] for each in parts if len(own := each[np.isfinite(each)])])
    (firsts, lasts), slider = ends.T, session.slider

    def density(gaps: np.ndarray) -> np.ndarray:
        return 1 / (np.pi * slider.typical_error * (1 + (gaps / slider.typical_error) ** 2))

    reset = (density(np.diff(firsts)) + 1 / (slider.highest - slider.lowest)) / 2
    odds = np.log(density(firsts[1:] - lasts[:-1]) / reset)
    return float(np.clip(odds, -_MOST_FROM_ONE, _MOST_FROM_ONE).sum())
