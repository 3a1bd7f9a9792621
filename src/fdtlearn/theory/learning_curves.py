"""Learning curves and their exponent: dΛ/dN = −ζ Λ^ν (4.2)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from fdtlearn.errors import InputError
from fdtlearn.theory.parameters import Array, require_above, require_smoothness


class CurveExponent(NamedTuple):
    """`nu_se` takes the curve's points as independent; `rate` is ζ, per sample."""

    nu: float
    nu_se: float
    rate: float


class NestedOnQFT(NamedTuple):
    order: Array
    occam_factor: Array
    learning_curve: Array


def curve_exponent(n: ArrayLike, curve: ArrayLike) -> CurveExponent:
    """Fit the solution of 4.2 to log Λ, for `nu`, its standard error `nu_se`, and `rate`.

    Parameters
    ----------
    n, curve
        At least four numbers of samples, and Λ after each. Subtract any floor from Λ first.
    """
    counts, errors = np.asarray(n, dtype=float), np.asarray(curve, dtype=float)
    if counts.ndim != 1 or counts.shape != errors.shape or np.unique(counts).size < 4:
        raise InputError("`n` and `curve` must be equally long, with at least 4 different `n`.")
    require_above("n", counts, or_equal=True)
    require_above("curve", errors)
    elapsed, logs = counts - counts.min(), np.log(errors)
    first, drop = logs[counts.argmin()], logs[counts.argmin()] - logs[counts.argmax()]
    if drop <= 0:
        raise InputError("`curve` does not fall from the least `n` to the greatest, so has no ν.")

    def residuals(values: Array) -> Array:
        # Parametrised by its ends, since Λ^(1−ν) is a straight line between them.
        power, start, fall = values[0] or 1e-12, values[1], values[2]
        growth = np.expm1(np.clip(power * fall, -30, 300))
        return start - np.log1p(growth * elapsed / elapsed.max()) / power - logs

    fit = least_squares(residuals, [0.5, first, drop])
    power, start, fall = fit.x
    variance = np.linalg.pinv(fit.jac.T @ fit.jac)[0, 0] * 2 * fit.cost / (counts.size - 3)
    rate = np.expm1(power * fall) / power * np.exp(-power * start) / elapsed.max()
    return CurveExponent(float(1 + power), float(np.sqrt(variance)), float(rate))


def qft_exponent(eta: float) -> float:
    """ν of the QFT learner with smoothness η, whose Λ falls as N^(1/2η − 1) (3.26)."""
    require_smoothness(eta, 1.0)
    return (4 * eta - 1) / (2 * eta - 1)


def nested_on_qft(n: ArrayLike, eta: float = 1.0, scale: float = 0.5) -> NestedOnQFT:
    """r*, 𝒟 and Λ of the nested learner on a typical draw from the QFT prior (C.2–C.4).

    r* balances the modes left out, of variance 3.30, against log n for each mode taken in.
    The powers of n are exact for large n; the prefactors and logarithms are approximate.

    Parameters
    ----------
    n
        Numbers of samples, above 1.
    eta, scale
        The prior's smoothness exponent η, above ½, and its smoothness scale ℓ.
    """
    require_smoothness(eta, scale)
    require_above("n", n, 1)
    count = np.asarray(n, dtype=float)
    order = (count * scale / np.log(count)) ** (1 / (2 * eta)) / (2 * np.pi * scale)
    left_out = order * np.log(count) / (2 * eta - 1)
    return NestedOnQFT(order, left_out + order * np.log(count), (left_out + order) / count)
