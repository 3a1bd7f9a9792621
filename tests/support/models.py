"""The tests that every registered model must pass."""

from dataclasses import replace

import numpy as np
import pytest
from support.tracking import cell, targets

from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.fit.drive.measuring import measure_drives
from fdtlearn.fit.trace.least_squares import minimise
from fdtlearn.fit.trace.records import prepare
from fdtlearn.fit.trace.selection import refit, standing_of
from fdtlearn.fit.trace.start import fit_plain
from fdtlearn.models.trace.parameters import VALUE
from fdtlearn.models.trace.registry import term_named


def fit_with(name):
    """A fit that has the term, at its example's values, and any terms that it builds on."""
    subject = cell(Langevin(2, "error"), targets(duration=30, repeats=1), noise=0.01, delay=0.05)
    fit = fit_plain(prepare(subject.conditions, measure_drives(subject.conditions)), None)
    for term in map(term_named, (*term_named(name).builds_on, name)):
        model = term.propose(standing_of(fit), term.name)[0]
        values = [term.example.get(each.row, each.start) for each in model.parameters]
        if not term.example:
            values[len(fit.values) :] = np.add(values[len(fit.values) :], 0.1)
        fit = replace(fit, model=model, values=np.clip(values, *model.bounds))
    return fit


def check_derivatives(name):
    fit = fit_with(name)
    exact = fit.model.design[0].T @ np.where(fit.model.free[0][:, None], fit.rows(0), 0)
    for derivative, nudge in zip(exact, 1e-6 * np.eye(len(fit.values)), strict=True):
        above, below = (replace(fit, values=fit.values + s * nudge).rows(0) for s in (1, -1))
        expected = (above[VALUE] - below[VALUE]) / 2e-6
        # Long records read their steps from a table, which is this exact.
        assert np.std(derivative - expected) <= 0.02 * np.std(expected) + 1e-7


def check_recovery(name):
    truth = fit_with(name)
    records = [
        replace(record, response=truth.rows(index)[VALUE].copy())
        for index, record in enumerate(truth.recording.records)
    ]
    exact = replace(truth, recording=replace(truth.recording, records=records))
    away = truth.values * np.random.default_rng(0).uniform(0.93, 1.07, len(truth.values))
    found = minimise(refit(exact, truth.model.starting_at(away)), 300, 1e-9)
    assert found.values == pytest.approx(truth.values, rel=0.01, abs=0.01)
