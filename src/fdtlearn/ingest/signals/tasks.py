"""From answers as a task gives and codes them, to answers as they are fitted."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import Cautions
from fdtlearn.ingest.signals.cleaning import fill_gaps
from fdtlearn.ingest.signals.counters import count_steps
from fdtlearn.ingest.signals.misses import mask_strays, read_rewards
from fdtlearn.ingest.signals.run import ConditionRuns, Run
from fdtlearn.ingest.signals.stimulus import unwrapped
from fdtlearn.ingest.study.schema import StudyFile
from fdtlearn.traces import Array

_LIKELY_PERCENT = 20  # A largest value below this is more likely a label, or odds.


def as_meant(
    runs_of: Mapping[str, ConditionRuns], study: StudyFile, omitted: Counter[str]
) -> Cautions:
    """Change one subject's runs in place, and return the cautions."""
    cautions = count_steps(list(runs_of.values()))
    runs = [run for each in runs_of.values() for run in each.runs.values() if len(run.response) > 1]
    if len({len(run.keys.options or "10") for run in runs}) > 1:
        raise InputError(f"{runs[0].source}: give every row of a subject as many `options`.")
    if in_steps := [run for run in runs if run.keys.has_answers and run.step == 1]:
        mask_strays(in_steps)
    if runs and all(run.is_task and run.response_kind == "choices" for run in runs):
        _as_chances(runs)
        if all(run.reward is not None and run.observed is None for run in runs):
            cautions |= read_rewards(runs)
    for run in runs:
        _require_steps(run, study)
        if run.keys.response_type in (None, "trace", "estimate"):
            run.response = run.response if run.keys.response_sign == 1 else -run.response
            if run.keys.wrap_at:
                _unwrap(run, run.keys.wrap_at)
        if run.reward is not None:
            run.reward = run.keys.reward_sign * run.reward
        if run.keys.answer == "after":
            omitted["answers after the last outcome"] += int(np.isfinite(run.response[-1]))
            run.response = np.append(np.nan, run.response[:-1])
            of_answers = [name for name in run.beside if not name.startswith("learner ")]
            run.beside |= {n: np.append(np.nan, run.beside[n][:-1]) for n in of_answers}
        if not run.has_stimulus:
            run.stimulus = np.full(len(run.response), 0.5)
    return cautions


def _require_steps(run: Run, study: StudyFile) -> None:
    needs = {
        "`answer: after`": run.keys.answer == "after",
        "`regressors`": study.regressors,
        "more than two `options`": len(run.keys.options or ()) > 2,
        "a task with no `stimulus`": not run.has_stimulus,
    }
    for what in (what for what, is_given in needs.items() if is_given and not run.is_task):
        raise InputError(
            f"{run.source}: for {what}, time must count the steps. Number them in whole numbers, "
            "give `time_unit: step`, and give no `step`."
        )


def _as_chances(runs: list[Run]) -> None:
    """Outcomes that are one thing or the other have a chance, which may be given in percent."""
    given = np.concatenate([run.stimulus for run in runs if run.has_stimulus] or [np.zeros(0)])
    outcomes = [run.signals().get(name, ()) for run in runs for name in ("observed", "reward")]
    levels, given = np.unique(np.concatenate(outcomes)), given[np.isfinite(given)]
    is_percent = len(given) and given.min() >= 0 and _LIKELY_PERCENT <= given.max() <= 100
    if is_percent and np.isfinite(levels).sum() == 2:
        for run in runs:
            run.stimulus = run.stimulus / 100


def _unwrap(run: Run, turn: float) -> None:
    """The target goes the short way round, and the others stay within half a turn of it."""

    def near(values: Array, guide: Array) -> Array:
        return values - turn * np.nan_to_num(np.round((values - guide) / turn))

    target = run.stimulus if run.has_stimulus or run.observed is None else run.observed
    guide = unwrapped(target, turn)
    run.stimulus = guide if run.has_stimulus else run.stimulus
    guide = fill_gaps(guide) if np.isfinite(guide).any() else guide
    if run.observed is not None:
        run.observed = near(run.observed, guide)
    if run.is_task and run.keys.answer == "before":  # It has not seen this step's jump.
        guide = np.append(guide[0], guide[:-1])
    run.response = near(run.response, guide)


def regressors_of(run: Run, study: StudyFile) -> dict[str, Array]:
    """Each with a row for each choice, which counts down from the first option."""
    for column in study.regressor_columns:
        lacking = np.isfinite(run.response) & ~np.isfinite(run.beside[f"regressor {column}"])
        if lacking.any() and run.counter is not None:
            step = run.counter[lacking.argmax() - (run.keys.answer == "after")]
            raise InputError(
                f"{run.source}: step {step:g} has an answer, but no value in `{column}`, which is "
                "a regressor. Fill it in, or blank that answer."
            )
    return {
        name: np.array([run.beside[f"regressor {column}"] for column in reversed(columns)])
        for name, columns in study.regressors.items()
    }
