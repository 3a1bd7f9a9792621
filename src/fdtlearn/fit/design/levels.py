"""How many levels of drive the cells of a task in steps hold."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fdtlearn.fit.design.cells import DesignCell
from fdtlearn.fit.drive.measuring import count_levels

# A number after an adjective, as in `volatile2`, counts repeats and names no other hazard.
_HAZARD = re.compile(
    r"(?<![a-z])(?:(?:un)?stable|volatile|calm|slow|fast|rare|frequent"
    r"|(?:low|mid|medium|high)(?=[ _-]?(?:haz|vol|switch|revers))"
    r"|(?:h|haz|hazard|vol|volatility|every)[ _=-]?(?:low|mid|medium|high|[\d./]*\d))"
)


def levels_of(cells: Sequence[DesignCell]) -> int:
    """Among those whose target moves.

    A few switches may differ by chance, but not where the labels name different hazards.
    """
    moving = [cell for cell in cells if math.isfinite(cell.log_size)]
    if not moving:
        return 0
    measured = count_levels(*np.transpose([(cell.log_size, cell.error) for cell in moving]))
    named = defaultdict(list)
    for cell in moving:
        if found := _HAZARD.search(cell.name.casefold()):
            named[re.sub("[ _=-]", "", found[0])].append(cell.log_size)
    sizes = np.array([np.mean(each) for each in named.values()])
    return max(measured, count_levels(sizes, np.zeros_like(sizes))) if named else measured
