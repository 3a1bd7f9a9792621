"""From the stimulus to the recorded response, carrying derivatives along."""

import math
from functools import cache

from fdtlearn.models.trace.delay import delay_and_scale
from fdtlearn.models.trace.dynamics import follow
from fdtlearn.models.trace.parameters import DELAY, GAIN, LOG_RATE, OFFSET, ORDER, VALUE
from fdtlearn.models.trace.registry import STAGES, TERMS
from fdtlearn.models.trace.term import Effect, ModelledTrace
from fdtlearn.traces import Array


def learn(signal: ModelledTrace, own: Array, terms: tuple[str, ...]) -> Array:
    """Start the signal as the learner's estimate, and return its rows. `own` are its parameters."""
    signal.live[: OFFSET + 1] = signal.free[: OFFSET + 1]
    signal.live[VALUE] = True
    _effects(terms)[0](signal, own)
    return signal.rows


def predict(signal: ModelledTrace, own: Array, terms: tuple[str, ...]) -> Array:
    """The response and its derivatives, without the baseline. Only free rows are meaningful."""
    learn(signal, own, terms)
    for effect in _effects(terms)[1:]:
        effect(signal, own)
    rows, step = signal.rows, signal.step
    delay_and_scale(rows, signal.live, signal.starts, own[DELAY] / step, own[GAIN], step)
    return rows


def _equation_4_3(signal: ModelledTrace, own: Array) -> None:
    rate, scale = math.exp(own[LOG_RATE]) * signal.step, signal.error_scale
    follow(signal.shown, signal.starts, rate, own[ORDER], scale, own[OFFSET], signal.rows)


@cache
def _effects(names: tuple[str, ...]) -> list[Effect]:
    """The dynamics, then each read-out."""
    terms = [term for term in (*STAGES, *TERMS) if term.name in names]
    replaced = {term.replaces for term in terms}
    effects: list[Effect] = [_equation_4_3]
    for term in terms:
        if term.effect and term.is_dynamics:
            effects[0] = term.effect
        elif term.effect and term.name not in replaced:
            effects.append(term.effect)
    return effects
