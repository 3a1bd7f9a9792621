"""Twenty published models of a subject, each reduced to one tracked variable.

Their parameters suit the designs of _literature.py.

A model takes the samples shown `y`, their step variance `q` without the noise, a subject's
trait `u` (near 1) and a generator. It returns its latent estimate and its response, both of
which depend on `y` up to the sample before. For choices, `y` is 1 where option 1 pays.
"""

from collections.abc import Callable

import numpy as np
from numba import njit
from numpy.random import Generator
from scipy.signal import lfilter

Array = np.ndarray
Pair = tuple[Array, Array]


def _lag(y: Array, gain: float) -> Array:
    return lfilter([0, gain], [1, gain - 1], y - y[0]) + y[0]


def _jitter(x: Array, sd: float, rng: Generator, keep: float = 0.0) -> Array:
    return x + lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(0, sd, len(x)))


def _choose(p: Array, rng: Generator) -> Array:
    return (rng.random(len(p)) < p).astype(int)


@njit
def _follow(y: Array, step: Callable[[float, float], float], u: float) -> Array:
    x = np.full(len(y), y[0])
    for t in range(len(y) - 1):
        x[t + 1] = x[t] + step(y[t] - x[t], u)
    return x


def pupil(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Open-loop pupil reflex, three 0.1 s lags and a delay, with unrest (Stark & Sherman 1957)."""
    x = _lag(_lag(_lag(np.r_[np.full(8, y[0]), y[:-8]], 0.18), 0.18), 0.18)
    return x, _jitter(5 - 1.2 * x, 0.06, rng, keep=0.97)


def chemotaxis(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """E. coli kinase activity by FRET; methylation is the estimate (Tu, Shimizu & Berg 2008)."""
    x = _follow(y, _methylate, u)
    activity = 1 / (1 + np.exp(6 * np.r_[0, (y - x)[:-1]]))
    return x, _jitter(activity, 0.02, rng)


@njit
def _methylate(error: float, u: float) -> float:
    return 0.02 * (1 - 2 / (1 + np.exp(6 * error)))


def lnp_neuron(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Linear filter, soft rectifier and Poisson spikes in 10 ms bins (Chichilnisky 2001)."""
    x = _lag(y, 0.2)
    return x, rng.poisson(0.01 * 25 * np.logaddexp(0, 1.5 + 2 * x))


def rescaling_neuron(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Fly H1, gain rescaled to the spread (Brenner, Bialek & de Ruyter van Steveninck 2000)."""
    x = _lag(y, 0.15)
    spread = np.sqrt(q / (1 - np.exp(-2 * 0.004 / 0.5)))
    return x, rng.poisson(0.004 * 200 / (1 + np.exp(-1.5 * x / spread)))


def contrast_gain(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Retinal kinetics that quicken above a half-effect contrast (after Victor 1987)."""
    x = _quicken(y)
    return x, _jitter(-55 + 30 * x, 0.15, rng, keep=0.5)


@njit
def _quicken(y: Array) -> Array:
    x, contrast = np.full(len(y), y[0]), 0.0
    for t in range(len(y) - 1):
        contrast += 0.005 * (abs(y[t]) - contrast)
        x[t + 1] = x[t] + min(0.04 * (1 + (contrast / 0.08) ** 2), 0.9) * (y[t] - x[t])
    return x


def attractor_bump(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """A continuous attractor's bump, which loses a fast stimulus (Fung, Wong & Wu 2010)."""
    x = _follow(y, _pull_bump, u)
    return x, _jitter(x, 0.02, rng)


@njit
def _pull_bump(error: float, u: float) -> float:
    return 0.1 * error * np.exp(-(error**2) / (8 * 0.15**2))


def noisy_hand(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """A damped limb whose motor noise grows with the command (after Harris & Wolpert 1998)."""
    x, speed, force, noise = np.full(len(y), y[0]), 0.0, 0.0, rng.normal(1, 0.5, len(y))
    for t in range(len(y) - 1):
        force += 0.35 * ((60 * (y[t] - x[t]) - 12 * speed) * noise[t] - force)
        speed += force / 60
        x[t + 1] = x[t] + speed / 60
    return x, _jitter(x, 0.03, rng, keep=0.8)


def mean_sixth(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """The least-mean-2K filter at K = 3: steps go as the error⁵ (Walach & Widrow 1984)."""
    x = _follow(y, _fifth_power, u)
    return x, _jitter(x, 0.05, rng)


@njit
def _fifth_power(error: float, u: float) -> float:
    return error * min(0.01 * error**4, 1.0)


def variable_step(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """LMS whose step size is a leaky sum of squared errors (Kwong & Johnston 1992)."""
    x, step = np.full(len(y), y[0]), 0.05
    for t in range(len(y) - 1):
        error = y[t] - x[t]
        x[t + 1] = x[t] + step * error
        step = min(max(0.97 * step + 0.002 * error**2, 1e-4), 1.0)
    return x, _jitter(x, 0.05, rng)


def one_euro(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """The 1€ pointer filter, cut-off rising with speed (Casiez, Roussel & Vogel 2012)."""
    speed = _lag(np.diff(y, prepend=y[0]) * 60, 0.095)
    gain = 1 / (1 + 60 / (2 * np.pi * (0.01 + 0.003 * np.abs(speed))))
    x = np.full(len(y), y[0])
    for t in range(len(y) - 1):
        x[t + 1] = x[t] + gain[t + 1] * (y[t] - x[t])
    return x, np.round(x)


def receptor(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Bayesian sensing of log concentration from binding events (Mora & Nemenman 2019)."""
    x, variance, bound = np.full(len(y), y[0]), np.sqrt(q / 4), rng.poisson(4 * np.exp(y))
    for t in range(len(y) - 1):
        expected = 4 * np.exp(x[t])
        variance = 1 / (1 / (variance + q) + expected)
        x[t + 1] = x[t] + variance * (bound[t] - expected)
    return x, _jitter(100 + 40 * x, 1.0, rng)


def two_state(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Fast and slow states of reach adaptation (Smith, Ghazizadeh & Shadmehr 2006)."""
    x, fast, slow = np.zeros(len(y)), 0.0, 0.0
    for t in range(len(y) - 1):
        error = u * (y[t] - x[t])
        fast, slow = 0.59 * fast + 0.21 * error, 0.992 * slow + 0.02 * error
        x[t + 1] = fast + slow
    return x, _jitter(x, 1.5, rng)


def relevance(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Reach errors discounted by the odds that they are not one's own (Wei & Körding 2009)."""
    x = _follow(y, _discount, u)
    return x, _jitter(x, 0.3, rng)


@njit
def _discount(error: float, u: float) -> float:
    own = np.exp(-(error**2) / (2 * 2.0**2))
    return 0.4 * u * error * own / (own + 0.1)


def error_memory(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Sensitivity that rises while errors keep their sign (after Herzfeld et al. 2014)."""
    x, sensitivity, last = np.full(len(y), y[0]), 0.05, 0.0
    for t in range(len(y) - 1):
        error = y[t] - x[t]
        x[t + 1] = x[t] + sensitivity * error
        sensitivity = min(sensitivity * np.exp(0.03 * u * np.sign(error * last)), 1.0)
        last = error
    return x, _jitter(x, 1.0, rng)


def volatile_kalman(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """The volatile Kalman filter; its gain settles near 0.7 at every drive (Piray & Daw 2020)."""
    x, variance, volatility = np.full(len(y), y[0]), 30.0, 5.0
    for t in range(len(y) - 1):
        gain = (variance + volatility) / (variance + volatility + 100)
        step, after = gain * (y[t] - x[t]), (1 - gain) * (variance + volatility)
        moved = step**2 + after + variance - 2 * (1 - gain) * variance
        x[t + 1], variance = x[t] + step, after
        volatility += 0.3 * u * (moved - volatility)
    return x, np.round(_jitter(x, 2.0, rng))


def particle_filter(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """A few resampled hypotheses, told the step variance (after Daw & Courville 2008)."""
    x, cloud = np.full(len(y), y[0]), rng.normal(y[0], 10, round(30 * u))
    for t in range(len(y) - 1):
        cloud = cloud + rng.normal(0, np.sqrt(q), len(cloud))
        misfit = (cloud - y[t]) ** 2 / 200
        weight = np.cumsum(np.exp(misfit.min() - misfit))
        marks = (np.arange(len(cloud)) + rng.random()) / len(cloud)
        cloud = cloud[np.searchsorted(weight, marks * weight[-1])]
        x[t + 1] = cloud.mean()
    return x, np.round(_jitter(x, 2.0, rng))


def instance_memory(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """A blend of past outcomes under power-law decay (after Gonzalez, Lerch & Lebiere 2003)."""
    x, age = np.full(len(y), y[0]), np.log(np.arange(len(y), 0, -1))
    for t in range(1, len(y)):
        weight = np.exp((-0.5 * u * age[-t:] + rng.logistic(0, 0.15, t)) / 0.35)
        x[t] = weight @ y[:t] / weight.sum()
    return x, np.round(_jitter(x, 2.0, rng))


def pearce_hall(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Associability follows surprise, near constant for 0/1 outcomes (Li et al. 2011)."""
    x, associability = np.full(len(y), 0.5), 0.5
    for t in range(len(y) - 1):
        error = y[t] - x[t]
        x[t + 1] = x[t] + 0.5 * u * associability * error
        associability += 0.2 * (abs(error) - associability)
    return x, _choose(1 / (1 + np.exp(-8 * (x - 0.5))), rng)


def local_matching(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Choice matches the share of leaky income (Sugrue, Corrado & Newsome 2004)."""
    x, choice, income = np.zeros(len(y)), np.zeros(len(y), int), np.full(2, 0.25)
    for t in range(len(y)):
        x[t] = (income[1] + 0.08) / (income.sum() + 0.16)
        choice[t] = rng.random() < x[t]
        income *= 1 - u / 9
        income[choice[t]] += u / 9 * (choice[t] == y[t])
    return x, choice


def volatility_learner(y: Array, q: float, u: float, rng: Generator) -> Pair:
    """Joint Bayesian inference of reward rate and volatility (after Behrens et al. 2007)."""
    p, step = np.linspace(0.02, 0.98, 49), np.geomspace(0.012, 0.25, 9)
    drift = np.exp(-0.5 * ((p[:, None] - p) / step[:, None, None]) ** 2)
    drift /= drift.sum(axis=1, keepdims=True)
    x, belief = np.zeros(len(y)), np.ones((9, 49, 1)) / (9 * 49)
    for t in range(len(y)):
        x[t] = belief.sum(axis=0)[:, 0] @ p
        belief = drift @ (belief * (p if y[t] else 1 - p)[:, None])
        belief = (0.9999 * belief + 0.0001 * belief.mean(axis=0)) / belief.sum()
    return x, _choose(1 / (1 + np.exp(-10 * u * (x - 0.5))), rng)
