import numpy as np
import pytest
from support.tracking import cell, with_exponent

from fdtlearn.experiments.references.comparison import compare_references, nearest_reference
from fdtlearn.experiments.references.running import run_reference
from fdtlearn.experiments.simulate.stimuli import Course, draw_targets
from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.fit.evidence import Evidence, Fitted, Labels
from fdtlearn.settings import Settings
from fdtlearn.stats.measured import Measured
from fdtlearn.verdict.check import Judgement, Outcome


@pytest.mark.parametrize(
    ("learner", "nu", "tolerance"),
    [("delta-rule", 1, 0.01), ("kalman", 2, 0.05), ("nested", 2, 0.2)],
)
def test_a_reference_reads_its_nu_though_conditions_differ_in_step(learner, nu, tolerance):
    steps = {(0.25, 8): 0.08, (0.5, 8): 0.04, (0.5, 2): 0.02, (1, 2): 0.01}
    shown = [draw_targets([Course("ou", *drive)], 3000 * dt, dt)[0] for drive, dt in steps.items()]
    subject = cell(Langevin(1), shown)
    task = {"conditions": [each.name for each in subject.conditions], "relative_error": 0.25}
    row = run_reference(learner, task, [subject], Settings())["row"]
    assert row["nu"] == pytest.approx(nu, abs=tolerance)
    assert row["delta_ratio"] == pytest.approx(0.25, rel=0.1)


def reading(nu, error):
    low = 1 / (1 / nu + 1.96 * error)
    return {"inverse_nu": 1 / nu, "inverse_nu_se": error, "nu_low": low, "reason": "clear"}


def compared(subjects, error, verdict="qft"):
    read = {"nested": 2.05, "qft": 3.1, "kalman": 1.6, "delta-rule": 1}
    runs = {name: {"row": reading(nu, error), "conditions": []} for name, nu in read.items()}
    failures = [Outcome("failed", "", code="heterogeneous")] if verdict == "mixed" else []
    a, b = (
        Judgement(
            Evidence(Labels(group=name), fitted=Fitted(Measured(1 / subjects, 0.005))), failures
        )
        for name in "ab"
    )
    return compare_references({"P1": runs}, {"P1": [a], "P7": [b]}, [a])["references"]


def test_the_nearest_reference_is_named_where_the_protocol_separates_them():
    table = compared(3, error=0.01)
    assert list(table.loc[table["nearest"], "learner"]) == ["qft"]
    assert list(table["separates"]) == [True] * 4 + [False] * 4
    assert set(table.loc[table["protocol"] == "P7", "reason"]) == {"not-simulated"}


def test_nested_and_qft_tie_where_it_does_not():
    table = compared(3, error=0.08)
    assert set(table.loc[table["nearest"], "learner"]) == {"nested", "qft"}
    assert not table["separates"].any()


@pytest.mark.parametrize(("error", "separates"), [(0.04, True), (0.045, False)])
def test_references_are_told_apart_only_if_their_intervals_do_not_overlap(error, separates):
    assert (1 / 2.05 - 1.96 * error > 1 / 3.1 + 1.96 * error) is separates
    assert compared(3, error)["separates"].any() == separates


@pytest.mark.parametrize(("nu", "nearest"), [(1, "delta-rule"), (2, "nested"), (3, "qft")])
def test_each_subject_has_its_own_nearest_reference(nu, nearest):
    read = {"nested": 2.05, "qft": 3.1, "delta-rule": 1}
    runs = {name: {"row": reading(each, 0.01)} for name, each in read.items()}
    assert nearest_reference(with_exponent(Measured(1 / nu, 0.005)), runs) == nearest


def test_a_mixed_group_is_near_none():
    table = compared(2, error=0.01, verdict="mixed")
    assert not table["nearest"].any()
    assert np.isnan(table["distance"]).all()
