"""Moving targets: how each kind moves, and one sampled run of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import sawtooth

from fdtlearn.errors import InputError
from fdtlearn.experiments.simulate.kinds import Shape
from fdtlearn.theory.driven import sample_ou
from fdtlearn.theory.parameters import require_above, require_count
from fdtlearn.traces import Array, generator_for


@dataclass(frozen=True)
class Course:
    """One way of moving about zero. `size` is in stimulus units and `timescale` in seconds.

    ou: standard deviation Σ and correlation time τ. brownian: the same kicks, with no pull
    towards zero. step: levels of standard deviation `size`, held for `timescale` on average.
    sine, ramp (a triangle wave) and square: amplitude and period.
    """

    shape: Shape
    size: float
    timescale: float

    def __post_init__(self) -> None:
        require_above("size", self.size)
        require_above("timescale", self.timescale)

    @property
    def name(self) -> str:
        return f"{self.shape}-{self.size:g}-{self.timescale:g}s"

    @property
    def is_smooth(self) -> bool:
        return self.shape in ("sine", "ramp")

    @property
    def strength(self) -> float:
        """The rms speed of a smooth target; otherwise Ω, the increment variance per second."""
        if self.is_smooth:
            return (4 if self.shape == "ramp" else np.pi * np.sqrt(2)) * self.size / self.timescale
        return (8 if self.shape == "square" else 2) * self.size**2 / self.timescale

    def sample(self, n_samples: int, step: float, rng: np.random.Generator) -> Array:
        """One run, shape (n_samples,), sampled every `step` seconds."""
        cycles = step * np.arange(n_samples) / self.timescale
        match self.shape:
            case "ou":
                unit = sample_ou(n_samples, step / self.timescale, rng)
            case "brownian":
                unit = np.cumsum(rng.standard_normal(n_samples)) * np.sqrt(
                    2 * step / self.timescale
                )
            case "step":
                jumps = np.cumsum(rng.random(n_samples) > np.exp(-step / self.timescale))
                unit = rng.standard_normal(n_samples + 1)[jumps]
            case "sine":
                unit = np.sin(2 * np.pi * cycles)
            case "ramp":
                unit = sawtooth(2 * np.pi * (cycles + 0.25), width=0.5)
            case "square":
                # Rounding keeps an edge that falls on a sample from jittering between cycles.
                unit = np.where(cycles.round(9) % 1 < 0.5, 1.0, -1.0)
        return self.size * unit


@dataclass(frozen=True, eq=False)
class Target:
    """One condition of an experiment: the same `values`, `step` s apart, shown `repeats` times.

    `dimensions` is the number of parameters behind the target, of which this is the one that moves.
    """

    drive: Course
    step: float
    values: Array
    repeats: int = 1
    dimensions: int | None = None

    @property
    def name(self) -> str:
        return self.drive.name + (f"-d{self.dimensions}" if self.dimensions else "")

    @property
    def duration(self) -> float:
        """Of one trial, in seconds."""
        return self.step * len(self.values)


def crossed(shape: Shape, sizes: Iterable[float], timescales: Iterable[float]) -> list[Course]:
    """Every size with every timescale."""
    timescales = list(dict.fromkeys(timescales))
    return [Course(shape, size, time) for size in dict.fromkeys(sizes) for time in timescales]


def draw_targets(
    drives: Iterable[Course], duration: float, step: float, repeats: int = 1, seed: int = 0
) -> list[Target]:
    """A run of `duration` seconds for each drive, which depends on its name and the seed alone."""
    require_above("duration", duration)
    require_above("step", step)
    require_count("repeats", repeats)
    n_samples = round(duration / step)
    if n_samples < 2:
        raise InputError(
            f"A duration of {duration:g} s holds fewer than two samples {step:g} s apart. "
            "Give both in seconds."
        )
    return [
        Target(drive, step, drive.sample(n_samples, step, generator_for(seed, drive.name)), repeats)
        for drive in drives
    ]


def in_dimensions(targets: Iterable[Target], dimensions: Iterable[int]) -> list[Target]:
    """Every target with every number of parameters, for the nested test."""
    counts = list(dict.fromkeys(dimensions))
    return [replace(target, dimensions=count) for target in targets for count in counts]
