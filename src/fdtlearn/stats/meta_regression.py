"""Random-effects meta-regression: a linear model of values that each have their own error.

The variance between values is Paule and Mandel's (1982), and intervals are Knapp and Hartung's
(2003). The tests hold it to statsmodels, which takes longer to import than most jobs take to run.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from fdtlearn.stats.measured import Measured
from fdtlearn.stats.sandwich import Sandwich
from fdtlearn.traces import Array, Indices


def paule_mandel(misfit: Callable[[float], float], expected: float, most: float) -> float:
    """The added variance, up to `most`, at which the χ² that `misfit` gives falls to `expected`."""
    if not misfit(0.0) > expected:
        return 0.0
    if misfit(most) >= expected:
        return most
    # The reciprocal of χ² is nearly straight in the variance, so its root takes few steps.
    return float(brentq(lambda added: expected / misfit(added) - 1, 0, most, xtol=1e-12 * most))


@dataclass(frozen=True, eq=False)
class MetaRegression:
    """Weighted least squares, with the variance `between` added to that of each value."""

    values: Array
    errors: Array
    design: Array
    units: Indices | None = None
    between: float = 0.0

    @cached_property
    def weights(self) -> Array:
        return 1 / (self.errors**2 + self.between)

    @cached_property
    def projection(self) -> Array:
        """The map from values to coefficients."""
        roots = np.sqrt(self.weights)
        scaled = self.design * roots[:, None]
        if scaled.shape[1] == 1 and (size := np.sum(scaled**2)):  # A mean needs no decomposition.
            return scaled.T * roots / size
        return np.linalg.pinv(scaled) * roots

    @cached_property
    def coefficients(self) -> Array:
        return self.projection @ self.values

    @cached_property
    def residuals(self) -> Array:
        return self.values - self.design @ self.coefficients

    @property
    def misfit(self) -> float:
        """χ², which is Cochran's Q where `between` is zero."""
        return float(self.weights @ self.residuals**2)

    @cached_property
    def leverages(self) -> Array:
        return np.einsum("ij,ji->i", self.design, self.projection)

    @property
    def freedom(self) -> int:
        return len(self.values) - round(self.leverages.sum())

    def by_paule_mandel(self) -> "MetaRegression":
        most = 2 * float(self.residuals @ self.residuals) / self.freedom
        between = paule_mandel(lambda each: replace(self, between=each).misfit, self.freedom, most)
        return replace(self, between=between) if between != self.between else self

    def by_moments(self) -> "MetaRegression":
        """With DerSimonian and Laird's (1986) variance between values."""
        excess = (self.misfit - self.freedom) / (self.weights @ (1 - self.leverages))
        return replace(self, between=max(self.between + float(excess), 0.0))

    def gaussian(self, contrast: Array) -> Measured:
        """A weighted sum of the coefficients, if the variances are known."""
        shares = contrast @ self.projection
        return Measured(float(shares @ self.values), math.sqrt(shares**2 @ (1 / self.weights)))

    def measure(self, contrast: Array) -> Measured:
        """A weighted sum of the coefficients, with an error that follows the residuals.

        Where values share some of several units, it is a sandwich over those.
        """
        if self.units is not None and 1 < self.units.max() + 1 < len(self.values):
            roots = np.sqrt(self.weights)
            clustered = Sandwich(self.design * roots[:, None], self.units)
            return clustered.measure(contrast, self.values * roots)
        known = self.gaussian(contrast)
        return Measured(
            known.value, known.error * (self.misfit / self.freedom) ** 0.5, self.freedom
        )


def meta_regression(
    values: Array, errors: Array, design: Array, units: Indices | None = None
) -> MetaRegression:
    """Fit a random-effects meta-regression.

    Parameters
    ----------
    values, errors
        Estimates and their standard errors. They must outnumber the design's rank.
    design
        A row for each value. Columns may be redundant, and none need be constant.
    units
        Each value's independent unit, numbered from 0: the animal of a cell, or the subject of
        paired values. By default each value is its own.
    """
    return MetaRegression(values, errors, design, units).by_paule_mandel()
