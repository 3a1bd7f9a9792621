"""Groups of cells as weak as `faint-3` in fly_cases.py, and what a waveform costs.

Each group has stimuli of its own. Their ν and mechanism take turns.
"""

import argparse
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import _shared  # noqa: F401
import numpy as np
import pandas as pd
from _figures import record, record_share
from _parallel import on_all_cores
from generators import fly_cases
from support.public_studies import analyse_folder

from fdtlearn.experiments.planning.verification import class_of
from fdtlearn.pipeline.analysis import analyse_subjects
from fdtlearn.settings import Settings
from fdtlearn.traces import Condition, Subject, Trial

SIZES = (4, 16, 64)
KINDS = ((3, "error"), (1, "error"), (2, "context"), (3, "context"), (2, "error"))


def outcome(seed: int, which: tuple[int, int]) -> dict[str, object]:
    size, run = which
    rng, (nu, mechanism) = np.random.default_rng([seed, *which]), KINDS[run % len(KINDS)]
    case = replace(fly_cases.CASES["faint-3"], nu=nu, mechanism=mechanism)
    targets, cells = fly_cases.ornstein_uhlenbeck(rng, fly_cases.SIZES, fly_cases.TIMES), []
    for number in range(size):
        rates = np.maximum(case.rest + case.gain * fly_cases.estimates(case, targets, rng), 0)
        rates *= rng.lognormal(0, 0.2) * fly_cases.STEP
        conditions = (
            Condition(
                str(n),
                fly_cases.STEP,
                tuple(Trial(shown, 1.0 * rng.poisson(rate)) for _ in range(count)),
            )
            for n, (shown, rate, count) in enumerate(
                zip(targets, rates, fly_cases.REPEATS, strict=True)
            )
        )
        cells.append(Subject(str(number), tuple(conditions)))
    row = analyse_subjects(cells, "", Settings()).groups.iloc[0]
    return {
        "size": size,
        "holds": row["nu_low"] <= nu <= row["nu_high"],
        "holds_m": row["m_low"] <= (nu if mechanism == "error" else 1) <= row["m_high"],
        "error": row["inverse_nu_se"],
        "wrong": row["verdict"] not in (class_of(nu), "undetermined"),
    }


def waveform_cost() -> float:
    """One cell's CPU time with its waveform over that without, each the best of five."""
    with TemporaryDirectory() as folder:
        study = Path(folder, "study")
        fly_cases.write(
            replace(fly_cases.CASES["fresh-2"], flies=1), study, np.random.default_rng(0)
        )
        keys = (study / "study.yaml").read_text().splitlines()
        (study / "plain.yaml").write_text("\n".join(k for k in keys if "waveform" not in k))
        times = np.zeros((5, 2))
        for place in np.ndindex(times.shape):
            start = time.process_time()
            analyse_folder(study / ("study.yaml", "plain.yaml")[place[1]])
            times[place] = time.process_time() - start
    return float(np.divide(*times.min(axis=0)))


def main(seed: int, runs: int) -> None:
    record(
        "A cell's CPU time with 40 minutes of waveform, over that without",
        waveform_cost(),
        "×",
        at_most=1.5,
    )
    groups = [(size, run) for run in range(runs) for size in SIZES]
    found = pd.DataFrame(on_all_cores(partial(outcome, seed), groups))
    record_share("Groups whose interval holds ν", found["holds"], at_least=90)
    record_share("Groups whose interval holds m", found["holds_m"])
    record_share("Wrong verdicts", found["wrong"])
    for size, errors in found.groupby("size")["error"]:
        record(f"Median error of 1/ν with {size} cells", errors.median())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=9100)
    parser.add_argument("--runs", type=int, default=20, help="of each size")
    main(**vars(parser.parse_args()))
