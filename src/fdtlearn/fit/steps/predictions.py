"""What a learner predicted of each answer, beside all that was known before it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, logit

from fdtlearn.fit.steps.cleaning import shifted
from fdtlearn.models.answers.model import StepModel, Values
from fdtlearn.models.answers.session import Session
from fdtlearn.models.answers.slider import on_slider
from fdtlearn.traces import Array, Flags

_LAGS = range(1, 9)
_SIZES = (0.5, 1.0, 2.0, 4.0)  # Of errors, in sds of the outcomes
_HABIT_RATE = 0.1


@dataclass(frozen=True, eq=False)
class Predictions:
    """A row for each step that is scored. A choice is a repeat of the last, or not.

    `miss` and `weight` are a regression's target and weights: for reports in sds of the outcomes,
    and for choices in log odds, from the `chance` of a repeat. `fixed` is the loss that no
    correction changes. `features` are by the kind of miss that they would mend.
    """

    miss: Array
    weight: Array
    chance: Array
    moves: Flags
    fixed: Array
    floor: Array
    context: Array
    features: dict[str, Array]

    @property
    def are_choices(self) -> bool:
        return not np.isnan(self.chance).any()

    def loss(self, correction: Array | float = 0.0) -> Array:
        """The size of a report's miss, or a choice's surprise in nats."""
        if not self.are_choices:
            return self.fixed + np.abs(self.miss - correction)
        return self.fixed - np.log(expit(np.sign(self.miss) * (logit(self.chance) + correction)))

    @staticmethod
    def joined(parts: Sequence["Predictions"]) -> "Predictions":
        arrays = [[getattr(p, each.name) for p in parts] for each in fields(Predictions)[:-1]]
        features = {n: np.vstack([p.features[n] for p in parts]) for n in parts[0].features}
        joined: list = [*map(np.concatenate, arrays), features]
        return Predictions(*joined)


def predictions_of(model: StepModel, session: Session, named: Values, fitted: float) -> Predictions:
    """Fitting `fitted` parameters flatters the loss by a known amount (Stone 1977), added back."""
    steps, inner = model.look_inside(session, named)
    scored = (steps.log_likelihood != 0) & np.isfinite(_back(session, session.answers, 1))
    optimism = fitted / max(scored.sum(), 1)
    if model.answers == "reports":
        return _of_reports(session, steps.expected, inner.chances[:, 0], scored, optimism)
    return _of_choices(session, inner.chances, model.answers == "shown", scored, optimism)


def _back(session: Session, values: Array, lag: int) -> Array:
    return shifted(np.ascontiguousarray(values, float), session.starts, lag)


def _past(session: Session, values: Array) -> Array:
    return np.column_stack([_back(session, values, lag) for lag in _LAGS])


def _habit(session: Session, values: Array) -> Array:
    return lfilter([_HABIT_RATE], [1, _HABIT_RATE - 1], np.nan_to_num(_back(session, values, 1)))


def _rows(scored: Flags, *columns: Array) -> Array:
    return np.nan_to_num(np.column_stack(columns)[scored])


def _of_reports(
    session: Session, expected: Array, stays: Array, scored: Flags, optimism: float
) -> Predictions:
    slider, unit = session.slider, session.slider.unit
    given, seen = session.answers / unit, _past(session, session.outcomes[:, 0] / unit)
    last = _back(session, given, 1)
    predicted = np.where(stays < 0.5, on_slider(expected, slider) / unit, last)  # The median
    miss, error, has_moved = (given - predicted)[scored], seen[:, 0] - last, given != last
    spread = np.median(np.abs(miss[has_moved[scored]])) if has_moved[scored].any() else 1.0
    off = given - expected / unit
    return Predictions(
        miss,
        has_moved[scored] / (1 + (miss / (3 * spread + 1e-9)) ** 2),  # So that no lapse counts
        np.full(len(miss), np.nan),
        stays[scored] < 0.5,
        np.full(len(miss), optimism * np.abs(miss).mean() if len(miss) else 0.0),
        np.abs(given - last)[scored],
        _rows(
            scored,
            last - predicted,
            expected / unit - predicted,
            stays,
            _back(session, off, 1),
            _habit(session, off),
            _habit(session, ~has_moved),
        ),
        {
            "memory": _rows(scored, seen - last[:, None]),
            "sign": _rows(scored, error, np.abs(error), np.ones(len(error))),
            "size": _rows(scored, error, *(error.clip(-size, size) for size in _SIZES)),
        },
    )


def _of_choices(
    session: Session, chances: Array, are_shown: bool, scored: Flags, optimism: float
) -> Predictions:
    given, past = session.answers, _past(session, session.answers)
    rows, options = np.arange(len(given)), chances.shape[1]
    chosen, last = (np.nan_to_num(each).astype(int) for each in (given, past[:, 0]))
    chance, repeats = chances[rows, last].clip(1e-3, 1 - 1e-3), given == past[:, 0]
    alike = np.where(np.isnan(past), np.nan, np.where(past == past[:, :1], 1.0, -1.0))
    paid = session.outcomes[rows, chosen]
    paid = _past(session, paid - (0.5 if are_shown else np.nanmean(paid)))
    rate = (repeats[scored].sum() + 0.5) / (scored.sum() + 1)
    which = np.where(repeats, 0, -np.log(chances[rows, chosen] / (1 - chances[rows, last] + 1e-12)))
    weight = chance * (1 - chance)
    return Predictions(
        ((repeats - chance) / weight)[scored],
        weight[scored],
        chance[scored],
        scored[scored],
        which[scored] + optimism,
        -np.log(np.where(repeats, rate, (1 - rate) / (options - 1)))[scored],
        _rows(scored, logit(chance), last, _habit(session, repeats - chance)),
        {"memory": _rows(scored, paid * alike), "habit": _rows(scored, alike, paid[:, :2])},
    )
