"""What the user says of the read-out, and the view of the data that has no model in it."""

import runpy

import numpy as np
import pytest
from support.runs import CHECKOUT, cells
from support.tracking import STEP, cell, estimate, targets

import fdtlearn
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.ingest.assemble.tidy import subjects_from_table
from fdtlearn.ingest.study.schema import StudyFile


def late_feedback(rate, delay):
    def track(shown, rng):
        stimuli = np.array([target.values for target in shown])
        out, late = np.repeat(stimuli[:, :1], stimuli.shape[1], axis=1), round(delay / STEP)
        for i in range(late + 1, stimuli.shape[1]):
            error = stimuli[:, i - 1 - late] - out[:, i - 1 - late]
            out[:, i] = out[:, i - 1] + rate * STEP * error
        return list(out)

    return track


def test_a_delay_inside_the_loop_is_fitted_and_does_not_lead():
    found = estimate(cell(late_feedback(3.5, 0.2)))
    assert (found.verdict, "feedback" in found.readout) == ("fixed-rate", True)
    assert found.nu == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("seed", range(2))
def test_a_rate_that_follows_recent_errors_is_not_taken_for_a_late_loop(seed, monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT / "benchmarks")
    kind = runpy.run_path(CHECKOUT / "benchmarks/_literature.py")["KINDS"]["variable_step"]
    table = kind.build(np.random.default_rng(seed))
    (subject,) = subjects_from_table(table, "s", StudyFile(response_type="estimate"))
    assert estimate(subject).judgement.nu == pytest.approx(kind.nu, abs=0.2)
    verdict = fdtlearn.analyse(table).summary["verdict"].item()
    assert verdict in ("undetermined", "parametric-or-nested")


def test_the_spectra_of_a_linear_filter_are_its_transfer_function():
    table = tidy_table([cell(Langevin(1, response_time=0.2), targets(duration=120), noise=0.001)])
    spectra = fdtlearn.analyse(table).spectra.query("frequency < 2")
    keep, turn = np.exp(-STEP / 0.2), np.exp(2j * np.pi * spectra["frequency"] * STEP)
    transfer = (1 - keep) / (turn - keep)
    assert np.median(np.abs(spectra["gain"] / np.abs(transfer) - 1)) < 0.03
    assert np.median(np.abs(spectra["phase"] - np.angle(transfer, deg=True))) < 3
    assert spectra["coherence"].median() > 0.95


def test_the_raw_error_is_the_plain_distance():
    table = cells({"a": 2})
    plain = ((table["response"] - table["stimulus"]) ** 2).groupby(table["condition"]).mean() ** 0.5
    found = fdtlearn.analyse(table, response_type="estimate").conditions.set_index("condition")
    assert dict(found["raw_error"]) == pytest.approx(dict(plain))


def test_readout_names_the_terms():
    table = cells({"a": 2})
    assert fdtlearn.analyse(table, readout=["curve"]).summary["readout"].item() == "curve"
    bent = table.assign(response=np.tanh(table["response"]))
    assert "curve" in fdtlearn.analyse(bent).summary["readout"].item()
    assert fdtlearn.analyse(bent, readout="none").summary["readout"].item() == ""
    with pytest.raises(fdtlearn.InputError, match="`kernel`"):
        fdtlearn.analyse(table, readout=["kernal"])


def test_groups_with_different_terms_are_cautioned():
    table = cells({"a": 1, "b": 1})
    is_bent = table["subject"] == "b"
    said = table["response"].where(~is_bent, np.tanh(table["response"]))
    groups = fdtlearn.analyse(table.assign(group=table["subject"], response=said)).groups
    assert groups["cautions"].str.contains("different-readouts").all()
