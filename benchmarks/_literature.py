"""A design and a true answer for each published model, written without sight of the estimator.

`expect` is "class" (has a clear ν and should be named), "safe" (has one, but declining is fine)
or "no-law" (no single exponent over the design, so only declining is right). The labels are
model-labelled, from how each latent estimate's rate grows with the drive: rate ∝ Ω^(1 − 1/ν).
"""

from collections.abc import Callable
from dataclasses import dataclass

import _published_models as models
import numpy as np
import pandas as pd
from _published_models import Array, Pair
from numpy.random import Generator
from scipy.signal import lfilter


@dataclass(frozen=True)
class Kind:
    """A kind of subject, its true exponent and how to analyse it."""

    expect: str
    nu: int | None
    build: Callable[[Generator], pd.DataFrame]
    response_type: str | None


@dataclass(frozen=True)
class OpenedStudy:
    """Runs a model on OU stimuli; one of `spread` and `tau` lists the conditions."""

    model: Callable[[Array, float, float, Generator], Pair]
    spread: float | Array
    tau: float | Array
    samples: int
    dt: float = 1.0
    trials: int = 1
    subjects: int = 1
    noise: float = 0.0
    practice: int = 30
    choices: bool = False

    def __call__(self, rng: Generator, latent: bool = False) -> pd.DataFrame:
        spreads, taus = np.broadcast_arrays(self.spread, self.tau)
        traits = rng.lognormal(0, 0.2, self.subjects) if self.subjects > 1 else [1.0]
        parts = []
        for who, condition, trial in np.ndindex(self.subjects, len(taus), self.trials):
            columns = self._trial(spreads[condition], taus[condition], traits[who], rng)
            labels = {"subject": f"s{who:02}", "condition": f"c{condition}", "trial": trial}
            parts.append(pd.DataFrame(labels | columns))
        table = pd.concat(parts, ignore_index=True)
        return table if latent else table.drop(columns="latent")

    def _trial(self, spread: float, tau: float, u: float, rng: Generator) -> dict[str, Array]:
        n, keep = self.practice + self.samples, np.exp(-self.dt / tau)
        q = spread**2 * (1 - keep**2)
        steps = rng.normal(0, np.sqrt(q), n)
        steps[0] = rng.normal(0, spread)
        theta = lfilter([1], [1, -keep], steps)
        if self.choices:
            theta = np.clip(0.5 + theta, 0.02, 0.98)
            y = (rng.random(n) < theta).astype(float)
        else:
            y = theta + rng.normal(0, self.noise, n)
        x, response = self.model(y, q, u, rng)
        columns = {"stimulus": theta, "response": response, "latent": x}
        if self.choices:
            columns["reward"] = (response == y).astype(int)
        elif self.noise:
            columns["observed"] = y
        kept = {name: values[self.practice :] for name, values in columns.items()}
        return {"time": np.arange(self.samples) * self.dt} | kept


def _span(low: float, high: float, count: int = 5) -> Array:
    return np.geomspace(low, high, count)


def _recording(
    model: Callable, spread: float | Array, tau: float | Array, dt: float, trials: int, samples: int
) -> OpenedStudy:
    return OpenedStudy(model, spread, tau, samples, dt, trials, practice=300)


def _bandit(model: Callable, subjects: int, practice: int = 30) -> OpenedStudy:
    taus = _span(320, 16, 4)
    return OpenedStudy(model, 0.22, taus, 300, subjects=subjects, practice=practice, choices=True)


def _prediction(model: Callable, subjects: int, practice: int = 30) -> OpenedStudy:
    spreads = _span(8, 40, 4)
    return OpenedStudy(model, spreads, 100, 200, subjects=subjects, noise=10, practice=practice)


_ESTIMATE, _CHOICES = "estimate", "choices"
_TABLE: list[tuple[str, int | None, OpenedStudy, str | None]] = [
    ("safe", 1, _recording(models.pupil, _span(0.1, 0.5), 5, 0.02, 6, 3000), None),
    ("safe", 1, _recording(models.chemotaxis, _span(0.04, 0.2), 100, 0.5, 3, 2400), None),
    ("class", 1, _recording(models.lnp_neuron, _span(0.25, 1.2), 1, 0.01, 10, 3000), None),
    (
        "class",
        1,
        _recording(models.rescaling_neuron, _span(20, 160, 4), 0.5, 0.004, 10, 5000),
        None,
    ),
    (
        "no-law",
        None,
        _recording(models.contrast_gain, _span(0.01, 0.32, 6), 1, 0.005, 6, 4000),
        None,
    ),
    (
        "no-law",
        None,
        _recording(models.attractor_bump, _span(0.1, 1.6, 6), 4, 0.01, 8, 3000),
        _ESTIMATE,
    ),
    ("class", 1, _recording(models.noisy_hand, 4, _span(64, 4), 1 / 60, 8, 1800), _ESTIMATE),
    ("class", 3, _recording(models.mean_sixth, _span(1.5, 12), 10, 0.01, 6, 3000), _ESTIMATE),
    ("class", 2, _recording(models.variable_step, 6, _span(200, 3), 0.01, 6, 3000), _ESTIMATE),
    ("class", 2, _recording(models.one_euro, _span(60, 300), 15, 1 / 60, 6, 2400), _ESTIMATE),
    ("class", 2, _recording(models.receptor, 0.5, _span(200, 6), 0.1, 4, 3000), None),
    ("class", 1, OpenedStudy(models.two_state, _span(4, 20, 4), 30, 200, subjects=20), _ESTIMATE),
    ("no-law", None, OpenedStudy(models.relevance, _span(1, 12), 40, 160, subjects=18), _ESTIMATE),
    ("safe", 2, _prediction(models.error_memory, 24, practice=600), _ESTIMATE),
    ("safe", 1, _prediction(models.volatile_kalman, 30, practice=100), _ESTIMATE),
    ("class", 2, _prediction(models.particle_filter, 20), _ESTIMATE),
    ("safe", 1, _prediction(models.instance_memory, 25), _ESTIMATE),
    ("safe", 1, _bandit(models.pearce_hall, 28), _CHOICES),
    ("safe", 1, _bandit(models.local_matching, 16), _CHOICES),
    ("safe", 2, _bandit(models.volatility_learner, 24, practice=1500), _CHOICES),
]
KINDS: dict[str, Kind] = {row[2].model.__name__: Kind(*row) for row in _TABLE}
