"""The true delay, time constant, Δ_rms, m and β of subjects from known_answers.py."""

from dataclasses import replace
from typing import Any

import _shared  # noqa: F401
import numpy as np
import pandas as pd
from generators import known_answers
from numpy.random import Generator
from numpy.typing import ArrayLike

# The order m and the rate constants of each case that follows equation 4.3 on a diffusing target
_BY_ERROR = {
    f"{name}-{nu}": (nu, rate)
    for name in ("diffusing", "spiking")
    for nu, rate in known_answers.RATES.items()
} | {f"{name}-2": (2, 60.0) for name in ("inverted", "one-trial", "blinks", "saturating")}
_BY_CONTEXT = {"context-2": (2, 8.0), "context-3": (3, 10.0)}


def recorded_with_truth(
    name: str, case: Any, subject: str, rng: Generator
) -> tuple[pd.DataFrame, dict]:
    """The generator's table and, where they are defined, the numbers that made it."""
    if name not in _BY_ERROR | _BY_CONTEXT:
        return known_answers.record(case, subject, rng), {}
    seen = []

    def watched(targets: np.ndarray, rng: Generator) -> np.ndarray:
        seen.extend([targets, case.learner(targets, rng)])
        return seen[-1]

    table = known_answers.record(replace(case, learner=watched), subject, rng)
    targets, estimates = seen
    errors = np.sqrt(np.mean((estimates - targets) ** 2, axis=1))
    if name in _BY_ERROR:
        (order, rate), beta = _BY_ERROR[name], 0.0
    else:
        (nu, rate), order = _BY_CONTEXT[name], 1
        beta = 1 - 1 / nu
    rates = rate * known_answers.diffusion(targets) ** beta * errors ** (2 * order - 2)
    truth = {"delay": case.delay * known_answers.STEP, "m": order, "beta": beta}
    return table, truth | {"learning_rate": np.exp(np.log(rates).mean()), "delta_rms": errors}


def beside_truth(rows: pd.DataFrame, name: str, truth: ArrayLike) -> list[dict]:
    """For each row, its estimate of a quantity, the truth, and whether the interval holds it."""
    found = rows[[name, f"{name}_low", f"{name}_high"]].to_numpy()
    return [
        {"quantity": name, "value": value, "truth": true, "holds": low <= true <= high}
        for (value, low, high), true in zip(found, np.broadcast_to(truth, len(found)), strict=True)
    ]
