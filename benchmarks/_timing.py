"""CPU time of functions, side by side in one process."""

import time
from collections.abc import Callable

import _shared  # noqa: F401


def side_by_side(*functions: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each function's best time in seconds. They take turns, so a busy spell slows all alike."""
    best = [float("inf")] * len(functions)
    for _ in range(rounds):
        for number, function in enumerate(functions):
            start = time.process_time()
            function()
            best[number] = min(best[number], time.process_time() - start)
    return best
