"""Drop response samples far outside anything that the stimulus could explain."""

from dataclasses import replace

import numpy as np

from fdtlearn.traces import Array, Condition

_WIDTHS = 2.5  # Beyond the central 80%, in widths of it: 7.7 standard deviations of a Gaussian.


def mask_artefacts(condition: Condition) -> Condition:
    responses = _thinned([trial.response for trial in condition.trials])
    responses = responses[np.isfinite(responses)]
    stimuli = _thinned([trial.shown for trial in condition.trials])
    if len(responses) < 20:
        return condition
    floor, low, quarter, high = np.quantile(responses, [0, 0.1, 0.25, 0.9])
    bulk = np.ptp(np.quantile(stimuli, [0.1, 0.9]))
    # Sparse events sit on a floor of equal values, and rare pulses earn rare responses.
    if floor == quarter or high == low or bulk == 0:
        return condition
    reach = (high - low) * max(_WIDTHS, 0.75 * np.ptp(stimuli) / bulk)
    trials, dropped = [], 0
    for trial in condition.trials:
        wild = (trial.response < low - reach) | (trial.response > high + reach)
        dropped += int(wild.sum())
        cleaned = np.where(wild, np.nan, trial.response) if wild.any() else trial.response
        trials.append(replace(trial, response=cleaned))
    if not dropped:
        return condition
    masked = {**condition.masked, "extreme outlier": dropped}
    return replace(condition, trials=tuple(trials), masked=masked)


def _thinned(traces: list[Array]) -> Array:
    """Enough samples for quantiles."""
    stride = 1 + sum(map(len, traces)) // 8000
    return np.concatenate([trace[::stride] for trace in traces])
