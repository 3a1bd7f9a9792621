"""Linear filters over runs that lie end to end, split at `starts`."""

from fdtlearn.compiled import compiled, compiled_in_order
from fdtlearn.traces import Array, Indices

TINY = 1e-30  # Keeps decaying recursions out of the slow subnormal numbers.


@compiled
def difference(signal: Array, starts: Indices, factor: float, out: Array) -> None:
    for i in range(1, len(out)):
        out[i] = factor * (signal[i] - signal[i - 1])
    for start in starts[:-1]:
        out[start] = 0.0


@compiled_in_order
def second_order(values: Array, starts: Indices, lag: float, inertia: float) -> None:
    """Solve y + lag·y′ + inertia·y″ = values in place: two exponentials, or one that rings."""
    scale = 1 / (1 + lag + inertia)
    last_weight, earlier_weight = (lag + 2 * inertia) * scale, inertia * scale
    for run in range(len(starts) - 1):
        part = values[starts[run] : starts[run + 1]]
        last = earlier = part[0]
        for i in range(len(part)):
            value = last_weight * last + (scale * part[i] + TINY - earlier_weight * earlier)
            part[i], last, earlier = value, value, last


@compiled_in_order
def low_pass(values: Array, starts: Indices, lag: float) -> None:
    """Filter in place with an exponential kernel whose mean lag is `lag` samples."""
    keep = lag / (lag + 1)
    for run in range(len(starts) - 1):
        part = values[starts[run] : starts[run + 1]]
        state = part[0]
        for i in range(len(part)):
            state = keep * state + ((1 - keep) * part[i] + TINY)
            part[i] = state


@compiled_in_order
def whiten(values: Array, weight: Array, share: float, keep: float, state: float) -> float:
    """In place, take from each value `share` of the running mean of those before it.

    The mean keeps the fraction `keep` per sample, and starts at `state`. Returns its last value.
    """
    for i in range(len(values)):
        value = values[i]
        values[i] = value - share * state if weight[i] > 0 else 0.0
        state = keep * state + ((1 - keep) * value + TINY)
    return state
