"""A Kalman filter that learns the volatility. Variances are in units of the noise."""

from fdtlearn.models.learners.rule import COUNT, NOISE, OUTCOME, SHOWN, Parameter, Rule, positive
from fdtlearn.traces import Array

_FIRST_VARIANCE = 0.5


def update(values: Array, memory: Array, p: Array, step: Array) -> None:
    if step[COUNT] == 0:
        memory[0], memory[1] = _FIRST_VARIANCE, p[1]
    variance, volatility = memory[0], memory[1]
    gain = (variance + volatility) / (variance + volatility + 1)
    move = gain * (step[OUTCOME] - values[0])
    # The expected squared step of the target. The new posterior variance equals the gain.
    change = move**2 / (p[2] * step[NOISE]) + variance + gain - 2 * (1 - gain) * variance
    memory[0], memory[1] = gain, volatility + p[0] * (change - volatility)
    values[0] += move


RULE = Rule(
    "volatile-kalman",
    "Piray and Daw (2020)",
    SHOWN,
    (
        Parameter("volatility_rate", 0.2),
        positive("first_volatility", 0.5),
        positive("noise_factor", 1.0, 0.7),
    ),
    update,
)
