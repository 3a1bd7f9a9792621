"""Holm's (1979) correction for the number of comparisons."""

from collections.abc import Iterable

import numpy as np

CLEAR_BELOW = 0.05


class Correction:
    """Of a family of p values. One that repeats another is the same test, in other units."""

    def __init__(self, family: Iterable[float]) -> None:
        found = np.array(list(family), float)
        self._raw = np.unique(found[np.isfinite(found)])
        self.size = len(self._raw)
        self._adjusted = np.maximum.accumulate(self._raw * np.arange(self.size, 0, -1)).clip(0, 1)

    def adjusted(self, p: float) -> float:
        """For one of the family."""
        return float(self._adjusted[np.searchsorted(self._raw, p)]) if p == p else np.nan
