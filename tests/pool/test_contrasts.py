import numpy as np
import pandas as pd
import pytest
from support.tracking import cell, targets

import fdtlearn
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.pool.contrasts import Contrast, Difference
from fdtlearn.stats.measured import Measured


@pytest.mark.parametrize("seed", range(5))
def test_the_interval_of_a_difference_in_nu_is_that_of_plain_sampling(seed):
    rng = np.random.default_rng(seed)
    means, errors, r = rng.uniform(0.35, 1, 2), rng.uniform(0.01, 0.06, 2), rng.uniform(0, 0.9)
    a, b = rng.multivariate_normal(means, np.outer(errors, errors) * [[1, r], [r, 1]], 200_000).T
    change = Measured(means[1] - means[0], (b - a).std())
    found = Contrast("a", "b", "inverse_nu", Difference(*map(Measured, means, errors), change))
    expected = np.quantile(1 / b - 1 / a, [0.025, 0.975])
    assert found.in_own_units[1:] == pytest.approx(expected, abs=0.02 * np.ptp(expected))


def test_conditions_that_nobody_met_together_are_not_called_paired():
    table = tidy_table(StepTask("estimate", 60).cohort("all", 2, 12, 0))
    is_odd = table["subject"].str[-1].astype(int) % 2 == 1
    table = table[table["condition"] != np.where(is_odd, "block1", "block4")]
    rows = fdtlearn.analyse(table, response_type="estimate").condition_contrasts
    rows = rows.query("quantity == 'gain'").set_index(["condition_a", "condition_b"])
    assert list(rows.loc[("block1", "block4"), ["paired", "n_paired"]]) == [False, 0]
    assert list(rows.loc[("block2", "block3"), ["paired", "n_paired"]]) == [True, 12]


def test_a_groups_interval_does_not_depend_on_its_subjects_names():
    shown = targets(timescales=(1, 4), duration=6, repeats=1)
    table = tidy_table(cell(Langevin(3, response_time=0.1), shown, 0.7, f"c{n}") for n in range(8))
    renamed = table.assign(subject="x" + (9 - table["subject"].str[1:].astype(int)).astype(str))
    both = pd.concat(fdtlearn.analyse(each).groups for each in (table, renamed))
    assert set(both["pooling"]) == {"mean-response"}
    assert both["inverse_nu_se"].iloc[0] == pytest.approx(both["inverse_nu_se"].iloc[1], rel=1e-3)
