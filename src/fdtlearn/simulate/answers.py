"""Simulated people and animals who answer once a step, with an estimate or a choice."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.estimate.steps.choices import CHOSEN_ONLY, FADING, SHOWN
from fdtlearn.traces import Array, Trial

_USUAL_HAZARD = 0.05  # What a change-point observer assumes of a target that never rests
_LEVELS = np.linspace(0.025, 0.975, 20)


@dataclass(frozen=True)
class Manner:
    """How a subject turns what it has learned into answers.

    An estimate takes a `slip` at each step, and each report has `noise` that does not stay; both
    are sds. A choice's log odds are `sensitivity` × the first option's advantage, plus `habit`
    towards the last choice. `rule` is what a step teaches, as in estimate/steps/choices.py.
    """

    slip: float = 0.0
    noise: float = 0.0
    left_alone: float = 0.0
    skips: float = 0.0
    sensitivity: float = 3.0
    habit: float = 0.0
    rule: float = SHOWN

    @classmethod
    def like(cls, fitted: Mapping[str, float]) -> "Manner":
        return cls(**{name: value for name, value in fitted.items() if name != "gain"})


def report(trial: Trial, gain: float | None, manner: Manner, rng: np.random.Generator) -> Trial:
    """The trial with a delta rule's reports or, without a `gain`, a change-point observer's."""
    outcomes, count = trial.shown, len(trial.stimulus)
    stays = rng.random(count) < manner.left_alone
    used = np.isfinite(outcomes) & ~(np.roll(stays, -1) & (manner.skips > 0.5))
    variance = max(float(np.nanmean((outcomes - trial.stimulus) ** 2)), 1e-12)
    world = (
        _hazard(trial.stimulus),
        variance,
        float(np.nanmax(outcomes) - np.nanmin(outcomes)) + 1e-6,
    )
    slips = rng.normal(0, manner.slip, count)
    estimates = _estimates(outcomes, used, slips, float(trial.stimulus[0]), gain or math.nan, world)
    said = estimates + rng.normal(0, manner.noise, count)
    return replace(
        trial, response=said[np.maximum.accumulate(np.where(stays, 0, np.arange(count)))]
    )


def choose(trial: Trial, gain: float | None, manner: Manner, rng: np.random.Generator) -> Trial:
    """The trial with choices. In a bandit, the second option pays when the first would not."""
    chance, rule = trial.stimulus, int(manner.rule)
    wins = (rng.random(len(chance)) < chance).astype(float)
    if trial.observed is not None:
        low, high = np.nanmin(trial.observed), np.nanmax(trial.observed)
        wins = (
            (trial.observed - low) / (high - low) if high > low else np.clip(trial.observed, 0, 1)
        )
    prior = np.histogram(chance, len(_LEVELS), (0, 1))[0] + 0.01 * len(chance) / len(_LEVELS)
    model = gain or math.nan, manner.sensitivity, manner.habit, _hazard(chance)
    chosen = _choices(wins, rng.random(len(chance)), model, rule, prior / prior.sum())
    reward = None if rule == SHOWN else (chosen == wins) * 1.0
    return replace(trial, response=chosen, reward=reward)


def _hazard(stimulus: Array) -> float:
    share = float(np.mean(np.diff(stimulus) != 0)) if len(stimulus) > 1 else 0.0
    return share if 0 < share < 0.5 else _USUAL_HAZARD


@compiled
def _estimates(
    outcomes: Array,
    used: np.ndarray,
    slips: Array,
    x: float,
    gain: float,
    world: tuple[float, float, float],
) -> Array:
    """Without a gain, it is that of the reduced Bayesian observer of Nassar and others (2010)."""
    hazard, noise, width = world
    out, doubt = np.empty(len(outcomes)), noise
    for i in range(len(outcomes)):
        out[i], error, step = x, outcomes[i] - x, gain
        if not used[i]:
            continue
        if math.isnan(gain):
            total = doubt + noise
            steady = math.exp(-(error**2) / (2 * total)) / math.sqrt(2 * math.pi * total)
            change = hazard / (hazard + (1 - hazard) * steady * width)
            share = doubt / total
            step = change + (1 - change) * share
            doubt = noise * step + change * (1 - change) * (error * (1 - share)) ** 2
        x += step * error + slips[i]
    return out


@compiled
def _choices(
    wins: Array, draws: Array, model: tuple[float, float, float, float], rule: int, prior: Array
) -> Array:
    """Without a gain, the chance is inferred exactly, as one that is drawn afresh at a hazard."""
    gain, sensitivity, habit, hazard = model
    chosen, values, belief, last = np.empty(len(wins)), np.full(2, 0.5), prior.copy(), 0.0
    for i in range(len(wins)):
        advantage = 2 * np.sum(belief * _LEVELS) - 1 if math.isnan(gain) else values[1] - values[0]
        side = int(draws[i] * (1 + math.exp(-sensitivity * advantage - habit * last)) < 1)
        chosen[i], last = side, 2.0 * side - 1
        if math.isnan(wins[i]):
            continue
        if math.isnan(gain):
            belief *= wins[i] * _LEVELS + (1 - wins[i]) * (1 - _LEVELS)
            belief = (1 - hazard) * belief / belief.sum() + hazard * prior
            continue
        paid = wins[i] if side else 1 - wins[i]
        values[side] += gain * (paid - values[side])
        if rule != CHOSEN_ONLY:
            values[1 - side] += gain * ((0.0 if rule == FADING else 1 - paid) - values[1 - side])
    return chosen
