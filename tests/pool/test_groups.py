from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.tracking import cell, changed, estimate, targets

import fdtlearn
from fdtlearn.estimating import judge_group, pool_groups
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.experiments.simulate.trackers import Langevin, ignore_targets
from fdtlearn.fit.evidence import Labels
from fdtlearn.settings import Settings
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict.statement import explanation

SHOWN = targets(duration=40, repeats=1)


def cells(trackers, shown=SHOWN, noise=0.05, **options):
    return [
        cell(tracker, shown, noise, f"c{number}", **options)
        for number, tracker in enumerate(trackers)
    ]


def analysed(subjects):
    return fdtlearn.analyse(tidy_table(subjects))


def only_group(subjects):
    (row,) = analysed(subjects).groups.itertuples()
    return row


@pytest.mark.parametrize("noise", [0.05, 0.5])
def test_cells_with_nu_1_and_3_are_mixed_and_never_2(noise):
    group = only_group(cells([Langevin(1)] * 3 + [Langevin(3)] * 9, noise=noise))
    assert (group.verdict, group.reason) == ("mixed", "heterogeneous")
    assert "fixed-rate:3" in group.counts


def test_weak_cells_name_a_class_together():
    results = analysed(cells([Langevin(2)] * 14, noise=0.6))
    assert (results.summary["verdict"] == "undetermined").mean() > 0.7
    (group,) = results.groups.itertuples()
    assert (group.verdict, group.pooling) == ("parametric-or-nested", "population")
    assert group.nu_low < 2 < group.nu_high


def test_many_copies_of_a_weak_cell_cannot_average_away_its_bias():
    one = estimate(cell(Langevin(2))).evidence
    weak = replace(one.fitted, inverse_nu=Measured(0.5, 0.3))
    profile = replace(one.profile, log_precisions=[np.log(1 / 1.2**2)] * 3)
    many = [replace(one, fitted=weak, profile=profile, labels=Labels(str(n))) for n in range(300)]
    found = judge_group(*pool_groups(many, Settings()))
    assert found.reason == "imprecise"
    assert "as long in each subject" in explanation(found)


def test_subjects_that_cannot_be_analysed_do_not_stop_the_rest():
    subjects = cells([Langevin(3)] * 4 + [ignore_targets, Langevin(3)])
    subjects[-1] = changed(subjects[-1], response=lambda r: r * np.nan)
    results = analysed(subjects)
    assert list(results.summary["reason"]) == ["clear"] * 4 + ["not-tracking", "no-usable-data"]
    (group,) = results.groups.itertuples()
    assert (group.verdict, group.n_subjects, group.n_pooled) == ("qft", 6, 4)
    assert "subjects-left-out" in group.cautions


def test_a_few_lucky_subjects_do_not_speak_for_a_group_that_fails_a_check():
    group = only_group(cells([Langevin(1)] * 2 + [Langevin(1, response_time=0.001)] * 4))
    assert (group.verdict, group.reason) == ("undetermined", "too-fast")


@pytest.mark.parametrize("paired", [True, False])
def test_a_drug_that_halves_the_rate_changes_the_rate_and_not_nu(paired):
    times = 0.2 * np.exp(np.linspace(-0.15, 0.15, 6))
    control = cells([Langevin(2, "context", time) for time in times], group="control")
    table = tidy_table(cells([Langevin(2, "context", 2 * time) for time in times], group="drug"))
    table["subject"] += "" if paired else " other"
    results = fdtlearn.analyse(pd.concat([tidy_table(control), table]))
    contrasts = results.contrasts.set_index("quantity")
    assert set(contrasts["paired"]) == {paired}
    rate, nu = contrasts.loc["learning_rate"], contrasts.loc["nu"]
    assert rate["ratio"] == pytest.approx(0.5, rel=0.03)
    assert rate["low"] < rate["difference"] < rate["high"] < 0
    assert -0.15 < nu["low"] < 0 < nu["high"] < 0.15


def test_a_change_of_nu_and_of_delay_shows_in_the_contrasts():
    before = cells([Langevin(1)] * 4, group="a", delay=0.04)
    after = cells([Langevin(3)] * 4, group="b", delay=0.1)
    contrasts = analysed(before + after).contrasts.set_index("quantity")
    assert contrasts.loc["nu", "difference"] == pytest.approx(2, abs=0.1)
    assert contrasts.loc["delay", "difference"] == pytest.approx(0.06, abs=0.005)
    assert (contrasts.loc[["nu", "delay"], "low"] > 0).all()


def test_short_records_are_pooled_by_their_mean_with_signs_aligned():
    shown = targets(timescales=(1, 4), duration=6, repeats=1)
    subjects = cells([Langevin(3, response_time=0.1)] * 40, shown, noise=0.7)
    flipped = [changed(each, response=np.negative) for each in subjects[::2]] + subjects[1::2]
    group = only_group(flipped)
    assert (group.pooling, group.verdict) == ("mean-response", "qft")
    assert group.nu_low < 3 < group.nu_high
    assert group.nu == pytest.approx(only_group(subjects).nu, rel=1e-3)


def test_precise_subjects_pool_to_the_plain_weighted_mean():
    results = analysed(cells([Langevin(2)] * 6, noise=0.1))
    values, errors = results.summary[["inverse_nu", "inverse_nu_se"]].to_numpy().T
    plain = np.sum(errors**-2) ** -0.5
    (group,) = results.groups.itertuples()
    assert group.inverse_nu == pytest.approx(np.average(values, weights=errors**-2), abs=plain / 2)
    assert 0.9 * plain < group.inverse_nu_se < 2 * plain


def test_the_interval_holds_the_variation_between_subjects():
    nus = [2.6, 2.8, 3.0, 3.3, 3.6, 4.0]
    group = only_group(cells(map(Langevin, nus), noise=0.02))
    inverses = 1 / np.array(nus)
    assert group.inverse_nu == pytest.approx(inverses.mean(), abs=0.015)
    assert group.inverse_nu_se == pytest.approx(inverses.std(ddof=1) / 6**0.5, rel=0.35)
