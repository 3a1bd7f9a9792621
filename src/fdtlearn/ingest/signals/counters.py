"""A task's steps, from a counter that skips, runs on between blocks, or serves several cues."""

from collections.abc import Sequence

import numpy as np

from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.signals.run import ConditionRuns, Run
from fdtlearn.traces import Array

_BREAK = 15  # Usual gaps between a trial's rows. More part two blocks.
_MOST_MISSED = 0.25  # The share of gaps that rows for missed steps can explain


def count_steps(runs_of: Sequence[ConditionRuns]) -> Cautions:
    """Give each run a sample for each of its own steps. Returns a caution, if any changed."""
    runs = [
        run for repeats in runs_of for run in repeats.runs.values() if run.in_steps or run.step == 1
    ]
    for run in runs:
        run.counter = np.nan_to_num(run.start) + np.arange(len(run.response))
    numbers = {id(run): _numbers(run) for run in runs if run.is_task}
    changes: set[str] = set()
    for repeats in runs_of:
        for name, run in list(repeats.runs.items()):
            if run.is_task and 1 < len(own := numbers[id(run)]) < len(run.response):
                others = [each for each in numbers.values() if not np.isin(own, each).any()]
                first, *later = _blocks(run, own, np.concatenate([[], *others]), changes)
                repeats.runs[name] = first
                repeats.runs |= {f"{name} part {n}": each for n, each in enumerate(later, 2)}
    return {ReadingCaution.STEPS_RECOUNTED: " ".join(sorted(changes)[:6])} if changes else {}


def _numbers(run: Run) -> Array:
    assert run.counter is not None
    signals = [s for s in (run.stimulus, run.response, run.observed, run.reward) if s is not None]
    return run.counter[np.isfinite(signals).any(axis=0)]


def _blocks(run: Run, own: Array, others: Array, changes: set[str]) -> list[Run]:
    gaps = np.diff(own)
    is_break = gaps > _BREAK * np.median(gaps)
    # Numbers that another trial holds are no steps of this one.
    steps = gaps - np.diff(np.searchsorted(np.unique(others), own))
    if (steps != gaps)[~is_break].any():
        changes.add(
            "Conditions are interleaved on one counter, so each was counted by its own steps."
        )
    usual = float(np.quantile(steps[~is_break], 0.5, method="lower"))
    if np.mean(steps[~is_break] != usual) > _MOST_MISSED or (steps[~is_break] % usual).any():
        changes.add("The counter skips unevenly, so each row was taken as the next step.")
        steps, usual = np.ones(len(steps)), 1
    elif usual > 1:
        changes.add(f"The counter rises by {usual:g}, which was taken as one step.")
    if is_break.any():
        ends = f"from {own[is_break.argmax()]:g} to {own[is_break.argmax() + 1]:g}"
        changes.add(f"The counter jumps {ends}, which was taken as the start of another trial.")
    slots = np.append(0, np.cumsum(steps // usual)).astype(int)
    blocks = []
    for rows in np.split(np.arange(len(own)), 1 + np.flatnonzero(is_break)):
        filled = slots[rows] - slots[rows[0]]
        places = np.full(filled[-1] + 1, -1)
        places[filled] = own[rows] - np.nan_to_num(run.start)
        block = run.at(places)
        block.start, block.name = own[rows[0]], run.name or "1" * bool(is_break.any())
        block.counter = np.interp(np.arange(len(places)), filled, own[rows])
        blocks.append(block)
    if len(blocks) == 1 and len(blocks[0].response) == len(run.response):
        return [run]
    return blocks
