"""A study's task and its kinds of stimulus, settled once, before any fit and with no model."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.fit.design.misreadings import Signs, misreading_in, signs_in_trace, signs_of
from fdtlearn.fit.drive.measuring import distinct_stimuli, recognise_kinds
from fdtlearn.fit.drive.structure import Structure
from fdtlearn.fit.steps.cleaning import clean_reports
from fdtlearn.fit.steps.screening import follows_late, other_scale, outcome_effect
from fdtlearn.models.answers.outcomes import outcomes_vary
from fdtlearn.stats.measured import Measured
from fdtlearn.stats.strays import far_values
from fdtlearn.traces import Kind, Settled, Subject, Task

_RANDOM_KINDS = ("diffusing", "steps", "smooth")
_SURE = 4  # Standard errors
_NO_EFFECT = 0.03  # An outcome that moves the next choice's chance by less teaches next to nothing.


@dataclass(frozen=True)
class TaskSigns:
    """What one subject looks like alone. `effect` is that of an outcome on the next answer."""

    group: str
    task: Task
    is_declared: bool
    could_be_reports: bool
    effect: Measured
    kinds: dict[str, Kind]
    signs: Signs


class Survey:
    """Subjects are added one at a time, so that no study need fit in memory."""

    def __init__(self) -> None:
        self._signs: list[TaskSigns] = []
        self._covariates: list[Mapping[str, float]] = []
        self._known_kinds: dict[bytes, list[Kind]] = {}

    def add(self, subject: Subject) -> None:
        with np.errstate(all="ignore"):
            task = _possible_task(subject)
            is_declared = bool(subject.response_kind)
            effect = Measured() if is_declared or task == "trace" else _effect(subject, task)
            fits = task != "reports" or _looks_like_reports(subject)
            kinds = {} if is_declared and fits and task != "trace" else self._kinds(subject)
            signs = signs_of(replace(subject, task=task)) if is_declared and task != "trace" else {}
            signs = signs_in_trace(subject) if task == "trace" else signs
        self._covariates.append(subject.covariates)
        self._signs.append(TaskSigns(subject.group, task, is_declared, fits, effect, kinds, signs))

    def settled(self) -> list[Settled]:
        """In the order in which the subjects were added."""
        alike: dict[tuple[Task, bool], list[TaskSigns]] = defaultdict(list)
        votes: dict[tuple[str, str], Counter[Kind]] = defaultdict(Counter)
        signs: dict[str, list[Signs]] = defaultdict(list)
        for each in self._signs:
            signs[each.group].append(each.signs)
            alike[each.task, each.is_declared].append(each)
            for name, kind in each.kinds.items():
                votes[each.group, name][kind] += 1
        tasks = {key: _task_of(subjects) for key, subjects in alike.items()}
        usual = {key: max(sorted(count), key=count.__getitem__) for key, count in votes.items()}
        misread, found = {group: misreading_in(each) for group, each in signs.items()}, []
        for each, strays in zip(self._signs, stray_covariates(self._covariates), strict=True):
            task = tasks[each.task, each.is_declared]
            odd = [name for name, kind in each.kinds.items() if kind != usual[each.group, name]]
            kinds = {name: usual[each.group, name] for name in odd if task == "trace"}
            misreading = misread[each.group] or misreading_in([each.signs], True)
            found.append(Settled(task, kinds, misreading, strays))
        return found

    def _kinds(self, subject: Subject) -> dict[str, Kind]:
        """Of the conditions whose kind is not declared, and could be misread by chance."""
        stimuli = {
            each.name: distinct_stimuli(each) for each in subject.conditions if not each.kind
        }
        stimuli = {
            n: each for n, each in stimuli.items() if any(len(s) and np.ptp(s) for s in each)
        }
        digest = hashlib.sha256()
        for each in stimuli.values():
            digest.update(b"".join([*map(np.ndarray.tobytes, each), b"\0"]))
        if (key := digest.digest()) not in self._known_kinds:
            self._known_kinds[key] = recognise_kinds(list(map(Structure, stimuli.values())))
        pairs = zip(stimuli, self._known_kinds[key], strict=True)
        return {name: kind for name, kind in pairs if kind in _RANDOM_KINDS}


def stray_covariates(subjects: Sequence[Mapping[str, float]]) -> list[dict[str, str]]:
    """For each subject, a sentence on each of its covariates that is no value, such as −999."""
    names = dict.fromkeys(name for each in subjects for name in each)
    far = {n: far_values(np.array([each.get(n, np.nan) for each in subjects])) for n in names}
    return [
        {
            name: f"The covariate `{name}` is {value:g}, far from all other subjects', so it was "
            "taken as missing."
            for name, value in each.items()
            if value in far[name]
        }
        for each in subjects
    ]


def settle(subjects: Sequence[Subject]) -> list[Subject]:
    survey = Survey()
    for subject in subjects:
        survey.add(subject)
    return list(map(Settled.applied_to, survey.settled(), subjects))


def needs_steps(subject: Subject) -> bool:
    """Whether it has something that no trace can."""
    has_regressors = any(t.regressors for each in subject.conditions for t in each.trials)
    return has_regressors or subject.options > 2 or not subject.has_stimulus


def why_a_trace(subject: Subject) -> str:
    """Nothing, unless it was declared as a task in steps."""
    has_outcomes = any(
        t.observed is not None or t.reward is not None for c in subject.conditions for t in c.trials
    )
    are_choices = subject.response_kind == "choices"
    if not (
        has_outcomes if are_choices else subject.response_kind == "estimate" and subject.in_steps
    ):
        return ""
    if not subject.in_steps or any(each.step != 1 for each in subject.conditions):
        return "time does not count whole steps. Number them, give `time_unit: step`, and no `step`"
    if are_choices:
        return "`reward` or `observed` never varies, or is missing from some trials"
    return "it trails its outcomes by more than a step, as a hand does frame by frame"


def _possible_task(subject: Subject) -> Task:
    """The task in steps that the subject's columns allow, or else a trace."""
    conditions, declared = subject.conditions, subject.response_kind
    if declared == "trace" or not conditions or any(each.step != 1 for each in conditions):
        return "trace"
    if declared and not subject.in_steps:
        return "trace"
    responses = np.concatenate([trial.response for each in conditions for trial in each.trials])
    is_binary = np.isin(responses[np.isfinite(responses)], (0, 1)).all()
    if declared == "choices" or (not declared and is_binary):
        return "choices" if outcomes_vary(conditions) or needs_steps(subject) else "trace"
    has_outcomes = all(trial.observed is not None for each in conditions for trial in each.trials)
    return "reports" if declared or has_outcomes else "trace"


def _looks_like_reports(subject: Subject) -> bool:
    if needs_steps(subject):
        return True
    if follows_late(subject.conditions):
        return False
    return bool(subject.response_kind) or not other_scale(clean_reports(subject.conditions))


def _effect(subject: Subject, task: Task) -> Measured:
    return outcome_effect(subject.conditions, task == "choices")


def _task_of(subjects: Sequence[TaskSigns]) -> Task:
    """Without a declared type, answers are steps only if they follow the last outcome."""
    task = subjects[0].task
    if task == "trace" or 2 * sum(each.could_be_reports for each in subjects) < len(subjects):
        return "trace"
    if subjects[0].is_declared:
        return task
    effects = [each.effect for each in subjects if each.effect.is_known]
    if not effects:
        return "trace"
    values, errors = np.array([(each.value, each.error) for each in effects]).T
    effect = Measured(float(values.mean()), float(np.linalg.norm(errors)) / len(errors))
    if effect.value > _SURE * effect.error:
        return task
    return "unclear" if task == "choices" and effect.high > _NO_EFFECT else "trace"
