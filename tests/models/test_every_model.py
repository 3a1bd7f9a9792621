import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import lfilter
from support.models import check_derivatives, check_recovery

from fdtlearn.models.trace.registry import NOISE_MODELS, TERMS

every_term = pytest.mark.parametrize("name", [term.name for term in TERMS])


@every_term
def test_derivatives_match_finite_differences(name):
    check_derivatives(name)


@every_term
def test_parameters_are_recovered_without_noise(name):
    check_recovery(name)


@pytest.mark.parametrize("model", NOISE_MODELS)
def test_a_noise_model_gains_on_slow_noise_and_not_on_white(model):
    white = np.random.default_rng(0).normal(size=20_000)
    assert model(white, 10.0).gain < 0.002
    assert model(lfilter([1], [1, -0.99], white), 10.0).gain > 0.3


def test_no_row_depends_on_which_module_is_imported_first():
    """Compiled code that one process stored would write another's derivatives to the wrong row."""
    shown = "from fdtlearn.models.terms.adaptation import ADAPTATION; print(ADAPTATION)"
    programs = [
        f"import fdtlearn.{each}; {shown}"
        for each in ("models.trace.registry", "fit.trace.records")
    ]
    assert len({subprocess.check_output([sys.executable, "-c", each]) for each in programs}) == 1
