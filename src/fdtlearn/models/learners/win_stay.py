"""Win-stay, lose-shift: only the last outcome counts."""

from fdtlearn.models.learners.rule import CHOICES, CHOSEN, OPTIONS, OUTCOME, Rule, fixed_rate
from fdtlearn.traces import Array


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    for option in range(int(step[OPTIONS])):
        values[option] = step[OUTCOME] if option == step[CHOSEN] else 0.5


RULE = Rule("win-stay", "Robbins (1952)", CHOICES, (), update, fixed_rate, learns_each_option=True)
