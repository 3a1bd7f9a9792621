"""Random recordings with no learner in them must be declined, without an accident."""

import numpy as np
import pytest
from support.tracking import judged

from fdtlearn.traces import Condition, Subject, Trial
from fdtlearn.verdict.statement import explanation

TRACES = [
    lambda rng, n: rng.normal(size=n),
    lambda rng, n: np.cumsum(rng.normal(size=n)),
    lambda rng, n: rng.standard_cauchy(n),
    lambda rng, n: 1.0 * (rng.random(n) < 0.05),
    lambda rng, n: 1.0 * (np.arange(n) > rng.integers(n)),
    lambda rng, n: 1.0 * (np.arange(n) == rng.integers(n)),
    lambda rng, n: np.arange(n) % 2.0,
    lambda rng, n: np.linspace(0, 1, n),
    lambda rng, n: np.sin(np.arange(n) * rng.uniform(0.01, 3)),
    lambda rng, n: np.full(n, 3.0),
]


def odd_subject(rng):
    stimulus, response = rng.choice(TRACES, 2, replace=False)
    size, gain, step = 10 ** rng.uniform(-9, 9, 3)
    conditions = []
    for name in range(rng.integers(1, 6)):
        trials, scale = [], size * 10 ** rng.uniform(0, 1.5)
        for length in rng.choice([1, 3, 9, 17, 40, 450], rng.integers(1, 4)):
            gaps = np.where(rng.random(length) < rng.choice([0, 0.1, 0.9]), np.nan, 0)
            trials.append(Trial(scale * stimulus(rng, length), gain * response(rng, length) + gaps))
        conditions.append(Condition(str(name), step * rng.choice([1, 1, 7]), tuple(trials)))
    return Subject("odd", tuple(conditions))


@pytest.mark.parametrize("seed", range(4))
def test_odd_recordings_get_a_reason_and_no_class(seed):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        for found in judged(odd_subject(rng)):
            assert found.verdict == "undetermined"
            assert found.reason != "fit-failed"
            assert " nan" not in explanation(found)
