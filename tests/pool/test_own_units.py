import pytest

from fdtlearn.pool.contrasts import Contrast, Difference
from fdtlearn.stats.measured import Measured


@pytest.mark.parametrize("is_paired", [False, True])
def test_a_differences_interval_does_not_collapse_where_errors_were_pooled_apart(is_paired):
    found = Difference(Measured(0, 0.5), Measured(0.12, 0.4), Measured(0.12, 0.06), 5, is_paired)
    value, low, high = Contrast("a", "b", "log_rate", found).in_own_units
    assert low < 0.2 * value and high > 2 * value
