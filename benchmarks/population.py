"""The population model against one like it in PyMC, and what the bucket's 223 people cost.

Thirty simulated choosers with ν = 2 make 200 choices in each of four blocks. In both fits, log κ
is a block's mean plus a chooser's level, slope and scatter. PyMC samples those by NUTS, with a
bias, habit and sensitivity in each block. fdtlearn has its whole model of answers, of which these
choosers need no more. Both give β, the slope of the blocks' means on log Ω. Times leave out
compiling.
"""

import time
from functools import partial
from tempfile import TemporaryDirectory

import _shared  # noqa: F401
import arviz
import numpy as np
import pymc
import pytensor
import pytensor.tensor as pt
from _figures import record
from _timing import side_by_side
from support.public_studies import analyse_folder, write_public_study
from support.recordings import SHARED

import fdtlearn
from fdtlearn.experiments.simulate.step_tasks import StepTask
from fdtlearn.experiments.simulate.subjects import tidy_table
from fdtlearn.traces import Array, Subject

ENDS = (0.025, 0.975)
PRIOR_SD = 4.0  # Of each bias and habit, and of the weight of a value of unit spread


def sample_means(choosers: list[Subject], log_drives: Array) -> tuple[Array, float]:
    """Draws of the blocks' mean log κ, by chain, and the CPU seconds that they took."""
    outcomes, choices = (
        np.array(
            [[getattr(c.trials[0], name) for c in each.conditions] for each in choosers]
        ).transpose(2, 0, 1)
        * 2
        - 1
        for name in ("observed", "response")
    )
    last, cells = np.concatenate([0 * choices[:1], choices[:-1]]), choices.shape[1:]
    with pymc.Model():
        means = pymc.Normal("means", 0, 10, shape=cells[1])
        spreads = pymc.HalfNormal("spreads", 1, shape=3)
        level, slope = (pymc.Normal(name, shape=(cells[0], 1)) for name in ("level", "slope"))
        log_kappa = means + spreads[0] * level + spreads[1] * slope * log_drives / 2
        log_kappa += spreads[2] * pymc.Normal("scatter", shape=cells)
        gain = 2 / (1 + pt.sqrt(1 + 4 * pt.exp(-2 * log_kappa)))
        learned, _ = pytensor.scan(
            lambda outcome, value, gain: value + gain * (outcome - value),
            sequences=pt.as_tensor(outcomes[:-1]),
            outputs_info=pt.zeros(cells),
            non_sequences=gain,
        )
        values = pt.concatenate([pt.zeros((1, *cells)), learned])
        values = (values - values.mean(axis=0)) / values.std(axis=0)
        bias, habit, sensitivity = (
            pymc.Normal(name, 0, PRIOR_SD, shape=cells) for name in ("bias", "habit", "sensitivity")
        )
        odds = bias + habit * last + sensitivity * values
        pymc.Potential("choices", -pt.softplus(-odds * choices).sum())
        clock: list[float] = []
        drawn = pymc.sample(
            1000,
            tune=500,
            chains=2,
            cores=1,
            random_seed=0,
            progressbar=False,
            initvals={"sensitivity": np.ones(cells)},
            compile_kwargs={"mode": "NUMBA"},
            callback=lambda **_: clock.append(time.process_time()),
        )
    return drawn.posterior["means"].to_numpy(), clock[-1] - clock[0]


def against_pymc() -> None:
    task = StepTask("choices", steps=200)
    choosers = task.cohort("all", 2, 30, seed=0)
    analyse = partial(fdtlearn.analyse, tidy_table(choosers), response_type="choices")
    results = analyse()
    log_drives = np.log(results.group_conditions["drive"].to_numpy())
    log_drives -= log_drives.mean()
    means, theirs = sample_means(choosers, log_drives)
    (ours,) = side_by_side(analyse)
    record("30 choosers", ours, "CPU s")
    record("The same in PyMC, 2 chains of 1000 draws", theirs, "CPU s")
    record("PyMC's time for 30 choosers, over ours", theirs / ours, "×", at_least=100)
    beta = means @ log_drives / (log_drives @ log_drives)
    for name, share in zip(("low", "high"), ENDS, strict=True):
        own, sampled = results.groups[f"beta_{name}"].item(), np.quantile(beta, share)
        error = float(arviz.mcse(beta, method="quantile", prob=share))
        record(f"β, {name} end of the interval", own)
        record("The same in PyMC", sampled)
        gap = f"β, {name} end: our distance from PyMC's, in Monte Carlo errors"
        record(gap, abs(own - sampled) / error, at_most=2)


def bucket() -> None:
    with TemporaryDirectory() as folder:
        study = write_public_study("bucket", SHARED, folder)
        (seconds,) = side_by_side(partial(analyse_folder, study), rounds=2)
    record("The bucket's 223 people, from their file", seconds, "CPU s", at_most=15)


if __name__ == "__main__":
    bucket()
    against_pymc()
