"""Reports without what their regressors add to them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdtlearn.fit.steps.cleaning import Reports, shifted
from fdtlearn.traces import Array

_LAGS = (1, 2, 3)
_OWN_SHARE = 0.01  # Of a regressor's variance: with less, it only repeats past reports or outcomes.


def without_regressors(conditions: Sequence[Reports], regressors: Array) -> list[Reports]:
    """The weights are what each step's regressors explain beyond the last few steps.

    `regressors` has a row for each, over the conditions end to end.
    """
    parts = np.split(regressors, np.cumsum([len(each.given) for each in conditions])[:-1], axis=1)
    *news, rest = np.hstack(list(map(_beyond_the_past, conditions, parts)))
    is_own = np.sum(np.square(news), axis=1) > _OWN_SHARE * np.sum(regressors**2, axis=1)
    weights = np.linalg.lstsq(np.transpose(news) * is_own, rest, rcond=1e-9)[0]
    return [
        replace(each, reports=each.reports - weights @ own, given=each.given - weights @ own)
        for each, own in zip(conditions, parts, strict=True)
    ]


def _beyond_the_past(reports: Reports, regressors: Array) -> Array:
    series = (reports.given, reports.outcomes, *regressors)
    lagged = [shifted(each, reports.starts, lag) for each in series for lag in _LAGS]
    past, now = (
        np.array([np.ones(len(reports.given)), *lagged]),
        np.vstack([regressors, reports.reports]),
    )
    known = np.isfinite(past.sum(axis=0) + now[-1])
    past, now = past[:, known].T, now[:, known].T
    return np.transpose(now - past @ np.linalg.lstsq(past, now, rcond=1e-9)[0])
