"""The field's learners for tasks in steps, one to a file. To add one, see docs/architecture.md."""

from fdtlearn.models.learners import (
    change_point,
    delta_rule,
    forgetting,
    guessing,
    hgf,
    hidden_state,
    kalman,
    pearce_hall,
    power_law,
    retuned,
    two_rates,
    volatile_kalman,
    win_and_loss,
    win_stay,
)
from fdtlearn.models.learners.rule import Rule

LIBRARY: dict[str, Rule] = {
    module.RULE.name: module.RULE
    for module in (
        delta_rule,
        retuned,
        power_law,
        kalman,
        two_rates,
        pearce_hall,
        volatile_kalman,
        hgf,
        change_point,
        forgetting,
        win_and_loss,
        win_stay,
        hidden_state,
    )
}
GUESSING = guessing.RULE
