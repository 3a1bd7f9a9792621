"""How much of what can be predicted a learner predicts (Fudenberg and others 2022), and what not.

The learner lies between a floor that does not learn and a flexible predictor, which starts from
the learner's prediction and corrects it. Small regressions on its misses put a name to the gap.
"""

from collections.abc import Sequence

import numpy as np

from fdtlearn.fit.evidence import Explained
from fdtlearn.fit.steps.predictions import Predictions
from fdtlearn.stats.measured import Measured
from fdtlearn.traces import Array, Indices

_FOLDS, _FEWEST_PARTS, _FEWEST_STEPS = 4, 8, 200
_BOOSTING = {"max_iter": 30, "learning_rate": 0.2, "max_leaf_nodes": 12, "min_samples_leaf": 40}
_SHRINKAGE = 0.1  # Of a subject's own weights, as a share of their information
_NAMES_THE_GAP = 0.4  # The share of it that one kind of miss must hold


def explained_by(best: Sequence[Predictions], plain: Sequence[Predictions]) -> Explained | None:
    """None where there is too little to go on, or nothing to predict. `plain` is the delta rule."""
    steps = Predictions.joined(best)
    if len(steps.miss) < _FEWEST_STEPS:
        return None
    subjects = np.repeat(np.arange(len(best)), [len(each.miss) for each in best])
    cuts = -(-_FEWEST_PARTS // len(best))  # Of few subjects, stretches of each are held out.
    parts = subjects * cuts + np.concatenate(
        [np.arange(len(each.miss)) * cuts // max(len(each.miss), 1) for each in best]
    )
    probes = {name: _probe(steps, each, subjects) for name, each in steps.features.items()}
    own = steps.loss()
    start = min(0 * own, *probes.values(), key=lambda each: steps.loss(each).sum())
    boosted = start + _boosted(steps, steps.miss - start, parts % _FOLDS)
    flexible = min(map(steps.loss, (boosted, *probes.values())), key=np.sum)
    predictable = steps.floor - flexible
    if not _ratio(predictable, np.ones(len(own)), parts).low > 0:
        return None
    held = {name: np.sum(own - steps.loss(each)) for name, each in probes.items()}
    held["staying"] = np.sum((own - flexible)[steps.weight == 0])
    most = max(held, key=held.__getitem__)
    return Explained(
        _ratio(steps.floor - own, predictable, parts),
        _ratio(steps.floor - Predictions.joined(plain).loss(), predictable, parts).value,
        most if held[most] > _NAMES_THE_GAP * np.sum(own - flexible) else "",
    )


def _ratio(above: Array, below: Array, parts: Indices) -> Measured:
    ratio = above.sum() / below.sum()
    influences = np.bincount(parts, above - ratio * below) / below.sum()
    freedom = len(influences) - 1
    return Measured(ratio, float(np.std(influences, ddof=1) * len(influences) ** 0.5), freedom)


def _boosted(steps: Predictions, target: Array, folds: Indices) -> Array:
    from sklearn.ensemble import HistGradientBoostingRegressor
    from threadpoolctl import threadpool_limits

    loss = "squared_error" if steps.are_choices else "absolute_error"
    trees = HistGradientBoostingRegressor(loss, max_bins=63, early_stopping=False, **_BOOSTING)
    features = np.column_stack([*steps.features.values(), steps.context])
    corrections = np.zeros(len(folds))
    with threadpool_limits(1):  # Jobs fill the cores already.
        for held in (folds == fold for fold in np.unique(folds)):
            weights = steps.weight[~held] if steps.are_choices else None
            trees.fit(features[~held], target[~held], weights)
            corrections[held] = trees.predict(features[held])
    return corrections


def _probe(steps: Predictions, features: Array, subjects: Indices) -> Array:
    """The group's correction, and each subject's own where that helps the group."""
    shared = _left_out(features, steps.miss, steps.weight, 1e-6)
    own, rest = shared.copy(), steps.miss - shared
    for rows in (subjects == each for each in np.unique(subjects)):
        own[rows] += _left_out(features[rows], rest[rows], steps.weight[rows], _SHRINKAGE)
    return min(shared * steps.moves, own * steps.moves, key=lambda each: steps.loss(each).sum())


def _left_out(features: Array, target: Array, weights: Array, shrinkage: float) -> Array:
    """Each step's prediction by a ridge regression on all the others."""
    information = features.T @ (features * weights[:, None])
    ridge = shrinkage * np.linalg.eigvalsh(information).clip(0).prod() ** (1 / len(information))
    spread = features @ np.linalg.inv(information + (ridge + 1e-9) * np.eye(len(information)))
    leverage = np.einsum("sa,sa,s->s", spread, features, weights).clip(0, 0.99)
    return (spread @ (features.T @ (weights * target)) - leverage * target) / (1 - leverage)
