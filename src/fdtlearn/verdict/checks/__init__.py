"""Every check. The first to fail is the verdict's reason, so a cause comes before its symptoms."""

from fdtlearn.fit.usable import Valid
from fdtlearn.verdict.check import CLEAR, Check, declared_in
from fdtlearn.verdict.checks import exponent, fit, inputs, law, subjects, tracking

SEQUENCE: tuple[Check, ...] = declared_in(inputs, tracking, fit, law, subjects, exponent)
CHECKS = {each.code: each for each in SEQUENCE}


def valid_after(reason: str) -> Valid:
    """A reason from a later version vouches for nothing."""
    if reason in CHECKS:
        return CHECKS[reason].leaves.level
    return Valid.EXPONENT if reason == CLEAR else Valid.NOTHING


def failure_of(reason: str) -> str:
    """It ends the sentence "No class can be named: …", and is empty for an unknown reason."""
    return CHECKS[reason].failure if reason in CHECKS else ""
