"""The one rule for values that are not data: far from all the rest, or far too common.

A stray is an exact value, such as a code for a miss or a slip of the finger. A ceiling is common
too, but the series arrives at it by ordinary moves. A jump is far too, but the series stays there.
"""

from collections.abc import Iterator

import numpy as np

from fdtlearn.traces import Array, Flags

# What rigs and people write for "no value". These need to stand less far from the rest.
CODES = (99, 999, 9999, 99999, 32767, 65535, 1e8, -99, -999, -9999, -99999, -32767, -32768)
FAR, FAR_AMONG_CATEGORIES = 4, 30  # Times the range of all the other values
FEWEST_LEVELS = 8  # With fewer, the values are categories, and have no neighbours.
LONE = 3  # Times the largest move of the rest, by which a lone value lies beyond its neighbours
COMMON = 5  # Times as often as the values beside it
OFTEN = 3
MOST_LONE = 5


def far_values(values: Array, are_codes_only: bool = False) -> list[float]:
    """Those that lie beyond all the rest, by far more than the rest's own range."""
    levels = np.unique(values[np.isfinite(values)])
    if len(levels) > 4 * MOST_LONE:
        gaps, bulk = np.diff(levels), levels[-MOST_LONE - 1] - levels[MOST_LONE]
        if gaps.max() <= bulk:  # As nearly always
            return []
    counts = range(min(MOST_LONE, len(levels) - 2) + 1)
    ends = [(low, len(levels) - count + low) for count in counts for low in range(count + 1)]
    for low, high in reversed(ends[1:]):
        rest, outside = levels[low:high], np.r_[levels[:low], levels[high:]]
        gaps = np.maximum(rest[0] - outside, outside - rest[-1]) / (rest[-1] - rest[0])
        usual = FAR if len(rest) >= FEWEST_LEVELS else FAR_AMONG_CATEGORIES
        limits = np.where(np.isin(outside, CODES), 1, np.inf if are_codes_only else usual)
        if (gaps > limits).all() and 2 * len(outside) <= len(rest):
            return outside.tolist()
    return []


def rare_third_value(values: Array) -> list[float]:
    """Of what is otherwise one thing or the other, such as a reward or none."""
    levels, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    common = counts > max(counts.sum() / 200, 1)
    is_binary = common.sum() == 2 and counts[common].min() >= 10 * counts[~common].sum()
    return levels[~common].tolist() if is_binary else []


def lone_values(series: Array) -> Flags:
    """Where it leaves its neighbours, and comes straight back, by far more than it ever moves."""
    found, known = np.zeros(len(series), bool), np.flatnonzero(np.isfinite(series))
    if len(known) < 4 * MOST_LONE:
        return found
    beyond = _beyond_neighbours(series[known])
    suspects = np.argpartition(beyond, -MOST_LONE)[-MOST_LONE:]
    while len(suspects):
        moves = np.abs(np.diff(np.delete(series[known], suspects)))
        moves = moves[moves > 0]
        if len(moves) < FEWEST_LEVELS or not beyond[suspects].max() > LONE * moves.max():
            break
        # Where the rest has heavy tails, a value must lie the further out.
        is_lone = beyond[suspects] > moves.max() * max(LONE, moves.max() / np.quantile(moves, 0.75))
        if is_lone.all():
            found[known[suspects]] = True
            break
        suspects = suspects[is_lone]
    return found


def common_values(series: Array, slack: float = FAR, is_brief: bool = False) -> Iterator[float]:
    """Those that it jumps to, from afar, much more often than to the values beside them.

    From afar is `slack` times what nine in ten visits keep within. A visit may last for any time,
    as a lost signal does, unless it must be brief, since a stimulus may rest.
    """
    series = series[np.isfinite(series)]
    starts = np.flatnonzero(np.diff(series, prepend=np.nan) != 0)
    visits, lengths = series[starts], np.diff(starts, append=len(series))
    levels, counts = np.unique(visits, return_counts=True)
    if len(levels) < FEWEST_LEVELS or counts.max() < OFTEN:
        return
    beyond = _beyond_neighbours(visits)
    for at in np.argsort(counts)[-OFTEN:]:
        own = visits == levels[at]
        if counts[at] < OFTEN or (jump := np.median(beyond[own])) <= visits[~own].std() / FAR:
            continue
        beside = np.r_[counts[max(at - 2, 0) : at], counts[at + 1 : at + 3]]
        usual = np.quantile(_beyond_neighbours(visits[~own]), 0.9)
        usual = usual or np.median(np.abs(np.diff(visits[~own])))
        is_apart = np.abs(np.delete(levels, at) - levels[at]).min() > usual
        if counts[at] < COMMON * beside.mean() and not is_apart:
            continue
        # What clipping piles up at an end is the largest of the ordinary moves.
        is_ceiling = at in (0, len(levels) - 1) and not is_apart
        is_rest = is_brief and (np.median(lengths[own]) > 2 or own.mean() > 1 / FAR)
        if jump > usual * (FAR if is_ceiling else slack) and not is_rest:
            yield float(levels[at])


def _beyond_neighbours(series: Array) -> Array:
    """How far each value lies outside the span of the one before and the one after."""
    padded = np.concatenate([series[:2][-1:], series, series[-2:][:1]])
    before, after = padded[:-2], padded[2:]
    return np.abs(series - series.clip(np.minimum(before, after), np.maximum(before, after)))
