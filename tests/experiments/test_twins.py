import numpy as np
import pytest

from fdtlearn.estimating import measure_subject
from fdtlearn.experiments.references.recovery import recover, recovery_task
from fdtlearn.experiments.references.twins import read_twins, twin_task
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.fit.design.subjects import subject_designs
from fdtlearn.pipeline.learner_fits import fit_learners
from fdtlearn.pipeline.step_comparison import StepComparison
from fdtlearn.pipeline.wanted import Wanted
from fdtlearn.settings import Settings


@pytest.fixture(scope="module")
def study():
    people = {each.name: each for each in StepTask("estimate").cohort("all", 3, 25, seed=0)}
    estimates = [each for one in people.values() for each in measure_subject(one, Settings())]
    fits = fit_learners(
        subject_designs(estimates), lambda labels: [people[each.subject] for each in labels]
    )
    wanted = Wanted(["delta-rule", "kalman", "two-rates"])
    everyone = np.ones(len(people), bool)
    group = StepComparison("all", list(people.values()), fits, wanted, 0, everyone, everyone)
    return group, twin_task(group.fitted, [each.design for each in fits], "all")


@pytest.mark.parametrize(
    ("learner", "nu"), [("delta-rule", 1), ("kalman", 2), ("qft", 3), ("change-point", 0)]
)
def test_twins_of_any_people_read_as_their_own_learner(learner, nu, study):
    group, task = study
    twins, description = read_twins(learner, task, group.subjects, Settings())
    assert "25 twins" in description
    if nu:
        reading = twins.evidence.fitted.inverse_nu
        assert abs(reading.value - 1 / nu) < 3 * reading.error and reading.margin < 0.07
    else:
        assert twins.verdict == "undetermined"


def test_a_good_design_recovers_learners_that_no_subject_follows(study):
    group, task = study
    rows = recover(recovery_task(group.fitted, group.ranking, task), group.subjects[:24], 0)
    true, found = np.transpose([(e["true"], e["found"]) for e in rows["parameter_recovery"]])
    assert np.corrcoef(true, found)[0, 1] > 0.7
    assert min(row["share"] for row in rows["recovery"] if row["learner"] == row["found"]) > 0.7
