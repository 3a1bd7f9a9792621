import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.meta_analysis import combine_effects

from fdtlearn.fit.evidence import Labels
from fdtlearn.pool.meta_analysis import combine, combine_by_animal
from fdtlearn.stats.measured import Measured
from fdtlearn.stats.meta_regression import meta_regression


def test_precise_subjects_give_the_t_interval_of_their_values():
    values = np.array([0.4, 0.52, 0.47, 0.61, 0.55])
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    found = combine(values, np.full(5, 1e-4))
    assert (found.mean.low, found.mean.high) == pytest.approx(tuple(expected), abs=1e-4)
    assert found.spread == pytest.approx(values.std(ddof=1), rel=1e-3)


def test_subjects_that_agree_by_luck_keep_their_errors():
    assert combine(np.full(4, 0.5), np.full(4, 0.1)).mean.error == pytest.approx(0.05)


def test_the_interval_covers_with_few_unequal_subjects():
    rng, covered = np.random.default_rng(0), []
    for _ in range(600):
        errors = rng.uniform(0.02, 0.1, 4)
        mean = combine(rng.normal(0, np.hypot(errors, 0.08)), errors).mean
        covered.append(mean.low < 0 < mean.high)
    assert 0.92 < np.mean(covered) < 0.99


def test_cells_of_one_animal_count_once():
    animals = np.array([0.4, 0.5, 0.6])
    cells = {
        Labels(f"{name}{n}", animal=name): Measured(value, 1e-3)
        for name, value in zip("abc", animals, strict=True)
        for n in range(30)
    }
    expected = stats.ttest_1samp(animals, 0).confidence_interval()
    found = combine_by_animal(cells).mean
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-3)
    assert (
        combine_by_animal({Labels(each.subject): cells[each] for each in cells}).mean.margin
        < found.margin / 10
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(10))
def test_random_effects_agree_with_statsmodels(seed):
    rng = np.random.default_rng(seed)
    errors = rng.uniform(0.3, 2, 3 + seed)
    values = rng.normal(0, np.hypot(errors, seed % 3))
    found, other = combine(values, errors), combine_effects(values, errors**2, method_re="pm")
    moments = combine_effects(values, errors**2, method_re="dl")
    assert found.mean.value == pytest.approx(other.mean_effect_re, abs=1e-4)
    assert found.spread**2 == pytest.approx(other.tau2, abs=1e-3)
    margins = (
        1.959964 / np.sqrt(np.sum(1 / (errors**2 + max(moments.tau2, 0)))),
        stats.t.ppf(0.975, len(values) - 1) * other.sd_eff_w_re_hksj,
    )
    assert found.mean.margin == pytest.approx(max(margins), rel=1e-3)


@pytest.mark.parametrize("paired", [False, True])
def test_any_design_agrees_with_statsmodels(paired):
    rng, units = np.random.default_rng(0), np.repeat(np.arange(12), 2)
    design = np.column_stack([np.ones(24), units % 2, np.tile([0, 1], 12), rng.normal(size=24)])
    errors = rng.uniform(0.1, 0.5, 24)
    values = rng.normal(design.sum(axis=1) + rng.normal(size=12)[units], errors)
    fit = meta_regression(values, errors, design, units if paired else None)
    options = {"cov_type": "cluster", "cov_kwds": {"groups": units}} if paired else {}
    other = WLS(values, design, 1 / (errors**2 + fit.between)).fit(**options)
    found = [fit.measure(contrast) for contrast in np.eye(4)]
    assert other.ssr == pytest.approx(other.df_resid)
    assert [each.value for each in found] == pytest.approx(other.params)
    # statsmodels corrects a sandwich for few units by one factor, and we by each unit's leverage.
    assert [each.error for each in found] == pytest.approx(other.bse, rel=0.1 if paired else 1e-6)
    assert paired or found[0].freedom == 20


def test_a_redundant_column_changes_nothing():
    rng, groups = np.random.default_rng(0), np.eye(2)[np.arange(10) % 2]
    values, errors = rng.normal(size=10), rng.uniform(0.1, 0.5, 10)
    plain = meta_regression(values, errors, groups).measure(np.array([-1, 1]))
    design = np.column_stack([np.ones(10), groups])
    found = meta_regression(values, errors, design).measure(np.array([0, -1, 1]))
    assert (found.low, found.high) == pytest.approx((plain.low, plain.high))
