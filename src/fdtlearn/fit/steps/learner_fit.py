"""One learner on one subject: the peak of its posterior, and Laplace's evidence.

The curvature is the outer product of the steps' scores (Berndt, Hall, Hall and Hausman 1974).
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fdtlearn.compiled import compiled
from fdtlearn.models.answers.model import StepModel, Steps, fill_steps, natural
from fdtlearn.models.answers.session import Session
from fdtlearn.stats.linear import solve_symmetric
from fdtlearn.traces import Array

_NUDGE, _TOLERANCE, _LONGEST_MOVE, _MOST_ITERATIONS = 1e-5, 0.01, 1.5, 60
_CHAOTIC = 1e4  # A larger score comes from a learner whose path has come apart, and says nothing.
_ROWS = len(Steps._fields)
_SECOND_START = 0.7  # Prior sds from the centre


@dataclass(frozen=True)
class LearnerFit:
    """`information` is the likelihood's own curvature at `peak`, without the prior's."""

    peak: list[float]
    information: list[list[float]]
    log_likelihood: float
    log_evidence: float


def fit_learner(model: StepModel, session: Session, nuisances: Array | None = None) -> LearnerFit:
    """From the prior's centre, and then from the side of it that the first peak is not on.

    `nuisances` are where the answer model starts.
    """
    centre, sds = model.prior[:2]
    start, pointer = centre.copy(), model.learner.pointer
    if nuisances is not None:
        start[: model.nuisances] = nuisances
    best = _climb(pointer, model.way, session, model.prior, start)
    if len(model.learner.parameters) > 1:
        start[model.nuisances :] -= (_SECOND_START * sds * np.sign(best[1] - centre))[
            model.nuisances :
        ]
        other = _climb(pointer, model.way, session, model.prior, start)
        best = max(best, other, key=lambda each: each[0])
    model.learner.raise_any_fault()
    height, peak, information = best
    volume = np.linalg.slogdet(information * np.outer(sds, sds) + np.eye(len(sds)))[1]
    log_likelihood = height + float(np.sum(((peak - centre) / sds) ** 2)) / 2
    return LearnerFit(
        peak.tolist(), information.tolist(), log_likelihood, height - float(volume) / 2
    )


@compiled
def _height(update: Any, way: int, session: Session, prior: Array, at: Array, out: Array) -> float:
    """The log posterior, up to a constant. `out` gets the steps."""
    fill_steps(update, way, session, natural(at, prior), np.zeros((2, 0)), out)
    height = out[0].sum()
    for n in range(len(at)):
        height -= ((at[n] - prior[0, n]) / prior[1, n]) ** 2 / 2
    return -1e100 if math.isnan(height) else height


@compiled
def _climb(
    update: Any, way: int, session: Session, prior: Array, start: Array
) -> tuple[float, Array, Array]:
    size, count = len(start), len(session.answers)
    at, here, there = start.copy(), np.empty((_ROWS, count)), np.empty((_ROWS, count))
    height, information = _height(update, way, session, prior, at, here), np.zeros((size, size))
    scores, gradient = np.empty((size, count)), np.empty(size)
    for _ in range(_MOST_ITERATIONS):
        for a in range(size):
            nudged = at.copy()
            nudged[a] += _NUDGE
            _height(update, way, session, prior, nudged, there)
            for i in range(count):
                score = (there[0, i] - here[0, i]) / _NUDGE
                scores[a, i] = score if abs(score) < _CHAOTIC else 0.0
            gradient[a] = scores[a].sum() - (at[a] - prior[0, a]) / prior[1, a] ** 2
            for b in range(a + 1):
                product = 0.0
                for i in range(count):
                    product += scores[a, i] * scores[b, i]
                information[a, b] = information[b, a] = product
        curvature = information.copy()
        for a in range(size):
            curvature[a, a] += prior[1, a] ** -2
        move = solve_symmetric(curvature, gradient)
        if not (move * gradient).sum() > 2 * _TOLERANCE:
            break
        # Far from the peak the scores overstate the curvature, so a longer move is tried too.
        length, gained = min(1.0, _LONGEST_MOVE / np.abs(move / prior[1]).max()), 0.0
        origin, base = at.copy(), height
        for _ in range(10):
            tried = _height(update, way, session, prior, origin + length * move, there)
            if tried > height:
                at, height, gained = origin + length * move, tried, tried - base
                here, there = there, here
                if (
                    gained < 0.75 * length * (move * gradient).sum()
                    or length * np.abs(move / prior[1]).max() > _LONGEST_MOVE / 2
                ):
                    break
                length *= 2.5
            elif gained > 0:
                break
            else:
                length /= 3
        if gained < _TOLERANCE:
            break
    return height, at, information
