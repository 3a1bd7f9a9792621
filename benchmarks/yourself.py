"""How often `example yourself` names a simulated hand rightly.

The hands' delay and noise are those of Matić's (2022) recordings, as simulate/hands.py says.
"""

from _figures import record_share
from _parallel import on_all_cores

from fdtlearn.estimating import estimate_alone
from fdtlearn.experiments.planning.cursor_plans import CursorTask
from fdtlearn.experiments.planning.verification import class_of
from fdtlearn.experiments.simulate.hands import Hand
from fdtlearn.settings import Settings
from fdtlearn.traces import generator_for

SEED, HANDS = 4100, 100


def outcome(number: int) -> tuple[bool, bool, bool]:
    nu, name = 1 + number % 2, f"hand-{number}"
    hand = Hand.drawn(nu, generator_for(SEED, name))
    found = estimate_alone(CursorTask().played(name, number, hand, SEED), Settings())
    is_right, inverse = found.verdict == class_of(nu), found.evidence.fitted.inverse_nu
    is_wrong = not is_right and found.verdict != "undetermined"
    return is_right, is_wrong, inverse.low <= 1 / nu <= inverse.high


if __name__ == "__main__":
    right, wrong, covered = zip(*on_all_cores(outcome, range(HANDS)), strict=True)
    record_share("Hands with ν = 1 or 2 that are named in five minutes", right, at_least=80)
    record_share("Of those with ν = 2", right[1::2])
    record_share("Named wrongly", wrong, at_most=1)
    record_share("Whose interval holds the truth", covered, at_least=90)
