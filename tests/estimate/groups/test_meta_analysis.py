import numpy as np
import pytest
from scipy import stats

from fdtlearn.estimate.groups.meta_analysis import combine, combine_by_animal
from fdtlearn.estimate.measured import Measured
from fdtlearn.estimate.subjects.estimate import Labels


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
