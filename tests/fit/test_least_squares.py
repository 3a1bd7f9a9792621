"""The short cuts of the fit against the long way."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import lsq_linear
from scipy.signal import lfilter
from support.models import fit_with
from support.tracking import cell, targets

from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.fit.drive.measuring import measure_drives
from fdtlearn.fit.trace.diagnostics import raw_lag
from fdtlearn.fit.trace.findings import fit_conditions
from fdtlearn.fit.trace.least_squares import _step_within
from fdtlearn.fit.trace.selection import refit
from fdtlearn.models.trace.parameters import GAIN, VALUE


def findings(subject):
    return fit_conditions(subject.conditions, measure_drives(subject.conditions), subject, None)


@pytest.mark.parametrize(
    ("term", "share"), [("gain-control", 0.0), ("curve", 0.0), ("kernel", 0.6)]
)
def test_products_are_those_of_the_rows(term, share):
    fit = fit_with(term)
    first = replace(fit.recording.records[0], whitening=(share, 0.9))
    records = [replace(first, root_weight=first.root_weight + 1), *fit.recording.records[1:]]
    fit, record = replace(fit, recording=replace(fit.recording, records=records)), records[0]
    rows = fit.rows(0)[fit.model.used]
    rows[VALUE] = record.response - rows[VALUE]
    rows *= record.root_weight
    rows -= share * lfilter([0, 0.1], [1, -0.9], rows)
    blocks = [fit.weights[0] * each @ each.T for each in np.hsplit(rows, record.edges[1:-1])]
    assert fit.products[: len(blocks)] == pytest.approx(np.array(blocks), rel=1e-7, abs=1e-6)


def test_a_step_in_linear_parameters_needs_no_pass():
    fit = fit_with("gain-control")
    moved = fit.extrapolated(0.05 * (fit.model.rows == GAIN))
    assert moved.block_losses == pytest.approx(replace(moved).block_losses, rel=1e-6)
    assert moved.loss != pytest.approx(fit.loss, rel=0.01)
    assert fit.reweighted().products == pytest.approx(replace(fit.reweighted()).products)


@pytest.mark.parametrize("seed", range(10))
def test_a_step_that_meets_a_bound_is_the_best_within_it(seed):
    rng = np.random.default_rng(seed)
    columns, wanted = rng.normal(size=(30, 5)) + rng.normal(size=(30, 1)), rng.normal(size=30)
    room = np.array([[-0.02, *[-np.inf] * 4], [0.02, *[np.inf] * 4]])
    step = _step_within(room, columns.T @ columns, columns.T @ wanted, 0.0)
    assert step == pytest.approx(lsq_linear(columns, wanted, tuple(room), "bvls").x, abs=1e-8)


def test_a_screened_rival_is_within_noise_of_its_converged_fit():
    found = findings(cell(Langevin(2), targets(repeats=1), noise=0.1, delay=0.06))
    assert {"gain-control", "latency", "curve", "kernel"} <= set(found.alternatives)
    for rival in found.alternatives.values():
        converged = refit(found.fit, rival.model.starting_at(rival.values))
        assert rival.loss == pytest.approx(converged.loss, abs=2)


@pytest.mark.parametrize("seed", range(6))
def test_the_raw_traces_of_a_noisy_causal_cell_show_no_lead(seed):
    tracker = Langevin(1, response_time=0.3)
    subject = cell(tracker, targets(repeats=1, seed=seed), noise=2.0, delay=0.1, name=str(seed))
    assert raw_lag(findings(subject)) > 0
