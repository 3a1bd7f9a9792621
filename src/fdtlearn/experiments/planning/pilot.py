"""What an earlier run says about the subject and the rig."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean

from fdtlearn.errors import InputError
from fdtlearn.experiments.planning.rig import REACH_IN_SIGMAS, Rig
from fdtlearn.fit.usable import Valid
from fdtlearn.theory import diffusion_error
from fdtlearn.theory.parameters import require_above
from fdtlearn.verdict.checks import valid_after

_MOST_RATIO = 3  # Between the response times of groups that can share a design
_LABELS = ["subject", "group"]


def rig_from_pilot(
    summary: pd.DataFrame,
    conditions: pd.DataFrame,
    trajectories: Callable[[str, str], pd.DataFrame],
    given: Mapping[str, Any],
) -> Rig:
    """Medians over the subjects that track, except for the fields of `Rig` that are `given`.

    The range is about the stimulus's mean, and allows the pilot's largest Σ.
    """
    subjects = _measurements(summary, conditions)
    times = subjects.groupby("group")["response_time"].median()
    if "response_time" not in given and times.max() > _MOST_RATIO * times.min():
        raise InputError(
            f"The pilot's groups differ too much for one plan: {times.idxmin()} responds in "
            f"{times.min():.3g} s, and {times.idxmax()} in {times.max():.3g} s. Plan for each with "
            "--pilot-group, or give --response-time."
        )
    typical = subjects.median()
    frame_rate = given.get("frame_rate", float(f"{1 / typical['step']:.9g}"))
    require_above("--frame-rate", frame_rate)
    centre = trajectories(*subjects.index[0])["stimulus"].mean()
    ends = centre + np.array([-1, 1]) * REACH_IN_SIGMAS * typical["sigma"]
    values = {
        "response_time": typical["response_time"],
        "typical_drive": typical["typical_drive"],
        "delay": max(typical["delay"], 0),
    }
    if given.get("firing_rate") is None and not given.get("choices"):
        values["noise"] = typical["noise_density"] * np.sqrt(frame_rate)
    rounded = {name: float(f"{value:.3g}") for name, value in values.items()}
    low, high = (np.exp(ends) if given.get("log") else ends).tolist()
    fields: dict[str, Any] = {**rounded, "frame_rate": frame_rate, "low": low, "high": high}
    return Rig(**fields | dict(given))


def _measurements(summary: pd.DataFrame, conditions: pd.DataFrame) -> pd.DataFrame:
    tracking = summary.loc[[valid_after(reason) >= Valid.RATE for reason in summary["reason"]]]
    rows = conditions.merge(tracking[[*_LABELS, "m", "delay"]], on=_LABELS)
    rows = rows[(rows[["learning_rate", "drive", "noise", "m"]] > 0).all(axis=1)]
    if rows.empty:
        raise InputError(
            "No subject in the pilot has a measured learning rate (their reasons: "
            f"{', '.join(sorted(set(summary['reason'])))}). Leave --pilot out, and give estimates."
        )
    is_rough = rows["drive_name"] == "diffusion"
    # A response time is the time constant of the linear filter that errs as much (4.4, 4.6).
    factor = rows["m"].map(lambda order: 2 * diffusion_error(order, 1.0) ** (2 * order))
    time = factor.where(is_rough, 1.0) / rows["learning_rate"]
    rows = rows.assign(
        response_time=time,
        typical_drive=rows["drive"].where(is_rough, 2 * rows["drive"] ** 2 * time),
        noise_density=rows["noise"] * np.sqrt(rows["step"]),
    )
    means = dict.fromkeys(("response_time", "typical_drive", "noise_density"), gmean)
    return rows.groupby(_LABELS).agg(means | {"sigma": "max", "step": "min", "delay": "first"})
