import numpy as np
import pytest

from fdtlearn.fit.steps.report_filter import likelihood_table


@pytest.mark.parametrize("seed", range(5))
def test_the_table_in_lanes_is_the_general_filters(seed):
    rng = np.random.default_rng(seed)
    outcomes, reports = np.cumsum(rng.normal(size=300)) + rng.normal(size=(2, 300))
    outcomes[rng.random(300) < 0.1] = reports[rng.random(300) < 0.2] = reports[100:103] = np.nan
    data = outcomes, reports, rng.random(300) < 0.1, np.array([0, 100, 300]), 0.9, 0.2
    log_kappas = np.linspace(-5, 4, 7)
    general = likelihood_table(data, log_kappas, 1 + 1e-12)
    assert likelihood_table(data, log_kappas, 1.0) == pytest.approx(general, rel=1e-9)
