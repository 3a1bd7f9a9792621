"""How a cell adapts: linear filters over the last axis, which start at rest at zero.

Times are in samples. Fits and simulations both use these.
"""

from typing import Any

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from fdtlearn.compiled import compiled
from fdtlearn.traces import Array

# Each learner's source. `rescaling` is `adapting` with the time that `rescaled` gives.
ADAPTING = {
    "adapting": "Benda and Herz (2003)",
    "rescaling": "Fairhall, Lewen, Bialek and de Ruyter van Steveninck (2001)",
    "fractional": "Lundstrom, Higgs, Spain and Fairhall (2008)",
}


@compiled
def adapted(signals: Array, strength: float, time: float) -> Array:
    """Each row, less `strength` × its running mean."""
    out, keep = np.empty(signals.shape), np.exp(-1 / time)
    for row in range(len(signals)):
        mean = 0.0
        for i in range(signals.shape[1]):
            out[row, i] = signals[row, i] - strength * mean
            mean = keep * mean + ((1 - keep) * signals[row, i] + 1e-30)
    return out


def rescaled(time: Any, relative_scale: Any, gamma: float) -> Any:
    """The time of adaptation, on a stimulus whose time scale is longer by this factor."""
    return time * relative_scale**gamma


def differentiated(signals: Array, order: float, time: float) -> Array:
    """Grünwald and Letnikov's derivative of this order, with a gain of one at 1/`time`."""
    count = signals.shape[-1]
    weights = np.cumprod(np.append(time**order, 1 - (1 + order) / np.arange(1, count)))
    size = next_fast_len(2 * count, real=True)
    return np.asarray(irfft(rfft(signals, size) * rfft(weights, size), size)[..., :count])
