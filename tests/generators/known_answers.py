"""Studies whose true exponent is known, written independently of the project.

    python -m generators.known_answers write study.csv [--seed 0] [--repeats 3] [--only NAME ...]
    fdtlearn run study.csv --out results/known
    python -m generators.known_answers score study.csv results/known/summary.tsv

`write` also saves the answers as study.truth.tsv. `score` exits 0 when all goals hold.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter, sawtooth

Array = np.ndarray
Rng = np.random.Generator
STEP = 0.02
SAMPLES = 6000
TIME = STEP * np.arange(SAMPLES)
CLASSES = {1: "fixed-rate", 2: "parametric-or-nested"}


# Targets: one row per condition.


def ornstein_uhlenbeck(rng: Rng, sigmas=(0.25, 0.5, 1.0), taus=(2.0, 8.0)) -> Array:
    rows = []
    for sigma in sigmas:
        for tau in taus:
            keep = np.exp(-STEP / tau)
            kicks = sigma * np.sqrt(1 - keep**2) * rng.standard_normal(SAMPLES)
            rows.append(lfilter([1], [1, -keep], kicks, zi=[keep * sigma * rng.normal()])[0])
    return np.array(rows)


def sines(rng: Rng, amplitudes=(0.5, 1.0, 2.0), frequencies=(0.05, 0.2)) -> Array:
    return np.array([a * np.sin(2 * np.pi * f * TIME) for a in amplitudes for f in frequencies])


def ramps(rng: Rng, periods=(40.0, 20.0, 10.0, 5.0)) -> Array:
    return np.array([2 * sawtooth(2 * np.pi * TIME / period, 0.5) for period in periods])


def squares(rng: Rng, heights=(0.2, 0.4, 0.8), periods=(4.0, 12.0)) -> Array:
    return np.array([h * np.where(TIME % p < p / 2, 1, -1) for h in heights for p in periods])


# Learners: targets in, estimates out, with a trial axis in front where trials differ.


def relax(targets: Array, order: float, rates: Array | float) -> Array:
    """Integrate de/dt = -rate * sign(e) |e|^(2 order - 1), the target held between samples."""
    estimate, out = targets[:, 0].astype(float), np.empty(targets.shape)
    power = 2 * order - 2
    for i in range(targets.shape[1]):
        out[:, i] = estimate
        error = estimate - targets[:, i]
        if power == 0:
            shrink = np.exp(-rates * STEP)
        else:
            shrink = (1 + power * rates * STEP * np.abs(error) ** power) ** (-1 / power)
        estimate = targets[:, i] + error * shrink
    return out


def diffusion(targets: Array) -> Array:
    return np.mean(np.diff(targets) ** 2, axis=1) / STEP


def error_driven(nu: float, rate: float) -> Callable[[Array, Rng], Array]:
    """The gain follows the current error."""
    return lambda targets, rng: relax(targets, nu, rate)


def context_driven(nu: float, rate: float) -> Callable[[Array, Rng], Array]:
    """A linear filter whose rate follows the condition's diffusion constant."""
    return lambda targets, rng: relax(targets, 1, rate * diffusion(targets) ** (1 - 1 / nu))


def kalman(targets: Array, rng: Rng, noise: float = 0.5, trials: int = 4) -> Array:
    """The optimal filter of a random walk seen through noise, fresh in each trial."""
    ratio = diffusion(targets) * STEP / noise**2
    gain = (np.sqrt(ratio**2 + 4 * ratio) - ratio) / 2
    seen = [targets + noise * rng.standard_normal(targets.shape) for _ in range(trials)]
    return np.array([relax(s, 1, -np.log1p(-gain) / STEP) for s in seen])


def two_stage(targets: Array, rng: Rng) -> Array:
    return relax(relax(targets, 1, 5.0), 1, 9.0)


def unrelated(targets: Array, rng: Rng) -> Array:
    return ornstein_uhlenbeck(rng)


def instant(targets: Array, rng: Rng) -> Array:
    return targets


def leading(targets: Array, rng: Rng) -> Array:
    return relax(targets, 1, 25.0) - 0.6 * relax(targets, 1, 1.0)


# Read-outs: estimates in, recorded responses out.


def noisy(gain: float = 3.0, offset: float = 10.0, noise: float = 0.15) -> Callable:
    return lambda x, rng: offset + gain * (x + noise * rng.standard_normal(x.shape))


def spiking(x: Array, rng: Rng, pooled: int = 12) -> Array:
    """Poisson rates in Hz; each trial pools `pooled` presentations."""
    return rng.poisson(np.clip(80 + 22 * x, 0, None) * STEP * pooled) / (STEP * pooled)


def saturating(x: Array, rng: Rng) -> Array:
    return noisy()(1.5 * np.tanh(x / 1.5), rng)


def drifting(x: Array, rng: Rng) -> Array:
    slow = lfilter([0.02], [1, -0.99], rng.standard_normal(x.shape))
    return noisy()(x + slow, rng)


def blinking(x: Array, rng: Rng) -> Array:
    """Short dropouts, half of them missing values and half large artefacts."""
    response = noisy()(x, rng)
    for trace in response.reshape(-1, SAMPLES):
        for n, start in enumerate(rng.integers(0, SAMPLES - 10, 12)):
            trace[start : start + 8] = np.nan if n % 2 else -150.0
    return response


@dataclass(frozen=True)
class Case:
    """`expect` is "class" (name it), "safe" (name it or decline) or "decline"."""

    expect: str
    nu: float | None
    learner: Callable[[Array, Rng], Array]
    target: Callable[[Rng], Array] = ornstein_uhlenbeck
    readout: Callable[[Array, Rng], Array] = field(default_factory=noisy)
    delay: int = 3
    trials: int = 4
    samples: int = SAMPLES
    fresh: bool = False  # a new stimulus in each trial
    logged: Callable[[Array, Rng], Array] = lambda targets, rng: targets  # as the file has it


RATES = {1: 5.0, 2: 60.0, 3: 500.0}
CASES = {
    **{f"diffusing-{n}": Case("class", n, error_driven(n, k)) for n, k in RATES.items()},
    **{
        f"spiking-{n}": Case("class", n, error_driven(n, k), readout=spiking)
        for n, k in RATES.items()
    },
    **{f"sine-{n}": Case("class", n, error_driven(n, k / n), sines) for n, k in RATES.items()},
    "ramp-2": Case("class", 2, error_driven(2, 20.0), ramps),
    "square-3": Case("class", 3, error_driven(3, 100.0), squares),
    "context-2": Case("class", 2, context_driven(2, 8.0)),
    "context-3": Case("class", 3, context_driven(3, 10.0)),
    "kalman": Case("class", 2, kalman),
    "inverted-2": Case("class", 2, error_driven(2, 60.0), readout=noisy(-0.004, 0.07), delay=15),
    "one-trial-2": Case("class", 2, error_driven(2, 60.0), trials=1),
    "slow-noise-2": Case("class", 2, error_driven(2, 30.0), readout=drifting),
    "blinks-2": Case("class", 2, error_driven(2, 60.0), readout=blinking),
    "between": Case("safe", 1.5, error_driven(1.5, 18.0)),
    "saturating-1": Case("safe", 1, error_driven(1, 5.0), readout=saturating),
    "saturating-2": Case("safe", 2, error_driven(2, 60.0), readout=saturating),
    "two-stage": Case("safe", 1, two_stage),
    "unrelated": Case("decline", None, unrelated),
    "pure-delay": Case("decline", None, instant, delay=10),
    "leading": Case("safe", 1, leading),  # A fixed rate, behind a fixed stage that adapts
    "one-condition": Case(
        "decline", None, context_driven(2, 8.0), lambda rng: ornstein_uhlenbeck(rng, (1.0,), (4.0,))
    ),
}


def record(case: Case, subject: str, rng: Rng) -> pd.DataFrame:
    if case.fresh:
        single = replace(case, fresh=False, trials=1)
        return pd.concat(
            record(single, subject, rng).assign(trial=n + 1) for n in range(case.trials)
        )
    targets = case.target(rng)
    estimates = np.broadcast_to(case.learner(targets, rng), (case.trials, *targets.shape))
    responses = case.readout(estimates[..., np.maximum(np.arange(SAMPLES) - case.delay, 0)], rng)
    trial, condition, sample = np.indices(responses.shape).reshape(3, -1)
    table = pd.DataFrame(
        {
            "subject": subject,
            "condition": condition + 1,
            "trial": trial + 1,
            "time": TIME[sample],
            "stimulus": case.logged(targets, rng)[condition, sample],
            "response": responses.ravel(),
        }
    )
    return table[sample < case.samples]


def write(path: Path, cases: dict[str, Case], seed: int, repeats: int) -> None:
    rng = np.random.default_rng(seed)
    names = rng.permutation(list(cases) * repeats)
    truth = []
    with path.open("w", newline="") as file:
        for number, name in enumerate(names):
            subject, case = f"s{number + 1:03d}", cases[name]
            record(case, subject, rng).to_csv(
                file, index=False, header=not number, float_format="%.6g"
            )
            truth.append(
                {"subject": subject, "case": name, "expect": case.expect, "true_nu": case.nu}
            )
    pd.DataFrame(truth).to_csv(path.with_suffix(".truth.tsv"), sep="\t", index=False)


def score(path: Path, summary: Path) -> bool:
    truth = pd.read_csv(path.with_suffix(".truth.tsv"), sep="\t")
    found = truth.merge(pd.read_csv(summary, sep="\t"), on="subject", how="left")
    found["right"] = found.verdict == found.true_nu.map(
        lambda nu: "qft" if nu > 2.25 else CLASSES.get(nu, "other")
    )
    found["declined"] = found.verdict == "undetermined"
    found["wrong"] = ~found.declined & (~found.right | (found.expect == "decline"))
    found["covered"] = found.true_nu.between(found.nu_low, found.nu_high)
    table = found.groupby("case").agg(
        true_nu=("true_nu", "first"),
        nu=("nu", "mean"),
        spread=("nu", "std"),
        **{name: (name, "sum") for name in ("right", "declined", "wrong", "covered")},
    )
    print(table.round(2).to_string())
    clear, hard = found[found.expect == "class"], found[found.expect == "safe"]
    close = (clear.nu / clear.true_nu - 1).abs() < 0.1
    goals = [
        ("clear cases named", clear.right, 0.9),
        ("within 10%", close, 0.9),
        ("covered", clear.covered, 0.85),
        ("hard cases named", hard.right, 0.7),
        ("not wrong", ~found.wrong, 0.98),
    ]
    goals = [goal for goal in goals if len(goal[1])]
    print(
        ", ".join(f"{name} {met.sum()}/{len(met)} (goal {share:.0%})" for name, met, share in goals)
    )
    return all(met.mean() >= share for _, met, share in goals)


def main(cases: dict[str, Case]) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    writer, scorer = commands.add_parser("write"), commands.add_parser("score")
    writer.add_argument("study", type=Path)
    writer.add_argument("--seed", type=int, default=0)
    writer.add_argument("--repeats", type=int, default=3, help="subjects per case")
    writer.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    scorer.add_argument("study", type=Path)
    scorer.add_argument("summary", type=Path)
    args = parser.parse_args()
    if args.command == "score":
        return 0 if score(args.study, args.summary) else 1
    write(args.study, {name: cases[name] for name in args.only}, args.seed, args.repeats)
    return 0


if __name__ == "__main__":
    sys.exit(main(CASES))
