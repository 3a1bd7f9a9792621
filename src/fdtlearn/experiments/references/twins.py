"""References for a task in steps: learners who answer as the subjects do, one for one."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from fdtlearn.estimating import judge_group, measure_subject, pool_groups
from fdtlearn.experiments.simulate.step_twins import learner_for, twin_of
from fdtlearn.fit.steps.learners import SubjectDesign, session_for
from fdtlearn.models.answers.model import model_for
from fdtlearn.models.answers.session import answers_of
from fdtlearn.models.learners import plainest
from fdtlearn.pool.step_learners import HierarchicalFit
from fdtlearn.settings import Settings
from fdtlearn.traces import Subject, generator_for
from fdtlearn.verdict.check import Judgement

# Each twin's learner, the parameters in which it differs from its subject, and its description
TWINS: dict[str, tuple[str, dict[str, float], str]] = {
    "delta-rule": ("retuned", {"beta": 0.0}, "One gain throughout, which is its subject's own"),
    "kalman": ("kalman", {}, "The best gain for each condition's drive and noise"),
    "qft": ("retuned", {"beta": 2 / 3}, "Its subject's typical gain, retuned as ν = 3 needs"),
    "change-point": ("change-point", {}, "Weighs each outcome by the chance of a jump"),
}
MOST_TWINS = 400
# Twins come in rounds, until the margin of their 1/ν is well inside the gap between two classes,
# or twice as many leave most of it: the rest is then the design's, and no number would remove it.
_FIRST_ROUND, _ENOUGH, _HARDLY_LESS = 48, 0.07, 0.8


def twin_task(
    comparison: HierarchicalFit, designs: Sequence[SubjectDesign], input_group: str
) -> dict[str, Any] | None:
    """Each subject who learns, with its habits and its plainest learner. It is plain JSON."""
    plain = plainest(next(iter(comparison.models.values())).answers).name
    chosen = [n for n, counts in enumerate(comparison.counted) if counts][:MOST_TWINS]
    if not chosen:
        return None
    return {
        "learners": list(TWINS),
        "group": input_group,
        "subjects": [comparison.subjects[n].subject for n in chosen],
        "parameters": [comparison.parameters(plain, n) | comparison.habits(n) for n in chosen],
        "designs": [asdict(designs[n]) for n in chosen],
    }


def designs_in(task: dict[str, Any]) -> list[SubjectDesign]:
    return TypeAdapter(list[SubjectDesign]).validate_python(task["designs"])


def read_twins(
    learner: str, task: dict[str, Any], subjects: Sequence[Subject], settings: Settings
) -> tuple[Judgement, str]:
    """The twins' estimate as a group, and a description of them."""
    (name, changes, description), answers = TWINS[learner], answers_of(subjects[0])
    model, estimates = model_for(learner_for(name, answers), subjects[0]), []
    rounds, margin = {len(subjects), *(_FIRST_ROUND * 2**n for n in range(3))}, math.inf
    for subject, own, its in zip(subjects, task["parameters"], designs_in(task), strict=True):
        # `forgetting` fades by a rate of its own, and `retuned` by a share of its gain.
        fading = {"fading": min(own.get("fading", 0.0) / own["gain"], 1.0)}
        rng = generator_for(settings.seed, "twin", learner, subject.name)
        twin = twin_of(subject, session_for(subject, its), model, own | fading | changes, rng)
        estimates += measure_subject(twin, settings)
        if len(estimates) in rounds:
            (group,) = pool_groups(estimates, settings)
            before, margin = margin, group.evidence.fitted.inverse_nu.margin
            if not _ENOUGH < margin < _HARDLY_LESS * before:
                break
    alike = "noise" if answers == "reports" else "sensitivity and habit"
    said = f"{description}; {len(estimates)} twins, with the subjects' own {alike}."
    return judge_group(group), said
