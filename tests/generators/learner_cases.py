"""Subjects that follow one known learner. Is it the one that the comparison of learners names?

    python -m generators.learner_cases score [--seed 0] [--repeats 3] [--only REGEX]
    python -m generators.learner_cases write NAME table.csv [--seed 0]

`score` reads `best_learner` from `fdtlearn.analyse`, and exits 0 when all goals hold.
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
from scipy.signal import fftconvolve, lfilter
from scipy.special import expit, logit, softmax


@dataclass(frozen=True)
class Case:
    """`learners` made the data. With two, half of the subjects follow each."""

    learners: tuple[str, ...]
    build: Callable[[np.random.Generator], pd.DataFrame]
    response_type: str = "trace"


def group(*kinds, size=30):
    def build(rng):
        return pd.concat(
            kinds[n % len(kinds)](rng).assign(subject=f"s{n:02d}") for n in range(size)
        )

    return build


def about(gain, rng, spread=0.4):
    return expit(logit(gain) + rng.normal(0, spread))


# Reports of an estimate. A learner is a generator: it is sent each error, and yields its move.


def drifting(rng, drives=(0.1, 0.35, 1.2, 4.0), steps=100):
    for drive in drives:
        yield drive, np.cumsum(rng.normal(0, drive**0.5, steps))


def jumping(rng, hazards=(0.04, 0.08, 0.16), steps=130, sd=5.0):
    for hazard in hazards:
        yield (
            2 * hazard * sd**2,
            rng.normal(0, sd, steps + 1)[np.cumsum(rng.random(steps) < hazard)],
        )


def at_gain(gain):
    error = yield
    while True:
        error = yield gain * error


def delta_rule(rng):
    gain = about(0.55, rng)
    return lambda drive: at_gain(gain)


def kalman(rng):
    trust = np.exp(rng.normal(0, 0.6))
    return lambda drive: at_gain(2 / (1 + np.sqrt(1 + 4 / (trust * drive))))


def retuned(rng):
    """Half as much as a Kalman filter."""
    kappa = np.exp(rng.normal(0, 0.3))
    return lambda drive: at_gain(2 / (1 + np.sqrt(1 + 4 / (kappa**2 * drive**0.5))))


def power_law(rng):
    rate = 0.2 * np.exp(rng.normal(0, 0.4))

    def learn(drive):
        error = yield
        while True:
            error = yield error * (1 - 1 / np.sqrt(1 + 2 * rate * error**2))

    return learn


def two_rates(rng):
    gains, weight = np.array([about(0.8, rng), about(0.1, rng)]), about(0.55, rng)
    weights = np.array([weight, 1 - weight])

    def learn(drive):
        apart, error = np.zeros(2), (yield)
        while True:
            moves = gains * (error - apart)
            apart += moves - weights @ moves
            error = yield weights @ moves

    return learn


def pearce_hall(rng):
    scale, pace = about(0.3, rng), about(0.5, rng)

    def learn(drive):
        attention, error = 1.0, (yield)
        while True:
            move = min(scale * attention, 1) * error
            attention += pace * (abs(error) - attention)
            error = yield move

    return learn


def volatile_kalman(rng):
    """Piray and Daw (2020)."""
    pace, noise = about(0.25, rng), np.exp(rng.normal(0, 0.3))

    def learn(drive):
        doubt, volatility, error = 0.5, 0.5, (yield)
        while True:
            gain = (doubt + volatility) / (doubt + volatility + noise)
            after = (1 - gain) * (doubt + volatility)
            change = (gain * error) ** 2 + doubt + after - 2 * (1 - gain) * doubt
            doubt, volatility = after, volatility + pace * (change - volatility)
            error = yield gain * error

    return learn


def hgf(rng):
    """Two levels (Mathys and others, 2014), with the volatility's precision kept positive."""
    usual, wander = rng.normal(-1.5, 0.5), 0.3 * np.exp(rng.normal(0, 0.3))

    def learn(drive):
        variance, log_volatility, its_variance, error = 0.5, usual, 0.5, (yield)
        while True:
            prior = variance + np.exp(log_volatility)
            variance = prior / (prior + 1)
            weight, surprise = (
                np.exp(log_volatility) / prior,
                (variance + (variance * error) ** 2) / prior - 1,
            )
            its_variance = 1 / max(
                1 / (its_variance + wander) + weight / 2 * (weight + (2 * weight - 1) * surprise),
                0.3,
            )
            log_volatility = min(log_volatility + its_variance * weight * surprise / 2, 4.0)
            error = yield variance * error

    return learn


def change_point(rng, span=25.0):
    """Nassar and others (2010, 2012)."""
    hazard = about(0.1, rng, 0.7)

    def learn(drive):
        share, error = 0.5, (yield)
        while True:
            stay = (
                (1 - hazard)
                * np.exp(-(error**2) * (1 - share) / 2)
                * np.sqrt((1 - share) / 2 / np.pi)
            )
            change = hazard / (hazard + span * stay)
            move = (change + (1 - change) * share) * error
            doubt = change + (1 - change) * (share + change * (error * (1 - share)) ** 2)
            share = doubt / (doubt + 1)
            error = yield move

    return learn


def reporter(learner, design=drifting, slip=0.2, noise=0.2):
    def build(rng):
        start, blocks = learner(rng), []
        for c, (drive, target) in enumerate(design(rng)):
            seen, rule = target + rng.normal(size=len(target)), start(drive)
            next(rule)
            x, reports = target[0], []
            for outcome in seen:
                reports.append(x + rng.normal(0, noise))
                x += rule.send(outcome - x) + rng.normal(0, slip)
            columns = {"stimulus": target, "observed": seen, "response": reports}
            blocks.append(pd.DataFrame({"condition": f"c{c}", "time": range(len(seen)), **columns}))
        return pd.concat(blocks)

    return build


# Bandits. A learner is a generator: it is sent each choice and reward, and yields the values.


def reversing(rng, lengths=(15, 30, 60), steps=250):
    for length in lengths:
        first = np.cumsum(rng.random(steps) < 1 / length) % 2 == 0
        yield np.where(first[:, None], [0.2, 0.8], [0.8, 0.2])


def restless(rng, sds=(0.04, 0.12), steps=250):
    for sd in sds:
        yield expit(4 * lfilter([1], [1, -0.98], rng.normal(0, sd, (steps + 99, 4)), axis=0)[99:])


def valuing(win, loss=None, fade=0.0):
    def learner(rng):
        up = about(win, rng)
        down, fading = about(loss, rng) if loss else up, about(fade, rng) if fade else 0

        def learn(options):
            values = np.full(options, 0.5)
            while True:
                chosen, reward = yield values
                own = values[chosen]
                values = values * (1 - fading)
                values[chosen] = own + (up if reward > own else down) * (reward - own)

        return learn

    return learner


def win_stay(rng):
    def learn(options):
        values = np.zeros(options)
        while True:
            chosen, reward = yield values
            values = 0.6 * (reward - 0.5) * (np.arange(options) == chosen)

    return learn


def hidden_state(rng):
    hazard, trust = about(0.08, rng), about(0.8, rng, 0.2)

    def learn(options):
        belief = np.full(options, 1 / options)
        while True:
            chosen, reward = yield 0.6 * belief
            belief = belief * np.where((np.arange(options) == chosen) == reward, trust, 1 - trust)
            belief = (1 - hazard) * belief / belief.sum() + hazard * (1 - belief / belief.sum()) / (
                options - 1
            )

    return learn


def gambler(learner, design=reversing, sharpness=5.0, habit=0.4):
    def build(rng):
        start, own, blocks = learner(rng), sharpness * np.exp(rng.normal(0, 0.25)), []
        for c, chances in enumerate(design(rng)):
            options, rows, chosen = np.arange(chances.shape[1]), [], -1
            rule = start(len(options))
            values = next(rule)
            for chance in chances:
                odds = softmax(own * values + habit * (options == chosen))
                chosen = min(int(np.searchsorted(odds.cumsum(), rng.random())), options[-1])
                rows.append((chosen, int(rng.random() < chance[chosen])))
                values = rule.send(rows[-1])
            block = pd.DataFrame(rows, columns=["response", "reward"]).assign(
                condition=f"c{c}", time=range(len(rows))
            )
            blocks.append(block.assign(stimulus=chances[:, 1]) if len(options) == 2 else block)
        return pd.concat(blocks)

    return build


# Spiking cells. A learner maps the stimulus and its time scale to a change of rate.

STEP, SAMPLES = 0.04, 6000


def lag(x, time):
    keep = np.exp(-STEP / time)
    return lfilter([0, 1 - keep], [1, -keep], x)


def fractional(x, order):
    """The Grünwald–Letnikov derivative, with time in seconds."""
    k = np.arange(1, len(x))
    return fftconvolve(x, np.cumprod(np.r_[1, (k - 1 - order) / k]))[: len(x)] / STEP**order


def switching(rng, periods=(4, 10, 20, 40)):
    """The log of a σ that switches between two values, as in Fairhall and others (2001)."""
    for period in periods:
        yield period, np.where(np.arange(SAMPLES) * STEP % period < period / 2, 0.7, -0.7)


def wandering(rng, sizes=(0.35, 0.7), times=(2, 16)):
    for size in sizes:
        for time in times:
            keep = np.exp(-STEP / time)
            yield (
                4 * time,
                lfilter([size * np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=SAMPLES)),
            )


def cell(learner, design=switching, rest=70.0, gain=55.0, trials=3):
    def build(rng):
        blocks = []
        for c, (scale, stimulus) in enumerate(design(rng)):
            rate = np.maximum(rest + gain * learner(lag(stimulus, 0.08), scale), 0)
            for trial in range(trials):
                columns = {
                    "time": STEP * np.arange(SAMPLES),
                    "stimulus": stimulus,
                    "response": rng.poisson(rate * STEP) / STEP,
                }
                blocks.append(
                    pd.DataFrame({"subject": "s", "condition": f"c{c}", "trial": trial, **columns})
                )
        return pd.concat(blocks)

    return build


CASES = (
    {
        name: Case(learners, group(*builds), "estimate")
        for name, (learners, *builds) in {
            "reports-delta-rule": (("delta-rule",), reporter(delta_rule)),
            "reports-delta-rule-jumps": (("delta-rule",), reporter(delta_rule, jumping)),
            "reports-kalman": (("kalman",), reporter(kalman)),
            "reports-retuned": (("retuned",), reporter(retuned)),
            "reports-hgf": (("hgf",), reporter(hgf, jumping)),
            "reports-power-law": (("power-law",), reporter(power_law)),
            "reports-two-rates": (("two-rates",), reporter(two_rates)),
            "reports-pearce-hall": (("pearce-hall",), reporter(pearce_hall, jumping)),
            "reports-volatile-kalman": (("volatile-kalman",), reporter(volatile_kalman)),
            "reports-change-point": (("change-point",), reporter(change_point, jumping)),
            "reports-half-and-half": (
                ("delta-rule", "kalman"),
                reporter(delta_rule),
                reporter(kalman),
            ),
        }.items()
    }
    | {
        name: Case((learner,), group(build), "choices")
        for name, (learner, build) in {
            "bandit-delta-rule": ("delta-rule", gambler(valuing(0.4))),
            "bandit-forgetting": ("forgetting", gambler(valuing(0.4, fade=0.3))),
            "bandit-win-and-loss": ("win-and-loss", gambler(valuing(0.65, 0.2))),
            "bandit-win-stay": ("win-stay", gambler(win_stay)),
            "bandit-hidden-state": ("hidden-state", gambler(hidden_state)),
            "four-arms-delta-rule": ("delta-rule", gambler(valuing(0.4), restless)),
            "four-arms-forgetting": ("forgetting", gambler(valuing(0.4, fade=0.3), restless)),
        }.items()
    }
    | {
        name: Case((learner,), build)
        for name, (learner, build) in {
            "cell-follows": ("delta-rule", cell(lambda x, scale: lag(x, 0.4))),
            "cell-adapts": ("adapting", cell(lambda x, scale: x - 0.45 * lag(x, 1.25))),
            "cell-rescales": ("rescaling", cell(lambda x, scale: x - 0.45 * lag(x, scale / 8))),
            "cell-fractional": ("fractional", cell(lambda x, scale: fractional(x, 0.2))),
            "cell-transient": (
                "adapting",
                cell(lambda x, scale: x - 0.9 * lag(x, 0.5), rest=8.0, gain=120.0),
            ),
            "wandering-adapts": (
                "adapting",
                cell(lambda x, scale: x - 0.45 * lag(x, 1.25), wandering),
            ),
            "wandering-fractional": (
                "fractional",
                cell(lambda x, scale: fractional(x, 0.2), wandering),
            ),
        }.items()
    }
)


def make(cases: dict[str, Case], name: str, seed: int) -> pd.DataFrame:
    return (
        cases[name]
        .build(np.random.default_rng([zlib.crc32(name.encode()), seed]))
        .reset_index(drop=True)
    )


def product(table: pd.DataFrame, case: Case) -> set[str]:
    import fdtlearn

    more = (
        {"options": [0, 1, 2, 3]}
        if case.response_type == "choices" and table["response"].max() > 1
        else {}
    )
    groups = fdtlearn.analyse(table, response_type=case.response_type, **more).groups
    return set(filter(None, ";".join(groups["best_learner"].fillna("")).split(";")))


def score(cases: dict[str, Case], seed: int, repeats: int, only: str = "", best=product) -> bool:
    """Named: just the true learners. Wrong: an answer that leaves out a true one. Else a tie, or
    none."""
    rows = []
    for name, case in cases.items():
        for n in range(repeats if re.search(only, name) else 0):
            found, true = best(make(cases, name, seed + n), case), set(case.learners)
            rows.append(
                (name, ";".join(sorted(found)), found == true, bool(found) and not true <= found)
            )
    rows = pd.DataFrame(rows, columns=["case", "found", "named", "wrong"])
    print(
        rows.groupby("case", sort=False)
        .agg({"named": "sum", "wrong": "sum", "found": " | ".join})
        .to_string()
    )
    never = (~rows.groupby("case")["named"].any()).sum() if repeats > 1 else 0
    print(
        f"named {rows['named'].sum()}/{len(rows)} (goal 85%), wrong "
        f"{rows['wrong'].sum()} (goal at most 2%), never named {never} (goal none)"
    )
    return bool(
        rows["named"].mean() >= 0.85
        and not never
        and rows["wrong"].sum() <= round(0.02 * len(rows))
    )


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
