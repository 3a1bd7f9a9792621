from dataclasses import replace

import numpy as np
import pytest
from support.tracking import cell, changed, targets

from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.trackers import Langevin
from fdtlearn.fit.design.settling import settle
from fdtlearn.fit.drive.measuring import count_levels


def undeclared(name, size, steps):
    cohort = StepTask(name, steps).cohort("all", 1, size, 0)
    return [replace(each, response_kind=None, in_steps=False, task=None) for each in cohort]


def tasks(subjects):
    return {each.task for each in settle(subjects)}


@pytest.mark.parametrize(
    ("name", "task"), [("estimate", "reports"), ("choices", "choices"), ("bandit", "choices")]
)
def test_answers_that_follow_the_last_outcome_are_steps(name, task):
    assert tasks(undeclared(name, 4, 200)) == {task}


@pytest.mark.parametrize(("steps", "task"), [(40, "unclear"), (5000, "trace")])
def test_choices_that_follow_only_the_chance_are_a_trace_once_that_is_sure(steps, task):
    (subject,), rng = undeclared("choices", 1, steps), np.random.default_rng(0)
    conditions = tuple(
        replace(
            c,
            trials=tuple(
                replace(t, response=1.0 * (rng.random(steps) < t.stimulus)) for t in c.trials
            ),
        )
        for c in subject.conditions
    )
    assert tasks([replace(subject, conditions=conditions)]) == {task}


def test_a_stimulus_that_reads_unlike_the_others_takes_their_kind():
    usual = [cell(Langevin(1), targets(duration=20, seed=n), name=f"c{n}") for n in range(3)]
    odd = changed(
        usual[0],
        stimulus=lambda s: (
            np.repeat(s[::100], 100) * (-1) ** (np.arange(len(s)) // 100)
            + 2 * s.std() * (np.arange(len(s)) // 100 % 2)
        ),
    )
    *_, settled = settle([*usual, odd])
    assert {condition.kind for condition in settled.conditions} == {"diffusing"}


def test_three_hazards_within_a_factor_of_two_are_three_levels():
    assert count_levels(np.log([0.05, 0.067, 0.1]) / 2, np.full(3, 0.01)) == 3
    assert count_levels(np.log([0.05, 0.055, 0.06]) / 2, np.zeros(3)) == 1
