"""Plan a stimulus that switches, to tell how a cell adapts."""

from functools import partial

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.estimating import measure_subject
from fdtlearn.experiments.planning.design import PlannedDesign
from fdtlearn.experiments.planning.power import Runner, Truth, describe_power, power
from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.experiments.simulate.stimuli import crossed
from fdtlearn.experiments.simulate.trackers import PERIODS, AdaptingCell
from fdtlearn.models.learners import ADAPTING
from fdtlearn.pool.ranking import Ranking
from fdtlearn.settings import Settings

USUAL_PAIR = ("rescaling", "fractional")
_CYCLES, _FEWEST_CYCLES = 3, 2  # Of the longest period, in a trial
_GROUPS, _SIZES = 100, (1, 2, 4, 8, 16)


def switching_design(rig: Rig, minutes: float) -> PlannedDesign:
    """Between the ends of the range, with as long at each period."""
    periods = [2 * rig.step * round(each * rig.response_time / rig.step / 2) for each in PERIODS]
    each = 60 * minutes / len(periods)
    duration = min(_CYCLES * periods[-1], rig.longest_trial or np.inf, each - rig.pause)
    duration = duration // periods[-1] * periods[-1] if duration > 0 else 0
    if duration < _FEWEST_CYCLES * periods[-1]:
        least = _FEWEST_CYCLES * periods[-1]
        raise InputError(
            f"Switching needs trials of {least:g} s, and in all "
            f"{len(periods) * (least + rig.pause) / 60:.2g} minutes. Raise --minutes or "
            "--longest-trial."
        )
    repeats = (int(each // (duration + rig.pause)),) * len(periods)
    return PlannedDesign(
        rig, tuple(crossed("square", [rig.reach], periods)), repeats, round(duration / rig.step)
    )


def switching_chances(
    design: PlannedDesign,
    pair: tuple[str, str],
    goal: float,
    cells: int,
    size: int | None,
    seed: int,
    run: Runner,
) -> pd.DataFrame:
    """From `cells` simulated cells of each kind, read as any others are."""
    if len(ADAPTING.keys() & pair) < 2:
        raise InputError(
            f"With --drive switching, --tell-apart takes two of {', '.join(ADAPTING)}."
        )
    cells = max(cells, 2 * (size or 0))
    sizes = [size] if size else [each for each in _SIZES if 2 * each <= cells]
    truths = [Truth.of_learner(name, partial(_evidence, design, seed)) for name in pair]
    return power(truths, partial(_best, seed), sizes, goal, _GROUPS, seed, run, cells)


def _best(seed: int, group: list[list[float]]) -> tuple[str, ...]:
    if 2 * len(logs := list(filter(None, group))) < len(group):
        return ()
    ranking = Ranking("", list(ADAPTING), np.transpose(logs), np.ones(len(logs), bool), seed)
    return tuple(ranking.names[n] for n in ranking.best.learners) if ranking.best else ()


def _evidence(design: PlannedDesign, seed: int, name: str, number: int) -> list[float]:
    """For each way to adapt. Empty if the cell is not seen to."""
    tracker = AdaptingCell(name, design.rig.response_time)
    cell = design.recorded(f"check-{name}-{number}", tracker, design.targets(seed), seed)
    found = measure_subject(cell, Settings())[0].learners
    logs = found.log_evidence if found and found.best in ADAPTING else {}
    return [logs[each] for each in ADAPTING] if ADAPTING.keys() <= logs.keys() else []


def describe_switching(design: PlannedDesign, chances: pd.DataFrame, goal: float) -> str:
    rig, periods = design.rig, ", ".join(f"{drive.timescale:g}" for drive in design.drives)
    protocol = (
        f"Switch between {rig.low:g} and {rig.high:g} with periods of {periods} s: "
        f"{design.repeats[0]} × {design.duration:g} s at each, in {design.minutes:.3g} minutes."
    )
    return "\n".join([protocol, *describe_power(chances, goal, "cell", "--minutes")])
