"""Choices among options as numbers, and stays at two as the fraction given to the first."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.cautions import Cautions, ReadingCaution
from fdtlearn.ingest.signals.series import Series
from fdtlearn.ingest.signals.tracks import Timed
from fdtlearn.ingest.study.schema import MOST_OPTIONS
from fdtlearn.ingest.text.names import listing, word
from fdtlearn.ingest.text.numbers import MISSING
from fdtlearn.labels import natural
from fdtlearn.traces import Array

_MOST_MISSES = 0.2
_FEWEST_CHANGES = 30
_MISSPELT = 0.1  # A label this common, where an option never occurs, is that option.
_RARE = 0.25  # Of the count of a common label
_MISS = re.compile(
    r"-\d+|9{2,}|miss\w*|time.?out|(too.?)?(late|slow)|no.?(resp\w*|choice)|none|abort\w*|omi\w+"
)


def choices_in(series: Series, options: tuple[str, ...] | None) -> Array:
    """Counting down to 0 from the first option, and NaN for anything else, such as a miss."""
    labels, codes = np.unique(series.values.astype(str), return_inverse=True)
    tally = dict(zip(map(str, labels), np.bincount(codes).tolist(), strict=True))
    return option_values(tally, series.name, options)[codes]


def option_values(tally: Mapping[str, int], name: str, options: tuple[str, ...] | None) -> Array:
    """What each label stands for, as in `choices_in`. `tally` says how often each occurs."""
    found = sorted(set(tally) - set(MISSING), key=natural)
    spelled = set(map(word, found))
    if options is None and not spelled <= {"0", "1"}:
        likely = likely_options(tally)
        rest = [label for label in found if label not in likely]
        raise InputError(
            f"{name} holds {listing(found)}. Say which are the options, the one that `stimulus` "
            f"describes first, as in `options: [{', '.join(likely[:MOST_OPTIONS])}]`."
            + " Any other value counts as a missed step."
            * bool(rest)
        )
    values = {word(option): float(n) for n, option in enumerate(reversed(options or ("1", "0")))}
    commonest_stray = max((tally[label] for label in found if word(label) not in values), default=0)
    if options and commonest_stray > _MISSPELT * sum(tally.values()) and set(values) - spelled:
        raise InputError(
            f"`options` are {listing(options)}, but {name} holds {listing(found)}. Spell "
            "them as the file does."
        )
    return np.array([values.get(word(label), np.nan) for label in tally])


def likely_options(tally: Mapping[str, int]) -> list[str]:
    """The common labels, without those that labs write for a miss."""
    labels = sorted(set(tally) - set(MISSING), key=lambda label: -tally[label])
    plain = [label for label in labels if not _MISS.fullmatch(word(label))]
    common = plain[:2] if len(plain) > 1 else labels[:2]
    for label in plain[2:]:
        if tally[label] > _RARE * np.mean([tally[each] for each in common]):
            common.append(label)
    is_flag = set(map(word, common)) == {"0", "1"}
    return sorted(common, key=natural, reverse=is_flag)


def are_forced(labels: Iterable[str]) -> Array:
    return np.array([word(label) in ("1", "yes", "y", "forced") for label in labels], float)


def third_option(choices: Array) -> Cautions:
    """A caution, if more steps hold neither option than misses would explain."""
    if not (share := float(np.isnan(choices).mean())) > _MOST_MISSES:
        return {}
    return {
        ReadingCaution.OTHER_CHOICES: f"On {share:.0%} of a trial's steps, none of the options was "
        "chosen. They count as missed. If they are a further option, add it to `options`."
    }


def stay_track(durations: Series, sides: Array | None, seconds: float) -> Timed:
    """Where the animal is, as a track of changes: 1, 0, or NaN while it travels.

    Without sides, stays alternate from the first option. Without arrivals, they follow at once.
    """
    lengths = durations.values * seconds
    chosen = np.resize([1.0, 0.0], len(lengths)) if sides is None else sides
    if len(chosen) != len(lengths):
        raise InputError(f"{durations.name} has {len(lengths)} stays, but {len(chosen)} sides.")
    if len(wrong := np.flatnonzero(~(np.isfinite(lengths) & (lengths >= 0)))) or not len(lengths):
        place = durations.locate(int(wrong[0])) if len(wrong) else durations.name
        raise InputError(f"{place}: a stay needs a duration of zero or more. Correct or remove it.")
    arrivals = np.r_[0, np.cumsum(lengths)[:-1]] if durations.times is None else durations.times
    order = np.argsort(arrivals, kind="stable")
    arrivals, lengths, chosen = arrivals[order], lengths[order], chosen[order]
    following = np.r_[arrivals[1:], np.inf]
    slack = 0.05 * np.median(lengths)  # for times that were rounded
    if len(wrong := np.flatnonzero(~(arrivals + lengths <= following + slack))):
        raise InputError(
            f"{durations.locate(int(order[wrong[0]]))}: this stay has no time, or lasts beyond "
            "the next arrival. `response_time` must be the arrivals of one session, in the same "
            "unit as the durations."
        )
    times = np.column_stack([arrivals, np.minimum(arrivals + lengths, following)]).ravel()
    values = np.column_stack([chosen, np.full(len(chosen), np.nan)]).ravel()
    return Timed(durations.name, times, values, 0.0)


def refuse_obtained_income(stimulus: Array, choices: Array, name: str) -> None:
    """A schedule is fixed beforehand, so no choice can foretell its next change."""
    columns = np.column_stack(
        [np.diff(stimulus)[1:], stimulus[1:-1], stimulus[:-2], choices[2:], choices[1:-1]]
    )
    columns = columns[np.isfinite(columns).all(axis=1)]
    # A schedule that reverses seldom, even if it waits for good choices, is no income.
    changes, is_raw = np.count_nonzero(columns[:, 0]), np.isin(columns[:, 1], (0, 1)).all()
    if len(columns) < 100 or changes < (_FEWEST_CHANGES if is_raw else len(columns) / 4):
        return
    columns = columns - columns.mean(axis=0)

    def unexplained(predictors: Array) -> float:
        fitted = predictors @ np.linalg.lstsq(predictors, columns[:, 0], rcond=None)[0]
        return float(np.sum((columns[:, 0] - fitted) ** 2))

    without, with_choices = unexplained(columns[:, 1:3]), unexplained(columns[:, 1:])
    share = 1 - with_choices / without if without > 1e-9 * unexplained(columns[:, :0]) else 0
    if share > max(0.1, 40 / len(columns)):
        raise InputError(
            f"{name} follows the choices, which explain {share:.0%} of its changes, so it looks "
            "like obtained income. Against that, any animal would seem to track. Give the "
            "programmed reward rates as `stimulus` and `other_stimulus`."
        )
