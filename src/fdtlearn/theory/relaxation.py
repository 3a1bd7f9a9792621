"""The exact step of equation 4.3, with the target held between samples."""

from typing import Any

import numpy as np

from fdtlearn.compiled import compiled, inlined
from fdtlearn.theory.parameters import Array


@inlined
def share_left(bend: Any, power: float) -> Any:
    """The share of an error e that one exact step of equation 4.3 leaves.

    `power` is 2m − 2, which must not be 0, and `bend` is power × rate × step × |e|^power.
    """
    return np.maximum(1 + bend, 0.0) ** (-1 / power)


@compiled
def relax(rows: Array, power: float, dose: float) -> Array:
    """The estimate before each sample of each row. A step adds power × dose to |error|^−power."""
    out = np.empty_like(rows)
    decay, growth = np.exp(-dose), power * dose
    for row in range(rows.shape[0]):
        estimate = rows[row, 0]
        for i in range(rows.shape[1]):
            out[row, i] = estimate
            error = estimate - rows[row, i]
            # Roots are several times faster than a general power.
            if power == 0:
                error *= decay
            elif power == 2:
                error /= np.sqrt(1 + growth * error * error)
            elif power == 4:
                error /= np.sqrt(np.sqrt(1 + growth * (error * error) ** 2))
            elif error != 0:
                # Below ν = 1 the error reaches zero in a finite time.
                error *= share_left(growth * abs(error) ** power, power)
            estimate = rows[row, i] + error
    return out
