"""Tasks in steps as labs really run and code them.

    python -m generators.awkward_tasks [--seed 0] [--only REGEX]

Each case's docstring says what should hold, and a comment names a public report with that trait.
They are samples of kinds of fault.
"""

import re

import numpy as np
import pandas as pd
from scipy.special import expit

from generators import field_cases as field
from generators.false_statements import analyse, brief, choosers, main, people, words

CASES = {}
SIGNALS = ["stimulus", "observed", "response"]


def case(function):
    CASES[function.__name__] = function
    return function


def same_or_named(clean, changed, cause, **settings):
    """The changed table gives the clean one's ν, or a refusal or caution matches `cause`."""
    import fdtlearn

    wanted = analyse(clean, **settings).groups.iloc[0]
    try:
        got = analyse(changed, **settings)
    except fdtlearn.InputError as error:
        return bool(re.search(cause, str(error).lower())), str(error)
    same = len(got.groups) == 1 and abs(1 / got.groups["nu"].iloc[0] - 1 / wanted.nu) < 0.01
    return same or bool(re.search(cause, words(got))), f"{brief(got)}; clean nu {wanted.nu:.2f}"


def named_then_same(clean, changed, cause, key, **settings):
    """Without `key` a message matches `cause`, unless ν is right anyway. With it, ν is the clean
    table's."""
    hinted, said = same_or_named(clean, changed, cause, **settings)
    if not hinted:
        return False, said
    wanted, got = analyse(clean, **settings), analyse(changed, **settings, **key)
    return abs(
        1 / got.groups["nu"].iloc[0] - 1 / wanted.groups["nu"].iloc[0]
    ) < 0.01, f"with the key: {brief(got)}"


def bandits(rng, **more):
    return choosers(rng, 1, bandit=True, **more).reset_index(drop=True)


def gain_or_named(clean, changed, cause, within=0.02):
    """The changed choices give the clean ones' gain, or a refusal or caution matches `cause`."""
    import fdtlearn

    wanted = analyse(clean, response_type="choices").groups["gain"].iloc[0]
    try:
        got = analyse(changed, response_type="choices")
    except fdtlearn.InputError as error:
        return bool(re.search(cause, str(error).lower())), str(error)
    gain = got.groups["gain"].iloc[0]
    holds = abs(gain - wanted) <= within or bool(re.search(cause, words(got)))
    return holds, f"gain {gain:.3f}, clean {wanted:.3f}; {brief(got)}"


def players(rng, size, steps, forced=0.0, criteria=None, sharpness=4.0, gain=0.35):
    """Delta rules whose unchosen option fades. With `criteria`, that many right choices in a row
    reverse the odds."""
    rows = []
    for subject in range(size):
        for c, design in enumerate(criteria or field.SCHEDULES):
            chances = np.full(steps, 0.8) if criteria else field.reversals(rng, *design, steps)
            values, last, streak = [0.0, 0.0], 0, 0
            for step, (told, pick, luck) in enumerate(rng.random((steps, 3))):
                chance, told = chances[step], told < forced
                chose = int(
                    pick
                    < (0.5 if told else expit(sharpness * (values[1] - values[0]) + 0.5 * last))
                )
                paid = int(luck < (chance if chose else 1 - chance))
                rows.append((f"p{subject}", f"c{c}", step, chance, chose, paid, int(told)))
                values = [
                    value + gain * (paid * (option == chose) - value)
                    for option, value in enumerate(values)
                ]
                last, streak = 2 * chose - 1, (streak + 1) * (chose == (chance > 0.5))
                if criteria and streak == design:
                    chances[step + 1 :], streak = round(1 - chance, 1), 0
    return pd.DataFrame(
        rows, columns="subject condition time stimulus response reward forced".split()
    )


@case
def angles(rng):
    """Degrees that wrap at 360."""
    clean = people(rng)
    clean[["stimulus", "observed", "response"]] *= 12
    wrapped = clean.assign(
        **{key: clean[key] % 360 for key in ("stimulus", "observed", "response")}
    )
    return named_then_same(clean, wrapped, "wrap_at", {"wrap_at": 360}, response_type="estimate")


@case
def opposite_sign(rng):
    """The hand moves against the rotation that it has learnt."""
    clean = people(rng)
    return named_then_same(
        clean,
        clean.assign(response=-clean["response"]),
        "response_sign",
        {"response_sign": -1},
        response_type="estimate",
    )


@case
def choice_after_its_outcome(rng):
    """Each row's choice was made after that row's outcome."""
    clean = choosers(rng, 2, trials=120)
    after = clean.assign(response=clean.groupby(["subject", "condition"])["response"].shift(-1))
    first = clean.groupby(["subject", "condition"]).cumcount() == 0
    clean = clean.assign(response=clean["response"].mask(first))
    return named_then_same(
        clean, after, "answer: after", {"answer": "after"}, response_type="choices"
    )


@case
def missed_as_minus_one(rng):
    """A missed step has −1 as its report and outcome, among values near 300."""
    clean = people(rng).reset_index(drop=True)
    clean[["stimulus", "observed", "response"]] = (
        300 + 5 * clean[["stimulus", "observed", "response"]]
    )
    missed, coded = rng.random(len(clean)) < 0.04, clean.copy()
    clean.loc[missed, ["response", "observed"]], coded.loc[missed, ["response", "observed"]] = (
        np.nan,
        -1,
    )
    return same_or_named(clean, coded, r"[-−]1\b(?!\.\d)", response_type="estimate")


@case
def blank_for_no_reward(rng):
    """The reward is 1, or blank."""
    clean = choosers(rng, 1, size=6, bandit=True)
    return same_or_named(
        clean,
        clean.assign(reward=clean["reward"].where(clean["reward"] > 0)),
        "reward.* (blank|empty|never varies)",
        response_type="choices",
    )


@case
def steps_by_two(rng):
    """Steps numbered 0, 2, 4…, and declared as steps."""
    clean = people(rng)
    return same_or_named(
        clean,
        clean.assign(time=2 * clean["time"]),
        "in twos|by 2|every other",
        response_type="estimate",
        time_unit="step",
    )


# translationalneuromodeling/tapas#175
@case
def gain_and_loss_blocks(rng):
    """Volatile blocks pay 0 or −1, and the others 1 or 0: ν is the same, or a caution says that the
    rewards' ranges differ."""
    clean = bandits(rng, size=12)
    losses = clean.assign(reward=clean["reward"] - clean["condition"].isin(["c2", "c3"]))
    return same_or_named(
        clean, losses, r"rewards?\b[^.]*(range|scale|loss)", response_type="choices"
    )


# CCS-Lab/hBayesDM#166
@case
def one_means_punished(rng):
    """`reward` is 1 for the bad outcome: the gain is the same, or a message says that subjects
    avoid what it marks."""
    clean = bandits(rng, size=12)
    return gain_or_named(
        clean,
        clean.assign(reward=1 - clean["reward"]),
        r"invert|punish|avoid|wrong way|reward_sign",
    )


# translationalneuromodeling/tapas#139
@case
def choices_coded_as_correct(rng):
    """The response says whether the better option was chosen: no other gain is given, unless a
    message says that the rewards contradict `stimulus`."""
    clean = bandits(rng, size=16, sharpness=2.5)
    correct = clean.assign(response=1 * (clean["response"] == (clean["stimulus"] > 0.5)))
    return gain_or_named(
        clean,
        correct,
        r"accuracy|\bcorrect (choice|option|answer)|better option|"
        r"rewards?\b[^.]*(contradict|not match|not follow)",
        0.05,
    )


# translationalneuromodeling/tapas#139
@case
def reversal_on_criterion(rng):
    """The odds reverse after five, or ten, right choices in a row. That is no obtained income, and
    the gain is 0.35."""
    found = analyse(
        players(rng, 8, 500, criteria=(5, 10), sharpness=6.0).drop(columns="forced"),
        response_type="choices",
    )
    gain = found.groups["gain"].iloc[0]
    return 0.3 < gain < 0.4, f"gain {gain:.3f}; {brief(found)}"


# marcelbinz/Psych-201 PR 16 and PR 24
@case
def forced_steps_left_blank(rng):
    """One step in seven was forced, and has a reward but no response: the gain is the same, or a
    caution says that those rewards went unused."""
    told = players(rng, 12, 300, forced=0.15)
    blank = told.assign(response=told["response"].where(told["forced"] == 0))
    cause = r"forced|rewards?\b[^.]*(without a|with no) (choice|response|answer)"
    return gain_or_named(told.drop(columns="forced"), blank.drop(columns="forced"), cause)


# translationalneuromodeling/tapas#60
@case
def interleaved_cues(rng):
    """Four cues share one counter, and two come more often: ν is that of each cue's own count, or a
    caution says that conditions interleave."""
    table = people(rng, size=8).reset_index(drop=True)
    clean = table[table["condition"].isin(["c2", "c3"]) | (table["time"] < 40)]
    shared = clean.assign(
        time=clean.groupby("subject")["time"].transform(lambda rows: rng.permutation(len(rows)))
    )
    shared["time"] = shared.groupby(["subject", "condition"])["time"].transform(np.sort)
    return same_or_named(
        clean,
        shared,
        r"interleaved|renumber|shares? (one|a) (counter|clock)",
        response_type="estimate",
        time_unit="step",
    )


# CCS-Lab/hBayesDM#166
@case
def options_as_numbers(rng):
    """Choices are 1 or 2, and `options=[1, 2]` is taken, as the product's own message advises."""
    clean = bandits(rng, size=4, trials=150)
    wanted = analyse(clean, response_type="choices")
    found = analyse(
        clean.assign(response=2 - clean["response"]), response_type="choices", options=[1, 2]
    )
    return abs(found.groups["gain"].iloc[0] - wanted.groups["gain"].iloc[0]) < 1e-6, brief(found)


# translationalneuromodeling/tapas#8
@case
def own_choices_as_outcomes(rng):
    """`observed` is a copy of the response: a message says that they are the same."""
    clean = choosers(rng, 1, size=12).reset_index(drop=True)
    return gain_or_named(
        clean, clean.assign(observed=clean["response"]), r"observed[^.]*(same|cop|equal|identical)"
    )


# AllenInstitute/visual_behavior_analysis#267
@case
def one_double_reward(rng):
    """One of each subject's 1200 steps paid twice: ν hardly moves, or a caution names the odd
    reward."""
    shown = choosers(rng, 2, size=12).reset_index(drop=True)
    clean = shown.assign(reward=1.0 * (shown["observed"] == shown["response"])).drop(
        columns="observed"
    )
    twice = clean.index.isin(clean[clean["reward"] > 0].groupby("subject").tail(1).index)
    return same_or_named(
        clean,
        clean.assign(reward=clean["reward"] + twice),
        r"(odd|rare|lone|outlying) reward|reward of 2",
        response_type="choices",
    )


# translationalneuromodeling/tapas#7
@case
def sessions_joined(rng):
    """The counter runs on into a second `session`, whose target starts elsewhere: ν is that of two
    trials, or a caution names the column or the jump."""
    table = people(rng, size=8).reset_index(drop=True).assign(session=lambda t: 1 + t["time"] // 50)
    starts = table.groupby(["subject", "condition", "session"])["time"].transform(
        lambda _: rng.normal(0, 8)
    )
    table[SIGNALS] = table[SIGNALS].add(starts, axis=0)
    return same_or_named(
        table.rename(columns={"session": "trial"}),
        table,
        r"session|(one|single|lone) (jump|step)\b",
        response_type="estimate",
    )


if __name__ == "__main__":
    main(CASES, __doc__)
