"""Measure how hard each condition's stimulus drives the learner."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from scipy.special import chdtri

from fdtlearn.fit.drive import waveform
from fdtlearn.fit.drive.structure import Structure
from fdtlearn.traces import Array, Condition, Kind

ROUGH_KINDS = ("diffusing", "steps")
_REST, _EDGE = 8, 6  # Frames of the shortest rest, and samples of the longest edge of a jump
_LEVEL_GAP = 0.15  # Between logs that a design would call two levels
_SURE_GAP = 0.9  # Sixfold in Ω: two levels, however few the jumps that measure them


@dataclass(frozen=True, eq=False)
class Drive:
    """In the study's own units; NaN where a quantity does not apply to the kind."""

    kind: Kind
    structure: Structure
    step: float
    sigma: float
    tau: float = math.nan
    diffusion: float = math.nan
    amplitude: float = math.nan
    frequency: float = math.nan
    speed: float = math.nan
    # How far `log_motion` may stray from the value that the subject is tuned to.
    motion_error: float = 0.0
    is_declared: bool = False
    given: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return "diffusion" if self.kind in ROUGH_KINDS else "speed"

    @property
    def value(self) -> float:
        return self.diffusion if self.kind in ROUGH_KINDS else self.speed

    @property
    def log_motion(self) -> float:
        """log √S at a short lag, up to a constant that conditions of one kind share."""
        return math.log(self.value) / (2 if self.kind in ROUGH_KINDS else 1)

    @property
    def sigma_error(self) -> float:
        """The relative error of Σ, from the number of correlation times recorded."""
        if not math.isnan(self.frequency) or math.isnan(self.tau):
            return 0.0
        return math.sqrt(self.tau / (2 * self.structure.count * self.step))


def distinct_stimuli(condition: Condition) -> list[Array]:
    return list({trial.stimulus.tobytes(): trial.stimulus for trial in condition.trials}.values())


def measure_drives(conditions: Sequence[Condition]) -> list[Drive]:
    """One drive per condition. Every stimulus must move."""
    description = tuple(
        (c.step, c.kind, *c.declared.items(), *(s.tobytes() for s in distinct_stimuli(c)))
        for c in conditions
    )
    return list(_measure_once(_Stimuli(description, conditions)))


@dataclass(frozen=True)
class _Stimuli:
    """Equal wherever the drives are, as for units that were recorded together."""

    description: tuple
    conditions: Sequence[Condition] = field(compare=False)


@lru_cache(maxsize=1)
def _measure_once(stimuli: _Stimuli) -> list[Drive]:
    conditions = stimuli.conditions
    structures = [Structure(distinct_stimuli(condition)) for condition in conditions]
    kinds = recognise_kinds(structures)
    return [
        _with_declared(_measure(condition.kind or kind, structure, condition.step), condition)
        for condition, kind, structure in zip(conditions, kinds, structures, strict=True)
    ]


def recognise_kinds(structures: Sequence[Structure]) -> list[Kind]:
    """Filtered noise of like roughness is one kind, though it straddles the dividing line."""
    kinds = [waveform.recognise(each) for each in structures]
    if not {"diffusing", "smooth"} <= set(kinds):
        return kinds
    noise = [i for i, kind in enumerate(kinds) if kind in ("diffusing", "smooth")]
    exponents = [waveform.coarse_exponent(structures[i]) for i in noise]
    if np.ptp(exponents) > 0.35:
        return kinds
    settled: Kind = "smooth" if np.median(exponents) > 0.75 else "diffusing"
    return [settled if i in noise else kind for i, kind in enumerate(kinds)]


def _measure(kind: Kind, structure: Structure, step: float) -> Drive:
    sigma = math.sqrt(structure.variance)
    drive = Drive(kind, structure, step, sigma)
    longest = max(structure.stimuli, key=len)
    if kind == "sine":
        fits = np.array([waveform.fit_sine(stimulus)[:2] for stimulus in structure.stimuli])
        amplitude, frequency = fits.mean(axis=0) / (1, step)
        speed = math.sqrt(2) * math.pi * amplitude * frequency
        return replace(drive, amplitude=amplitude, frequency=frequency, speed=speed)
    drive = replace(drive, frequency=1 / (waveform.period(longest) * step))
    half_range = float(np.ptp(np.quantile(longest, [0.001, 0.999]))) / 2
    if kind == "ramp":
        return replace(drive, amplitude=half_range, speed=waveform.ramp_speed(structure)[0] / step)
    if kind == "steps":
        diffusion = _jumping(structure) / step
        drive = replace(
            drive, amplitude=half_range, diffusion=diffusion, tau=2 * sigma**2 / diffusion
        )
        # Jumps that come at random make a few dozen a poor measure of their rate.
        batches = batch_means(structure.increments(1) ** 2, 8)
        error = np.std(batches) / np.mean(batches) / math.sqrt(7) / 2
        return replace(drive, motion_error=float(error) * math.isnan(drive.frequency))
    if kind == "smooth":
        speed = overall_speed(drive) / math.sqrt(_share_moving(structure))
        error = math.sqrt(sigma / (speed * step) / structure.count) * math.isnan(drive.frequency)
        return replace(drive, speed=speed, tau=sigma / speed, motion_error=error)
    per_sample, relative_error = _diffusion(structure)
    diffusion = per_sample / step
    return replace(
        drive, diffusion=diffusion, tau=2 * sigma**2 / diffusion, motion_error=relative_error / 2
    )


def batch_means(values: Array, most: int) -> Array:
    count = min(most, len(values)) or 1
    sizes = len(values) // count + (np.arange(count) < len(values) % count)
    return np.bincount(np.repeat(np.arange(count), sizes), values, count) / sizes


def overall_speed(drive: Drive) -> float:
    """The rms speed of a smooth stimulus, counting the time that it rests."""
    structure = drive.structure
    lag = structure.lag_reaching(max(1e-3 * drive.sigma**2, 20 * structure.noise_variance))
    return math.sqrt(structure(lag)) / (lag * drive.step)


def _share_moving(structure: Structure) -> float:
    """Of the time. A rest is a value that stays exactly the same for several frames."""
    still = np.diff(1 * (structure.increments(1) == 0), prepend=0, append=0)
    rests = np.flatnonzero(still == -1) - np.flatnonzero(still == 1)
    return float(1 - rests[rests >= _REST * structure.frame].sum() / (len(still) - 1))


def _jumping(structure: Structure) -> float:
    """Ω per sample. S rises in a straight line once a lag holds the whole of a jump's edge."""
    slopes = np.diff([0, *map(structure, range(1, min(_EDGE, structure.longest_lag) + 1))])
    is_whole = np.append(slopes[1:] < 1.02 * slopes[:-1], True)
    return float(slopes[is_whole.argmax()])


def _diffusion(structure: Structure) -> tuple[float, float]:
    """Ω per sample and its relative error, from the shortest lags at which S grows linearly."""
    first = lag = structure.shortest_lag()
    while (
        structure.exponent(lag) - 0.5 > max(0.15, 3 * structure.exponent_error(lag))
        and 4 * lag <= structure.longest_lag
    ):
        lag = math.ceil(1.4 * lag)
    if lag == first:
        return structure.unsaturated(lag) / lag, structure.relative_error(lag)
    # A low-pass filter shifts S along the lag axis, and leaves its slope alone.
    slope = (structure.unsaturated(2 * lag) - structure.unsaturated(lag)) / lag
    return max(slope, structure(lag) / lag), structure.relative_error(2 * lag)


def _with_declared(drive: Drive, condition: Condition) -> Drive:
    """Declared values replace measured ones, and so do the values that they imply."""
    declared = dict(condition.declared)
    given = replace(drive, **declared, given=frozenset(declared))  # type: ignore[arg-type]
    if drive.kind == "diffusing" and {"sigma", "tau"} <= declared.keys():
        declared.setdefault("diffusion", 2 * given.sigma**2 / given.tau)
    if drive.kind == "sine" and {"amplitude", "frequency"} & declared.keys():
        declared.setdefault("speed", math.sqrt(2) * math.pi * given.amplitude * given.frequency)
    if drive.name not in declared:
        return given
    return replace(given, **{drive.name: declared[drive.name]}, motion_error=0.0, is_declared=True)  # type: ignore[arg-type]


def count_levels(values: Array, errors: Array) -> int:
    """How many distinct levels some logarithms hold, given their sampling errors."""
    order = np.argsort(values)
    levels, last = 1, order[0]
    # A design that has two levels may have more between them, at smaller gaps.
    span = float(np.ptp(values))
    gap = min(_LEVEL_GAP, span / 4) if span > _LEVEL_GAP else _LEVEL_GAP
    for index in order[1:]:
        by_chance = min(3 * math.hypot(errors[index], errors[last]), _SURE_GAP)
        if values[index] - values[last] > max(gap, by_chance):
            levels, last = levels + 1, index
    return levels


def drive_levels(drives: Sequence[Drive]) -> int:
    motion, errors = np.array([(drive.log_motion, drive.motion_error) for drive in drives]).T
    return count_levels(motion, errors)


def varied_axes(drives: Sequence[Drive]) -> tuple[bool, bool]:
    """Whether the design varies the stimulus's size, and whether it varies its time scale."""
    size = np.log([drive.sigma for drive in drives])
    pace = np.array([drive.log_motion for drive in drives]) - size
    errors = np.array([drive.sigma_error for drive in drives])

    def varies(values: Array) -> bool:
        weights = 1 / (errors**2 + 0.05**2)
        spread = weights @ (values - np.average(values, weights=weights)) ** 2
        return bool(spread > chdtri(len(values) - 1, 0.05))

    return varies(size), varies(pace)
