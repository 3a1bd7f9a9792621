"""The one runner of checks, for subjects, groups and steps."""

from collections.abc import Callable, Mapping

from fdtlearn.verdict.table import SEQUENCE, Check, Rule, untested

# A test for each rule that applies to this kind of data. It runs only when its turn comes.
Tests = Mapping[Rule, Callable[[], Check] | Check]


def run_checks(tests: Tests) -> list[Check]:
    checks: list[Check] = []
    ended_by = ""
    for rule in sorted(tests, key=SEQUENCE.index):
        if ended_by:
            checks.append(untested(rule, f"It means nothing once `{ended_by}` has failed."))
            continue
        test = tests[rule]
        checks.append(test if isinstance(test, Check) else test())
        if checks[-1].failed and rule.ends:
            ended_by = checks[-1].code
    return checks
