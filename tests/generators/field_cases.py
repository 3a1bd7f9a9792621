"""The field's standard subjects, which were not built from equation 4.3. The answers are known.

    python -m generators.field_cases score [--seed 0] [--repeats 3] [--only REGEX]
    python -m generators.field_cases write NAME table.csv [--seed 0]

`score` calls `fdtlearn.analyse`, and exits 0 when all goals hold.
A response depends on the stimulus up to the sample before.
"""

from __future__ import annotations

import argparse
import re
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numba import njit

STEP, SAMPLES = 0.025, 4000
CLASSES = {1: "fixed-rate", 2: "parametric-or-nested", 3: "qft"}


@dataclass(frozen=True)
class Case:
    """`expect` is "class" (name it), "safe" (name it or decline), or "no-law" (decline).

    A table of several subjects is judged on its group. One with no single ν is `mixed`.
    """

    expect: str
    nu: int | None
    build: Callable[[np.random.Generator], pd.DataFrame]
    response_type: str | None = None

    @property
    def answer(self) -> str | None:
        return None if self.expect == "no-law" else CLASSES.get(self.nu, "mixed")


def block(condition, stimulus, response, step=1.0, trial=1, **more) -> pd.DataFrame:
    time = step * np.arange(len(stimulus))
    columns = {"time": time, "stimulus": stimulus, "response": response, **more}
    return pd.DataFrame({"subject": "s", "condition": f"c{condition}", "trial": trial, **columns})


def hold(values, renewed):
    return values[np.maximum.accumulate(np.where(renewed, np.arange(len(values)), 0))]


@njit
def leaky_sum(kicks, keep, start=0.0):
    out = np.empty(len(kicks))
    for i in range(len(kicks)):
        out[i] = start = keep * start + kicks[i]
    return out


# Continuous tracking. A design is a list of (stimulus, drive).


def diffusing(rng, sizes=(0.4, 0.8, 1.6), times=(12.0, 3.0)):
    design = []
    for size in sizes:
        for time in times:
            keep = np.exp(-STEP / time)
            kicks = rng.normal(0, size * np.sqrt(1 - keep**2), SAMPLES)
            design.append((leaky_sum(kicks, keep, rng.normal(0, size)), 2 * size**2 / time))
    return design


def sizes_only(rng):
    return diffusing(rng, (0.4, 0.63, 1.0, 1.6), (5.0,))


def smooth(rng, sizes=(0.4, 0.8, 1.6), cutoffs=(0.15, 0.5)):
    def one(cutoff):
        shape = 1 / np.sqrt(1 + (np.fft.rfftfreq(4 * SAMPLES, STEP) / cutoff) ** 8)
        trace = np.fft.irfft(np.fft.rfft(rng.normal(size=4 * SAMPLES)) * shape)
        return trace[:SAMPLES] / trace.std()

    return [(size * one(cutoff), size * cutoff) for size in sizes for cutoff in cutoffs]


@njit
def _follow(stimulus, rates, nu, shake):
    out, x = np.empty(len(stimulus)), stimulus[0]
    for i in range(len(stimulus)):
        out[i] = x
        for _ in range(8):
            error = stimulus[i] - x
            pull = rates[i] * STEP / 8 * (abs(error) ** (2 * nu - 2) if nu != 1 else 1.0)
            x += error * pull / (1 + (nu - 0.5) * pull)
        x += shake[i]
    return out


def follow(stimulus, rate, nu=1, shake=0.0):
    """Equation 4.3. `shake` is noise inside the loop, which the learner then has to correct."""
    zero = np.zeros(len(stimulus))
    return _follow(stimulus, zero + rate, float(nu), zero + shake)


def by_error(nu):
    return lambda stimulus, drive, rng: follow(stimulus, {1: 4.0, 2: 35.0, 3: 200.0}[nu], nu)


@njit
def late_feedback(stimulus, rate, delay):
    """The crossover model of manual tracking: the hand moves on the error seen `delay` ago."""
    x = np.full(len(stimulus), stimulus[0])
    for i in range(delay, len(x) - 1):
        x[i + 1] = x[i] + rate * STEP * (stimulus[i - delay] - x[i - delay])
    return x


@njit
def _past_threshold(stimulus, thresholds, gain):
    out, x, goal = np.empty(len(stimulus)), stimulus[0], stimulus[0]
    for i in range(len(stimulus)):
        out[i] = x
        if abs(stimulus[i] - goal) > thresholds[i]:
            goal = stimulus[i]
        x += gain * (goal - x)
    return out


def threshold(size, gain=0.15):
    """A fixed rate, towards a goal that is renewed when a wavering threshold is passed."""

    def learner(stimulus, drive, rng):
        thresholds = hold(rng.gamma(4, size / 4, SAMPLES), rng.random(SAMPLES) < 0.05)
        return _past_threshold(stimulus, thresholds, gain)

    return learner


def cursor(x, rng, sd=0.12):
    return x + rng.normal(0, sd, len(x))


def hand(x, rng, sd=0.12):
    """Motor noise is smooth."""
    return cursor(x + leaky_sum(rng.normal(0, sd * 0.44, len(x)), 0.9), rng, sd / 6)


@njit
def _fire(current, noise, adaptation, memory):
    counts, voltage, after, resting = np.zeros(len(current)), 0.0, 0.0, 0
    for ms in range(len(noise)):
        after *= 1 - 1 / memory
        if resting:
            resting -= 1
            continue
        voltage += (current[ms // 25] - voltage - after) / 10 + 0.12 * noise[ms]
        if voltage > 1:
            counts[ms // 25] += 1
            voltage, resting, after = 0.0, 3, after + adaptation
    return counts


def adapting_cell(x, rng, adaptation=0.06, memory=150):
    """Integrate-and-fire, with an afterhyperpolarisation of `memory` ms."""
    return _fire(1.6 + 0.4 * x, rng.normal(size=25 * len(x)), adaptation, memory) / STEP


def late(x, samples=4):
    return np.r_[np.full(samples, x[0]), x[: len(x) - samples]]


def tracker(learner, design=diffusing, readout=cursor, trials=3):
    def build(rng):
        return pd.concat(
            block(c, s, readout(late(learner(s, drive, rng)), rng), STEP, trial)
            for c, (s, drive) in enumerate(design(rng))
            for trial in range(1, trials + 1)
        )

    return build


def session(rate, arrange, design=sizes_only):
    """Blocks follow one another. `rate` takes the drive and the share of the session gone by."""

    def build(rng):
        blocks = arrange(sorted(design(rng), key=lambda each: each[1]))
        drives = np.repeat([drive for _, drive in blocks], SAMPLES)
        whole = np.concatenate([s for s, _ in blocks])
        x = follow(whole, rate(drives, np.linspace(0, 1, len(whole))))
        parts = np.split(cursor(late(x), rng), len(blocks))
        names = np.argsort(np.argsort([drive for _, drive in blocks]))
        return pd.concat(
            block(names[n], s, parts[n], STEP, order=n + 1) for n, (s, _) in enumerate(blocks)
        )

    return build


def tiring(drive, gone):
    return 4 * np.sqrt(drive / 0.2) * 0.7**gone


def balanced(blocks):
    return [blocks[i] for i in (1, 3, 0, 2)]


def loop(rate, delay=8):
    return lambda stimulus, drive, rng: late_feedback(stimulus, rate(drive), delay)


CASES = {
    "control-1": Case("class", 1, tracker(by_error(1))),
    "control-2": Case("class", 2, tracker(by_error(2))),
    "control-3": Case("class", 3, tracker(by_error(3))),
    "late-feedback-1": Case("class", 1, tracker(loop(lambda drive: 3.5), readout=hand)),
    "late-feedback-smooth-1": Case("class", 1, tracker(loop(lambda drive: 4.0), smooth, hand)),
    "late-feedback-2": Case(
        "class", 2, tracker(loop(lambda drive: 3.0 * drive**0.5), readout=hand)
    ),
    "adapting-cell-2": Case("class", 2, tracker(by_error(2), readout=adapting_cell, trials=10)),
    "adapting-cell-3": Case("class", 3, tracker(by_error(3), readout=adapting_cell, trials=10)),
    "quick-adaptation-2": Case(
        "safe",
        2,
        tracker(by_error(2), readout=lambda x, rng: cursor(x - 0.35 * follow(x, 10.0), rng)),
    ),
    "shaken-2": Case(
        "safe", 2, tracker(lambda s, drive, rng: follow(s, 35.0, 2, rng.normal(0, 0.05, SAMPLES)))
    ),
    "threshold": Case("no-law", None, tracker(threshold(0.3))),
    "small-threshold": Case("no-law", None, tracker(threshold(0.15))),
    "practice-1": Case("safe", 1, session(lambda drive, gone: 3 * 2**gone, list)),
    "fatigue-2": Case("safe", 2, session(tiring, lambda blocks: blocks[::-1])),
    "balanced-fatigue-2": Case("class", 2, session(tiring, balanced)),
}


# Trial by trial: a report of the estimate before each outcome. Outcomes scatter with sd 1.


def kalman_gain(kappa):
    """The optimal gain where kappa² is the drive over the outcomes' variance."""
    return 2 / (1 + np.sqrt(1 + 4 / kappa**2))


def tuned(nu, typical, rng, spread=0.35):
    """One subject's gain, as a function of the drive over the study's middle drive."""
    kappa = typical * np.exp(rng.normal(0, spread))
    return lambda relative: kalman_gain(kappa * relative ** (1 - 1 / nu))


@njit
def delta_rule(outcomes, gains, slips):
    out, x = np.empty(len(outcomes)), outcomes[0]
    for i in range(len(outcomes)):
        out[i] = x
        x += gains[i] * (outcomes[i] - x) + slips[i]
    return out


@njit
def change_point_observer(outcomes, hazard):
    """Approximate Bayesian inference of a mean that jumps: large errors reset it."""
    out, x, doubt = np.empty(len(outcomes)), outcomes[0], 0.5
    for i in range(len(outcomes)):
        out[i] = x
        error, variance = outcomes[i] - x, 1 / (1 - doubt)
        stayed = (1 - hazard) * np.exp(-(error**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
        jumped = hazard / 30 / (hazard / 30 + stayed)
        x += (jumped + (1 - jumped) * doubt) * error
        spread = jumped + (1 - jumped) * (doubt + jumped * (error * (1 - doubt)) ** 2)
        doubt = spread / (spread + 1)
    return out


def walk(rng, drive, trials):
    return np.cumsum(rng.normal(0, np.sqrt(drive), trials))


def jumps(rng, hazard, trials, sd=5.0):
    return hold(rng.normal(0, sd, trials), rng.random(trials) < hazard)


def person(
    nu, kappa=1.0, trials=60, drives=(0.1, 0.35, 1.2, 4.0), slip=0.4, noise=0.2, skip=0.0, rest=0.0
):
    """`slip` stays in the estimate and `noise` does not. With chance `skip` an outcome is ignored,
    and with chance `rest` the slider is left where it is, though the estimate moved."""

    def build(rng):
        gain, middle, blocks = tuned(nu, kappa, rng), np.exp(np.mean(np.log(drives))), []
        for c, drive in enumerate(drives):
            target = walk(rng, drive, trials)
            outcomes, used = target + rng.normal(size=trials), rng.random(trials) >= skip
            x = delta_rule(
                outcomes, gain(drive / middle) * used, rng.normal(0, slip, trials) * used
            )
            said = hold(cursor(x, rng, noise), rng.random(trials) >= rest)
            blocks.append(block(c, target, said, observed=outcomes))
        return pd.concat(blocks)

    return build


def change_point_person(hazards, trials=200, assumed=0.05, sd=5.0):
    def build(rng):
        blocks = []
        for c, hazard in enumerate(hazards):
            target = jumps(rng, hazard, trials, sd)
            outcomes = target + rng.normal(size=trials)
            said = cursor(change_point_observer(outcomes, assumed or hazard), rng, 0.2)
            blocks.append(block(c, target, said, observed=outcomes))
        return pd.concat(blocks)

    return build


def group(*kinds, size=30):
    def build(rng):
        return pd.concat(kinds[i % len(kinds)](rng).assign(subject=f"p{i}") for i in range(size))

    return build


HAZARDS, SLOW = (0.025, 0.05, 0.1, 0.2), (0.003, 0.012, 0.05, 0.2)
CASES |= {
    name: Case(expect, nu, build, "estimate")
    for name, (expect, nu, build) in {
        "person-1": ("class", 1, person(1, trials=150)),
        "person-2": ("safe", 2, person(2)),
        "people-1": ("class", 1, group(person(1))),
        "people-2": ("class", 2, group(person(2))),
        "people-3": ("class", 3, group(person(3, kappa=0.6))),
        "quick-people-1": ("class", 1, group(person(1, kappa=2.5))),
        "skipping-people-1": ("class", 1, group(person(1, noise=0.0, skip=0.3))),
        "resting-people-1": ("class", 1, group(person(1, 0.12, 400, SLOW, 0.02, 0.1, rest=0.85))),
        "resting-people-2": ("safe", 2, group(person(2, 0.12, 400, SLOW, 0.02, 0.1, rest=0.85))),
        "mixed-people": ("class", None, group(person(1), person(3), person(3))),
        "change-point-person": ("no-law", None, change_point_person((0.01, 0.02, 0.05, 0.1), 1000)),
        "change-point-people": ("no-law", None, group(change_point_person(HAZARDS), size=20)),
    }.items()
}


# Choices. The stimulus is the programmed chance that the first option pays.


def reversals(rng, chance, shortest, longest, trials):
    lengths = rng.integers(shortest, longest + 1, trials // shortest + 1)
    first = np.repeat(np.arange(len(lengths)) + rng.integers(2), lengths)[:trials] % 2
    return np.where(first, chance, 1 - chance)


@njit
def _choose(chance, draws, gain, sharpness, habit, bandit, forget):
    """In a `bandit` only the chosen option's outcome is seen; the other fades if `forget`."""
    chose, paid, values, last = np.empty(len(chance)), np.empty(len(chance)), np.zeros(2), 0.0
    for i in range(len(chance)):
        odds = sharpness * (values[1] - values[0]) + habit * last
        side = int(draws[0, i] < 1 / (1 + np.exp(-odds)))
        winner, last = int(draws[1, i] < chance[i]), 2.0 * side - 1
        chose[i], paid[i] = side, (winner == side) if bandit else winner
        for option in range(2):
            if option == side or not bandit:
                values[option] += gain * ((winner == option) - values[option])
            elif forget:
                values[option] -= gain * values[option]
    return chose, paid


SCHEDULES = ((0.65, 40, 60), (0.8, 40, 60), (0.8, 10, 25), (0.95, 10, 25))


def chooser(
    nu,
    kappa=0.45,
    trials=300,
    schedules=SCHEDULES,
    sharpness=3.0,
    habit=0.5,
    bandit=False,
    forget=True,
):
    def build(rng):
        drives = np.array([(2 * p - 1) ** 2 / (a + b) for p, a, b in schedules])
        gain, blocks = tuned(nu, kappa, rng), []
        own = sharpness * np.exp(rng.normal(0, 0.3))
        for c, relative in enumerate(drives / np.exp(np.log(drives).mean())):
            chance, draws = reversals(rng, *schedules[c], trials), rng.random((2, trials))
            chose, paid = _choose(chance, draws, gain(relative), own, habit, bandit, forget)
            blocks.append(block(c, chance, chose, **{"reward" if bandit else "observed": paid}))
        return pd.concat(blocks)

    return build


CASES |= {
    name: Case(expect, nu, build, "choices")
    for name, (expect, nu, build) in {
        "softmax-1": ("class", 1, group(chooser(1, habit=0.0))),
        "habitual-1": ("class", 1, group(chooser(1, habit=1.0))),
        "softmax-2": ("class", 2, group(chooser(2))),
        "bandit-1": ("class", 1, group(chooser(1, trials=2000, bandit=True), size=8)),
        "bandit-2": ("class", 2, group(chooser(2, trials=2000, bandit=True), size=8)),
        "q-learning-1": (
            "safe",
            1,
            group(chooser(1, trials=2000, bandit=True, forget=False), size=8),
        ),
    }.items()
}


def make(cases: dict[str, Case], name: str, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
    return cases[name].build(rng).reset_index(drop=True)


def product(table: pd.DataFrame, case: Case) -> pd.DataFrame:
    import fdtlearn

    settings = {"response_type": case.response_type} if case.response_type else {}
    results = fdtlearn.analyse(table, **settings)
    return results.groups if table["subject"].nunique() > 1 else results.summary


def score(cases: dict[str, Case], seed: int, repeats: int, only: str = "", analyse=product) -> bool:
    """A study that is split into several groups is right only if every part is."""
    rows = []
    for name, case in cases.items():
        for n in range(repeats if re.search(only, name) else 0):
            found = analyse(make(cases, name, seed + n), case)
            verdicts, first = set(found["verdict"]), found.iloc[0]
            covered = first["nu_low"] <= case.nu <= first["nu_high"] if case.nu else np.nan
            wrong = not verdicts <= {"undetermined", case.answer}
            rows.append((name, case.expect, first["nu"], verdicts == {case.answer}, covered, wrong))
    rows = pd.DataFrame(rows, columns=["case", "expect", "nu", "named", "covered", "wrong"])
    rows["covered"] = rows["covered"].astype(float)
    totals = {"expect": "first", "nu": "median", "named": "sum", "covered": "sum", "wrong": "sum"}
    print(rows.groupby("case", sort=False).agg(totals).round(2).to_string())
    clear = rows[rows["expect"] == "class"]
    covered, shares = clear["covered"].dropna(), clear.groupby("case")["named"].mean()
    print(
        f"wrong {rows['wrong'].sum()}/{len(rows)} (goal at most 1%), "
        f"clear cases named {clear['named'].sum()}/{len(clear)} (goal 90%), "
        f"covered {covered.sum():.0f}/{len(covered)} (goal 85%), "
        f"mostly unnamed {(shares < 0.5).sum()} (goal none)"
    )
    enough = clear["named"].sum() >= 0.9 * len(clear) and covered.sum() >= 0.85 * len(covered)
    return bool(enough and (shares >= 0.5).all() and rows["wrong"].sum() <= round(0.01 * len(rows)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["score", "write"])
    parser.add_argument("name", nargs="?", choices=list(CASES), metavar="NAME")
    parser.add_argument("path", nargs="?")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    if args.action == "score":
        sys.exit(not score(CASES, args.seed, args.repeats, args.only))
    make(CASES, args.name, args.seed).to_csv(args.path or sys.stdout, index=False)
