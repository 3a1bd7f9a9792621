"""The stages that adapt, against one filter after another."""

import numpy as np
import pytest
from scipy.signal import lfilter

from fdtlearn.models.terms.adaptation import FRACTIONAL, TIMES
from fdtlearn.models.trace.parameters import DEPTHS, HISTORY, ROW_COUNT, VALUE
from fdtlearn.models.trace.term import ModelledTrace


@pytest.mark.parametrize("seed", range(8))
def test_the_cascade_is_its_stages_in_turn(seed):
    rng = np.random.default_rng(seed)
    step, past, shown = 10 ** rng.uniform(-1, 1), rng.random(), rng.normal(size=900).cumsum()
    depths, starts = rng.uniform(-0.5, 2, len(TIMES)), np.array([0, 400, 900])
    own, rows = np.zeros(ROW_COUNT), np.zeros((ROW_COUNT, len(shown)))
    own[DEPTHS:], own[HISTORY], rows[VALUE] = depths, past, shown
    live, free = np.arange(ROW_COUNT) == VALUE, np.arange(ROW_COUNT) >= DEPTHS
    FRACTIONAL.effect(ModelledTrace(rows, live, free, shown, starts, step, 1.0, None), own)
    for run, found in zip(np.split(shown, [400]), np.split(rows[VALUE], [400]), strict=True):
        level = run[0] + past * (run.mean() - run[0])
        left = run - level
        for depth, lag in zip(depths, TIMES / step, strict=True):
            left = left + np.expm1(-depth) * lfilter([1], [1 + lag, -lag], left)
        assert found == pytest.approx(left + np.exp(-depths.sum()) * level, abs=1e-8)
