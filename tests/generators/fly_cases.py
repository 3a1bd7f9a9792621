"""The source paper's fly experiment, with cells as noisy as a real H1.

    python -m generators.fly_cases score [--seed 0] [--only REGEX]
    python -m generators.fly_cases write NAME FOLDER [--seed 0]

Sixteen flies see 40 minutes of white noise whose log σ wanders. Each cell's mean rate follows its
estimate of log σ, and its spikes follow the waveform. Few cells get a class alone; the group
should. `score` runs `fdtlearn run` on each study, and exits 0 when all goals hold.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

from generators.known_answers import SAMPLES, STEP, diffusion, ornstein_uhlenbeck, relax

FRAMES = 10  # of the waveform in each step of σ
SIZES, TIMES, REPEATS = (0.4, 1.1), (1.5, 16.0), (3, 10, 5, 2)
CLASSES = {1: "fixed-rate", 2: "parametric-or-nested", 3: "qft"}


@dataclass(frozen=True)
class Case:
    """A `frozen` waveform is the same in every trial of a condition, for every fly.

    With `own_sigma` each fly sees a σ of its own. With `other_nu`, every second fly has that ν.
    """

    nu: int
    mechanism: str
    waveform: str
    flies: int = 16
    rest: float = 50.0
    gain: float = 15.0
    response_time: float = 0.4
    latency: float = 0.014
    own_sigma: bool = False
    other_nu: int = 0


CASES = {
    "no-waveform-2": Case(2, "context", "none"),
    "faint-3": Case(3, "error", "none", gain=8.0),
    "fresh-2": Case(2, "context", "fresh"),
    "fresh-3": Case(3, "error", "fresh"),
    "frozen-1": Case(1, "error", "frozen"),
    "frozen-2": Case(2, "error", "frozen"),
    "own-sigma-1": Case(1, "error", "fresh", own_sigma=True),
    "own-sigma-2": Case(2, "context", "fresh", own_sigma=True),
    "mixture": Case(1, "context", "fresh", other_nu=3),
}


def motion_response(noise, latency):
    """A filter and a sigmoid, with a mean of 1. Its slow noise is about six times Poisson's, as
    H1's is."""
    time = np.arange(75) * STEP / FRAMES
    kernel = (time / latency) ** 2 * np.exp(-time / latency)
    response = expit(4.0 * (lfilter(kernel / np.linalg.norm(kernel), 1, noise) - 0.75))
    return response / response.mean()


def estimates(case, targets, rng):
    """Each condition's estimate, 40 ms late. Response times scatter by 20% between flies."""
    rate, drive = np.exp(rng.normal(0, 0.2)) / case.response_time, diffusion(targets) / 0.2
    if case.mechanism == "context":
        found = relax(targets, 1, rate * drive ** (1 - 1 / case.nu))
    else:
        found = relax(targets, case.nu, rate / 0.3 ** (2 * case.nu - 2))
    return np.concatenate([found[:, [0, 0]], found[:, :-2]], axis=1)


def trials(case, rng):
    """Yields the subject, condition, trial, σ, waveform (or None) and spike times."""
    targets = ornstein_uhlenbeck(rng, SIZES, TIMES)
    frozen = rng.standard_normal((len(targets), SAMPLES * FRAMES))
    for fly in range(case.flies):
        level, latency = np.exp(rng.normal(0, 0.2)), case.latency * np.exp(rng.normal(0, 0.1))
        if case.own_sigma:
            targets = ornstein_uhlenbeck(rng, SIZES, TIMES)
        own = replace(case, nu=case.other_nu) if case.other_nu and fly % 2 else case
        for c, estimate in enumerate(estimates(own, targets, rng)):
            sigma = 100 * np.exp(targets[c])
            slow = np.repeat(level * np.maximum(case.rest + case.gain * estimate, 0), FRAMES)
            for trial in range(REPEATS[c]):
                noise = frozen[c] if case.waveform == "frozen" else rng.standard_normal(len(slow))
                fast = 1 if case.waveform == "none" else motion_response(noise, latency)
                frames = np.repeat(np.arange(len(slow)), rng.poisson(slow * fast * STEP / FRAMES))
                spikes = np.sort(frames + rng.random(len(frames))) * STEP / FRAMES
                waveform = None if case.waveform == "none" else np.repeat(sigma, FRAMES) * noise
                yield f"fly{fly:02d}", f"c{c}", trial + 1, sigma, waveform, spikes


def generator(name, seed):
    return np.random.default_rng([zlib.crc32(name.encode()), seed])


def write(case, folder, rng):
    folder.mkdir(parents=True)
    sheet = []
    for subject, condition, trial, sigma, waveform, spikes in trials(case, rng):
        name = f"{subject}-{condition}-{trial}.npz"
        signals = {"sigma": sigma, "spikes": spikes}
        np.savez(
            folder / name,
            **signals,
            **({} if waveform is None else {"velocity": waveform.astype("f4")}),
        )
        sheet.append({"subject": subject, "condition": condition, "trial": trial, "file": name})
    pd.DataFrame(sheet).to_csv(folder / "samples.tsv", sep="\t", index=False)
    keys = {
        "format_version": 1,
        "stimulus": "sigma",
        "stimulus_rate": 1 / STEP,
        "stimulus_transform": "log",
    }
    keys |= {"response": "spikes", "response_type": "spike_times"}
    if case.waveform != "none":
        keys |= {"waveform": "velocity", "waveform_rate": FRAMES / STEP}
    (folder / "study.yaml").write_text("".join(f"{key}: {value}\n" for key, value in keys.items()))


def product(case, rng):
    with tempfile.TemporaryDirectory() as scratch:
        study, out = Path(scratch, "study"), Path(scratch, "out")
        write(case, study, rng)
        done = subprocess.run(
            [sys.executable, "-m", "fdtlearn", "run", study, "--out", out, "--tables-only"],
            capture_output=True,
            text=True,
        )
        if done.returncode:
            return pd.Series(
                {
                    "verdict": "failed",
                    "reason": " ".join(done.stderr.split())[:70],
                    "nu": np.nan,
                    "nu_low": np.nan,
                    "nu_high": np.nan,
                }
            )
        return pd.read_csv(out / "groups.tsv", sep="\t").iloc[0]


def score(cases, seed, only="", analyse=product):
    rows = []
    for name, case in cases.items():
        if re.search(only, name):
            found, true = (
                analyse(case, generator(name, seed)),
                "mixed" if case.other_nu else CLASSES[case.nu],
            )
            covered = bool(case.other_nu) or found.nu_low <= case.nu <= found.nu_high
            rows.append(
                (found.verdict == true, found.verdict not in (true, "undetermined"), covered)
            )
            print(
                f"{name}: {found.verdict} ({found.reason}), nu {found.nu:.2f} "
                f"({found.nu_low:.2f} to {found.nu_high:.2f})",
                flush=True,
            )
    named, wrong, covered = np.sum(rows, axis=0)
    print(
        f"of {len(rows)}: named {named} and covered {covered} (goals: all but one), "
        f"wrong or failed {wrong} (goal none)"
    )
    return bool(min(named, covered) >= max(len(rows) - 1, 1) and not wrong)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["score", "write"])
    parser.add_argument("name", nargs="?", choices=list(CASES), metavar="NAME")
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    if args.action == "score":
        sys.exit(not score(CASES, args.seed, args.only))
    write(CASES[args.name], args.folder, generator(args.name, args.seed))
