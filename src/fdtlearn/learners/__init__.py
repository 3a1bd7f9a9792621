"""Learners whose class is known. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING

from fdtlearn.lazy import lazy_exports

if TYPE_CHECKING:
    from fdtlearn.learners.bayesian import (
        FiniteSetLearner,
        NestedLearner,
        ParametricLearner,
        QFTLearner,
    )
    from fdtlearn.learners.filters import track_delta_rule, track_kalman, track_langevin
    from fdtlearn.learners.learner import Fit, Learner
    from fdtlearn.learners.memory_bank import Track
    from fdtlearn.learners.step_rule import StepRule

__all__ = [
    "FiniteSetLearner",
    "Fit",
    "Learner",
    "NestedLearner",
    "ParametricLearner",
    "QFTLearner",
    "StepRule",
    "Track",
    "track_delta_rule",
    "track_kalman",
    "track_langevin",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "bayesian": "FiniteSetLearner NestedLearner ParametricLearner QFTLearner",
        "filters": "track_delta_rule track_kalman track_langevin",
        "learner": "Fit Learner",
        "memory_bank": "Track",
        "step_rule": "StepRule",
    },
)
