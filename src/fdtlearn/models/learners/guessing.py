"""No learning at all. Every learner must do better than this."""

from fdtlearn.models.learners.rule import EVERY, Rule
from fdtlearn.traces import Array


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    """The answer model's bias and habit are all that is left."""


RULE = Rule("guessing", "", EVERY, (), update)
