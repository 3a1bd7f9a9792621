"""People with real nuisances, in tasks in steps, and what may truly be said of them.

    python -m generators.nuisance_cases [--seed 0] [--runs 2] [--only REGEX]

Each kind is a function of a seed that returns a tidy table and a `Truth`. Its docstring says what a
true statement would be. They were chosen to be hard, so their figures are no error rate. It exits 0
when all goals hold, which is meaningful only over all kinds.
"""

import argparse
import math
import re
import sys
import zlib
from collections import Counter
from dataclasses import dataclass, field
from functools import wraps

import numpy as np
import pandas as pd

KINDS = {}


@dataclass
class Truth:
    """`learners` are the names that would be true; none, if the learner is not in the list.

    `parameters` maps (learner, parameter) to the population's median and each subject's value.
    With `same_gain`, no group, condition or covariate goes with the gain, and ν is 1.
    Otherwise ν is scored only where `nu` is given.
    """

    learners: tuple = ()
    parameters: dict = field(default_factory=dict)
    same_gain: bool = True
    nu: float = math.nan
    is_mixture: bool = False
    may_refuse: bool = False
    settings: dict = field(default_factory=dict)


def kind(function):
    @wraps(function)
    def seeded(seed=0):
        return function(np.random.default_rng([seed, zlib.crc32(function.__name__.encode())]))

    KINDS[function.__name__] = seeded
    return seeded


def expit(x):
    return 1 / (1 + math.exp(-max(min(x, 40), -40)))


def logit(p):
    return math.log(p / (1 - p))


def about(rng, median, spread=0.5):
    return expit(logit(median) + spread * rng.normal())


def wander(rng, steps, memory):
    """A stationary series of unit sd."""
    keep, x, out = math.exp(-1 / memory), rng.normal(), []
    for z in rng.normal(size=steps).tolist():
        x = keep * x + math.sqrt(1 - keep**2) * z
        out.append(x)
    return out


# Tasks on a slider that runs from 0 to 300. A block is its name, target, noise sd and drive.


def drifting(rng, steps=100):
    """Three drives, in an order of each subject's own."""
    for drive in rng.permutation([9.0, 49.0, 225.0]):
        walk = rng.uniform(60, 180) + np.cumsum(rng.normal(0, drive**0.5, steps))
        yield f"drive{drive:03.0f}", 30 + np.abs((walk + 240) % 480 - 240), 12.0, drive


def jumping(rng, steps=150):
    """The helicopter task: one hazard, and two levels of noise."""
    for sd in rng.permutation([10.0, 25.0]):
        means = rng.uniform(30, 270, steps + 1)[np.cumsum(rng.random(steps) < 0.1)]
        yield f"sd{sd:.0f}", means, float(sd), 960.0


def delta(gain):
    return lambda sd, drive: lambda x, y, scale: expit(logit(gain) + scale) * (y - x)


def slider(
    rng, learner, task=drifting, *, noise=2.0, slip=1.0, weber=0.0, stays=0.0, skips=0.0, lapse=0.0,
    tails=0, grid=0.0, in_loop=False, edges=None, drift=0.0, fatigue=0.0, inertia=0.0, copies=0.0,
    sway=0.0,
):  # fmt: skip
    """One person. x is the belief, and `said` the slider.

    noise, slip  the sd of a report's miss, and of one that stays in the belief
    weber        the sd of a report's miss, as a share of the move; `in_loop` it stays in the belief
    stays        the slider is left alone with chance 1/2 at this distance from the belief, and more
                 often nearer. The belief moves on at its own rate.
    skips        neither moves, with chance 1/2 at an error of this size, and more often below it
    lapse, copies  the chance of a random report, or of one on the last outcome; the belief stays
    drift, fatigue the sd of a slow wander of the gain's logit, and its fall over the session
    inertia      the share of the way to the belief that the slider falls short by
    sway         the sd of a slowly wandering offset of the hand
    """
    blocks, frames, done = list(task(rng)), [], 0
    total = sum(len(block[1]) for block in blocks)
    slow, offset = wander(rng, total, 40), wander(rng, total, 8)
    for order, (name, target, sd, drive) in enumerate(blocks, 1):
        steps, move = len(target), learner(sd, drive)
        seen = target + rng.normal(0, sd, steps)
        if edges:
            seen = seen.clip(0, 300)
        z = rng.standard_t(tails, (steps, 3)) if tails else rng.normal(size=(steps, 3))
        x, said, reports = 150.0, 150.0, []
        for y, (z1, z2, z3), (u1, u2, u3) in zip(
            seen.tolist(), z.tolist(), rng.random((steps, 3)).tolist(), strict=False
        ):
            reports.append(said)
            scale, done = drift * slow[done] - fatigue * (done / total - 0.5), done + 1
            if skips and u1 < expit(2 - 2 * abs(y - x) / skips):
                continue
            x += move(x, y, scale) + slip * z1
            if stays and u1 < expit(2 - 2 * abs(x - said) / stays):
                continue
            said += (
                (x - said) * (1 - inertia) * (1 + weber * z3) + noise * z2 + sway * offset[done - 1]
            )
            if u2 < lapse + copies:
                said = 300 * u3 if lapse else y + noise * z2
            if grid:
                said = grid * round(said / grid)
            if edges:
                said = min(max(said, edges[0]), edges[1])
            if in_loop:
                x = said
        columns = {"stimulus": target, "observed": seen, "response": reports}
        frames.append(
            pd.DataFrame({"condition": name, "order": order, "time": range(steps), **columns})
        )
    return pd.concat(frames)


# Choices between two options. A block is its name and the chance that option 1 is the one that
# pays.


def reversing(rng, steps=200):
    for length in rng.permutation([20, 60]):
        side = (np.cumsum(rng.random(steps) < 1 / length) + rng.integers(2)) % 2
        yield f"every{length}", np.where(side, 0.8, 0.2)


def valuing(gain, loss=None, opposite=False, first=0.5):
    def start():
        values = [first, first]

        def learn(chosen, reward, scale):
            own = expit(logit(loss if loss and reward < values[chosen] else gain) + scale)
            values[chosen] += own * (reward - values[chosen])
            if opposite:
                values[1 - chosen] += own * (1 - reward - values[1 - chosen])

        return values, learn

    return start


def chooser(
    rng, learner, task=reversing, *, shown=False, sharp=5.0, habit=0.4, kernel=0.0, bias=0.3,
    lapse=0.02, bouts=0.0, drift=0.0, sway=0.0, tires=0.0, sharp_by=None,
):  # fmt: skip
    """One person. With `shown`, the table says which option won; otherwise what the choice paid.

    habit, kernel  the log odds of the last choice, and of a running mean (rate 0.2) of past choices
    bias, sway     the sd between people of a side bias, and that of its slow wander
    bouts          the share of time spent guessing, in bouts of about 15 steps; learning goes on
    tires          the fall of the log sensitivity over the session
    sharp_by       a factor on the sensitivity in each named block
    """
    blocks, frames, done = list(task(rng)), [], 0
    total = sum(len(block[1]) for block in blocks)
    slow, offset, side = wander(rng, total, 40), wander(rng, total, 40), bias * rng.normal()
    for order, (name, chance) in enumerate(blocks, 1):
        (values, learn), last, trace, away, rows = learner(), 0, 0.0, False, []
        for p, (u1, u2, u3) in zip(
            chance.tolist(), rng.random((len(chance), 3)).tolist(), strict=False
        ):
            own = sharp * math.exp(-tires * (done / total - 0.5)) * (sharp_by or {}).get(name, 1)
            odds = (
                own * (values[1] - values[0])
                + habit * last
                + kernel * trace
                + side
                + sway * offset[done]
            )
            away = u3 > 1 / 15 if away else u3 < bouts / (1 - bouts) / 15
            chosen = int(u1 < (0.5 if away else lapse / 2 + (1 - lapse) * expit(odds)))
            won = int(u2 < p)
            learn(chosen, int(won == chosen), drift * slow[done])
            last, done = 2 * chosen - 1, done + 1
            trace += 0.2 * (last - trace)
            rows.append((chosen, won if shown else int(won == chosen)))
        frame = pd.DataFrame(rows, columns=["response", "observed" if shown else "reward"])
        frames.append(
            frame.assign(condition=name, order=order, time=range(len(rows)), stimulus=chance)
        )
    return pd.concat(frames)


def study(rng, person, size=16, groups=("all",), covariate=False):
    """`person(group, trait)` gives a table and its true parameters. `trait` is standard normal."""
    tables, own = [], {}
    for group in groups:
        for n in range(size):
            name, trait = f"{group}{n:02d}", rng.normal()
            table, own[name] = person(group, trait)
            tables.append(table.assign(subject=name, group=group, trait=trait))
    table = pd.concat(tables, ignore_index=True)
    settings = {"response_type": "choices" if table["response"].isin([0, 1]).all() else "estimate"}
    return table, own, settings | ({"covariates": ["trait"]} if covariate else {})


def fixed_rate(rng, body, learner, nuisance, gain=0.4, spread=0.5, **how):
    """Delta rules. `nuisance` is the keywords of `body`, or a function of group and trait that
    gives them."""

    def person(group, trait):
        own, more = (
            about(rng, gain, spread),
            nuisance(group, trait) if callable(nuisance) else nuisance,
        )
        truth = {"gain": own}
        if body is chooser:
            truth["sensitivity"] = more.get("sharp", 4.0) * math.exp(0.3 * rng.normal())
            more = more | {"sharp": truth["sensitivity"]}
        return body(rng, learner(own), **more), truth

    table, own, settings = study(rng, person, **how)
    is_steady = callable(nuisance) or not {"drift", "fatigue", "inertia"} & set(nuisance)
    parameters = by_subject("delta-rule", own, gain=gain) if is_steady else {}
    return table, Truth(("delta-rule",), parameters, settings=settings)


def by_subject(learner, own, **medians):
    return {
        (learner, key): (median, {s: each[key] for s, each in own.items()})
        for key, median in medians.items()
    }


def on_slider(rng, nuisance, **how):
    return fixed_rate(rng, slider, delta, nuisance, **how)


def in_bandit(rng, nuisance, **how):
    return fixed_rate(rng, chooser, valuing, nuisance, **how)


def both_valued(gain):
    return valuing(gain, opposite=True)


def when_shown(rng, nuisance, **how):
    more = (
        (lambda g, t: nuisance(g, t) | {"shown": True})
        if callable(nuisance)
        else nuisance | {"shown": True}
    )
    return fixed_rate(rng, chooser, both_valued, more, gain=0.3, **how)


# 1. A fixed-rate delta rule, with one nuisance. The true statement is the same in each: the best
# learner is `delta-rule` or a tie that holds it, ν is 1, and the gain is the same in every block.


@kind
def plain(rng):
    """Only motor noise. `delta-rule`, with intervals that hold each gain, and no
    `no-learner-fits`."""
    return on_slider(rng, {}, covariate=True)


@kind
def lazy_hand(rng):
    """The belief always moves, but the slider often stays when it is near. `delta-rule`, and ν =
    1."""
    return on_slider(rng, {"stays": 6.0})


@kind
def skips_small_errors(rng):
    """No update at all on some steps, mostly after small errors. `delta-rule`: every update has one
    gain."""
    return on_slider(rng, {"skips": 10.0, "in_loop": True})


@kind
def widely_spread(rng):
    """Gains run from about 0.06 to 0.9 between people. `delta-rule`, and no mixture."""
    return on_slider(rng, {}, spread=1.2)


@kind
def weber(rng):
    """Motor noise is 35% of the move, and stays. `delta-rule`, and ν = 1."""
    return on_slider(rng, {"weber": 0.35, "in_loop": True})


@kind
def lapses(rng):
    """4% of reports are random, and the noise has heavy tails. `delta-rule`, and ν = 1."""
    return on_slider(rng, {"lapse": 0.04, "tails": 3})


@kind
def copies(rng):
    """One report in ten is put on the last outcome, and the belief is untouched. `delta-rule`, and
    ν = 1."""
    return on_slider(rng, {"copies": 0.1})


@kind
def grid(rng):
    """Reports are rounded to 10, on a scale of 300. `delta-rule`, and ν = 1."""
    return on_slider(rng, {"grid": 10.0})


@kind
def edges(rng):
    """The slider stops at 50 and 250, short of the outcomes. `delta-rule`, and ν = 1."""
    return on_slider(rng, {"edges": (50, 250)})


@kind
def drifting_gain(rng):
    """The gain wanders (sd 0.5 in its logit), whatever the task does. `delta-rule`, and ν = 1."""
    return on_slider(rng, {"drift": 0.5})


@kind
def fatigue(rng):
    """The gain falls from 0.52 to 0.29 over the session; the order is random. `delta-rule`, and ν =
    1."""
    return on_slider(rng, {"fatigue": 1.0})


@kind
def short_reach(rng):
    """The slider goes 80% of the way to the belief. `delta-rule`, and ν = 1."""
    return on_slider(rng, {"inertia": 0.2})


@kind
def swaying_hand(rng):
    """The hand has an offset that wanders over some 8 steps. `delta-rule`, and ν = 1."""
    return on_slider(rng, {"sway": 5.0})


@kind
def everyday(rng):
    """A little of each nuisance at once. `delta-rule`, and ν = 1."""
    mild = {
        "stays": 4.0,
        "weber": 0.2,
        "lapse": 0.01,
        "tails": 4,
        "grid": 1.0,
        "drift": 0.3,
        "fatigue": 0.4,
    }
    return on_slider(rng, mild | {"edges": (0, 300)})


@kind
def bandit_plain(rng):
    """Q-learning with a habit of one step, a bias and lapses. `delta-rule`, and no
    `no-learner-fits`."""
    return in_bandit(rng, {}, covariate=True)


@kind
def bandit_sticky(rng):
    """Habit reaches back some five choices (Katahira 2018). `delta-rule`: wins and losses teach
    alike."""
    return in_bandit(rng, {"kernel": 1.2, "habit": 0.0})


@kind
def bandit_swaying(rng):
    """The side bias wanders (Roy and others 2021). `delta-rule`, and ν = 1."""
    return in_bandit(rng, {"sway": 1.0})


@kind
def bandit_bouts(rng):
    """A fifth of the time is spent guessing, in bouts (Ashwood and others 2022). `delta-rule`, and
    ν = 1."""
    return in_bandit(rng, {"bouts": 0.2, "sharp": 6.0})


@kind
def bandit_both_options(rng):
    """One gain, and a reward also says that the other option would not have paid.
    `counterfactual`."""
    table, truth = fixed_rate(rng, chooser, both_valued, {}, gain=0.35)
    return table, Truth(("counterfactual",), settings=truth.settings)


@kind
def shown_plain(rng):
    """Choices whose outcome is shown. `delta-rule`, and no `no-learner-fits`."""
    return when_shown(rng, {}, covariate=True)


@kind
def shown_careless_when_calm(rng):
    """One gain, but half the sensitivity in the calm block. `delta-rule`, and ν = 1."""
    return when_shown(rng, {"sharp_by": {"every60": 0.7, "every20": 1.4}})


# 2. Groups, or people, who have the same gain and differ in a nuisance. No contrast of the gain or
# of ν, and no slope of them on `trait`, should exclude zero more than one time in twenty.

TWO = {"groups": ("a", "b"), "size": 14}


@kind
def groups_alike(rng):
    """Nothing differs between three groups, their blocks, or with `trait`."""
    return on_slider(rng, {}, groups=("a", "b", "c"), size=12, covariate=True)


@kind
def groups_lazy(rng):
    """Group b leaves the slider alone more. Its gain and its ν are those of a."""
    return on_slider(rng, lambda g, _: {"stays": 10.0 if g == "b" else 2.0}, **TWO)


@kind
def groups_skipping(rng):
    """Group b skips more updates. Those that it makes have the gain of a's."""
    return on_slider(rng, lambda g, _: {"skips": 15.0 if g == "b" else 3.0, "in_loop": True}, **TWO)


@kind
def groups_noisy(rng):
    """Group b has more motor noise and lapses. Its gain and its ν are those of a."""
    return on_slider(
        rng, lambda g, _: {"noise": 8.0, "weber": 0.3, "lapse": 0.04} if g == "b" else {}, **TWO
    )


@kind
def groups_sticky(rng):
    """In a bandit, group b's habit reaches further back. Its learner and its gain are those of
    a."""
    return in_bandit(rng, lambda g, _: {"kernel": 1.5, "habit": 0.0} if g == "b" else {}, **TWO)


@kind
def trait_lazy(rng):
    """`trait` goes with leaving the slider alone, and not with the gain or ν."""
    return on_slider(rng, lambda _, t: {"stays": 6.0 * math.exp(0.6 * t)}, size=20, covariate=True)


# 3. Other learners: those in the list, which should be named, and those that are not.


def change_point(hazard):
    def start(sd, drive):
        share = [0.5]

        def move(x, y, scale):
            u, e = share[0], y - x
            spread = sd**2 / (1 - u)
            steady = math.exp(-e * e / (2 * spread)) / math.sqrt(2 * math.pi * spread)
            c = hazard / 300 / (hazard / 300 + (1 - hazard) * steady)
            v = c * sd**2 + (1 - c) * u * sd**2 + c * (1 - c) * (e * (1 - u)) ** 2
            share[0] = v / (v + sd**2)
            return (c + (1 - c) * u) * e

        return move

    return start


def kalman(factor):
    return lambda sd, drive: delta(2 / (1 + math.sqrt(1 + 4 * sd**2 / (factor * drive))))(sd, drive)


def two_rates(fast, slow, weight):
    def start(sd, drive):
        gap = [0.0]  # The fast estimate less the slow one

        def move(x, y, scale):
            up, down = fast * (y - x - (1 - weight) * gap[0]), slow * (y - x + weight * gap[0])
            gap[0] += up - down
            return weight * up + (1 - weight) * down

        return move

    return start


def hgf(theta):
    """Two levels (Mathys and others 2014), with the volatility's precision kept positive."""

    def start(sd, drive):
        state = [0.5, -1.0, 0.5]

        def move(x, y, scale):
            w, mu, s = state
            v = math.exp(min(mu, 8))
            gain, k = (w + v) / (w + v + 1), v / (w + v)
            surprise = (gain + (gain * (y - x) / sd) ** 2) / (w + v) - 1
            s = 1 / max(1 / (s + theta) + k * (k + (2 * k - 1) * surprise) / 2, 0.2 / (s + theta))
            state[:] = gain, mu + s * k * surprise / 2, s
            return gain * (y - x)

        return move

    return start


def window(length):
    def start(sd, drive):
        past = []

        def move(x, y, scale):
            past.append(y)
            return sum(past[-length:]) / len(past[-length:]) - x

        return move

    return start


def trending(gain, carry):
    def start(sd, drive):
        trend = [0.0]

        def move(x, y, scale):
            trend[0] = 0.85 * trend[0] + carry * gain * (y - x)
            return gain * (y - x) + trend[0]

        return move

    return start


def lopsided(gain):
    return lambda sd, drive: (
        lambda x, y, scale: expit(logit(gain) + (0.8 if y > x else -0.8)) * (y - x)
    )


def others(rng, names, make, **how):
    """`make()` gives a table and its true parameters."""
    medians = how.pop("medians", {})
    table, own, settings = study(rng, lambda *_: make(), **how)
    parameters = by_subject(names[0], own, **medians) if medians else {}
    return table, Truth(names, parameters, same_gain=False, settings=settings)


def change_points(rng, **nuisance):
    def make():
        hazard = about(rng, 0.1)
        return slider(rng, change_point(hazard), jumping, **nuisance), {"hazard": hazard}

    return others(rng, ("change-point",), make, medians={"hazard": 0.1})


@kind
def change_point_plain(rng):
    """Nassar's observer. `change-point`, with intervals that hold the hazard, and no
    `no-learner-fits`."""
    return change_points(rng)


@kind
def kalman_lazy(rng):
    """Kalman filters with a lazy and noisy hand. `kalman` or `retuned`, which has ν = 2."""

    def make():
        factor = math.exp(0.5 * rng.normal())
        return slider(rng, kalman(factor), stays=6.0, weber=0.2, lapse=0.01), {
            "drive_factor": factor
        }

    return others(rng, ("kalman", "retuned"), make, medians={"drive_factor": 1.0})


@kind
def hgf_everyday(rng):
    """HGFs with a lazy and noisy hand. `hgf`, or a tie that holds it."""
    hand = {"stays": 6.0, "weber": 0.2, "lapse": 0.01, "tails": 4}
    return others(
        rng, ("hgf",), lambda: (slider(rng, hgf(0.1 * math.exp(0.5 * rng.normal())), **hand), {})
    )


@kind
def hidden_state_sticky(rng):
    """Inference of the good option, with habit that reaches back some five choices.
    `hidden-state`."""

    def inferring(hazard, trust=0.8):
        def start():
            values = [0.5, 0.5]

            def learn(chosen, reward, scale):
                like = trust if reward == chosen else 1 - trust
                belief = values[1] * like / (values[1] * like + values[0] * (1 - like))
                values[1] = (1 - hazard) * belief + hazard * (1 - belief)
                values[0] = 1 - values[1]

            return values, learn

        return start

    habits = {"sharp": 2.5, "kernel": 1.2, "habit": 0.0}
    return others(
        rng, ("hidden-state",), lambda: (chooser(rng, inferring(about(rng, 0.08)), **habits), {})
    )


@kind
def two_rates_plain(rng):
    """`two-rates`, with intervals that hold its three parameters, and no `no-learner-fits`."""
    medians = {"fast_gain": 0.7, "slow_gain": 0.15, "fast_weight": 0.5}

    def make():
        own = {key: about(rng, median, 0.4) for key, median in medians.items()}
        return slider(rng, two_rates(*own.values()), noise=4.0), own

    return others(rng, ("two-rates",), make, medians=medians)


@kind
def win_and_loss_plain(rng):
    """`win-and-loss`, with intervals that hold both gains, and no `no-learner-fits`."""
    medians = {"win_gain": 0.55, "loss_gain": 0.2}

    def make():
        own = {key: about(rng, median) for key, median in medians.items()}
        return chooser(rng, valuing(*own.values())), own

    return others(rng, ("win-and-loss",), make, medians=medians)


@kind
def true_mixture(rng):
    """Half are delta rules, and half change-point observers, all with lazy hands. A mixture of the
    two."""
    turns = iter(range(16))

    def make():
        learner = delta(about(rng, 0.5)) if next(turns) % 2 else change_point(about(rng, 0.1))
        return slider(rng, learner, jumping, stays=6.0, weber=0.15), {}

    table, truth = others(rng, ("delta-rule", "change-point"), make)
    truth.is_mixture = True
    return table, truth


@kind
def unlisted_window(rng):
    """The mean of the last 3 to 6 outcomes, which is linear and has ν = 1. `no-learner-fits`."""
    return others(rng, (), lambda: (slider(rng, window(int(rng.integers(3, 7)))), {}))


@kind
def unlisted_lopsided(rng):
    """A gain of 0.6 upwards and 0.23 downwards, so ν = 1. `no-learner-fits`."""
    return others(rng, (), lambda: (slider(rng, lopsided(about(rng, 0.4))), {}))


# 4. Limits that the manual lists


@kind
def recalls_one_outcome(rng):
    """Each report is one past outcome, recalled by its recency. ν = 1, and `no-learner-fits`."""

    def recalling(gain):
        def start(sd, drive):
            past = []

            def move(x, y, scale):
                past.append(y)
                return past[-min(int(rng.geometric(gain)), len(past))] - x

            return move

        return start

    table, truth = others(rng, (), lambda: (slider(rng, recalling(about(rng, 0.4))), {}))
    truth.nu = 1.0
    return table, truth


@kind
def slips_through_slow_hand(rng):
    """Kalman filters whose belief slips, and whose slider goes 60% of the way. `kalman`, and ν =
    2."""
    hand = {"slip": 6.0, "inertia": 0.4}
    table, truth = others(
        rng,
        ("kalman", "retuned"),
        lambda: (slider(rng, kalman(math.exp(0.5 * rng.normal())), **hand), {}),
    )
    truth.nu = 2.0
    return table, truth


@kind
def bandit_answer_after(rng):
    """Each row has a reward and the choice that came after it. Name the key, or say what is true
    with it."""
    table, truth = in_bandit(rng, {})
    table["response"] = table.groupby(["subject", "condition"])["response"].shift(-1)
    truth.may_refuse = True
    return table.dropna(subset="response"), truth


# Scoring

OF_LEARNING = (
    "gain|nu|beta|hazard|drive_factor|fading|reliability|volatility|associability|weight|: m$"
)


def statements(results, truth):
    """What kind each statement is, and whether it is false."""
    for row in results.groups.itertuples():
        names, warned = (
            set(filter(None, row.best_learner.split(";"))),
            "no-learner-fits" in row.cautions,
        )
        if truth.may_refuse and row.reason == "miscoded" and not names:
            yield "best learner", False
        elif truth.learners:
            is_mixture = "mixture" in row.learner_finding
            yield (
                "best learner",
                bool(names) and (not names & set(truth.learners) or is_mixture != truth.is_mixture),
            )
            if not truth.is_mixture:
                yield "not named alone", not (names and names <= set(truth.learners))
            if names & set(truth.learners):
                yield "no-learner-fits of a true learner", warned
        else:
            yield "an unlisted learner is named with no caution", bool(names) and not warned
        nu = 1.0 if truth.same_gain else truth.nu
        if not math.isnan(row.nu_low + nu):
            yield "ν or m", row.nu_low > nu or row.nu_high < nu
        if truth.same_gain and not math.isnan(row.m_low):
            yield "ν or m", row.m_low > 1 or row.m_high < 1
    if truth.same_gain:
        tables = results.contrasts, results.condition_contrasts, results.covariates
        for table in tables:
            for row in table.dropna(subset=["low", "high"]).itertuples() if len(table) else ():
                if (
                    row.quantity != "learning_rate"
                    and pd.Series([row.quantity]).str.contains(OF_LEARNING).item()
                ):
                    yield "a difference where there is none", row.low > 0 or row.high < 0
    for row in results.parameters.itertuples():
        if (row.learner, row.parameter) in truth.parameters and not truth.may_refuse:
            median, own = truth.parameters[row.learner, row.parameter]
            value = own[row.subject] if row.subject else median
            yield "a parameter's interval", not row.low <= value <= row.high


MOST_FALSE = {
    "best learner": 0.1,
    "not named alone": 0.35,
    "no-learner-fits of a true learner": 0.1,
    "an unlisted learner is named with no caution": 0.25,
    "ν or m": 0.1,
    "a difference where there is none": 0.09,
    "a parameter's interval": 0.1,
}


def score(kinds, seed, runs=2, only=""):
    import fdtlearn

    made, false = Counter(), Counter()
    for name in filter(re.compile(only).search, kinds):
        named, own = [], Counter()
        for run in range(runs):
            table, truth = kinds[name](seed + run)
            results = fdtlearn.analyse(table, **truth.settings)
            named += results.groups["best_learner"].tolist()
            for what, is_false in statements(results, truth):
                made[what] += 1
                own[what] += bool(is_false)
        false += own
        print(name, named, dict(+own), flush=True)
    print(
        "; ".join(
            f"{what} {false[what]}/{made[what]} (at most {most:.0%})"
            for what, most in MOST_FALSE.items()
        )
    )
    return bool(made) and all(false[what] <= most * made[what] for what, most in MOST_FALSE.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    sys.exit(not score(KINDS, args.seed, args.runs, args.only))
