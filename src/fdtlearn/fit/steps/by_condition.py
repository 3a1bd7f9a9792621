"""One learner on one subject again, with every parameter free to differ between conditions."""

from typing import NamedTuple

import numpy as np

from fdtlearn.fit.steps.learner_fit import LearnerFit, climb
from fdtlearn.models.answers.model import StepModel, model_of
from fdtlearn.models.answers.session import Session
from fdtlearn.traces import Array

BETWEEN_CONDITIONS = 0.6  # The sd of a departure, as a share of that of its parameter's prior


class ByCondition(NamedTuple):
    """`departures` has a row for each condition, about their mean and in sds of their prior.

    `reliability` is the matrix by which that prior has shrunk them.
    """

    common: LearnerFit
    departures: Array
    reliability: Array


def fit_by_condition(model: StepModel, session: Session, fit: LearnerFit) -> ByCondition:
    size, count = len(model.names), session.conditions.max() + 1
    if count == 1:
        return ByCondition(fit, np.zeros((1, size)), np.zeros((size, size)))
    sds = BETWEEN_CONDITIONS * model.prior.sds
    varying = tuple(zip(model.names, sds.tolist(), strict=True))
    free = model_of(model.learner, model.answers, model.regressors, varying)
    peak = climb(
        free, session, np.concatenate([fit.peak, fit.departures, np.zeros((size - 1) * count)])
    )
    places = size + np.argsort(free.prior.varied)[:, None] * count + np.arange(count)
    covariance = np.linalg.inv(peak.curvature)[places[:, :, None, None], places]
    centring = (np.eye(count) - 1 / count) / (count - 1)
    left = np.einsum("acbd,cd->ab", covariance, centring) / np.outer(sds, sds)
    departures = peak.point[places].T / sds
    return ByCondition(peak.summary(), departures - departures.mean(axis=0), np.eye(size) - left)
