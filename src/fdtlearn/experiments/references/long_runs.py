"""Each fitted learner's own ν: in the long run, and as it would read in the study's blocks.

Where theory does not give it, the learner is run, and 1 − 1/ν is the slope of its log κ on the log
drive. Its gain is read from the outcomes' noise, as in fit/steps/halves.py.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.models.answers.model import StepModel, Values, model_of
from fdtlearn.models.answers.session import (
    Session,
    Setting,
    answers_of,
    session_of,
    trials_of,
    with_relatives,
)
from fdtlearn.models.kernels import log_kappa_of
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.traces import Array, Condition, Subject, Trial

_SETTLING, _MEASURED = 2000, 4000  # Steps
_DRAWS = 12
_SPREAD = (1 / 6, 1, 6)  # Of the drive, where the study has one level
_RARE_JUMPS = 0.5
_HABITS = ("staying", "gain_drift", "leak", "update_bias")


@dataclass(frozen=True, eq=False)
class StepRun:
    """Steps to run a learner on, with the mean of each outcome and each trial's log drive."""

    session: Session
    means: Array
    log_drives: Array
    skipped: int = 0


def own_run(subject: Subject, settings: Mapping[str, Setting]) -> StepRun:
    session, means = (
        session_of(subject, settings),
        np.concatenate([t.stimulus for t in trials_of(subject)]),
    )
    drives = np.array([settings[c.name].drive for c in subject.conditions for _ in c.trials])
    return StepRun(session, means, np.log(np.where(drives > 0, drives, np.nan)))


def long_run(
    subject: Subject, settings: Mapping[str, Setting], has_drives: bool, rng: np.random.Generator
) -> StepRun | None:
    """Long blocks of the study's kind of target: walks, or jumps among its own values."""
    moving = [each for each in subject.conditions if settings[each.name].drive > 0]
    blocks = (
        [(each, 1.0) for each in moving]
        if has_drives
        else [(c, f) for c in moving[:1] for f in _SPREAD]
    )
    conditions, scaled, count = [], {}, _SETTLING + _MEASURED
    for number, (like, factor) in enumerate(blocks):
        own = settings[like.name]
        if own.hazard < _RARE_JUMPS:
            hazard = min(own.hazard * factor, _RARE_JUMPS)
            values = rng.choice(np.concatenate([t.stimulus for t in like.trials]), count + 1)
            target = values[np.cumsum(rng.random(count) < hazard)]
        else:
            hazard, target = 1.0, np.cumsum(rng.normal(0, (own.drive * factor) ** 0.5, count))
        if subject.task == "choices":
            target = np.abs((target + 1) % 2 - 1)  # A chance bounces off 0 and 1.
            seen = (rng.random(count) < target) * 1.0
        else:
            seen = rng.normal(target, (own.noise or own.drive) ** 0.5)
        conditions.append(
            Condition(str(number), 1.0, (Trial(target, np.full(count, np.nan), seen),))
        )
        scaled[str(number)] = Setting(float(np.mean(np.diff(target) ** 2)), own.noise, hazard)
    if len(conditions) < 2 or answers_of(subject) == "bandit":
        return None
    run = own_run(replace(subject, conditions=tuple(conditions)), with_relatives(scaled))
    return replace(run, skipped=_SETTLING)


def run_exponent(
    model: StepModel, runs: Sequence[tuple[StepRun, Values]], rng: np.random.Generator
) -> float:
    """1/ν of learners with these parameters on these runs, taken together.

    Theory gives that of every learner that values each option, so these have one estimate.
    """
    sums: dict[float, Array] = {}
    model = model_of(model.learner, model.answers)
    for run, parameters in runs:
        session = run.session._replace(regressors=run.session.regressors[:0])
        # The hand's habits are no part of a learner's ν.
        own = {k: v for k, v in parameters.items() if k not in _HABITS}
        steps, starts = model.simulate(session, own, rng), session.starts
        noise = steps.estimate + steps.error - run.means
        products = np.nan_to_num(noise * np.array([steps.move, steps.error]))
        for drive, start, end in zip(run.log_drives, starts, starts[1:], strict=False):
            if math.isfinite(drive):
                sums[drive] = sums.get(drive, 0) + products[:, start + run.skipped : end].sum(
                    axis=1
                )
    drives = np.array([drive for drive in sums if sums[drive][1] > 0])
    if len(drives) < 2 or np.ptp(drives) < 0.3:
        return math.nan
    gains = np.clip([sums[drive][0] / sums[drive][1] for drive in drives], 0.002, 0.998)
    return 1 - float(np.polyfit(drives, log_kappa_of(gains), 1)[0])


def long_run_exponent(
    model: StepModel, mean: Array, error: Array, run: StepRun | None, rng: np.random.Generator
) -> Measured:
    """1/ν of the group's mean learner, with the error that its parameters leave."""
    if not model.learner.has_exponent:
        return UNKNOWN
    if theory := model.learner.inverse_nu:
        value = theory(model.named(mean))
        moved = [
            theory(model.named(mean + each)) - value for each in np.diag(error)[model.nuisances :]
        ]
        return Measured(value, float(np.linalg.norm(moved)))
    if not run:
        return UNKNOWN
    draws = mean + error * rng.normal(size=(_DRAWS, len(mean)))
    values = [run_exponent(model, [(run, model.named(each))], rng) for each in draws]
    # A run of this length leaves an error of its own, which the draws share.
    return Measured(float(np.mean(values)), math.hypot(np.std(values, ddof=1), 0.02), _DRAWS - 1)
