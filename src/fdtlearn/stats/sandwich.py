"""Least squares with errors from the scatter between independent units, however few they are.

The sandwich is Bell and McCaffrey's (2002) CR2, with their degrees of freedom. It gives the paired
t test for pairs, and Welch's error for two groups.
"""

import math
from functools import cached_property

import numpy as np
from scipy.linalg import orth
from scipy.sparse import block_diag

from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array, Indices

_NONE = 1e-8


class Sandwich:
    """`units` numbers the independent unit of each of the design's rows."""

    def __init__(self, design: Array, units: Indices) -> None:
        self.design, self.units = design, np.unique(units, return_inverse=True)[1]
        self._inverse, self._basis = np.linalg.pinv(design, 1e-10), orth(design, 1e-10)
        self._order = np.argsort(self.units, kind="stable")

    @cached_property
    def _corrections(self) -> tuple:
        """For the residuals' shrinkage; and the directions in which a unit is fitted exactly."""
        roots, exact = [], []
        for rows in np.split(self._basis[self._order], np.cumsum(np.bincount(self.units))[:-1]):
            axes, singular, _ = np.linalg.svd(rows, full_matrices=False)
            left = 1 - singular**2
            extra = (left > _NONE) * np.maximum(left, _NONE) ** -0.5 - 1
            roots.append(np.eye(len(rows)) + axes * extra @ axes.T)
            exact.append(axes * (left <= _NONE) @ axes.T)
        return block_diag(roots, "csr"), block_diag(exact, "csr")

    def shares(self, contrast: Array) -> Array:
        """What each value counts for in a weighted sum of the coefficients."""
        return contrast @ self._inverse

    def is_estimable(self, contrast: Array) -> bool:
        return np.allclose(self.shares(contrast) @ self.design, contrast, atol=1e-6)

    def measure(self, contrast: Array, values: Array) -> Measured:
        """It has no error if it rests on some unit that no other could contradict."""
        shares, (roots, exact) = self.shares(contrast), self._corrections
        value, ordered = float(shares @ values), shares[self._order]
        if np.abs(exact @ ordered).max() > 1e-6 * np.abs(shares).max():
            return Measured(value)
        corrected, units = roots @ ordered, self.units[self._order]
        residuals = (values - self._basis @ (values @ self._basis))[self._order]
        squares = np.bincount(units, corrected**2)
        fitted = np.array([np.bincount(units, corrected * e) for e in self._basis[self._order].T])
        lost = np.sum(fitted**2, axis=0)
        spread = squares @ (squares - 2 * lost) + np.sum((fitted @ fitted.T) ** 2)
        error = math.hypot(*np.bincount(units, corrected * residuals))
        return Measured(value, error, max(float((squares - lost).sum() ** 2 / spread), 1.0))
