import numpy as np
import pytest
from scipy import stats

from fdtlearn.pipeline.store.estimates import load_plain, save_plain
from fdtlearn.stats.measured import Measured

FIRST, SECOND = np.array([[1.0, 2.5, 4.0, 3.1, 0.2], [1.4, 2.6, 4.5, 3.3, 0.7]])


def mean_of(values, units="abcde"):
    return Measured.jackknife(values.mean(), (values.sum() - values) / 4, list(units))


def test_a_change_is_paired_only_over_shared_units():
    start = mean_of(FIRST)
    for change, test in (
        (start.change_to(mean_of(SECOND)), stats.ttest_rel(SECOND, FIRST)),
        (
            start.change_to(mean_of(SECOND, "vwxyz")),
            stats.ttest_ind(SECOND, FIRST, equal_var=False),
        ),
    ):
        assert (change.low, change.high) == pytest.approx(tuple(test.confidence_interval()))


def test_named_allowances_account_for_the_whole_error():
    wide = Measured(1.0, 0.3).widened_by("bias", 0.4).covering("other fit", Measured(3.0, 0.1))
    assert wide.high == pytest.approx(Measured(3.0, 0.1).high)
    scaled = wide.times(-2)
    assert list(scaled.allowances) == ["bias", "other fit"]
    assert np.linalg.norm([0.6, *scaled.allowances.values()]) == pytest.approx(scaled.error)


def test_influences_and_allowances_are_stored(tmp_path):
    measured = mean_of(FIRST).widened_by("bias", 0.1)
    save_plain([measured], tmp_path / "stored.json")
    assert set(load_plain(Measured, tmp_path / "stored.json")) == {measured}
