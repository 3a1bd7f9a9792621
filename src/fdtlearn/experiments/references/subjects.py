"""The responses of each reference learner to a protocol's stimuli."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.stats import gmean

from fdtlearn.experiments.simulate.bayesian import BayesianSubject, relative_error_of
from fdtlearn.experiments.simulate.trackers import Kalman
from fdtlearn.fit.drive.measuring import measure_drives
from fdtlearn.learners import track_delta_rule
from fdtlearn.traces import Array, Condition, Trial

REPEATS = 4

Run = list[Condition]


def simulate_reference(
    learner: str, conditions: Sequence[Condition], relative_error: float, rng: np.random.Generator
) -> tuple[Run, str]:
    """The conditions with the learner's responses, and its settings."""
    if learner in ("nested", "qft"):
        return _bayesian(learner, conditions, relative_error, rng)
    choose = _kalman_gains if learner == "kalman" else _shared_gain
    gains, description = choose(conditions, relative_error)
    run = [
        replace(
            condition,
            trials=tuple(
                replace(trial, response=track_delta_rule(trial.shown, gain))
                for trial in condition.trials
            ),
        )
        for condition, gain in zip(conditions, gains, strict=True)
    ]
    return run, description


def _bayesian(
    name: str, conditions: Sequence[Condition], relative_error: float, rng: np.random.Generator
) -> tuple[Run, str]:
    """These learners draw their own noisy samples of the stimulus, so `observed` is not used."""
    stimuli = [[trial.stimulus for trial in each.trials] * REPEATS for each in conditions]
    subject = BayesianSubject(name, stimuli, steps=_relative_steps(conditions))
    tuning = subject.match_error(relative_error, rng)
    parts = zip(conditions, stimuli, subject.respond(tuning, rng), strict=True)
    run = [
        replace(each, trials=tuple(map(Trial, shown, answers))) for each, shown, answers in parts
    ]
    return run, f"{subject.describe(tuning)}; {REPEATS} repeats"


def _kalman_gains(conditions: Sequence[Condition], relative_error: float) -> tuple[Array, str]:
    drives = measure_drives(conditions)

    def gains(noise: float) -> Array:
        """A longer step averages more of the noise away."""
        return np.array(
            [
                Kalman.gain(drive.value * drive.step, drive.name != "diffusion", noise / steps**0.5)
                for drive, steps in zip(drives, _relative_steps(conditions), strict=True)
            ]
        )

    noise, source = _observation_noise(conditions), "as in `observed`"
    if not noise:
        size = gmean([drive.sigma for drive in drives])
        noise = _least(
            lambda noise: _miss(conditions, gains(noise), relative_error), size / 1e4, size * 1e4
        )
        source = "set to match the error"
    return gains(noise), f"Knows each condition's drive; noise sd {noise:.3g}, {source}"


def _shared_gain(conditions: Sequence[Condition], relative_error: float) -> tuple[Array, str]:
    is_noisy = _observation_noise(conditions) > 0

    def gains(gain: float) -> Array:
        return -np.expm1(np.log1p(-gain) * _relative_steps(conditions))

    def cost(gain: float) -> float:
        if is_noisy:
            return _relative_error(conditions, gains(gain))
        return _miss(conditions, gains(gain), relative_error)

    gain = _least(cost, 1e-5, 1 - 1e-12)
    source = "the best for `observed`" if is_noisy else "set to match the error"
    return gains(gain), f"One gain of {gain:.3g} per step, {source}"


def _observation_noise(conditions: Sequence[Condition]) -> float:
    """Per shortest step."""
    noises = [
        (trial.shown - trial.stimulus) * np.sqrt(step)
        for condition, step in zip(conditions, _relative_steps(conditions), strict=True)
        for trial in condition.trials
    ]
    return float(np.concatenate(noises).std())


def _relative_steps(conditions: Sequence[Condition]) -> Array:
    """A learner is the same per second, however each condition was sampled."""
    steps = np.array([condition.step for condition in conditions])
    return steps / steps.min()


def _relative_error(conditions: Sequence[Condition], gains: Array) -> float:
    estimates = [
        np.concatenate([track_delta_rule(trial.shown, gain) for trial in condition.trials])
        for condition, gain in zip(conditions, gains, strict=True)
    ]
    stimuli = [[np.concatenate([trial.stimulus for trial in each.trials])] for each in conditions]
    return relative_error_of(estimates, stimuli)


def _miss(conditions: Sequence[Condition], gains: Array, relative_error: float) -> float:
    return float(np.log(_relative_error(conditions, gains) / relative_error) ** 2)


def _least(cost: Callable[[float], float], low: float, high: float) -> float:
    """The minimum on a log scale. The cost is flat at both ends, so a grid brackets it first."""
    grid = np.linspace(np.log(low), np.log(high), 25)
    best = int(np.argmin([cost(np.exp(point)) for point in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    return float(np.exp(minimize_scalar(lambda point: cost(np.exp(point)), bounds=bounds).x))
