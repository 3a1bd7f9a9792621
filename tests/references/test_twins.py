import pytest

from fdtlearn.estimate.subjects.estimating import estimate_subject
from fdtlearn.references.twins import read_twins, twin_task
from fdtlearn.settings import Settings
from fdtlearn.simulate.step_tasks import StepTask


@pytest.mark.parametrize(("learner", "nu"), [("delta-rule", 1), ("kalman", 2), ("change-point", 0)])
def test_twins_of_any_people_read_as_their_own_learner(learner, nu):
    people, settings = StepTask("estimate").cohort("all", 3, 25, seed=0), Settings()
    task = twin_task([each for person in people for each in estimate_subject(person, settings)])
    twins, description = read_twins(learner, task, people, settings)
    assert "25 twins" in description
    if nu:
        assert 1 / twins.judgement.inverse_nu.value == pytest.approx(nu, rel=0.1)
    else:
        assert twins.verdict == "undetermined"
