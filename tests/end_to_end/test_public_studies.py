"""Real people, animals and cells, against what their raw data show."""

import shutil

import numpy as np
import pytest
from support.public_studies import analyse_folder, write_public_study
from support.runs import execute
from support.tracking import changed

from fdtlearn.ingest.assemble.opening import open_study
from fdtlearn.ingest.assemble.subjects import read_subjects
from fdtlearn.pipeline.analysis import analyse_subjects


@pytest.fixture
def analysed(shared, tmp_path):
    return lambda name: analyse_folder(write_public_study(name, shared, tmp_path))


def test_people_placing_a_bucket_have_a_fixed_rate(analysed):
    results = analysed("bucket")
    assert list(results.groups["verdict"]) == ["fixed-rate"] * 2
    assert results.groups["nu"].between(0.95, 1.15).all()
    assert not results.groups["best_learner"].str.contains("kalman|^$").any()
    reasons = results.summary["reason"]
    assert "too-fast" not in set(reasons) and (reasons == "not-tracking").mean() < 0.05


def test_people_guessing_beads_are_one_group_below_two(analysed):
    (group,) = analysed("beads").groups.to_dict("records")
    assert group["nu_high"] < 1.75
    assert group["best_learner"].startswith("forgetting") and "qft" in group["excludes"]


@pytest.mark.slow
def test_mice_forget_at_a_fixed_rate(analysed):
    (group,) = analysed("mice").groups.itertuples()
    assert group.nu_high < 1.75 and group.best_learner == "forgetting"


@pytest.mark.slow
def test_init_takes_the_helicopter_files_to_a_gain_that_rises_with_the_error(shared, tmp_path):
    folder = shutil.copytree(shared / "recordings/helicopter", tmp_path / "people")
    folder.chmod(0o755)
    execute("fdtlearn", "init", folder)
    results = analyse_folder(folder)
    groups = results.groups.set_index("group")
    assert set(groups["reason"]) == {"too-few-conditions"} and groups["nu"].isna().all()
    assert groups.loc["3", "m_low"] > 1.1 and groups.loc["3", "best_learner"] == "change-point"
    assert "The gain rises with the error" in groups.loc["3", "explanation"]
    assert (results.contrasts["quantity"] == "gain").sum() == 6
    assert (groups["explained"] >= 0.9).all()
    staying = results.parameters.query(
        "subject == '' and learner == 'change-point' and parameter == 'staying'"
    ).set_index("group")["value"]
    assert staying[["1", "4"]].min() > staying[["2", "3"]].max()
    # Where outcomes scatter more, every age group trusts them less.
    assert (results.condition_contrasts.query("quantity == 'gain'")["high"] < 0).sum() == 4


def test_a_hand_behind_a_random_target_lags(analysed):
    results = analysed("cursor")
    assert results.summary["reason"].item() not in ("leads", "not-tracking", "adapts")
    slowest = results.spectra.sort_values("frequency").groupby("condition").first()
    assert slowest["gain"].between(0.8, 1.1).all()


@pytest.mark.parametrize("name", ["fish", "fish-commanded"])
def test_the_fish_tracks_but_has_one_level_of_drive(analysed, name):
    results = analysed(name)
    assert not results.checks.query("check == 'not-tracking'")["failed"].item()
    assert results.summary["verdict"].item() == "undetermined"
    assert results.summary["nu"].isna().all()


def test_ellipses_show_the_raw_error_or_say_that_the_fit_failed(analysed):
    results = analysed("ellipses")
    raw = results.conditions.query("subject == 'am2-x'").set_index("condition")["raw_error"]
    assert (raw.min(), raw["speed17"]) == pytest.approx((19, 98), rel=0.1)
    failed = results.checks.query("check == 'poor-fit' and failed")["subject"]
    assert "am2-x" in set(failed)
    for subject, rows in results.conditions.groupby("subject"):
        if subject in set(failed):
            assert rows["delta_rms"].isna().all()
        else:
            assert (rows["delta_rms_low"] < 1.5 * rows["raw_error"]).all()
            assert np.corrcoef(np.log(rows[["delta_rms", "raw_error"]]).T)[0, 1] > 0.8


@pytest.mark.slow
def test_pursuit_gets_no_class_without_a_caution(analysed):
    ramps, sines = analysed("pursuit").summary.to_dict("records")
    assert (ramps["group"], sines["group"]) == ("ramps", "sines")
    assert "uneven-rest" in ramps["cautions"]
    # The eye holds its target, so it does not adapt.
    assert ramps["best_learner"] in ("delta-rule", "delta-rule;retuned")
    for row in (ramps, sines):
        may_predict = row["verdict"] == "fixed-rate" and "periodic" in row["cautions"]
        assert row["verdict"] == "undetermined" or may_predict


@pytest.mark.parametrize("rounding", [0, 1e-7, 1e-4])
def test_the_purkinje_cells_get_no_class_whichever_fit_is_found(rounding, shared, tmp_path):
    """The plain model does not suit these cells, so the last digits decide which fit is found."""
    study = open_study(write_public_study("purkinje", shared, tmp_path))
    (cells,), rng = read_subjects(study), np.random.default_rng(0)
    cells = changed(cells, response=lambda rate: rate * rng.normal(1, rounding, len(rate)))
    results = analyse_subjects([cells], study.name, study.settings)
    (row,) = results.summary.to_dict("records")
    assert (row["verdict"], row["reason"]) == ("undetermined", "adapts")
    assert "fractional" in row["best_learner"].split(";")  # It leads in phase, and is causal.


@pytest.mark.parametrize("name", ["four-arms", "magnitudes", "sliders"])
@pytest.mark.slow
def test_init_alone_takes_a_tasks_log_to_a_best_learner(name, shared, tmp_path):
    folder = shutil.copytree(shared / "recordings" / name, tmp_path / name)
    execute("fdtlearn", "init", folder)
    results = analyse_folder(folder)
    groups = results.groups
    assert groups["best_learner"].all() and groups["nu"].isna().all()
    assert set(results.checks.query("role == 'caution'")["check"]) <= {
        "subjects-left-out",
        "no-learner-fits",
        "left-alone",
    }
    if name == "sliders":
        assert 0.05 < groups["gain"].item() < 0.17
    if name == "magnitudes":
        assert (
            groups["finding"]
            .item()
            .startswith("The gain is higher in condition volatile than in condition stable")
        )
        assert (
            results.parameters.query("subject == '' and parameter == 'points'")["low"] > 0
        ).all()


def test_olfactory_neurons_track_their_puffs_and_most_adapt(analysed):
    cells = analysed("moth").summary
    assert "not-tracking" not in set(cells["reason"])
    assert cells["best_learner"].str.fullmatch("((adapting|rescaling|fractional);?)+").sum() >= 4


def test_off_bipolar_cells_adapt_more_than_on_cells(analysed):
    strength = analysed("bipolar").adaptation.set_index("subject")["strength"]
    is_off = strength.index.str.match("BC[1-4]")
    assert (is_off.sum(), len(strength)) == (5, 14)
    assert strength[is_off].min() > strength[~is_off].quantile(0.9)


def test_flies_that_learn_weakly_are_pooled(analysed):
    (group,) = analysed("y-maze").groups.itertuples()
    assert group.n_pooled >= 18 and group.best_learner and group.gain < 0.2


def test_patients_on_a_circle_leave_the_bucket_alone_less_and_correct_more(analysed):
    results = analysed("vortex")
    (corrected,) = results.contrasts.query("quantity == 'corrected'").itertuples()
    sign = 1 if corrected.group_b.lower() == "ocd" else -1
    assert min(sign * corrected.low, sign * corrected.high) > 0
    effects = results.effects.query("term == 'group' and p < 0.05")
    assert "staying" in set(effects["parameter"])


def test_reaches_rebound_in_the_clamp_as_two_states_do(analysed):
    results = analysed("reaches")
    assert results.groups["best_learner"].item() == "two-state"
    clamp = results.learning_curves.query("time > 144")
    for column in ("response", "fitted"):
        assert clamp[column].head(2).mean() < 0 < 3 < clamp[column].tail(10).mean()
