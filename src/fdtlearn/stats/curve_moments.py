"""Means and variances under many likelihood curves at once.

Between nodes a curve is cubic. Like subjects are read in a window narrower than the nodes' spacing,
where straight pieces would show a kink for the curvature, or none.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.lanes import exp
from fdtlearn.stats.likelihood import Curve
from fdtlearn.traces import Array, Indices

_SCORES = np.linspace(-7, 7, 57)
_MOST_BULGE = 1.0  # In nats: a cubic beside a cliff would make a peak of its own.
_CROWDED = 0.1  # Of the median gap. The slope between closer nodes is the optimiser's noise.


class Curves(NamedTuple):
    """End to end, split at `starts`. The `means` and `variances` are under each alone."""

    starts: Indices
    nodes: Array
    logs: Array
    slopes: Array
    means: Array
    variances: Array


def end_to_end(curves: Sequence[Curve]) -> Curves:
    nodes = np.fromiter(chain.from_iterable(each.nodes for each in curves), float)
    logs = np.fromiter(chain.from_iterable(each.logs for each in curves), float)
    starts = np.cumsum([0, *(len(each.nodes) for each in curves)])
    return Curves(*_prepared(starts, nodes, logs))


@compiled
def _prepared(starts: Indices, nodes: Array, logs: Array) -> tuple:
    """Moves the nodes that are well spaced to the front, in place."""
    kept, slopes = np.zeros_like(starts), np.zeros(len(nodes))
    means, variances = np.empty(len(starts) - 1), np.empty(len(starts) - 1)
    for c in range(len(means)):
        x, y = nodes[starts[c] : starts[c + 1]].copy(), logs[starts[c] : starts[c + 1]].copy()
        means[c], variances[c] = _moments(x, y)
        least, end = _CROWDED * np.median(x[1:] - x[:-1]), kept[c]
        for n in range(len(x)):
            if not n or x[n] - x[n - 1] > least:
                nodes[end], logs[end], end = x[n], y[n], end + 1
        kept[c + 1] = end
        for n in range(kept[c], end):
            below, above = max(n - 1, kept[c]), min(n + 1, end - 1)
            left, right = nodes[n] - nodes[below], nodes[above] - nodes[n]
            slopes[n] = (logs[above] - logs[below]) / (left + right)
            if left and right:  # That of the parabola through the three
                before, after = (logs[n] - logs[below]) / left, (logs[above] - logs[n]) / right
                slopes[n] = before + after - slopes[n]
    return kept, nodes, logs, slopes, means, variances


@compiled
def tilted_moments(
    curves: Curves, centres: Array, sds: Array, means: Array, precisions: Array
) -> tuple[Array, Array]:
    """Under each curve times a Gaussian. The product is read within some `sds` of `centres`."""
    starts, nodes, logs, slopes = curves[:4]
    found, variances = np.empty(len(centres)), np.empty(len(centres))
    x, y = np.empty(len(_SCORES)), np.empty(len(_SCORES))
    for c in range(len(centres)):
        n, last = starts[c], starts[c + 1] - 1
        for k in range(len(x)):
            x[k] = centres[c] + sds[c] * _SCORES[k]
            while n + 1 < last and nodes[n + 1] < x[k]:
                n += 1
            width, rise = nodes[n + 1] - nodes[n], logs[n + 1] - logs[n]
            t = min(max((x[k] - nodes[n]) / width, 0.0), 1.0)
            bend = (1 - t) * (slopes[n] * width - rise) - t * (slopes[n + 1] * width - rise)
            y[k] = logs[n] + t * rise + min(t * (1 - t) * bend, _MOST_BULGE)
            y[k] -= precisions[c] * (x[k] - means[c]) ** 2 / 2
        found[c], variances[c] = _moments(x, y)
    return found, variances


@compiled
def _moments(nodes: Array, logs: Array) -> tuple[float, float]:
    last, top, weights = len(nodes) - 1, logs.max(), np.empty(len(nodes))
    for n in range(len(nodes)):
        weights[n] = exp(logs[n] - top)
    origin, total, first, second, grain = nodes[logs.argmax()], 0.0, 0.0, 0.0, 0.0
    for n in range(len(nodes)):
        below, above = max(n - 1, 0), min(n + 1, last)
        width = (nodes[above] - nodes[below]) / (above - below)
        weight, apart = weights[n] * width, nodes[n] - origin
        total, grain = total + weight, grain + weight * width**2
        first, second = first + weight * apart, second + weight * apart**2
    return origin + first / total, max(second / total - (first / total) ** 2, 1e-3 * grain / total)
