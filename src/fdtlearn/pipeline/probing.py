"""Bring your own model: show it a protocol, and analyse its estimates like any recording."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdtlearn.errors import InputError
from fdtlearn.experiments.planning.plan_folder import read_plan
from fdtlearn.experiments.simulate.stimuli import Target, crossed, draw_targets
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.pipeline.analysis import analyse
from fdtlearn.pipeline.results import Results
from fdtlearn.theory.parameters import require_above, require_count
from fdtlearn.traces import Array, Condition, Subject, Trial, generator_for

_DRIVES = crossed("ou", (0.25, 0.5, 1.0), (100.0, 400.0))
_STEPS, _REPEATS = 6000, 4


def probe(
    model: Any, plan: Path | str | None = None, *, noise: float = 0.0, seed: int = 0
) -> Results:
    """Classify a function from one trial's observations to as many estimates, or an object whose
    `update(observation)` returns its new estimate. Each trial gets the object in its first state.

    `plan` is a folder from `fdtlearn plan`. Without one, the protocol suits a model that follows
    within 3 to 30 steps, and values within ±4. `noise` is the sd of white noise in what the model
    observes, fresh in each trial. `seed` sets that noise and the stimuli.
    """
    require_above("noise", noise, or_equal=True)
    require_count("seed", seed, 0)
    follow, rng = _as_function(model), generator_for(seed, "observations")
    conditions = []
    for target, stimulus in _protocol(plan, seed):
        trials = []
        for _ in range(target.repeats):
            observations = stimulus + noise * rng.standard_normal(len(stimulus))
            estimates = _checked(follow(observations), target)
            # An estimate that has seen sample i is the response at sample i + 1.
            trials.append(Trial(stimulus, np.append(np.nan, estimates[:-1])))
        conditions.append(Condition(target.drive.name, target.step, tuple(trials)))
    name = getattr(model, "__name__", type(model).__name__)
    return analyse(tidy_table([Subject(name, tuple(conditions))]), name=name, seed=seed)


def _protocol(plan: Path | str | None, seed: int) -> list[tuple[Target, Array]]:
    """Each target with the values to show: a plan's stimulus, or its logarithm for `--log`."""
    if plan is None:
        return [(t, t.values) for t in draw_targets(_DRIVES, _STEPS, 1.0, _REPEATS, seed)]
    design, targets = read_plan(Path(plan))
    shown = (design.rig.shown(target.values) for target in targets)
    return list(zip(targets, map(np.log, shown) if design.rig.log else shown, strict=True))


def _as_function(model: Any) -> Callable[[Array], ArrayLike]:
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class. Give an object: {model.__name__}(…).")
    if not callable(getattr(model, "update", None)):
        if callable(model):
            return model
        raise InputError(
            f"A {type(model).__name__} is neither a function from observations to estimates, nor "
            "an object with a method update(observation)."
        )
    # Copies share the object's generators. Otherwise its noise would repeat in every trial.
    generators = {
        id(value): value
        for value in getattr(model, "__dict__", {}).values()
        if isinstance(value, np.random.Generator | np.random.RandomState)
    }

    def follow(observations: Array) -> ArrayLike:
        fresh = deepcopy(model, dict(generators))
        return [fresh.update(observation) for observation in observations.tolist()]

    return follow


def _checked(returned: ArrayLike, target: Target) -> Array:
    where, count = f"In condition {target.drive.name}, the model", len(target.values)
    try:
        estimates = np.array(returned, dtype=float).squeeze()
    except (TypeError, ValueError):
        raise InputError(f"{where} returned something other than numbers.") from None
    if estimates.shape != (count,):
        raise InputError(
            f"{where} returned shape {estimates.shape} for {count} observations. Return one "
            "estimate for each."
        )
    if not np.isfinite(estimates).all():
        raise InputError(
            f"{where} gave no finite estimate at step {np.argmin(np.isfinite(estimates))}. Check "
            "that it returns its estimate, and that its learning does not diverge."
        )
    return estimates
