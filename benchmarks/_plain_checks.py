"""A check on each public study that uses no model, and no code of the package."""

import json
from collections.abc import Iterable

import _shared  # noqa: F401
import numpy as np
import pandas as pd
from scipy.io import loadmat
from support.recordings import SHARED

DATA = SHARED / "recordings"


def _listed(values: Iterable[float], digits: int = 2) -> str:
    return ", ".join(f"{value:.{digits}f}" for value in values)


def _update_on_error(table: pd.DataFrame, runs: list[str], by: object) -> pd.Series:
    update = table.groupby(runs)["response"].shift(-1) - table["response"]
    error = (table["observed"] - table["response"]).where(update.notna())
    return (update * error).groupby(by).sum() / (error**2).groupby(by).sum()


def bucket() -> str:
    table = pd.read_csv(DATA / "bucket/bucket.csv")
    gains = _update_on_error(table, ["subject", "group", "condition"], table["condition"])
    return (
        f"Update over error is {_listed(gains)} at the two drives, which differ twelvefold. "
        "An optimal learner's would about double."
    )


def helicopter() -> str:
    table = pd.concat(
        (pd.read_csv(path, sep="\t") for path in sorted(DATA.glob("helicopter/*.tsv"))),
        ignore_index=True,
    ).rename(columns={"b_t": "response", "x_t": "observed"})
    table["block"] = table["new_block"].cumsum()
    size = (table["observed"] - table["response"]).abs() / table["sigma"]
    gains = _update_on_error(table, ["block"], np.digitize(size, [1, 2, 4]))
    return f"Update over error is {_listed(gains)} for errors of 0–1, 1–2, 2–4 and over 4 sd."


def beads() -> str:
    table = pd.read_csv(DATA / "beads/beads.csv")
    last = table.groupby(["subject", "condition"])["observed"].shift()
    copied = (table["response"] == last)[last.notna()].groupby(table["condition"]).mean()
    motion = table.groupby(["subject", "condition"])["stimulus"].diff() ** 2
    order = motion.groupby(table["condition"]).mean().sort_values().index
    return f"From the calmest block up, {_listed(copied[order])} of guesses copy the last bead."


def mice() -> str:
    table = pd.read_csv(DATA / "mice/mice.csv")
    change = table.groupby(["subject", "condition", "trial"])["response"].diff(-1).abs()
    shifts = change[table["reward"] == 0].groupby(table["condition"]).mean().sort_values()
    return (
        f"After no reward, mice change sides on {shifts.iloc[-1]:.0%} of choices in "
        f"`{shifts.index[-1]}`, and on {shifts.iloc[0]:.0%} to {shifts.iloc[-2]:.0%} elsewhere."
    )


def reversals() -> str:
    table = pd.read_csv(DATA / "reversals/reversals.csv")
    runs = [key for key in ("subject", "condition", "trial") if key in table]
    change = table.groupby(runs)["response"].diff(-1).abs()
    shifts = change[table["reward"] == 0].groupby(table["condition"]).mean()
    return (
        f"From the lowest hazard up, people change sides after {_listed(shifts)} of the choices "
        "that did not pay."
    )


def magnitudes() -> str:
    table = pd.read_csv(DATA / "magnitudes/magnitudes.csv")
    change = table.groupby(["subject", "condition"])["response"].diff(-1).abs()
    shifts = change[table["observed"] != table["response"]].groupby(table["condition"]).mean()
    offers = table.query("points_1 != points_0")
    larger = ((offers["points_1"] > offers["points_0"]) == offers["response"]).mean()
    return (
        f"After a loss, people change sides on {shifts['stable']:.0%} of stable choices and "
        f"{shifts['volatile']:.0%} of volatile ones. They take the larger offer on {larger:.0%}."
    )


def four_arms() -> str:
    table = pd.read_csv(DATA / "four-arms/four-arms.csv")
    people = table.groupby("id2")
    leaves, fell = people["deck"].diff(-1).abs().clip(upper=1), people["payoff"].diff() < 0
    return (
        f"People leave a deck on {leaves[fell].mean():.0%} of choices that paid less than the one "
        f"before, and on {leaves[~fell].mean():.0%} of the others."
    )


def sliders() -> str:
    table = pd.read_csv(DATA / "sliders/sliders.csv")
    before = table.groupby(["subject", "session_idx"])["estimate"].shift()
    error = table["outcome"] - before
    gain = ((table["estimate"] - before) * error).sum() / (error**2).sum()
    return f"Update over error is {gain:.2f}."


def cursor() -> str:
    lags = []
    for speed in (50, 80):
        file = json.loads((DATA / f"cursor/random-{speed}.json").read_text())
        target, hand = (np.array([file[f"{s}xs"], file[f"{s}ys"]]) for s in "tc")
        misses = [np.mean((np.roll(target, n, 1) - hand)[:, 120:] ** 2) for n in range(60)]
        lags.append(np.argmin(misses) * np.mean(np.diff(file["tts"])))
    return f"The lag that best matches hand to target is {_listed(lags)} s at the two speeds."


def ellipses() -> str:
    table = pd.read_parquet(DATA / "cursor/ellipses.parquet").query("subject == 'am2-x'")
    errors = ((table["response"] - table["stimulus"]) ** 2).groupby(
        table["condition"], observed=True
    ).mean() ** 0.5
    return f"The raw error of `am2-x` runs from {errors.min():.0f} to {errors.max():.0f} px."


def fish() -> str:
    level = loadmat(DATA / "fish/dorisOriginal.mat", simplify_cells=True)["fish"][8]
    pairs = zip(level["shuttleX"], level["fishX"], strict=True)
    r = [pd.Series(refuge).corr(pd.Series(animal)) for refuge, animal in pairs]
    return (
        f"With no lag, fish and refuge correlate at {np.median(r):.2f}, the median of all trials."
    )


def pursuit() -> str:
    errors = []
    for number in range(1, 5):
        file = loadmat(DATA / f"pursuit/BME101316_{number}.mat", squeeze_me=True)
        blinks = np.convolve(np.abs(file["lh"]) > 25, np.ones(201), "same") > 0
        errors.append(np.sqrt(np.nanmean((file["lh"] - file["st"])[~blinks] ** 2)))
    return f"Without blinks, the raw error on ramps of 5, 10, 20 and 40°/s is {_listed(errors)}°."


def purkinje() -> str:
    head, cells = (
        loadmat(DATA / f"purkinje/2Hz_dark_{s}.mat", squeeze_me=True) for s in ("head", "PC")
    )
    wave = np.exp(-2j * np.pi * 2 * head["time"])
    phase = np.angle((cells["allcellsipsi"] @ wave) / (head["allcellsipsi"] @ wave), deg=True)
    return f"At 2 Hz, the cells' phase lead over the head is {(phase + 90) % 180 - 90:.0f}°."


def moth() -> str:
    falls = []
    for path in sorted(DATA.glob("moth/*_SPK.txt")):
        spikes = np.loadtxt(path, skiprows=1)
        on, off = np.loadtxt(str(path).replace("_SPK.", "_STIM."), skiprows=1).T
        counts = [np.histogram(spikes - start, [0, 0.15, 1.5, 2])[0] for start in on[off - on > 1]]
        first, _, last = np.sum(counts, axis=0) / [0.15, 1.35, 0.5]
        falls.append(1 - last / first)
    return f"Over a long puff, the rate falls from its first 0.15 s by {_listed(sorted(falls))}."


def bipolar() -> str:
    table = pd.read_csv(DATA / "bipolar/bipolar.csv").set_index("time")
    on = table.index[np.argmax(table["light"] > 0.5)]
    off = table.index[np.argmax((table["light"] < 0.5) & (table.index > on))]
    falls = {}
    for name, cell in table.drop(columns="light").items():
        start = off if name[2] in "1234" else on
        before, answer = cell[start - 0.5 : start].mean(), cell[start : start + 2.8]
        falls[name] = (answer.max() - answer.iloc[-20:].mean()) / (answer.max() - before)
    off_types, on_types = np.split(np.array(list(falls.values())), [5])
    return (
        f"After a step, the peak falls back by {off_types.min():.2f} to {off_types.max():.2f} in "
        f"OFF types, and by {on_types.min():.2f} to {on_types.max():.2f} in ON types."
    )
