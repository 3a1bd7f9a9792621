"""Small studies that are easy to misread, each with what is true of it.

    python -m generators.false_statements [--seed 0] [--only REGEX]

Each case's docstring says what should hold. It prints what fdtlearn said, and exits 0 when all
hold. They are samples of kinds of fault.
"""

import argparse
import re
import sys
import zlib

import numpy as np
import pandas as pd
from scipy.special import expit
from support.recordings import SHARED

from generators import field_cases as field
from generators import learner_cases as known

CASES = {}
MIDDLE = "parametric-or-nested"


def case(function):
    CASES[function.__name__] = function
    return function


def analyse(table, **settings):
    import fdtlearn

    return fdtlearn.analyse(table.reset_index(drop=True), **settings)


def recording(name):
    return pd.read_csv(SHARED / "recordings" / name / f"{name}.csv")


def words(results):
    """All that a user is told about the first group, in lower case."""
    group, checks = results.groups.iloc[0], results.checks
    warned = checks[checks["failed"].astype(str).eq("True") | checks["role"].eq("caution")]
    return " ".join(map(str, [group["cautions"], group["explanation"], *warned["message"]])).lower()


def brief(results):
    g = results.groups.iloc[0]
    return (
        f"{g.verdict} ({g.reason}), nu {g.nu:.2f} ({g.nu_low:.2f} to {g.nu_high:.2f}), "
        f"m {g.m:.2f}, excludes '{g.excludes}', cautions '{g.cautions}'"
    )


def people(rng, learner=known.kalman, size=12, **more):
    return known.group(known.reporter(learner, **more), size=size)(rng)


def choosers(rng, *nus, size=10, **more):
    return field.group(*(field.chooser(nu, **more) for nu in nus), size=size)(rng)


def slow_to_retune(rng):
    """Its gain becomes a Kalman filter's for the block, but takes 150 steps or so to get there."""
    blocks, log_kappa, x, start = [], np.log(0.8) + rng.normal(0, 0.3), 0.0, 0.0
    for place, level in enumerate(rng.permutation(3)):
        drive = (0.1, 0.6, 3.6)[level]
        target = start + np.cumsum(rng.normal(0, drive**0.5, 100))
        seen, reports, start = target + rng.normal(size=100), [], target[-1]
        for outcome in seen:
            reports.append(x + rng.normal(0, 0.2))
            log_kappa += (np.log(drive) / 2 - log_kappa) / 150
            x += field.kalman_gain(np.exp(log_kappa)) * (outcome - x)
        blocks.append(field.block(level, target, reports, observed=seen, order=place + 1))
    return pd.concat(blocks)


def detects_changes(rng, sharpness=4.0):
    """The exact Bayesian filter for a chance that jumps, told each block's hazard."""
    blocks, grid = [], np.linspace(0.025, 0.975, 20)
    for c, (high, shortest, longest) in enumerate(field.SCHEDULES):
        chance, length = (
            field.reversals(rng, high, shortest, longest, 200),
            (shortest + longest) / 2,
        )
        seen, belief, chose = 1 * (rng.random(200) < chance), np.full(20, 0.05), []
        for outcome in seen:
            chose.append(int(rng.random() < expit(sharpness * (2 * belief @ grid - 1))))
            belief = belief * (grid if outcome else 1 - grid)
            belief = (1 - 1 / length) * belief / belief.sum() + 0.05 / length
        blocks.append(field.block(c, chance, chose, observed=seen))
    return pd.concat(blocks)


# Classes, intervals and exclusions


@case
def readout_hides_adaptation(rng):
    """Where `readout` leaves out a term that the data need, the refusal says so. The true ν is
    2."""
    found = analyse(field.CASES["quick-adaptation-2"].build(rng), readout=["kernel", "curve"])
    group = found.groups.iloc[0]
    return group.verdict == MIDDLE or (
        group.verdict == "undetermined" and "adapt" in words(found)
    ), brief(found)


@case
def readout_hides_feedback(rng):
    """A late loop with a true ν of 2 is not `qft` because `readout` is empty."""
    found = analyse(field.CASES["late-feedback-2"].build(rng), readout=[])
    return found.groups["verdict"].iloc[0] in ("undetermined", MIDDLE), brief(found)


@case
def anchored_reports(rng):
    """Kalman filters whose reports shrink by 15% towards the middle: the interval holds 2, four
    times in five."""
    tables = (
        people(rng, size=30, design=lambda rng: known.drifting(rng, (0.03, 0.17, 1.0)))
        for _ in range(5)
    )
    found = pd.concat(
        analyse(t.assign(response=0.85 * t["response"]), response_type="estimate").groups
        for t in tables
    )
    holds = (
        (found["nu_low"] <= 2) & (found["nu_high"] >= 2) & (found["nu_high"] - found["nu_low"] < 1)
    )
    return holds.sum() >= 4, str(found[["nu", "nu_low", "nu_high"]].round(2).to_numpy().tolist())


@case
def forgetful_reports(rng):
    """Delta rules with a gain of 0.4 that keep 90% of their estimate: the gain is 0.36 to 0.4, and
    m is 1."""

    def forgetful(rng):
        blocks = []
        for c, (_, target) in enumerate(known.drifting(rng, (0.03, 0.17, 1.0))):
            seen = target + rng.normal(size=len(target))
            x = known.lfilter([0, 0.9 * 0.4], [1, -0.9 * 0.6], seen)
            blocks.append(field.block(c, target, x + rng.normal(0, 0.3, len(x)), observed=seen))
        return pd.concat(blocks)

    found = analyse(known.group(forgetful)(rng), response_type="estimate")
    group = found.groups.iloc[0]
    return (
        0.33 < group.gain < 0.43 and 0.9 < group.m < 1.1,
        f"gain {group.gain:.2f}; {brief(found)}",
    )


@case
def not_settled(rng):
    """A learner with ν = 2 that is still retuning when each block ends is not ruled out of its
    class."""
    found = analyse(known.group(slow_to_retune)(rng), response_type="estimate")
    group = found.groups.iloc[0]
    said = "not-settled" in f"{group.reason};{group.cautions}"
    return said and group.verdict in (
        "undetermined",
        MIDDLE,
    ) and MIDDLE not in group.excludes, brief(found)


@case
def short_mixture(rng):
    """Two in five of these choosers have ν = 2. The group does not rule that out, or says
    `may-be-mixed`."""
    found = [
        analyse(choosers(rng, 1, 1, 1, 2, 2, size=30, trials=80), response_type="choices")
        for _ in range(3)
    ]
    holds = [
        MIDDLE not in each.groups["excludes"].iloc[0] or "may-be-mixed" in words(each)
        for each in found
    ]
    return all(holds), "; ".join(map(brief, found))


@case
def unequal_precision(rng):
    """A difference in ν between two groups is no more precise than the vaguer of them."""
    sure = people(rng, known.delta_rule, size=20).assign(group="a")
    vague = field.group(field.person(3, trials=30), size=6)(rng).assign(
        group="b", subject=lambda t: "v" + t["subject"]
    )
    found = analyse(pd.concat([sure, vague.drop(columns="trial")]), response_type="estimate")
    contrast, group = (
        found.contrasts.query("quantity == 'nu'").iloc[0],
        found.groups.set_index("group").loc["b"],
    )
    width, own = contrast.high - contrast.low, group.nu_high - group.nu_low
    return (
        width >= 0.9 * own,
        f"the difference's interval is {width:.2f} wide, and group b's own {own:.2f}",
    )


@case
def drive_between_subjects(rng):
    """Where nobody met two drives, a caution says that ν rests on a difference between people."""
    table = people(rng, known.delta_rule, size=24)
    own = table["condition"] == "c" + (3 * (table["subject"].str[1:].astype(int) % 2)).astype(str)
    found = analyse(table[own], response_type="estimate")
    return "between-subjects" in found.groups["cautions"].iloc[0], brief(found)


@case
def weak_alone_but_together(rng):
    """Subjects who track only as a group give tables, and no IndexError."""
    rows = []
    for seed, kept in ((1, (0, 4, 5)), (3, (2, 5))):  # These five were found to crash it.
        rng = np.random.default_rng(seed)
        for subject in range(6):
            for c, length in enumerate((20, 8)):
                x = 0.5
                for step in range(40):
                    chance = 0.8 if step // length % 2 else 0.2
                    seen, chose = (
                        int(rng.random() < chance),
                        int(rng.random() < expit(3 * (x - 0.5))),
                    )
                    rows += [(f"s{seed}{subject}", f"c{c}", step, chance, seen, chose)] * (
                        subject in kept
                    )
                    x += 0.4 * (seen - x)
    found = analyse(
        pd.DataFrame(rows, columns="subject condition time stimulus observed response".split()),
        response_type="choices",
    )
    return len(found.summary) == 5, brief(found)


@case
def choices_that_follow_the_chance(rng):
    """Choices that follow the chance, and not the rewards beside them, keep their class."""
    blocks = []
    for c, (size, time) in enumerate([(0.22, 30), (0.22, 600), (0.15, 30), (0.15, 600)]):
        keep = np.exp(-1 / time)
        chance = (
            0.5 + known.lfilter([size * np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=15000))
        ).clip(0.02, 0.98)
        chose = rng.random(15000) < 0.5 + known.lfilter([0, 0.1], [1, -0.9], chance - 0.5)
        blocks.append(
            field.block(
                c,
                chance,
                chose * 1,
                reward=1 * (rng.random(15000) < np.where(chose, chance, 1 - chance)),
            )
        )
    found = analyse(pd.concat(blocks))
    return found.groups["verdict"].iloc[0] == "fixed-rate", brief(found)


@case
def undeclared_bandit(rng):
    """Choices that do follow their rewards, with no declared type, get their true class or are told
    to declare it."""
    found = analyse(choosers(rng, 1, bandit=True))
    group = found.groups.iloc[0]
    return group.verdict == "fixed-rate" or group.reason == "undeclared-type", brief(found)


@case
def clean_group(rng):
    """Kalman filters with nothing amiss keep their class and a narrow interval, and get none of the
    new cautions."""
    found = analyse(people(rng, size=30), response_type="estimate")
    group = found.groups.iloc[0]
    quiet = not re.search(
        "not-settled|may-be-mixed|between-subjects|no-learner-fits", group.cautions
    )
    return group.verdict == MIDDLE and group.nu_high - group.nu_low < 0.3 and quiet, brief(found)


@case
def change_point_choosers(rng):
    """Choosers who detect change points have no exponent, so in six groups none is given a
    class."""
    verdicts = [
        analyse(field.group(detects_changes, size=20)(rng), response_type="choices")
        .groups["verdict"]
        .iloc[0]
        for _ in range(6)
    ]
    return set(verdicts) == {"undetermined"}, str(verdicts)


# The numbers beside the class


@case
def real_hands(rng):
    """recordings/hands lag their target. No delay is negative, and Δ_rms is withheld or within 1.5
    times the truth."""
    found = analyse(recording("hands"), response_type="estimate")
    delay, ratio = (
        found.summary["delay"],
        found.conditions.sort_values("subject")["delta_rms"] / [0.164, 0.108, 0.076],
    )
    return not (delay < 0).any() and not (
        abs(np.log(ratio)) > np.log(1.5)
    ).any(), f"delays {delay.round(2).tolist()}, ratios {ratio.round(2).tolist()}"


@case
def real_lead(rng):
    """As recordings/hawkmoths are filed, each moth moves before its flower does. That is `leads`,
    with no rate."""
    found = analyse(recording("hawkmoths"), response_type="estimate").summary
    return found["reason"].eq("leads").all() and found[
        "learning_rate"
    ].isna().all(), f"{found['reason'].tolist()}, delays {found['delay'].round(2).tolist()}"


def run(cases, seed, only=""):
    results = {}
    for name, function in cases.items():
        if re.search(only, name):
            try:
                results[name], said = function(
                    np.random.default_rng([zlib.crc32(name.encode()), seed])
                )
            except Exception as error:
                results[name], said = False, repr(error)
            print(f"{'holds' if results[name] else 'FAILS'} {name}: {said}", flush=True)
    return results


def main(cases, usage):
    parser = argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    sys.exit(not all(run(cases, args.seed, args.only).values()))


if __name__ == "__main__":
    main(CASES, __doc__)
