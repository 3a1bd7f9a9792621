"""Which signals follow which, judged by their values alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from fdtlearn.ingest.draft.survey import Surveyed
from fdtlearn.traces import Array

_FILES, _SIGNALS = 9, 20
# A smoothed copy of a response looks ahead, so the response seems to follow it.
_PROCESSED = re.compile("clean|smooth|filt", re.IGNORECASE)
_FOLLOWS = 0.2  # The share of a signal's next move that another must explain
_CLEAR_LEAD = 1.5  # The factor by which one response must beat every other


@dataclass(frozen=True)
class Pair:
    """`gain` is the share of the gap to `shown` that `response` closes from one row to the next."""

    response: str
    shown: str
    share: float
    gain: float


def following_pairs(files: Sequence[Surveyed]) -> list[Pair]:
    """For each signal that follows another, its best pair; best first. The files are alike."""
    vectors = [_vectors(file) for file in files[:_FILES]]
    best: dict[str, Pair] = {}
    for response, shown in permutations(list(vectors[0])[:_SIGNALS], 2):
        if _PROCESSED.search(f"{response} {shown}"):
            continue
        fits = [
            _fit(each[response], each[shown]) for each in vectors if {response, shown} <= set(each)
        ]
        share, gain = np.median(fits, axis=0)
        if share > (best[response].share if response in best else _FOLLOWS) and gain > 0:
            best[response] = Pair(response, shown, float(share), float(gain))
    return sorted(best.values(), key=lambda pair: -pair.share)


def clear_pair(pairs: Sequence[Pair]) -> Pair | None:
    is_clear = len(pairs) == 1 or (pairs and pairs[0].share > _CLEAR_LEAD * pairs[1].share)
    return pairs[0] if is_clear else None


def hidden_target(file: Surveyed, pair: Pair) -> str | None:
    """The one signal about which what was shown scatters as white noise, if there is one."""
    vectors = _vectors(file)
    shown, found = vectors.get(pair.shown), []
    for name, values in vectors.items():
        if shown is None or name in (pair.shown, pair.response) or len(values) != len(shown):
            continue
        noise = np.nan_to_num(shown - values)
        is_white = abs(noise[1:] @ noise[:-1]) < 0.25 * noise @ noise
        is_smoother = np.nanvar(np.diff(values)) < np.nanvar(np.diff(shown))
        if is_white and is_smoother and noise.var() < 0.7 * np.nanvar(shown):
            found.append(name)
    return found[0] if len(found) == 1 else None


def _vectors(file: Surveyed) -> dict[str, Array]:
    return {
        s.address: s.start for s in file.signals if s.holds == "numbers" and s.start is not None
    }


def _fit(response: Array, shown: Array) -> tuple[float, float]:
    """What the last value shown explains of the next response, beyond the response's own past."""
    if len(response) != len(shown) or len(response) < 20:
        return 0.0, 0.0
    table = np.column_stack([response[2:], response[1:-1], response[:-2], shown[1:-1]])
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) < 15:
        return 0.0, 0.0
    table = table - table.mean(axis=0)
    fits = [np.linalg.lstsq(table[:, 1:end], table[:, 0], rcond=None)[0] for end in (3, 4)]
    alone, both = (np.var(table[:, 0] - table[:, 1 : len(fit) + 1] @ fit) for fit in fits)
    return float(1 - both / alone) if alone else 0.0, float(fits[1][-1])
