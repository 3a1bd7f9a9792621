"""What a task's log writes for a step with no answer, no outcome or no reward."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.signals.cleaning import Stray, mask
from fdtlearn.ingest.signals.run import Run
from fdtlearn.ingest.signals.stimulus import unwrapped
from fdtlearn.stats import strays
from fdtlearn.traces import Array, Flags

_MOST_STRAY_REWARDS = 0.02  # As a share of steps


def mask_strays(runs: Sequence[Run]) -> None:
    """Over all of a subject's runs, since one has too few steps to tell by."""
    signals = {name: _joined(runs, name) for name in runs[0].signals()}
    is_missed, noise = np.isnan(signals["response"]), np.full(len(signals["response"]), np.nan)
    are_reports, turn = runs[0].response_kind == "estimate", runs[0].keys.wrap_at
    if "observed" in signals and "stimulus" in signals and are_reports:
        noise = signals["observed"] - signals["stimulus"]
        noise = (noise + turn / 2) % turn - turn / 2 if turn else noise
    # An outcome that lies by its true value, and was answered, vouches for both.
    usual = np.nanquantile(np.abs(noise), 0.75) if np.isfinite(noise).any() else np.nan
    is_vouched = (np.abs(noise) <= strays.FAR * usual) & ~is_missed
    for name, values in signals.items():
        if name == "response" and not are_reports:
            continue
        found = strays.far_values(values) + _only_at_misses(values, is_missed, name)
        if name in ("reward", "observed") and not are_reports:
            found += strays.rare_third_value(values)
        elif name in ("response", "observed") and not turn:
            found += strays.common_values(values, slack=1)
        where = np.isin(values, found)
        if name in ("stimulus", "observed", "response") and (are_reports or name == "stimulus"):
            rest = np.where(where, np.nan, values)
            where |= strays.lone_values(unwrapped(rest, turn) if turn else rest)
        if name == "observed" and not np.isnan(usual):
            nearer = np.abs(signals["stimulus"] - np.roll(values, 1))
            where |= strays.lone_values(noise) & ~(nearer > np.abs(noise) / 2)
        if name in ("stimulus", "observed"):
            where &= ~is_vouched | np.isin(values, strays.CODES)
        if where.any():
            _blank(runs, name, where)


def _joined(runs: Sequence[Run], name: str) -> Array:
    return np.concatenate([run.signals().get(name, run.response * np.nan) for run in runs])


def _only_at_misses(values: Array, is_missed: Flags, name: str) -> list[float]:
    """The values that are what the log writes in this column where there was no answer."""
    if name not in ("stimulus", "observed"):
        return []
    answered = np.unique(values[~is_missed & np.isfinite(values)])
    levels, counts = np.unique(values[is_missed & np.isfinite(values)], return_counts=True)
    if len(answered) < 2 or not len(levels):
        return []
    level, is_usual = levels[counts.argmax()], counts.max() > counts.sum() / 2
    is_often = counts.max() >= strays.OFTEN or len(answered) < min(
        strays.FEWEST_LEVELS, len(values) / 10
    )
    is_outside = not answered[0] <= level <= answered[-1]
    is_common = level in strays.common_values(values, slack=1, is_brief=True)
    return [level] * bool(is_often and is_usual and (is_outside or is_common))


def _blank(runs: Sequence[Run], name: str, where: Flags) -> None:
    parts = np.split(where, np.cumsum([len(run.response) for run in runs])[:-1])
    for run, own in zip(runs, parts, strict=True):
        if own.any():
            values, steps = run.signals()[name], np.flatnonzero(own)
            times: Any = run.start + steps if run.counter is None else run.counter[steps]
            run.strays.append(Stray(name.split(" ", 1)[-1], values[own], times))
            if name in ("stimulus", "observed", "reward"):
                setattr(run, name, np.where(own, np.nan, values))
            else:  # An answer cannot be scored without its regressor.
                run.response = mask(run.response, own, "code for a miss", run.masked)


def read_rewards(runs: Sequence[Run]) -> Cautions:
    rewards, is_made = _joined(runs, "reward"), np.isfinite(_joined(runs, "response"))
    paid, cautions = np.unique(rewards[is_made & np.isfinite(rewards)]), {}
    if len(paid) == 1 and paid[0] and np.isnan(rewards[is_made]).any():
        cautions[ReadingCaution.BLANK_REWARDS] = (
            f"`reward` is {paid[0]:g} or blank, so a blank was taken as 0."
        )
        for run in runs:
            assert run.reward is not None
            run.reward = np.where(np.isfinite(run.response), np.nan_to_num(run.reward), run.reward)
    # One amount for every miss is a code or a penalty.
    counts = np.unique(rewards[~is_made & np.isin(rewards, paid)], return_counts=True)[1]
    if counts.sum() - counts.max(initial=0) > _MOST_STRAY_REWARDS * len(rewards):
        cautions[ReadingCaution.REWARDS_WITHOUT_CHOICE] = (
            f"{counts.sum() / len(rewards):.0%} of steps have a reward with no choice, and went "
            "unused, which misreads the gain if the subject learnt from them. If they were forced, "
            "give the option in `response`, and 1 in a column `forced`."
        )
    return cautions
