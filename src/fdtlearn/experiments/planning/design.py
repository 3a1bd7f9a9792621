"""A design: which drives to show, for how long, how often and in what order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.experiments.simulate.kinds import WaveformKind
from fdtlearn.experiments.simulate.stimuli import Course, Target
from fdtlearn.experiments.simulate.subjects import simulate_subject
from fdtlearn.experiments.simulate.trackers import Tracker
from fdtlearn.traces import Array, Subject, generator_for

_DRAWS = 200


@dataclass(frozen=True)
class PlannedDesign:
    """Each drive is one run of `n_samples` steps, shown as often as `repeats` says."""

    rig: Rig
    drives: tuple[Course, ...]
    repeats: tuple[int, ...]
    n_samples: int

    @property
    def duration(self) -> float:
        """Of one trial, in seconds."""
        return self.n_samples * self.rig.step

    @property
    def minutes(self) -> float:
        return sum(self.repeats) * (self.duration + self.rig.pause) / 60

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "condition": drive.name,
                **declared(drive),
                "diffusion": drive.strength,
                "duration": round(self.duration, 9),
                "repeats": repeats,
            }
            for drive, repeats in zip(self.drives, self.repeats, strict=True)
        )

    @property
    def runs(self) -> list[tuple[Course, int, int]]:
        """Each target's drive, its first trial and its repeats. Fresh ones come drive by drive."""
        pairs = list(zip(self.drives, self.repeats, strict=True))
        if self.rig.fresh:
            return [(drive, trial + 1, 1) for drive, repeats in pairs for trial in range(repeats)]
        return [(drive, 1, repeats) for drive, repeats in pairs]

    def targets(self, seed: int) -> list[Target]:
        """The runs to show, in tracked units from mid-range."""
        return [
            Target(drive, self.rig.step, self._typical_run(drive, trial, seed), repeats)
            for drive, trial, repeats in self.runs
        ]

    def recorded(self, name: str, tracker: Tracker, targets: list[Target], seed: int) -> Subject:
        """A simulated subject, as fdtlearn would read it from this plan's study."""
        rig = self.rig
        subject = simulate_subject(
            name, tracker, targets, rig.rate_readout, delay=rig.delay, seed=seed
        )
        if waveform := rig.played(seed):
            subject = waveform.recorded(subject)
        for trial in (trial for each in subject.conditions for trial in each.trials):
            trial.response[: round(rig.lead_in / rig.step)] = np.nan
        pairs = zip(subject.conditions, self.drives, strict=True)
        return replace(
            subject, conditions=tuple(replace(c, declared=declared(d)) for c, d in pairs)
        )

    def _typical_run(self, drive: Course, trial: int, seed: int) -> Array:
        """Of many draws scaled to the drive's Ω, the one that is nearest its Σ.

        So the sample sheet can state both, and their sampling error stays out of ν. A run bounces
        off the ends of the range, since clipping would stop it from diffusing there.
        """
        tag = [str(trial - 1)] if self.rig.fresh else []
        rng, reach, step = generator_for(seed, drive.name, *tag), self.rig.reach, self.rig.step
        if drive.shape == "square":
            return drive.sample(self.n_samples, step, rng)
        kick = drive.size * np.sqrt(-2 * np.expm1(-step / drive.timescale))
        draws = (drive.sample(self.n_samples, step, rng) for _ in range(_DRAWS))
        runs = (draw * kick / np.diff(draw).std() for draw in draws)
        bounced = (reach - abs((run + reach) % (4 * reach) - 2 * reach) for run in runs)
        return min(bounced, key=lambda run: abs(run.std() - drive.size))


def design_for_waveform(
    targets: Sequence[Target], waveform: WaveformKind, firing_rate: float, modulation: float
) -> PlannedDesign:
    """The design in which these targets are the log of a waveform's spread, about 100."""
    step, reach = targets[0].step, max(float(np.abs(each.values).max()) for each in targets)
    limits = 100 * math.exp(-reach), 100 * math.exp(reach)
    rig = Rig(
        10 * step,
        *limits,
        1 / step,
        log=True,
        waveform=waveform,
        firing_rate=firing_rate,
        modulation=modulation,
    )
    drives, repeats = zip(*((each.drive, each.repeats) for each in targets), strict=True)
    return PlannedDesign(rig, drives, repeats, len(targets[0].values))


def declared(drive: Course) -> dict[str, float]:
    """What a planned study's sample sheet says of a condition."""
    if drive.shape == "square":
        return {"amplitude": drive.size, "frequency": 1 / drive.timescale}
    return {"sigma": drive.size, "tau": drive.timescale}


def counterbalanced(repeats: tuple[int, ...], subject: int) -> list[int]:
    """The conditions' indices in the order in which subject 0, 1, … sees them.

    Each condition's repeats are spread evenly, early and late by turns (ABBA), so that drift
    falls on all alike. Between subjects, places rotate as in Williams's Latin square, in which
    each condition follows each other equally often.
    """
    count = len(repeats)
    zigzag = [(i + 1) // 2 if i % 2 else -(i // 2) for i in range(count)]
    places = np.argsort((np.array(zigzag) + subject) % count)
    times = [
        ((turn + (1 - phase if turn % 2 else phase)) / total, condition)
        for condition, (total, phase) in enumerate(
            zip(repeats, (places + 0.5) / count, strict=True)
        )
        for turn in range(total)
    ]
    return [condition for _, condition in sorted(times)]
