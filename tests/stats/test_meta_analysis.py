import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

from fdtlearn.fit.evidence import Labels
from fdtlearn.pool.meta_analysis import combine, combine_by_animal
from fdtlearn.stats.measured import Measured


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
