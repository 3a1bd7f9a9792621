"""Reference learners: shown a protocol's own stimuli, and read by the ordinary estimator.

Tasks and runs are plain JSON, so that the workflow can cache and move them.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fdtlearn.estimating import estimate_alone
from fdtlearn.experiments.references.comparison import READABLE
from fdtlearn.experiments.references.protocols import relative_error
from fdtlearn.experiments.references.stimuli import excerpt
from fdtlearn.experiments.references.subjects import simulate_reference
from fdtlearn.experiments.references.twins import read_twins
from fdtlearn.fit.evidence import ConditionEstimate
from fdtlearn.fit.law.classes import UNDETERMINED, classify, nu_interval
from fdtlearn.settings import Settings
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Subject, generator_for
from fdtlearn.verdict.check import Judgement

_CURVE = ("drive", "delta_rms", "delta_rms_low", "delta_rms_high", "learning_rate")


def run_reference(
    learner: str, task: dict[str, Any], subjects: Sequence[Subject], settings: Settings
) -> dict[str, Any]:
    """What `learner` reads on the task's stimuli: its `row` of references, and its `conditions`."""
    if "designs" in task:
        twins, description = read_twins(learner, task, subjects, settings)
        row = _reading(twins) | {"verdict": twins.verdict, "reason": twins.reason}
        points = list(map(_point, twins.evidence.conditions))
        return {"row": row | {"settings": description}, "conditions": points}
    wanted = [each for each in subjects[0].conditions if each.name in task["conditions"]]
    conditions, shortened = excerpt(wanted, task["relative_error"])
    rng = generator_for(settings.seed, "reference", learner)
    run, description = simulate_reference(learner, conditions, task["relative_error"], rng)
    # A delay that the user rules out for the subjects may still be this learner's one step.
    settings = settings.model_copy(update={"max_delay": None})
    estimate = estimate_alone(Subject(learner, tuple(run), task="trace"), settings)
    row = _reading(estimate) | {
        "delta_ratio": relative_error(estimate.evidence.conditions),
        "settings": f"{description}.{shortened}",
    }
    return {"row": row, "conditions": list(map(_point, estimate.evidence.conditions))}


def _point(condition: ConditionEstimate) -> dict[str, Any]:
    error = condition.log_error
    with np.errstate(over="ignore"):
        logs = np.exp([error.value, error.low, error.high, condition.log_rate.value])
    drive = condition.stimulus.drive if condition.stimulus else math.nan
    return {"condition": condition.name, **dict(zip(_CURVE, (drive, *logs), strict=True))}


def _reading(estimate: Judgement) -> dict[str, Any]:
    found = estimate.evidence.fitted.inverse_nu
    reading = Measured(found.value, found.margin / Measured(0, 1).margin)
    if estimate.reason in READABLE:
        verdict = classify(reading)
        reason = "imprecise" if verdict == UNDETERMINED else "clear"
    else:
        verdict, reason = UNDETERMINED, estimate.reason
    return dict(zip(("nu", "nu_low", "nu_high"), nu_interval(reading), strict=True)) | {
        "verdict": verdict,
        "reason": reason,
        "inverse_nu": reading.value,
        "inverse_nu_se": reading.error,
    }
