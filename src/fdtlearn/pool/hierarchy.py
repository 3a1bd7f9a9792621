"""Priors learnt from the group (Huys and others 2011; Piray and others 2019), with no refit.

Each subject's likelihood is taken as Gaussian about its peak. A subject's evidence uses the prior
that the others give, so that none is counted twice.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fdtlearn.fit.steps.learner_fit import LearnerFit
from fdtlearn.models.answers.model import StepModel
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array, Flags

_ROUNDS = 12
_FOR_MEAN, _FOR_VARIANCE = 1.0, 1.0  # What the first prior is worth, in subjects
_WIDEST = 9  # Times the first prior's variance
_ODD = 2.5  # Sds from the others, beyond which a subject counts for less: none carries a mean.


@dataclass(frozen=True, eq=False)
class Population:
    """One learner: each subject's shrunken parameters, and the group's mean.

    `own_values` and `own_errors` are each parameter's without its prior, for regressions. `fitted`
    is each subject's effective number of parameters.
    """

    means: Array
    sds: Array
    group_mean: Array
    group_error: Array
    own_values: Array
    own_errors: Array
    log_evidence: Array
    fitted: Array

    def group_value(self, place: int) -> Measured:
        return Measured(self.group_mean[place], self.group_error[place])


class _Likelihoods:
    def __init__(self, model: StepModel, fits: Sequence[LearnerFit]) -> None:
        self.centre, self.variance = model.prior[0], model.prior[1] ** 2
        peaks = np.array([fit.peak for fit in fits])
        self.information = np.array([fit.information for fit in fits])
        # Everything is measured from each peak, which keeps precise subjects free of rounding.
        self.peaks, self.slopes = peaks, (peaks - self.centre) / self.variance
        # Towards a limit, a likelihood levels off: it curves as much as it slopes. Its scores miss
        # that, and would let the group's prior run away.
        lacking = np.abs(self.slopes) - np.einsum("saa->sa", self.information)
        self.information += np.eye(len(self.centre)) * np.maximum(lacking, 0)[:, None]
        # So it does along any mix of parameters, such as two gains that have met.
        curvatures, axes = np.linalg.eigh(self.information)
        lacking = np.abs(np.einsum("sa,sab->sb", self.slopes, axes)) - curvatures
        self.information += axes * np.maximum(lacking, 0)[:, None] @ axes.transpose(0, 2, 1)
        self.offset = np.zeros(len(fits))
        self.use_prior(*(np.tile(each, (len(fits), 1)) for each in (self.centre, self.variance)))
        self.offset = np.array([fit.log_evidence for fit in fits]) - self.log_evidence

    def use_prior(self, means: Array, variances: Array) -> None:
        precision = self.information + np.eye(means.shape[1]) / variances[:, None]
        covariance, apart = np.linalg.inv(precision), means - self.peaks
        pull = self.slopes + apart / variances
        shift = np.einsum("sab,sb->sa", covariance, pull)
        self.means, self.variances = self.peaks + shift, np.einsum("saa->sa", covariance)
        self.prior_means, self.prior_variances = means, variances
        self._terms = pull * shift - apart**2 / variances - np.log(variances)
        self._precision = precision

    @property
    def log_evidence(self) -> Array:
        return self.offset + (self._terms.sum(axis=1) - np.linalg.slogdet(self._precision)[1]) / 2

    def moments(self, weights: Array) -> Array:
        """Each subject's weight, and that times its distance from the centre and its square."""
        apart = self.means - self.centre
        return weights.reshape(len(apart), -1) * np.array(
            [np.ones_like(apart), apart, apart**2 + self.variances]
        )

    def prior_from(self, sums: Array) -> tuple[Array, Array]:
        count, total, squares = sums
        mean = total / (count + _FOR_MEAN)
        scatter = squares - 2 * mean * total + count * mean**2
        spread = (scatter + _FOR_VARIANCE * self.variance) / (count + _FOR_VARIANCE)
        spread = np.minimum(spread, _WIDEST * self.variance)
        return self.centre + mean, spread * (1 + count / (count + _FOR_MEAN) ** 2)


def _learn_priors(learner: _Likelihoods, counted: Flags, lent: Array | float = 0.0) -> Array:
    """Returns each subject's weight. `lent` are moments that come from elsewhere."""
    weights = np.outer(counted, np.ones(len(learner.centre)))
    for _ in range(_ROUNDS):
        own = learner.moments(weights) + lent
        learner.use_prior(*learner.prior_from(own.sum(axis=1, keepdims=True) - own))
        distances = (learner.means - learner.prior_means) ** 2 / learner.prior_variances
        weights = counted[:, None] / np.maximum(distances / _ODD**2, 1)
    return weights


def evidence_among(
    model: StepModel, fits: Sequence[LearnerFit], counted: Flags, refuted: Flags, habits: Array
) -> Array:
    """Those who surely do not follow it add only their `habits`: means and sds under another."""
    learner, count = _Likelihoods(model, fits), model.nuisances
    apart, lent = habits[:, 0] - learner.centre[:count], np.zeros((3, *learner.means.shape))
    lent[:, :, :count] = refuted[:, None] * np.array(
        [apart**0, apart, apart**2 + habits[:, 1] ** 2]
    )
    _learn_priors(learner, counted & ~refuted, lent)
    return learner.log_evidence


def shrinkage_of(model: StepModel, fits: Sequence[LearnerFit]) -> tuple[Array, Array]:
    """Each peak in sds of the first prior, and the matrix by which that prior has shrunk it."""
    learner, sds = _Likelihoods(model, fits), model.prior.sds
    left = np.linalg.inv(np.eye(len(sds)) + learner.information * np.outer(sds, sds))
    return (learner.peaks - learner.centre) / sds, np.eye(len(sds)) - left


def population_of(model: StepModel, fits: Sequence[LearnerFit], counted: Flags) -> Population:
    learner = _Likelihoods(model, fits)
    weights = _learn_priors(learner, counted)
    prior, sds = learner.prior_variances, learner.variances**0.5
    reliability = np.clip(1 - learner.variances / prior, 1e-9, 1)
    count, total, _ = learner.moments(weights).sum(axis=1)
    own = learner.prior_means + (learner.means - learner.prior_means) / reliability
    return Population(
        learner.means,
        sds,
        learner.centre + total / np.maximum(count, 1e-9),
        ((weights * reliability / prior).sum(axis=0) + 1 / learner.variance) ** -0.5,
        own,
        sds / reliability**0.5,
        learner.log_evidence,
        reliability.sum(axis=1),
    )
