"""As much of a protocol's stimuli as the reference learners need, so that their cost is bounded."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fdtlearn.fit.drive.measuring import measure_drives
from fdtlearn.traces import Condition, Trial

MAX_CONDITIONS, MAX_SAMPLES = 12, 48_000
# Thinning leaves at least this many samples in the learner's time constant.
_SAMPLES_PER_TIME_CONSTANT = 6


def excerpt(conditions: Sequence[Condition], relative_error: float) -> tuple[list[Condition], str]:
    """The conditions, each distinct stimulus once, and a sentence on anything that was left out."""
    drives = measure_drives(conditions)
    ranked = np.argsort([drive.value for drive in drives], kind="stable")
    picks = np.linspace(0, len(ranked) - 1, min(len(ranked), MAX_CONDITIONS)).round().astype(int)
    distinct = [
        replace(each, trials=_distinct(each), kind=drive.kind, dimensions=None, masked={})
        for each, drive in zip(conditions, drives, strict=True)
    ]
    kept = [
        _shortened(distinct[i], MAX_SAMPLES // len(picks), relative_error)
        for i in sorted(ranked[picks])
    ]
    used, whole = (sum(map(sample_count, each)) for each in (kept, distinct))
    note = f" It saw {used:,} of the {whole:,} stimulus samples, in {len(kept)} conditions."
    return kept, note if used < whole else ""


def sample_count(condition: Condition) -> int:
    return sum(len(trial.stimulus) for trial in condition.trials)


def _distinct(condition: Condition) -> tuple[Trial, ...]:
    trials = {(t.stimulus.tobytes(), t.shown.tobytes()): t for t in condition.trials}
    return tuple(trials.values())


def _shortened(condition: Condition, room: int, relative_error: float) -> Condition:
    """Thin an oversampled stimulus first, since cutting it would leave few time constants."""
    longest = max((trial.stimulus for trial in condition.trials), key=len)
    # A learner's error is about what the target moves in one time constant.
    movement, stride = 2 * relative_error**2 * longest.var(), 1
    while sample_count(condition) > room * stride:
        lag = 2 * stride * _SAMPLES_PER_TIME_CONSTANT
        if 8 * lag > len(longest) or np.mean((longest[lag:] - longest[:-lag]) ** 2) > movement / 2:
            break
        stride *= 2
    trials: list[Trial] = []
    for trial in condition.trials:
        if trials and len(trial.stimulus) > room * stride:
            break
        kept = slice(0, room * stride, stride)
        stimulus = trial.stimulus[kept].copy()
        observed = trial.observed
        if observed is not None:
            # As little noise as the mean of the skipped observations would have.
            observed = stimulus + (observed[kept] - stimulus) / np.sqrt(stride)
        trials.append(Trial(stimulus, np.full(len(stimulus), np.nan), observed))
        room -= len(stimulus)
    return replace(condition, step=condition.step * stride, trials=tuple(trials))
