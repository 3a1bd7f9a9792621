import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from fdtlearn.stats.correction import Correction
from fdtlearn.stats.sandwich import Sandwich

DIFFERENCE = np.array([-1.0, 1.0])


@pytest.mark.parametrize("seed", range(3))
def test_pairs_give_the_paired_t_test(seed):
    values = np.random.default_rng(seed).normal(size=(7, 2)) + np.arange(7)[:, None]
    fit = Sandwich(np.tile(np.eye(2), (7, 1)), np.arange(14) // 2)
    found = fit.measure(DIFFERENCE, values.ravel())
    assert found.p == pytest.approx(stats.ttest_rel(*values.T).pvalue)


def test_two_groups_have_welchs_error_and_a_group_of_one_has_none():
    values, sides = np.random.default_rng(0).normal(size=13), np.arange(13) < 4
    found = Sandwich(np.eye(2)[sides * 1], np.arange(13)).measure(DIFFERENCE, values)
    assert found.value / found.error == pytest.approx(
        stats.ttest_ind(values[sides], values[~sides], equal_var=False).statistic
    )
    one_animal = Sandwich(np.eye(2)[sides * 1], np.arange(13) * ~sides)
    assert not one_animal.measure(DIFFERENCE, values).is_known


def test_the_correction_is_holms():
    p = np.random.default_rng(0).random(30) ** 4
    found = list(map(Correction([*p, np.nan]).adjusted, p))
    assert found == pytest.approx(multipletests(p, method="holm")[1])
